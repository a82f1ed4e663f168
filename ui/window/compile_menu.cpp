#include "ui/features/files.h"
#include "ui/features/input/flags_bar.h"
#include "ui/features/input/input_pane.h"
#include "ui/features/pipeline/pipeline_bar.h"
#include "ui/window/menus.h"
#include "ui/window/workbench.h"

#include <QMenu>

namespace irstep::ui {

void Menus::addClang(QMenu& run) {
  Session& session = parts_.session;
  Workbench& bench = parts_.workbench;
  auto* bar = new FlagsBar(session, parts_.theme);
  bench.input().addHeader(bar);
  const Condition isSource = [&] { return isSourceCode(session.document().source()); };
  const Condition hasIr = [&] { return !session.compiler().result().ir.isEmpty(); };
  QMenu& menu = *run.addMenu(tr("Source &File"));
  add(
      menu, "clangFlags", tr("&Edit clang’s Flags"), {tr("Ctrl+Alt+F")},
      [&bench, bar] {
        bench.showInput();
        bar->focusFlags();
      },
      isSource);
  add(
      menu, "chooseDatabase", tr("Take Flags from a &compile_commands.json…"), {},
      [bar] { bar->chooseDatabase(); }, isSource);
  add(menu, "showIr", tr("Show clang’s &IR"), {}, [bar] { bar->showIr(); }, hasIr);
  const QAction* save = add(
      menu, "saveIr", tr("&Save clang’s IR…"), {},
      [&session, &files = parts_.files] {
        const Compiler::Result result = session.compiler().result();
        files.saveBytes(irNameOf(result.source), result.ir, trace::FileKind::Text);
      },
      hasIr);
  connect(bar, &FlagsBar::saveIrWanted, save, &QAction::trigger);
  connect(bar, &FlagsBar::runWanted, &parts_.bar, &PipelineBar::run);
}

} // namespace irstep::ui
