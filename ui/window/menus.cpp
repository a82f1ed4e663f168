#include "ui/window/menus.h"

#include "ui/base/editor/code_editor.h"
#include "ui/base/editor/find_bar.h"
#include "ui/features/banks/rules_pane.h"
#include "ui/features/diff/diff_view.h"
#include "ui/features/files.h"
#include "ui/features/findings/reduction_view.h"
#include "ui/features/input/input_pane.h"
#include "ui/features/lists/lists.h"
#include "ui/features/pipeline/pipeline_bar.h"
#include "ui/features/start/examples.h"
#include "ui/window/workbench.h"

#include <QActionGroup>
#include <QApplication>
#include <QMenuBar>
#include <QSettings>
#include <QToolButton>

namespace irstep::ui {

Menus::Menus(const Parts& parts, QMenuBar& bar) : parts_(parts) {
  fillFile(*bar.addMenu(tr("&File")));
  fillEdit(*bar.addMenu(tr("&Edit")));
  fillRun(*bar.addMenu(tr("&Run")));
  fillGo(*bar.addMenu(tr("&Go")));
  fillExperiment(*bar.addMenu(tr("E&xperiment")));
  fillDecisions(*bar.addMenu(tr("&Decisions")));
  fillCheck(*bar.addMenu(tr("&Check")));
  fillGpu(*bar.addMenu(tr("G&PU")));
  fillView(*bar.addMenu(tr("&View")));
  fillLessons(*bar.addMenu(tr("&Lessons")));
  fillHelp(*bar.addMenu(tr("&Help")));
  addTools();
  limitToOwnTraces();
  const Selection& selection = parts_.session.selection();
  connect(&parts_.session, &Session::stateChanged, this, &Menus::refresh);
  connect(&selection, &Selection::positionChanged, this, &Menus::refresh);
  connect(&selection, &Selection::traceGrew, this, &Menus::refresh);
  refresh();
}

QAction* Menus::add(QMenu& menu, const QString& name, const QString& text,
                    const QList<QKeySequence>& keys, const std::function<void()>& act,
                    Condition enabled) {
  auto* action = new QAction(text, this);
  action->setObjectName(name);
  action->setShortcuts(keys);
  if (!action->shortcut().isEmpty())
    action->setToolTip(action->toolTip() + " (" + action->shortcut().toString() + ')');
  menu.addAction(action);
  if (act)
    connect(action, &QAction::triggered, this, act);
  if (enabled)
    conditions_.emplace_back(action, std::move(enabled));
  return action;
}

QAction* Menus::addOption(QMenu& menu, const QString& name, const QString& text,
                          const QKeySequence& key, bool atFirst,
                          const std::function<void(bool)>& set) {
  QAction* action = add(menu, name, text, {key}, {});
  if (key.isEmpty())
    action->setShortcuts(QList<QKeySequence>());
  action->setCheckable(true);
  action->setChecked(parts_.settings.value("view/" + name, atFirst).toBool());
  set(action->isChecked());
  connect(action, &QAction::toggled, this, [this, name, set](bool on) {
    parts_.settings.setValue("view/" + name, on);
    set(on);
  });
  return action;
}

Menus::Condition Menus::hasInput() const {
  return [this] { return parts_.session.document().isOpen(); };
}

Menus::Condition Menus::hasSteps() const {
  return [this] { return parts_.session.selection().isValid(); };
}

void Menus::refresh() {
  for (const auto& [action, enabled] : conditions_)
    action->setEnabled(enabled());
}

void Menus::fillFile(QMenu& menu) {
  Files& files = parts_.files;
  add(menu, "open", tr("&Open…"), {tr("Ctrl+O")}, [&] { files.openByDialog(); });
  add(menu, "openDumps", tr("Open &Folder of Dumps…"), {}, [&] { files.openDumpFolderByDialog(); });
  QMenu* recent = menu.addMenu(tr("Open &Recent"));
  connect(recent, &QMenu::aboutToShow, this, [&files, recent] {
    recent->clear();
    for (const QString& path : files.recent())
      recent->addAction(QString(path).replace('&', "&&"), &files,
                        [&files, path] { files.openPath(path); });
    recent->addSeparator();
    recent->addAction(tr("Clear the List"), &files, &Files::clearRecent)
        ->setEnabled(!files.recent().isEmpty());
  });
  QMenu* samples = menu.addMenu(tr("Open &Example"));
  for (const Example& example : examples())
    samples->addAction(example.title, &files, [&files, example] { files.openExample(example); });
  add(menu, "paste", tr("Open from Clip&board"), {tr("Ctrl+V")}, [&] { files.paste(); });
  menu.addSeparator();
  add(
      menu, "save", tr("&Save Input"), {tr("Ctrl+S")},
      [&, &bench = parts_.workbench] {
        bench.isEditingBankRules() ? bench.bankRules().file().save() : files.save();
      },
      hasInput());
  add(menu, "saveAs", tr("Save Input &As…"), {}, [&] { files.saveAs(); }, hasInput());
  add(
      menu, "saveTrace", tr("Save &Trace…"), {tr("Ctrl+Shift+S")}, [&] { files.saveTrace(); },
      [this] { return parts_.session.canSaveTrace(); });
  add(
      menu, "saveTraceWithSource", tr("Save Trace with So&urce Text…"), {},
      [&] { files.saveTrace(true); },
      [&session = parts_.session] {
        return session.canSaveTrace() && !session.shownSources().empty();
      });
  addPageExport(menu);
  menu.addSeparator();
  add(menu, "close", tr("&Close"), {tr("Ctrl+W")}, [&] { files.close(); }, hasInput());
  add(menu, "quit", tr("&Quit"), {tr("Ctrl+Q")}, [this] { parts_.workbench.window()->close(); });
}

void Menus::fillEdit(QMenu& menu) {
  Workbench& bench = parts_.workbench;
  DiffView& diff = bench.diff();
  InputPane& input = bench.input();
  add(
      menu, "editInput", tr("Switch Between Diff and &Input"), {tr("Ctrl+E")},
      [&] { bench.isInputShown() ? bench.showDiff() : bench.showInput(); }, hasInput());
  menu.addSeparator();
  add(
      menu, "copy", tr("&Copy"), {tr("Ctrl+C")},
      [&] {
        if (auto* editor = qobject_cast<CodeEditor*>(QApplication::focusWidget());
            editor && bench.bankRules().isAncestorOf(editor))
          editor->copy();
        else if (bench.reduction().isVisible())
          bench.reduction().copy();
        else
          bench.isInputShown() ? input.editor().copy() : diff.copy();
      },
      hasInput());
  add(
      menu, "copyCommand", tr("Copy the Stock Co&mmand"), {tr("Ctrl+Shift+C")},
      [this] { parts_.bar.copyStockCommand(); }, hasInput());
  menu.addSeparator();
  add(
      menu, "find", tr("&Find…"), {tr("Ctrl+F")},
      [&] {
        bench.isInputShown() ? input.findBar().open(input.editor().selectedText()) : diff.find();
      },
      hasInput());
  add(
      menu, "findNext", tr("Find &Next"), {tr("F3")},
      [&] { bench.isInputShown() ? input.findBar().findNext() : diff.findNext(); }, hasInput());
  add(
      menu, "findPrevious", tr("Find &Previous"), {tr("Shift+F3")},
      [&] { bench.isInputShown() ? input.findBar().findPrevious() : diff.findPrevious(); },
      hasInput());
  add(
      menu, "search", tr("&Search All Steps…"), {tr("Ctrl+Shift+F")},
      [&] { bench.search(diff.selectedText()); }, hasSteps());
}

void Menus::fillRun(QMenu& menu) {
  Session& session = parts_.session;
  PipelineBar& bar = parts_.bar;
  add(
      menu, "run", tr("&Run"), {tr("F5"), tr("Ctrl+Return")},
      [&, &bench = parts_.workbench] {
        bench.isEditingBankRules() ? bench.bankRules().apply() : bar.run();
      },
      hasInput());
  add(
      menu, "stop", tr("&Stop"), {tr("Shift+F5")},
      [&, &investigation = parts_.workbench.investigation()] {
        session.stop();
        investigation.stop();
      },
      [&, &investigation = parts_.workbench.investigation()] {
        return session.isBusy() || investigation.isBusy();
      });
  menu.addSeparator();
  add(
      menu, "editCommand", tr("&Edit the Command"), {tr("Ctrl+L")}, [&] { bar.focusCommand(); },
      hasInput());
  add(
      menu, "presets", tr("RUN Lines and &Presets…"), {tr("Ctrl+R")},
      [&] { bar.showSuggestions(); }, hasInput());
  addClang(menu);
  add(menu, "pickTarget", tr("Choose the &Target…"), {}, [&] { bar.pickTarget(); }, hasInput());
  add(menu, "pickCpu", tr("Choose the &CPU…"), {}, [&] { bar.pickCpu(); }, hasInput());
  addOtherTool(menu);
  addTimeouts(*menu.addMenu(tr("Time &Limit for a Pass")));
  menu.addSeparator();
  const Condition canUndo = [&] { return session.canUndoPass(); };
  QAction* addPass = add(
      menu, "addPass", tr("&Add a Pass…"), {tr("Ctrl+K")},
      [this] {
        parts_.workbench.showDiff();
        parts_.pickers.pickPass(*addPassButton_);
      },
      [&] { return session.canAddPass(); });
  connect(&parts_.workbench.passes(), &PassList::addPassRequested, addPass, &QAction::trigger);
  add(
      menu, "undoPass", tr("&Undo the Added Pass"), {tr("Ctrl+Z")}, [&] { session.undoPass(); },
      canUndo);
  add(
      menu, "undoAll", tr("&Back to the Whole Pipeline"), {}, [&] { session.undoAllPasses(); },
      canUndo);
}

void Menus::addTimeouts(QMenu& menu) {
  const int chosen = parts_.settings.value("run/passTimeout", 60).toInt();
  parts_.session.setPassTimeout(chosen);
  auto* group = new QActionGroup(this);
  const std::pair<int, QString> limits[] = {
      {5, tr("5 Seconds")}, {15, tr("15 Seconds")}, {60, tr("1 Minute")}, {600, tr("10 Minutes")}};
  for (const auto& limit : limits) {
    QAction* action = menu.addAction(limit.second, this, [this, seconds = limit.first] {
      parts_.settings.setValue("run/passTimeout", seconds);
      parts_.session.setPassTimeout(seconds);
    });
    action->setCheckable(true);
    action->setChecked(limit.first == chosen);
    group->addAction(action);
  }
}

void Menus::goToStep(trace::StepNumber step) const {
  parts_.workbench.leaveInput();
  parts_.session.selection().setStep(step);
}

void Menus::addStep(QMenu& menu, const QString& name, const QString& text, const QKeySequence& key,
                    Direction direction, Stride stride) {
  const auto next = [&selection = parts_.session.selection(), direction, stride] {
    return selection.isValid() ? neighbour(*selection.trace(),
                                           {*selection.unit(), selection.step()}, direction, stride)
                               : std::nullopt;
  };
  add(
      menu, name, text, {key}, [this, next] { goToStep(next().value()); },
      [next] { return next().has_value(); });
}

void Menus::fillGo(QMenu& menu) {
  Workbench& bench = parts_.workbench;
  Selection& selection = parts_.session.selection();
  addStep(menu, "nextChange", tr("&Next Change"), tr("Alt+Right"), Direction::Forward,
          Stride::Change);
  addStep(menu, "previousChange", tr("&Previous Change"), tr("Alt+Left"), Direction::Back,
          Stride::Change);
  addStep(menu, "nextPass", tr("Next P&ass"), tr("Alt+Down"), Direction::Forward, Stride::AnyPass);
  addStep(menu, "previousPass", tr("Previous Pa&ss"), tr("Alt+Up"), Direction::Back,
          Stride::AnyPass);
  add(menu, "firstStep", tr("The &Input"), {tr("Alt+Home")}, [this] { goToStep(0); }, hasSteps());
  add(
      menu, "lastChange", tr("&Last Change"), {tr("Alt+End")},
      [&] {
        const Position end{*selection.unit(), trace::StepNumber(selection.trace()->steps().size())};
        goToStep(neighbour(*selection.trace(), end, Direction::Back, Stride::Change).value_or(0));
      },
      hasSteps());
  menu.addSeparator();
  add(
      menu, "nextFunction", tr("Next &Function"), {tr("Ctrl+PgDown")},
      [&] { bench.functions().turn(Direction::Forward); }, hasSteps());
  add(
      menu, "previousFunction", tr("Previous F&unction"), {tr("Ctrl+PgUp")},
      [&] { bench.functions().turn(Direction::Back); }, hasSteps());
  menu.addSeparator();
  add(
      menu, "nextDifference", tr("Next &Difference in This Step"), {tr("F7")},
      [&] { bench.diff().nextChange(); }, hasSteps());
  add(
      menu, "previousDifference", tr("Previous Diffe&rence in This Step"), {tr("Shift+F7")},
      [&] { bench.diff().previousChange(); }, hasSteps());
  menu.addSeparator();
  QAction* compare = add(
      menu, "compare", tr("&Compare Against This Step"), {tr("Ctrl+B")},
      [&] {
        selection.setAgainst(selection.against() ? std::nullopt : std::optional(selection.step()));
      },
      hasSteps());
  compare->setCheckable(true);
  compare->setToolTip(tr("Keep this step in the left pane while you go to others (Ctrl+B)"));
  connect(&selection, &Selection::againstChanged, compare,
          [&selection, compare] { compare->setChecked(selection.against().has_value()); });
  menu.addSeparator();
  add(
      menu, "filterFunctions", tr("Filter Functions"), {tr("Ctrl+1")},
      [&] { bench.functions().focusFilter(); }, hasInput());
  add(
      menu, "filterPasses", tr("Filter Passes"), {tr("Ctrl+2")},
      [&] { bench.passes().focusFilter(); }, hasInput());
  add(
      menu, "focusDiff", tr("Into the Diff"), {tr("Ctrl+3")},
      [&] {
        bench.showDiff();
        bench.diff().editor(Side::After).setFocus();
      },
      hasSteps());
}

void Menus::fillView(QMenu& menu) {
  Workbench& bench = parts_.workbench;
  DiffView& diff = bench.diff();
  Theme& theme = parts_.theme;
  addGraph(menu);
  menu.addSeparator();
  addOption(menu, "unchanged", tr("Show &Unchanged Passes"), tr("Ctrl+U"), false,
            [&](bool on) { bench.passes().setShowUnchanged(on); });
  addOption(menu, "fold", tr("&Fold Unchanged Lines"), tr("Ctrl+T"), true,
            [&](bool on) { diff.setFolding(on); });
  addOption(menu, "hideDebug", tr("Hide Debu&g Information"), tr("Ctrl+G"), false,
            [this](bool on) { parts_.session.selection().setHideDebug(on); });
  addOption(menu, "blame", tr("Show Each Line’s &Last Pass"), tr("Ctrl+M"), false,
            [&](bool on) { diff.setBlameVisible(on); });
  menu.addSeparator();
  QAction* panes = addOption(menu, "panes", tr("Lower &Panes"), tr("Ctrl+J"), true,
                             [&](bool on) { bench.setPanesShown(on); });
  connect(&bench, &Workbench::panesShownChanged, panes, &QAction::setChecked);
  add(
      menu, "history", tr("&History of the Line"), {tr("Ctrl+H")}, [&] { bench.showHistory(); },
      hasInput());
  addOverviewAndSource(menu);
  add(menu, "log", tr("L&og"), {tr("Ctrl+Shift+L")}, [&] { bench.showLog(); }, hasInput());
  menu.addSeparator();
  add(menu, "zoomIn", tr("Zoom &In"), {tr("Ctrl++"), tr("Ctrl+=")}, [&] { diff.zoomIn(); });
  add(menu, "zoomOut", tr("Zoom Ou&t"), {tr("Ctrl+-")}, [&] { diff.zoomOut(); });
  add(menu, "resetZoom", tr("&Actual Size"), {tr("Ctrl+0")}, [&] { diff.resetZoom(); });
  menu.addSeparator();
  addOption(menu, "dark", tr("&Dark Theme"), tr("Ctrl+Shift+D"), theme.mode() == Theme::Mode::Dark,
            [&](bool on) { theme.setMode(on ? Theme::Mode::Dark : Theme::Mode::Light); });
}

void Menus::addTools() {
  Workbench& bench = parts_.workbench;
  const auto tool = [&](const char* name, const char* icon, const QString& text = {}) {
    auto* action = findChild<QAction*>(name);
    action->setIcon(parts_.theme.icon(icon, Theme::Color::Text));
    action->setIconVisibleInMenu(false);
    action->setIconText(text);
    return bench.addTool(action, !text.isEmpty());
  };
  tool("firstStep", "chevron-bar-left");
  tool("previousChange", "chevron-left");
  tool("nextChange", "chevron-right");
  tool("lastChange", "chevron-bar-right");
  bench.addLegend();
  bench.addToolGap();
  tool("findMiscompile", "bug", tr(" Find miscompile"));
  tool("compare", "arrow-left-right", tr("Compare"));
  addPassButton_ = tool("addPass", "plus-lg", tr("Add a pass"));
  tool("undoPass", "arrow-counterclockwise", tr("Undo"));

  auto* unchanged = new QToolButton;
  unchanged->setDefaultAction(findChild<QAction*>("unchanged"));
  unchanged->defaultAction()->setIconText(tr("Show all"));
  unchanged->setFocusPolicy(Qt::NoFocus);
  unchanged->setProperty("role", "small");
  bench.passes().addTool(unchanged);
}

} // namespace irstep::ui
