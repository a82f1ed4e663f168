#include "ui/features/context.h"
#include "ui/features/diff/diff_view.h"

namespace irstep::ui {

void addDiff(Context& context) {
  Commands& commands = context.commands;
  Selection& selection = context.selection;
  auto* view = new DiffView(context.code, context.theme);
  context.bench.addPage(view, {"diff", tr("Diff")});
  context.busy.emplace_back([&] { return !context.code.isSettled(); });
  QObject::connect(view, &DiffView::menuOpening, view, [&](QMenu& menu) {
    menu.addActions(commands.onLine());
    assignLetters(menu);
  });
  QObject::connect(view, &DiffView::searchRequested, view,
                   [&](const QString& text) { commands.request("searchFor", text); });
  commands.redirect(
      "search", [=] { return !view->selectedText().isEmpty(); },
      [=] { emit view->searchRequested(view->selectedText()); });

  FindBar* find = &view->findBar();
  commands.add(Group::Clipboard,
               {"copy", tr("Copy"), "Ctrl+C", [=] { view->copy(); }, context.hasInput});
  commands.add(Group::Find, {"find", tr("Find…"), "Ctrl+F",
                             [=] { find->open(view->selectedText()); }, context.hasInput});
  commands.add(Group::Find,
               {"findNext", tr("Find Next"), "F3", [=] { find->findNext(); }, context.hasInput});
  commands.add(Group::Find, {"findPrevious", tr("Find Previous"), "Shift+F3",
                             [=] { find->findPrevious(); }, context.hasInput});
  commands.add(Group::Differences, {"nextDifference", tr("Next Difference in This Step"), "F7",
                                    [=] { view->panes().goToChange(1); }, context.hasSteps});
  commands.add(Group::Differences,
               {"previousDifference", tr("Previous Difference in This Step"), "Shift+F7",
                [=] { view->panes().goToChange(-1); }, context.hasSteps});
  commands.add(Group::Focus, {"focusDiff", tr("Into the Diff"), "Ctrl+3",
                              [&] { context.bench.focus("diff"); }, context.hasSteps});

  QAction* compare = commands.add(
      Group::Differences,
      {"compare", tr("Compare Against This Step"), "Ctrl+B",
       [&] {
         selection.setAgainst(selection.against() ? std::nullopt : std::optional(selection.step()));
       },
       context.hasSteps});
  compare->setCheckable(true);
  compare->setToolTip(tr("Keep this step in the left pane while you go to others (Ctrl+B)"));
  QObject::connect(&selection, &Selection::againstChanged, compare,
                   [&, compare] { compare->setChecked(selection.against().has_value()); });
  context.bench.addTool(commands.withIcon(compare, "arrow-left-right", tr("Compare")),
                        Qt::RightEdge);

  commands.addOption(Group::Code, {"fold", tr("Fold Unchanged Lines"), "Ctrl+T"}, true,
                     [=](bool on) { view->panes().setFolding(on); });
  commands.addOption(Group::Code, {"hideDebug", tr("Hide Debug Information"), "Ctrl+G"}, false,
                     [&](bool on) { selection.setHideDebug(on); });
  commands.addOption(Group::Code, {"blame", tr("Show Each Line’s Last Pass"), "Ctrl+M"}, false,
                     [=](bool on) { view->setBlameVisible(on); });
}

} // namespace irstep::ui
