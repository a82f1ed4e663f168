/// Shows the graph of a trace's most changed function in the real window, steps, pans and zooms,
/// and tells the longest time that one event kept the UI thread busy.

#include "ui/features/graph/graph_page.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QApplication>
#include <QElapsedTimer>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>

#include <fmt/core.h>

namespace irstep::ui {
namespace {

/// Unlike the wall clock, this leaves out the time that other programs had the processor.
double threadMilliseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

class TimedApplication : public QApplication {
public:
  using QApplication::QApplication;

  bool notify(QObject* receiver, QEvent* event) override {
    if (QThread::currentThread() != thread())
      return QApplication::notify(receiver, event);
    const double start = threadMilliseconds();
    const bool handled = QApplication::notify(receiver, event);
    longest = std::max(longest, threadMilliseconds() - start);
    return handled;
  }

  double longest = 0;
};

void measure(TimedApplication& application, const QString& path) {
  const QTemporaryDir folder;
  QSettings settings(folder.filePath("settings.ini"), QSettings::IniFormat);
  Theme theme;
  MainWindow window(IRSTEP_CLI, theme, settings);
  window.resize(1366, 768);
  window.show();
  const GraphPage& page = *window.findChild<GraphPage*>("graph");
  const auto settle = [&] {
    if (!QTest::qWaitFor([&] { return !window.session().isBusy() && !page.isBusy(); }, 120'000))
      throw std::runtime_error("The window did not settle within two minutes.");
    QTest::qWait(20);
  };
  window.session().openFile(path);
  settle();
  GraphCanvas& canvas = page.canvas();
  const auto report = [&](const char* name, const std::function<void()>& act) {
    application.longest = 0;
    QElapsedTimer timer;
    timer.start();
    act();
    settle();
    if (!canvas.scene())
      throw std::runtime_error("The trace has no graph.");
    const Drawing& drawing = canvas.scene()->on(Side::After);
    fmt::print("{:<12} {:>6} blocks {:>7} ms in all   longest event {:5.1f} ms   {}\n", name,
               drawing.graph.blocks.size(), timer.elapsed(), application.longest,
               drawing.notice.toStdString());
  };
  const auto trigger = [&](const char* action) {
    report(action, [&] { window.findChild<QAction*>(action)->trigger(); });
  };
  const auto hold = [&](const char* name, Qt::Key key) {
    report(name, [&] {
      for (int count = 0; count < 30; ++count)
        QTest::keyClick(&canvas, key, {}, 10);
    });
  };
  trigger("showGraph");
  hold("walk", Qt::Key_Down);
  for (int count = 0; count < 4; ++count)
    trigger("nextChange");
  trigger("graphFit");
  hold("zoom in", Qt::Key_Plus);
  trigger("graphCode");
  hold("pan", Qt::Key_PageDown);
}

} // namespace
} // namespace irstep::ui

int main(int argc, char** argv) {
  irstep::ui::TimedApplication application(argc, argv);
  try {
    if (QApplication::arguments().size() != 2)
      throw std::runtime_error("Usage: graph_bench TRACE");
    irstep::ui::measure(application, QApplication::arguments().at(1));
  } catch (const std::exception& error) {
    qCritical("%s", error.what());
    return 2;
  }
  return 0;
}
