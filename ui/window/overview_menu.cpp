#include "ui/features/overview/overview_page.h"
#include "ui/features/source/source_pane.h"
#include "ui/window/menus.h"
#include "ui/window/pane_loan.h"

#include <QMenu>

namespace irstep::ui {

void Menus::addOverviewAndSource(QMenu& menu) {
  Workbench& bench = parts_.workbench;
  auto* overview = new OverviewPage(parts_.session, parts_.theme);
  bench.addPage(overview, tr("Overview"), tr("Size and register pressure along the pipeline (F8)"));
  bench.waitFor([overview] { return overview->isBusy(); });
  const auto showDiff = [&bench] {
    bench.showDiff();
    bench.diff().setFocus();
  };
  connect(overview, &OverviewPage::diffWanted, this, showDiff);
  connect(overview, &OverviewPage::shownChanged, this, borrowingPanes(bench));
  add(
      menu, "showOverview", tr("O&verview"), {tr("F8")},
      [&bench, overview] {
        bench.showPage(overview);
        overview->setFocus();
      },
      hasInput());

  auto* source = new SourcePane(parts_.session, bench.diff(), parts_.theme);
  bench.addPane(source, tr("Source"));
  bench.waitFor([source] { return source->isBusy(); });
  connect(source, &SourcePane::diffWanted, &bench, &Workbench::showDiff);
  bench.diff().addAction(add(
      menu, "showSource", tr("Show &Source"), {tr("F9")},
      [&bench, source] {
        bench.showDiff();
        bench.showPane(source);
      },
      hasInput()));
}

} // namespace irstep::ui
