#include "core/page/page.h"
#include "core/trace/destination.h"
#include "ui/graph/graph_page.h"
#include "ui/window/files.h"
#include "ui/window/menus.h"
#include "ui/window/pane_loan.h"

#include <QFileInfo>
#include <QMenu>

namespace irstep::ui {
namespace {

/// After the input.
QString nameFor(Session& session, const QString& ending) {
  return QFileInfo(session.document().source().name).completeBaseName() + ending;
}

} // namespace

void Menus::addGraph(QMenu& view) {
  Workbench& bench = parts_.workbench;
  Session& session = parts_.session;
  Files& files = parts_.files;
  auto* page = new GraphPage(session, parts_.theme);
  GraphCanvas& canvas = page->canvas();
  bench.addPage(page, tr("Graph"), tr("The control-flow graph (Ctrl+4)"));
  bench.waitFor([page] { return page->isBusy(); });
  connect(page, &GraphPage::shown, this, &Menus::refresh);
  connect(page, &GraphPage::shownChanged, this, borrowingPanes(bench));
  connect(page, &GraphPage::said, &files, &Files::said);
  connect(page, &GraphPage::failed, this,
          [&](const QString& message) { session.report({message}); });
  connect(&canvas, &GraphCanvas::activated, this,
          [this] { findChild<QAction*>("focusDiff")->trigger(); });

  const auto show = [&bench, page] {
    bench.showPage(page);
    page->setFocus();
  };
  add(view, "showGraph", tr("Control-Flow G&raph"), {tr("Ctrl+4")}, show, hasSteps());
  QMenu& menu = *view.addMenu(tr("In the Graph"));
  const Condition hasGraph = [page] { return page->hasGraph(); };
  const auto tool = [page](QAction* action, const QString& text) {
    action->setIconText(text);
    page->addTool(action);
  };
  tool(addOption(menu, "graphBefore", tr("Show the Graph &Before the Step"), {}, true,
                 [&](bool on) { canvas.setBeforeShown(on); }),
       tr("Before"));
  tool(add(
           menu, "graphZoomOut", tr("Zoom the Graph &Out"), {}, [&] { canvas.zoomBy(1 / 1.5); },
           hasGraph),
       "−");
  tool(
      add(
          menu, "graphZoomIn", tr("Zoom the Graph &In"), {}, [&] { canvas.zoomBy(1.5); }, hasGraph),
      "+");
  tool(add(
           menu, "graphCode", tr("Zoom the Graph to Its &Code"), {},
           [&] { canvas.zoomBy(1 / canvas.zoom()); }, hasGraph),
       tr("Code"));
  tool(add(menu, "graphFit", tr("&Fit the Graph"), {}, [&] { canvas.fit(); }, hasGraph), tr("Fit"));
  for (const QString& format : {QString("SVG"), QString("PNG")}) {
    const auto save = [&, page, format] {
      const QString suffix = format.toLower();
      const QString path = files.askWhereToSave(
          tr("Export the graph"),
          nameFor(session, QString("-%1.%2").arg(session.selection().step()).arg(suffix)),
          tr("%1 pictures (*.%2)").arg(format, suffix));
      if (!path.isEmpty())
        page->exportTo(path);
    };
    tool(
        add(menu, "export" + format, tr("Export the Graph as %1…").arg(format), {}, save, hasGraph),
        format);
  }
}

void Menus::addPageExport(QMenu& file) {
  Session& session = parts_.session;
  Files& files = parts_.files;
  auto* exporting = new Jobs(this);
  parts_.workbench.waitFor([exporting] { return exporting->isBusy(); });
  connect(exporting, &Jobs::failed, this,
          [&](const QString& message) { session.report({message}); });
  const auto write = [&, exporting](bool all) {
    const QString path = files.askWhereToSave(tr("Export as a web page"), nameFor(session, ".html"),
                                              tr("Web pages (*.html)"));
    const Selection& selection = session.selection();
    if (path.isEmpty() || !selection.isValid())
      return;
    emit files.said(tr("Exporting…"));
    const page::Options options{all ? std::nullopt : selection.unit(), selection.hideDebug()};
    exporting->run(
        [trace = selection.trace(), options, path](const std::stop_token& stop) {
          const page::Page made = page::render(*trace, options, stop);
          if (!stop.stop_requested())
            trace::Destination(QFile::encodeName(path).toStdString(), trace::FileKind::Page)
                .commit(made.html);
          return made.leftOut;
        },
        [&files, path](std::size_t leftOut) {
          emit files.said(leftOut == 0
                              ? tr("Saved the page as %1.").arg(path)
                              : tr("Saved the page as %2, without %L1 functions past its limit.")
                                    .arg(leftOut)
                                    .arg(path));
        });
  };
  const Condition ready = [&] { return session.selection().isValid() && !session.isBusy(); };
  QMenu& menu = *file.addMenu(tr("Export as a &Web Page"));
  add(menu, "exportPage", tr("A Page of This &Function…"), {}, [write] { write(false); }, ready);
  add(
      menu, "exportPageOfAll", tr("A Page of &All Changed Functions…"), {},
      [write] { write(true); }, ready);
}

} // namespace irstep::ui
