#include "core/page/page.h"
#include "core/trace/destination.h"
#include "ui/features/files.h"
#include "ui/features/graph/graph_page.h"
#include "ui/session/input/dialect.h"
#include "ui/session/pipeline/shell_words.h"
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

std::vector<std::string> clangFlagsOf(Session& session) {
  std::vector<std::string> flags;
  const auto stages = splitStages(session.compiler().result().flags.text);
  if (isSourceCode(session.document().source()) && stages && !stages->empty())
    for (const QString& word : stages->front().words)
      flags.push_back(word.toStdString());
  return flags;
}

/// The files that are open, which no export may replace.
std::vector<std::filesystem::path> openFilesOf(Session& session) {
  std::vector<std::filesystem::path> paths = trace::inputsOf(*session.selection().trace());
  for (const QString& path :
       {session.document().source().path, session.shownRecording().openedPath})
    paths.emplace_back(QFile::encodeName(path).toStdString());
  return paths;
}

QString reportOn(const page::Page& made, bool withSource, const QString& path) {
  QString report = QObject::tr("Saved the page as %1.").arg(path);
  if (withSource)
    report += made.sourceLines == 0
                  ? QObject::tr(" The run holds no source lines for it.")
                  : QObject::tr(" Source lines in it: %L1.").arg(made.sourceLines);
  if (!made.leftOut.empty())
    report +=
        QObject::tr(" Functions past its limit, which it lists: %L1.").arg(made.leftOut.size());
  return report;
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
    page::Options options{all ? std::nullopt : selection.unit(), selection.hideDebug(),
                          findChild<QAction*>("exportWithSource")->isChecked()};
    options.clangFlags = clangFlagsOf(session);
    if (options.withSource)
      options.sources = session.shownSources();
    exporting->run(
        [trace = selection.trace(), options, path,
         inputs = openFilesOf(session)](const std::stop_token& stop) {
          trace::Destination destination(QFile::encodeName(path).toStdString(),
                                         trace::FileKind::Page, inputs);
          const page::Page made = page::render(*trace, options, stop);
          if (!stop.stop_requested())
            destination.commit(made.html);
          return reportOn(made, options.withSource, path);
        },
        [&files](const QString& report) { emit files.said(report); });
  };
  const Condition ready = [&] { return session.selection().isValid() && !session.isBusy(); };
  QMenu& menu = *file.addMenu(tr("Export as a &Web Page"));
  add(menu, "exportPage", tr("A Page of This &Function…"), {}, [write] { write(false); }, ready);
  add(
      menu, "exportPageOfAll", tr("A Page of &All Changed Functions…"), {},
      [write] { write(true); }, ready);
  menu.addSeparator();
  // Not a setting: consent to share one file's text is none for the next.
  QAction* withSource =
      add(menu, "exportWithSource", tr("Include the Functions' &Source Lines"), {}, {});
  withSource->setCheckable(true);
  connect(&session, &Session::opened, withSource, [withSource] { withSource->setChecked(false); });
}

} // namespace irstep::ui
