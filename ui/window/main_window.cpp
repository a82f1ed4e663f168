#include "ui/window/main_window.h"

#include "ui/window/status_bar.h"

#include <QCloseEvent>
#include <QGuiApplication>
#include <QMimeData>
#include <QScreen>
#include <QSettings>

namespace irstep::ui {
namespace {

void fitToScreen(QWidget& window) {
  const QSize wanted(1440, 900);
  const QSize room = window.screen()->availableSize() * 0.92;
  // With no display there is no edge to stay within.
  const bool fits =
      wanted.boundedTo(room) == wanted || QGuiApplication::platformName() == "offscreen";
  window.resize(fits ? wanted : wanted.boundedTo(room));
  if (!fits)
    window.setWindowState(Qt::WindowMaximized);
}

/// Version 0.1 stored the front pane by its place among the tabs, and the state of a splitter.
void migrateLayout(QSettings& settings) {
  if (!settings.contains("layout/pane"))
    return;
  const QStringList panes{"decisions", "registers", "bankRules", "gpus",   "history",
                          "search",    "runs",      "findings",  "source", "log"};
  settings.setValue("layout/paneName", panes.value(settings.value("layout/pane").toInt()));
  QDataStream state(settings.value("layout/panes").toByteArray());
  state.setVersion(QDataStream::Qt_5_0);
  qint32 marker = 0;
  qint32 version = 0;
  QList<int> heights;
  state >> marker >> version >> heights;
  // It also stored the heights that it had chosen itself, which leave little room for code.
  const int all = std::min(heights.value(0) + heights.value(1) + 1, 800);
  const QList<int> automatic{
      0, 140, all * 30 / 100, all * 38 / 100, all * 42 / 100, all * 46 / 100};
  if (!automatic.contains(heights.value(1)))
    settings.setValue("layout/paneHeight", heights[1]);
  settings.remove("layout/pane");
  settings.remove("layout/panes");
}

} // namespace

MainWindow::MainWindow(const QString& recorder, Theme& theme, QSettings& settings)
    : context_(*this, recorder, theme, settings) {
  setCentralWidget(&context_.bench);
  setStatusBar(new StatusBar(context_.session));
  setAcceptDrops(true);
  addFeatures(context_);
  addViewCommands();
  connect(&context_, &Context::said, this,
          [this](const QString& message) { statusBar()->showMessage("  " + message, 6000); });
  connect(&session().document(), &Document::statusChanged, &context_.bench,
          [this] { showDocument(); });

  migrateLayout(settings);
  if (!restoreGeometry(settings.value("layout/window").toByteArray()))
    fitToScreen(*this);
  context_.bench.restoreLayout(settings);
  theme.setZoom(settings.value("view/zoom").toInt());
  showDocument();
  context_.refresh();
}

MainWindow::~MainWindow() {
  delete statusBar(); // It refers to the session, which would otherwise go first.
}

void MainWindow::addViewCommands() {
  Commands& commands = context_.commands;
  Theme& theme = context_.theme;
  QAction* panes = commands.addOption(Group::Window, {"panes", tr("Lower Panes"), "Ctrl+J"}, true,
                                      [this](bool on) { context_.bench.setPanesShown(on); });
  connect(&context_.bench, &Workbench::panesShownChanged, panes, &QAction::setChecked);
  commands.addOption(Group::Window, {"dark", tr("Dark Theme"), "Ctrl+Shift+D"},
                     theme.mode() == Theme::Mode::Dark,
                     [&](bool on) { theme.setMode(on ? Theme::Mode::Dark : Theme::Mode::Light); });
  QMenu* zoom = commands.addMenu(Group::Window, {"zoom", tr("Zoom")});
  commands.add(
      zoom, {"zoomIn", tr("Zoom In"), "Ctrl++; Ctrl+=", [&] { theme.setZoom(theme.zoom() + 1); }});
  commands.add(zoom,
               {"zoomOut", tr("Zoom Out"), "Ctrl+-", [&] { theme.setZoom(theme.zoom() - 1); }});
  commands.add(zoom, {"resetZoom", tr("Actual Size"), "Ctrl+0", [&] { theme.setZoom(0); }});
}

void MainWindow::showDocument() {
  const Document& document = session().document();
  context_.bench.setOpen(document.isOpen());
  setWindowTitle(document.isOpen() ? document.source().title() + "[*] – irstep" : "irstep[*]");
  setWindowModified(context_.session.hasUnsavedWork());
}

bool MainWindow::isSettled() const {
  return !context_.session.isBusy() && std::ranges::none_of(context_.busy, &Condition::operator());
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!context_.files.settleEdits() || !context_.maySetWorkAside())
    return event->ignore();
  emit context_.closing();
  context_.settings.setValue("layout/window", saveGeometry());
  context_.settings.setValue("view/zoom", context_.theme.zoom());
  context_.bench.saveLayout(context_.settings);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  // Text that is dragged within the window is not a new input.
  if (!event->source() && Files::canOpen(*event->mimeData()) &&
      event->possibleActions().testFlag(Qt::CopyAction)) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
  }
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->setDropAction(Qt::CopyAction);
  event->accept();
  context_.files.openData(*event->mimeData());
}

} // namespace irstep::ui
