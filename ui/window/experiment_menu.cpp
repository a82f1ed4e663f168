#include "ui/features/compare/edit_dialog.h"
#include "ui/features/compare/runs_pane.h"
#include "ui/features/lists/lists.h"
#include "ui/window/menus.h"
#include "ui/window/workbench.h"

#include <QMenu>

namespace irstep::ui {
namespace {

QString switchText(const trace::Trace& trace, const Detours& detours, trace::StepNumber step,
                   const QString& name) {
  if (!detours.isDetour(step))
    return Menus::tr("&Skip %1").arg(name);
  return trace.steps()[step].skipped ? Menus::tr("&Bring %1 Back").arg(name)
                                     : Menus::tr("&Remove This Edit");
}

} // namespace

void Menus::fillExperiment(QMenu& menu) {
  Workbench& bench = parts_.workbench;
  Selection& selection = parts_.session.selection();
  Detours& detours = bench.detours();
  RunsPane& runs = bench.runs();
  const auto startEditing = [this] {
    auto* dialog = parts_.workbench.findChild<EditDialog*>();
    if (!dialog) // A splitter would take a child of its own for a pane.
      dialog = new EditDialog(parts_.session, parts_.workbench.detours(), parts_.theme,
                              &parts_.workbench.passes());
    dialog->start();
  };
  QAction* skip = add(
      menu, "skipStep", tr("&Skip This Step"), {tr("Ctrl+Shift+K")},
      [&] { detours.switchStep(selection.step()); },
      [&] { return detours.canSwitch(selection.step()); });
  connect(&selection, &Selection::positionChanged, skip, [&, skip] {
    if (selection.isValid())
      skip->setText(switchText(*selection.trace(), detours, selection.step(), tr("This Step")));
  });
  add(menu, "editHere", tr("&Edit the Code Here and Go On…"), {tr("Ctrl+Shift+E")}, startEditing,
      [&] {
        return selection.isValid() && detours.canEdit({*selection.unit(), selection.step()});
      });
  add(
      menu, "undoExperiments", tr("&Undo All Experiments"), {tr("Ctrl+Shift+U")},
      [&] { detours.undoAll(); },
      [&, &session = parts_.session] {
        return session.document().isOpen() && detours.skipCount() + detours.editCount() != 0;
      });
  menu.addSeparator();
  add(
      menu, "comparePrevious", tr("Compare with the &Previous Run"), {tr("Ctrl+Shift+V")},
      [&] { runs.compareWithPreviousRun(); },
      [&] { return runs.canCompare() && runs.hasPreviousRun(); });
  add(
      menu, "compareTrace", tr("Compare with a &Trace…"), {tr("Ctrl+Shift+O")},
      [&] { runs.askForTrace(); }, [&] { return runs.canCompare(); });
  connect(&runs, &RunsPane::previousRunChanged, this, &Menus::refresh);
  connect(&parts_.session, &Session::outcomeChanged, this, &Menus::refresh);
  connect(&parts_.session.document(), &Document::statusChanged, this, &Menus::refresh);

  connect(&bench.passes(), &PassList::menuOpening, this,
          [&, startEditing](QMenu& context, trace::StepNumber step) {
            context.addSeparator();
            context
                .addAction(switchText(*selection.trace(), detours, step, tr("Step %1").arg(step)),
                           &detours, [&detours, step] { detours.switchStep(step); })
                ->setEnabled(detours.canSwitch(step));
            context
                .addAction(tr("&Edit the Code After Step %1…").arg(step), &detours,
                           [&selection, startEditing, step] {
                             selection.setStep(step);
                             startEditing();
                           })
                ->setEnabled(detours.canEdit({*selection.unit(), step}));
          });
}

} // namespace irstep::ui
