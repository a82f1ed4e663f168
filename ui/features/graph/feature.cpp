#include "ui/features/context.h"
#include "ui/features/graph/graph_page.h"

namespace irstep::ui {

void addGraph(Context& context) {
  Commands& commands = context.commands;
  auto* page = new GraphPage(context.session, context.theme);
  GraphCanvas* canvas = &page->canvas();
  context.bench.addPage(page, {.name = "graph",
                               .title = tr("Graph"),
                               .toolTip = tr("The control-flow graph (Ctrl+4)"),
                               .needsRoom = true});
  context.busy.emplace_back([=] { return page->isBusy(); });
  QObject::connect(page, &GraphPage::shown, page, [&] { context.refresh(); });
  QObject::connect(page, &GraphPage::said, &context, &Context::said);
  QObject::connect(page, &GraphPage::failed, page,
                   [&](const QString& message) { context.session.report({capitalized(message)}); });
  QObject::connect(canvas, &GraphCanvas::activated, page, [&] { context.bench.focus("diff"); });

  commands.add(Group::Pages, {"showGraph", tr("Control-Flow Graph"), "Ctrl+4",
                              [&] { context.bench.focus("graph"); }, context.hasSteps});
  QMenu* menu = commands.addMenu(Group::Pages, {.name = "inGraph",
                                                .text = tr("In the Graph"),
                                                .applies = [=] { return page->isVisible(); }});
  const auto tool = [=](QAction* action, const QString& words) {
    action->setIconText(words);
    page->addTool(action);
  };
  const auto add = [&](const QString& name, const QString& text, const QString& words,
                       const std::function<void()>& act) {
    tool(commands.add(menu, {name, text, {}, act, [=] { return page->hasGraph(); }}), words);
  };
  tool(commands.addOption(menu, {"graphBefore", tr("Show the Graph Before the Step")}, true,
                          [=](bool on) { canvas->setBeforeShown(on); }),
       tr("Before"));
  add("graphZoomOut", tr("Zoom the Graph Out"), "−", [=] { canvas->zoomBy(1 / 1.5); });
  add("graphZoomIn", tr("Zoom the Graph In"), "+", [=] { canvas->zoomBy(1.5); });
  add("graphCode", tr("Zoom the Graph to Its Code"), tr("Code"),
      [=] { canvas->zoomBy(1 / canvas->zoom()); });
  add("graphFit", tr("Fit the Graph"), tr("Fit"), [=] { canvas->fit(); });
  for (const QString& format : {QString("SVG"), QString("PNG")})
    add("export" + format, tr("Export the Graph as %1…").arg(format), format, [&, page, format] {
      const QString suffix = format.toLower();
      const QString path = context.files.askWhereToSave(
          tr("Export the graph"),
          context.files.nameWith(QString("-%1.%2").arg(context.selection.step()).arg(suffix)),
          tr("%1 pictures (*.%2)").arg(format, suffix));
      if (!path.isEmpty())
        page->exportTo(path);
    });
}

} // namespace irstep::ui
