#include "ui/base/shell/workbench.h"

#include "ui/base/widgets.h"

#include <QApplication>
#include <QSettings>

namespace irstep::ui {
namespace {

/// A page with its tabs, a bar, a header and 22 lines of code.
constexpr int heightOfCode = 448;
constexpr int leastHeightOfPanes = 150;

/// A bar whose buttons give up their words, the last first, before anything in it is clipped.
class ToolStrip : public QFrame {
public:
  ToolStrip() {
    setProperty("role", "bar");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  }

protected:
  bool event(QEvent* event) override {
    if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest)
      fitWords();
    return QFrame::event(event);
  }

private:
  /// Changes one button. That asks for a new layout, which leads here again.
  void fitWords() {
    const int spare = width() - layout()->sizeHint().width();
    QToolButton* lastWithWords = nullptr;
    QToolButton* firstWithout = nullptr;
    for (QToolButton* button : findChildren<QToolButton*>(Qt::FindDirectChildrenOnly)) {
      if (button->toolButtonStyle() != Qt::ToolButtonIconOnly)
        lastWithWords = button;
      else if (!firstWithout && button->property("hasWords").toBool())
        firstWithout = button;
    }
    // More than a button needs around its words, or they would come and go for ever.
    const int padding = 2 * fontMetrics().height();
    if (spare < 0 && lastWithWords)
      lastWithWords->setToolButtonStyle(Qt::ToolButtonIconOnly);
    else if (firstWithout &&
             spare > fontMetrics().horizontalAdvance(firstWithout->text()) + padding)
      firstWithout->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  }
};

QWidget* stripOf(const Tabs& tabs) {
  auto* strip = new ToolStrip;
  QBoxLayout* row = layOutRow(*strip, {});
  row->setContentsMargins(0, 0, 6, 0);
  row->setSpacing(2);
  row->addWidget(tabs.bar(), 0, Qt::AlignBottom);
  row->addSpacing(12);
  row->addStretch();
  return strip;
}

} // namespace

Workbench::Workbench(Theme& theme) : top_(layOutColumn(*this, {screens_}, screens_)) {
  QWidget* tools = stripOf(*pages_);
  tools_ = static_cast<QBoxLayout*>(tools->layout());
  pages_->bar()->setFocusPolicy(Qt::NoFocus);
  auto* centre = new QWidget;
  centre_ = layOutColumn(*centre, {tools, pages_}, pages_);

  QWidget* paneTabs = stripOf(*panes_);
  paneTabs->layout()->addWidget(makeTool(theme.icon("x-lg"), tr("Hide these panes (Ctrl+J)"),
                                         [this] { setPanesShown(false); }));
  layOutColumn(*lower_, {paneTabs, panes_}, panes_);
  // The stack would otherwise be as high as its highest pane, shown or not.
  panes_->setMinimumHeight(60);
  layOutColumn(*left_, {lists_}, lists_);

  right_->addWidget(centre);
  right_->addWidget(lower_);
  right_->installEventFilter(this);
  sides_->addWidget(left_);
  sides_->addWidget(right_);
  sides_->setStretchFactor(1, 1);
  sides_->setSizes({290, 900});
  sides_->setMinimumWidth(600); // The tools would otherwise push it beyond a small screen.
  desk_->addWidget(sides_);
  desk_->setStretchFactor(0, 1);
  screens_->addWidget(desk_);
  sides_->setObjectName("sides");
  lists_->setObjectName("lists");
  right_->setObjectName("panes");
  for (QSplitter* splitter : {desk_, sides_, lists_, right_}) {
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
  }

  connect(right_, &QSplitter::splitterMoved, this, [this] { paneHeight_ = lower_->height(); });
  connect(pages_, &Tabs::currentChanged, this, [this] { lendPanes(pages_->current().needsRoom); });
}

void Workbench::addTopBar(QWidget* bar) {
  top_->insertWidget(top_->count() - 1, bar);
}

void Workbench::setStartPage(QWidget* page) {
  screens_->addWidget(page);
}

void Workbench::addSidePanel(QWidget* panel) {
  desk_->insertWidget(desk_->count() - 1, panel);
}

void Workbench::setSidePanelWidth(QWidget* panel, int width) {
  QList<int> sizes = desk_->sizes();
  sizes[desk_->indexOf(panel)] = width;
  sizes.last() = this->width() - std::accumulate(sizes.begin(), sizes.end() - 1, 0);
  desk_->setSizes(sizes);
}

