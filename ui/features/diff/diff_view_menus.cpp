#include "ui/features/diff/diff_view.h"
#include "ui/features/diff/pane_pair.h"

#include <QMenu>
#include <QToolButton>

namespace irstep::ui {

void DiffView::addCompareButtons(Theme& theme) {
  auto* choose = new QToolButton;
  choose->setObjectName("compareButton");
  choose->setIcon(theme.icon("arrow-left-right"));
  choose->setToolTip(tr("Compare with another step"));
  choose->setPopupMode(QToolButton::InstantPopup);
  auto* menu = new QMenu(choose);
  choose->setMenu(menu);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillCompareMenu(*menu); });
  endComparison_ = new QToolButton;
  endComparison_->setObjectName("endComparisonButton");
  endComparison_->setIcon(theme.icon("x-lg"));
  endComparison_->setToolTip(tr("Compare with the step before again"));
  connect(endComparison_, &QToolButton::clicked, this, [this] { selection_.setAgainst({}); });
  for (QToolButton* button : {choose, endComparison_}) {
    button->setFocusPolicy(Qt::TabFocus);
    button->setAccessibleName(button->toolTip());
    panes_->pane(Side::Before).header().addButton(button);
  }
}

void DiffView::fillCompareMenu(QMenu& menu) {
  menu.clear();
  if (!selection_.isValid())
    return;
  const auto add = [&](QString text, std::optional<trace::StepNumber> step) {
    QAction* action = menu.addAction(text.replace('&', "&&"), this,
                                     [this, step] { selection_.setAgainst(step); });
    action->setCheckable(true);
    action->setChecked(step == selection_.against());
  };
  add(tr("The step before"), {});
  menu.addSeparator();
  const trace::Trace& trace = *selection_.trace();
  for (const trace::Revision& revision : trace.unit(*selection_.unit()).revisions)
    if (revision.changed)
      add(stepTitle(trace, revision.step), revision.step);
}

void DiffView::showMenu(QPoint point) {
  const auto place = panes_->current();
  const bool moved = place && panes_->comparison()->diff.rows[place->row].otherEnd;
  const QString selected = selectedText();
  const QString wanted = selected.isEmpty() || selected.contains('\n') ? valueName_ : selected;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  connect(this, &DiffView::shown, menu, &QMenu::close);
  const auto add = [&](const QString& text, bool enabled, const auto& action) {
    menu->addAction(text, this, action)->setEnabled(enabled);
  };
  menu->addActions(actions());
  add(tr("Go to Definition\tF12"), valueIsDefined_, &DiffView::goToDefinition);
  if (moved)
    add(tr("Go to Other End of Move\tEnter"), true,
        [this, place] { panes_->goToOtherEnd(place->row); });
  add(tr("Show History of Line"), place && !substitute_, &DiffView::historyRequested);
  add(tr("Search All Steps for This"), !wanted.isEmpty(),
      [this, wanted] { emit searchRequested(wanted); });
  menu->addSeparator();
  add(tr("Copy\tCtrl+C"), !selected.isEmpty(), &DiffView::copy);
  add(tr("Select All\tCtrl+A"), true, [this] { editor(panes_->activeSide()).selectAll(); });
  menu->popup(point);
}

} // namespace irstep::ui
