#include "ui/features/diff/diff_view.h"
#include "ui/window/menus.h"
#include "ui/window/workbench.h"

#include <QMenu>

namespace irstep::ui {

void Menus::fillGpu(QMenu& menu) {
  Workbench& bench = parts_.workbench;
  add(
      menu, "registers", tr("&Registers and Values"), {tr("Ctrl+Shift+R")},
      [&] { bench.showRegisters(); }, hasInput());
  bench.diff().addAction(add(
      menu, "whyDivergent", tr("&Why Divergent?"), {tr("Ctrl+Y")},
      [&] { bench.explainDivergence(); }, hasSteps()));
  addOption(menu, "banks", tr("Colour Registers by &Bank"), {}, true,
            [&](bool on) { bench.setBanksVisible(on); });
  menu.addSeparator();
  add(
      menu, "bankRules", tr("&Edit Bank Rules"), {tr("Ctrl+Shift+B")},
      [&] { bench.showBankRules(); }, hasInput());
  menu.addSeparator();
  add(
      menu, "compareGpus", tr("&Compare GPUs"), {tr("Ctrl+Shift+G")}, [&] { bench.showGpus(); },
      hasInput());
}

} // namespace irstep::ui
