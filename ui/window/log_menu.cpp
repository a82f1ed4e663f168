#include "ui/features/compare/other_tool_dialog.h"
#include "ui/features/compare/runs_pane.h"
#include "ui/features/files.h"
#include "ui/features/input/input_pane.h"
#include "ui/window/menus.h"
#include "ui/window/workbench.h"

#include <QMenu>

namespace irstep::ui {

void Menus::addOtherTool(QMenu& menu) {
  Session& session = parts_.session;
  RunsPane& runs = parts_.workbench.runs();
  const auto take = [&, &files = parts_.files](const Recorded& recorded, const QString& program,
                                               bool compare) {
    if (compare)
      runs.compareWith(recorded.trace, program);
    else if (files.settleEdits())
      session.openImported(recorded, tr("%1 by %2").arg(session.document().source().name, program));
  };
  add(
      menu, "otherTool", tr("Run A&nother opt or llc…"), {tr("Ctrl+Shift+N")},
      [this, take] {
        OtherToolDialog dialog(parts_.session, parts_.settings, parts_.workbench.window());
        connect(&dialog, &OtherToolDialog::imported, this, take);
        dialog.exec();
      },
      [&] { return session.document().isOpen() && !session.isBusy(); });
}

void Menus::limitToOwnTraces() {
  Session& session = parts_.session;
  const QStringList needInput{"run",         "editCommand", "presets", "pickTarget", "pickCpu",
                              "copyCommand", "save",        "saveAs",  "otherTool",  "ownPasses"};
  const QStringList needReplay{"addPass", "skipStep", "editHere",  "findMiscompile",
                               "reduce",  "runStep",  "stepInput", "bisect"};
  for (auto& [action, enabled] : conditions_) {
    const bool replays = needReplay.contains(action->objectName());
    if (!replays && !needInput.contains(action->objectName()))
      continue;
    const auto possible = [&session, replays] {
      return replays ? session.canReplay() : session.canRun();
    };
    enabled = [possible, otherwise = enabled] { return possible() && otherwise(); };
    connect(&session, &Session::stateChanged, action,
            [&session, possible, own = action, tip = action->toolTip()] {
              own->setStatusTip(possible() ? QString() : session.whyUnavailable());
              own->setToolTip(possible() ? tip : own->statusTip());
            });
  }
  connect(&session, &Session::stateChanged, this,
          [&, &input = parts_.workbench.input()] { input.setEnabled(session.canRun()); });
}

} // namespace irstep::ui
