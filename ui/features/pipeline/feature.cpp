#include "ui/features/context.h"
#include "ui/features/pipeline/pipeline_bar.h"

namespace irstep::ui {

namespace {

void addTimeouts(Context& context) {
  const auto set = [&](int seconds) { context.session.setPassTimeout(seconds); };
  const auto chosen = [&] { return context.settings.value("run/passTimeout", 60).toInt(); };
  set(chosen());
  const auto fill = [&, set, chosen](QMenu& menu) {
    for (const auto& [seconds, text] :
         {std::pair(5, "5 Seconds"), {15, "15 Seconds"}, {60, "1 Minute"}, {600, "10 Minutes"}}) {
      QAction* action = menu.addAction(tr(text), &menu, [&context, set, seconds] {
        context.settings.setValue("run/passTimeout", seconds);
        set(seconds);
      });
      action->setCheckable(true);
      action->setChecked(seconds == chosen());
    }
  };
  context.commands.addMenu(Group::Command, {"timeout", tr("Time Limit for a Pass")}, fill);
}

void addPasses(Context& context, Pickers& pickers) {
  Session& session = context.session;
  Commands& commands = context.commands;
  const Condition canUndo = [&] { return session.canUndoPass(); };
  const Condition hasAdded = [&] { return !session.insertion().passes.empty(); };
  QAction* add = commands.add(Group::AddedPasses, {.name = "addPass",
                                                   .text = tr("Add a Pass…"),
                                                   .keys = "Ctrl+K",
                                                   .enabled = [&] { return session.canAddPass(); },
                                                   .whyNot = context.needsReplay});
  QAction* undo =
      commands.add(Group::AddedPasses, {"undoPass", tr("Undo the Added Pass"), "Ctrl+Z",
                                        [&] { session.undoPass(); }, canUndo, hasAdded});
  commands.add(Group::AddedPasses, {"undoAll",
                                    tr("Back to the Whole Pipeline"),
                                    {},
                                    [&] { session.undoAllPasses(); },
                                    canUndo,
                                    hasAdded});
  QWidget* button = context.bench.addTool(commands.withIcon(add, "plus-lg", tr("Add a pass")),
                                          Qt::RightEdge, context.canReplay);
  context.bench.addTool(commands.withIcon(undo, "arrow-counterclockwise", tr("Undo")),
                        Qt::RightEdge, hasAdded);
  QObject::connect(add, &QAction::triggered, button, [&, button] {
    context.bench.bringUp("diff");
    pickers.pickPass(*button);
  });
  QObject::connect(&context, &Context::stepMenuOpening, button,
                   [&, add](QMenu& menu, trace::StepNumber step) {
                     menu.addAction(tr("Add a Pass After Step %1…").arg(step), add,
                                    [&, add, step] {
                                      context.selection.setStep(step);
                                      add->trigger();
                                    })
                         ->setEnabled(add->isEnabled());
                   });
}

} // namespace

void addPipeline(Context& context) {
  Session& session = context.session;
  auto* pickers = new Pickers(session, session.recorder(), context.theme, &context.bench);
  auto* bar = new PipelineBar(session, *pickers, context.theme);
  context.bench.addTopBar(bar);
  bar->hide();
  QObject::connect(&session.document(), &Document::statusChanged, bar,
                   [&, bar] { bar->setVisible(context.hasInput()); });
  QObject::connect(bar, &PipelineBar::openRequested, &context.files, &Files::openByDialog);
  QObject::connect(bar, &PipelineBar::runStarted, &context.bench, &Workbench::focusLists);
  QObject::connect(bar, &PipelineBar::said, &context, &Context::said);

  const auto add = [&](Group group, const char* name, const QString& text, const char* keys,
                       void (PipelineBar::*act)()) {
    context.commands.add(
        group, {name, text, keys, [=] { (bar->*act)(); }, context.hasInput, {}, context.needsRun});
  };
  add(Group::Run, "run", tr("Run"), "F5; Ctrl+Return", &PipelineBar::run);
  context.commands.add(Group::Run, {"stop", tr("Stop"), "Shift+F5", [&] { session.stop(); },
                                    [&] { return session.isBusy(); }});
  add(Group::Command, "editCommand", tr("Edit the Command"), "Ctrl+L", &PipelineBar::focusCommand);
  add(Group::Command, "presets", tr("RUN Lines and Presets…"), "Ctrl+R",
      &PipelineBar::showSuggestions);
  add(Group::Command, "pickTarget", tr("Choose the Target…"), "", &PipelineBar::pickTarget);
  add(Group::Command, "pickCpu", tr("Choose the CPU…"), "", &PipelineBar::pickCpu);
  add(Group::Clipboard, "copyCommand", tr("Copy the Stock Command"), "Ctrl+Shift+C",
      &PipelineBar::copyStockCommand);
  addTimeouts(context);
  addPasses(context, *pickers);
}

} // namespace irstep::ui
