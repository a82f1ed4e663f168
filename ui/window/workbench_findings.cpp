#include "ui/features/findings/findings_pane.h"
#include "ui/features/findings/reduction_view.h"
#include "ui/window/workbench.h"

#include <QStackedWidget>
#include <QTabBar>

namespace irstep::ui {

void Workbench::addFindings(Theme& theme) {
  investigation_ = new Investigation(session_, this);
  findings_ = new FindingsPane(*investigation_, session_.selection(), *diff_, *passes_, theme);
  reduction_ = new ReductionView(*investigation_, theme);
  addPane(findings_, tr("Findings"));
  waitFor([this] { return investigation_->isBusy(); });
  tabs_->setTabVisible(tabs_->insertTab(pages_->addWidget(reduction_), tr("Reduced")), false);

  connect(findings_, &FindingsPane::diffWanted, this, &Workbench::showDiff);
  connect(findings_, &FindingsPane::reductionWanted, this, [this] { showPage(reduction_); });
  connect(investigation_, &Investigation::changed, this, [this] {
    const int tab = pages_->indexOf(reduction_);
    const bool hasReduction = investigation_->reduction().has_value();
    if (!hasReduction && tabs_->currentIndex() == tab)
      showDiff();
    if (tabs_->isTabVisible(tab) == hasReduction)
      return;
    tabs_->setTabVisible(tab, hasReduction);
    // The bar lays its tabs out anew, and asks for room, only when one is set.
    tabs_->setTabText(tab, tabs_->tabText(tab));
  });
}

void Workbench::showFindings() {
  showPane(findings_);
}

} // namespace irstep::ui