void Workbench::addList(QWidget* list) {
  lists_->addWidget(list);
  lists_->setStretchFactor(lists_->count() - 1, 1);
  lists_->setSizes({170, 430});
}

void Workbench::addListNote(QWidget* note) {
  left_->layout()->addWidget(note);
}

void Workbench::addBar(QWidget* bar) {
  centre_->insertWidget(centre_->count() - 1, bar);
}

void Workbench::addPage(QWidget* page, Tab tab) {
  pages_->add(page, std::move(tab));
}

void Workbench::addPane(QWidget* pane, Tab tab) {
  panes_->add(pane, std::move(tab));
}

void Workbench::addTool(QWidget* tool, Qt::Edge side) {
  // After the tabs and their gap.
  tools_->insertWidget(side == Qt::LeftEdge ? 2 + leftTools_++ : -1, tool);
}

QWidget* Workbench::addTool(QAction* action, Qt::Edge side, Condition applies) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setFocusPolicy(Qt::NoFocus);
  const bool hasWords = action->property("hasWords").toBool();
  button->setToolButtonStyle(hasWords ? Qt::ToolButtonTextBesideIcon : Qt::ToolButtonIconOnly);
  button->setProperty("hasWords", hasWords);
  addTool(button, side);
  if (applies)
    conditions_.emplace_back(button, std::move(applies));
  return button;
}

void Workbench::bringUp(const QString& name) {
  const bool leavesTyping =
      pages_->current().isOffStep && pages_->isAncestorOf(QApplication::focusWidget());
  if (panes_->bringUp(name))
    setPanesShown(true);
  else if (pages_->bringUp(name) && leavesTyping && !pages_->current().isOffStep)
    focusLists();
}

void Workbench::focus(const QString& name) {
  bringUp(name);
  (panes_->current().name == name ? panes_ : pages_)->currentWidget()->setFocus();
}

void Workbench::offer(const QString& name) {
  if (!panes_->current().staysInFront && !panes_->isAncestorOf(QApplication::focusWidget()))
    panes_->prefer(name);
}

void Workbench::showStep() {
  if (pages_->current().isOffStep)
    bringUp(pages_->first().name);
}

void Workbench::setOpen(bool open) {
  screens_->setCurrentIndex(open ? 0 : 1);
}

void Workbench::focusLists() {
  lists_->widget(lists_->count() - 1)->setFocus();
}

void Workbench::setPanesShown(bool shown) {
  lower_->setVisible(shown);
  fitPanes();
  emit panesShownChanged(shown);
}

void Workbench::lendPanes(bool lend) {
  if (lend && arePanesShown()) {
    arePanesLent_ = true;
    setPanesShown(false);
  } else if (!lend && std::exchange(arePanesLent_, false)) {
    setPanesShown(true);
  }
}

void Workbench::fitPanes() {
  const int all = right_->height();
  const int height =
      paneHeight_.value_or(std::max(leastHeightOfPanes, std::min(all - heightOfCode, all * 2 / 5)));
  right_->setSizes({std::max(1, all - height - right_->handleWidth()), height});
}

bool Workbench::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize)
    fitPanes();
  return false;
}

void Workbench::refresh() {
  pages_->refresh();
  panes_->refresh();
  for (const auto& [tool, applies] : conditions_)
    tool->setVisible(applies());
}

void Workbench::saveLayout(QSettings& settings) {
  lendPanes(false);
  for (const QSplitter* splitter : {sides_, lists_})
    settings.setValue("layout/" + splitter->objectName(), splitter->saveState());
  if (paneHeight_)
    settings.setValue("layout/paneHeight", *paneHeight_);
  if (!panes_->current().isCostly)
    settings.setValue("layout/paneName", panes_->current().name);
}

void Workbench::restoreLayout(const QSettings& settings) {
  for (QSplitter* splitter : {sides_, lists_})
    splitter->restoreState(settings.value("layout/" + splitter->objectName()).toByteArray());
  if (settings.contains("layout/paneHeight"))
    paneHeight_ = settings.value("layout/paneHeight").toInt();
  panes_->prefer(settings.value("layout/paneName", panes_->chosen()).toString());
}

} // namespace irstep::ui
