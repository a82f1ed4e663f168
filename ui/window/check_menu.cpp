#include "ui/features/files.h"
#include "ui/features/findings/findings_pane.h"
#include "ui/features/findings/reduction_view.h"
#include "ui/window/menus.h"
#include "ui/window/workbench.h"

#include <QMenu>

namespace irstep::ui {

void Menus::fillCheck(QMenu& menu) {
  Workbench& bench = parts_.workbench;
  Investigation& investigation = bench.investigation();
  Files& files = parts_.files;
  const auto inPane = [&bench](void (FindingsPane::*act)()) {
    return [&bench, act] {
      bench.showFindings();
      (bench.findings().*act)();
    };
  };
  const Condition canCheck = [&] { return investigation.canCheck(); };
  add(menu, "findMiscompile", tr("&Find Miscompile"), {tr("F6")}, inPane(&FindingsPane::check),
      canCheck);
  add(menu, "reduce", tr("&Reduce to a Test and a Report"), {}, inPane(&FindingsPane::reduce),
      [&] { return investigation.canReduce(); });
  menu.addSeparator();
  add(menu, "runStep", tr("Run This &Step"), {tr("Shift+F6")}, inPane(&FindingsPane::runStep),
      [&] { return investigation.canCheck() && investigation.whyStepCannotRun().isEmpty(); });
  add(menu, "stepInput", tr("Type an &Input for This Step"), {tr("Ctrl+F6")},
      inPane(&FindingsPane::focusInput), hasSteps());
  add(menu, "bisect", tr("&Bisect with Your Own Test"), {}, inPane(&FindingsPane::focusTestCommand),
      hasSteps());

  connect(&investigation, &Investigation::changed, this, &Menus::refresh);
  connect(&bench.reduction(), &ReductionView::said, &files, &Files::said);
  connect(&bench.reduction(), &ReductionView::saveRequested, &files, &Files::saveBytes);
  connect(&bench.reduction(), &ReductionView::openRequested, this, [&] {
    if (files.settleEdits())
      investigation.openReducedTest();
  });
}

} // namespace irstep::ui
