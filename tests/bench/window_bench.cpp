/// Opens a trace in the real window, and steps through its functions by key. It runs on whatever
/// platform Qt chooses: use `xvfb-run`, or QT_QPA_PLATFORM=offscreen, where there is no screen.
/// With `--lineage`, it asks instead where the lines of the longest function came from. With
/// `--open`, it ends once the window has settled.

#include "ui/features/diff/diff_view.h"
#include "ui/features/history/history_pane.h"
#include "ui/features/source/lineage_page.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QApplication>
#include <QElapsedTimer>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>
#include <QTimer>

#include <fmt/format.h>
#include <sys/resource.h>

namespace irstep::ui {
namespace {

constexpr std::size_t longestFunction = 2000;
constexpr std::size_t largeFunction = 500;
constexpr std::size_t functionsOfEachKind = 12;
constexpr int pressesPerFunction = 40;
/// A held key repeats about this often, in milliseconds.
constexpr int keyRepeat = 33;

double millisecondsOf(const QElapsedTimer& timer) {
  return timer.nsecsElapsed() / 1e6;
}

/// Unlike the wall clock, this leaves out the time that other programs had the processor.
double cpuMilliseconds(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

double peakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024.0;
}

void idle(int milliseconds) {
  QEventLoop loop;
  QTimer::singleShot(std::max(milliseconds, 0), Qt::PreciseTimer, &loop, &QEventLoop::quit);
  loop.exec();
}

/// Tells when a frame with the selected diff has been painted.
class PaintWatch : public QObject {
public:
  explicit PaintWatch(MainWindow& window) : window_(window) {
    connect(&window.context().code, &ShownCode::shown, this, [this] { painted_ = false; });
    window.findChild<QWidget*>("afterHeader")->installEventFilter(this);
  }

  void reset() { painted_ = false; }

  /// Qt paints and flushes all of a window in one event, so the frame is out when this returns.
  void wait() const {
    QTimer deadline;
    deadline.setSingleShot(true);
    deadline.start(60'000);
    while (!painted_) {
      if (!deadline.isActive())
        throw std::runtime_error("No diff was painted within a minute.");
      QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
  }

protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::Paint)
      painted_ = window_.session().selection().isValid() && window_.context().code.isSettled();
    return false;
  }

private:
  MainWindow& window_;
  bool painted_ = false;
};

/// The largest functions that start within the limit, and as many spread evenly over the rest.
std::vector<trace::UnitId> chooseFunctions(const trace::Trace& trace) {
  std::vector<std::pair<std::size_t, trace::UnitId>> sizes;
  for (std::size_t index = 1; index < trace.units().size(); ++index) {
    const std::size_t lines = trace.snapshot(trace::UnitId(index), 0).lines.size();
    if (lines > 0 && lines <= longestFunction)
      sizes.emplace_back(lines, trace::UnitId(index));
  }
  std::ranges::sort(sizes, std::greater());
  std::vector<trace::UnitId> units;
  for (std::size_t index = 0; index < sizes.size();) {
    units.push_back(sizes[index].second);
    index += index < functionsOfEachKind ? 1 : sizes.size() / functionsOfEachKind;
  }
  return units;
}

void printHeading(std::string_view name, std::string_view count) {
  fmt::print("\n{:<24}{:>8}{:>9}{:>9}{:>9}{:>9}{:>14}\n", name, count, "median", "95%", "99%",
             "worst", "within 16 ms");
}

void report(std::string_view name, std::vector<double> times) {
  if (times.empty())
    return;
  std::ranges::sort(times);
  const auto at = [&](double share) { return times[std::size_t(share * (times.size() - 1))]; };
  const auto quick = std::ranges::upper_bound(times, 16.0) - times.begin();
  fmt::print("{:<24}{:>8}{:>9.1f}{:>9.1f}{:>9.1f}{:>9.1f}{:>13.1f}%\n", name, times.size(), at(0.5),
             at(0.95), at(0.99), times.back(), 100.0 * quick / times.size());
}

void pressKeys(MainWindow& window, PaintWatch& watch) {
  Selection& selection = window.session().selection();
  const QAction* next = window.findChild<QAction*>("nextChange");
  std::vector<double> all;
  std::vector<double> large;
  std::vector<double> busy;
  for (const trace::UnitId unit : chooseFunctions(*selection.trace())) {
    selection.goTo(unit, 0);
    while (!window.isSettled())
      idle(keyRepeat);
    idle(keyRepeat);
    for (int press = 0; press < pressesPerFunction && next->isEnabled(); ++press) {
      QElapsedTimer timer;
      timer.start();
      const double busyBefore = cpuMilliseconds();
      watch.reset();
      QTest::keySequence(&window, next->shortcut());
      watch.wait();
      const double time = millisecondsOf(timer);
      const double busyTime = cpuMilliseconds() - busyBefore;
      const std::size_t lines = selection.trace()->snapshot(unit, selection.step()).lines.size();
      if (lines <= longestFunction) {
        all.push_back(time);
        busy.push_back(busyTime);
      }
      if (lines > largeFunction && lines <= longestFunction)
        large.push_back(time);
      idle(keyRepeat - timer.elapsed());
    }
  }
  printHeading("key to paint, ms", "presses");
  report(fmt::format("up to {} lines", longestFunction), all);
  report(fmt::format("{} to {} lines", largeFunction, longestFunction), large);
  report("UI thread's CPU time", busy);
}

/// The first key in a step waits for a replay, and the rest move from rewrite to rewrite.
void stepInside(MainWindow& window, PaintWatch& watch) {
  constexpr int stepsPerFunction = 2;
  Context& context = window.context();
  Selection& selection = context.selection;
  const auto trace = selection.trace();
  const auto timeOf = [&](const char* command) {
    QElapsedTimer timer;
    timer.start();
    watch.reset();
    QTest::keySequence(&window, window.findChild<QAction*>(command)->shortcut());
    watch.wait();
    const double time = millisecondsOf(timer);
    idle(keyRepeat - timer.elapsed());
    return time;
  };
  std::vector<double> entries;
  std::vector<double> moves;
  for (const trace::UnitId unit : chooseFunctions(*trace)) {
    int steps = 0;
    for (const trace::Revision& revision : trace->unit(unit).revisions) {
      // It makes the most rewrites, and has no twin whose decisions the key would step through.
      if (!revision.changed || trace->steps()[revision.step].pass != "instcombine" ||
          ++steps > stepsPerFunction)
        continue;
      // The pane would ask ahead of the key, which brings it back.
      context.bench.setPanesShown(false);
      selection.goTo(unit, revision.step);
      idle(keyRepeat);
      const bool isNew = context.rewrites.known({unit, revision.step}).isPending();
      if (const double time = timeOf("stepInside"); isNew)
        entries.push_back(time);
      while (!window.isSettled())
        idle(keyRepeat);
      const std::size_t count =
          context.rewrites.known({unit, revision.step}).of({unit, revision.step}).size();
      for (int press = 0; press < pressesPerFunction && selection.rewrite().value_or(count) < count;
           ++press)
        moves.push_back(timeOf("nextChange"));
    }
  }
  report("until rewrites show", entries);
  report("inside a step", moves);
}

/// Until the history of a line of the last code is painted, and until pointing has lit relatives.
void followLines(MainWindow& window) {
  constexpr std::size_t linesAsked = 100;
  Context& context = window.context();
  const trace::Trace& trace = *context.selection.trace();
  const auto rest = [&] {
    do
      idle(keyRepeat);
    while (!window.isSettled());
  };
  const trace::StepNumber end = trace.steps().size() - 1;
  const auto sizeOf = [&](std::size_t unit) {
    return trace.state(trace::UnitId(unit), end).items.size();
  };
  std::size_t longest = 1;
  for (std::size_t unit = 1; unit < trace.units().size(); ++unit)
    longest = sizeOf(unit) > sizeOf(longest) ? unit : longest;
  const trace::Snapshot last = trace.snapshot(trace::UnitId(longest), end);
  std::vector<std::uint32_t> lines;
  for (const trace::Item& item : last.items)
    if (item.kind == trace::ItemKind::Instruction)
      lines.push_back(item.firstLine);
  if (lines.empty() || context.lineage.replaysStarted() != 0)
    throw std::runtime_error("The trace has no code, or opens on a step that needs its lineage.");
  fmt::print("\n{}: {} lines in the input, {} instructions at the end\n",
             trace.unit(trace::UnitId(longest)).name,
             trace.snapshot(trace::UnitId(longest), 0).lines.size(), lines.size());

  auto* pane = window.findChild<HistoryPane*>();
  context.bench.bringUp("history");
  std::vector<double> busy;
  const auto timeOf = [&](std::uint32_t line) {
    const double busyBefore = cpuMilliseconds();
    QElapsedTimer timer;
    timer.start();
    QEventLoop loop;
    QObject::connect(pane, &HistoryPane::listed, &loop, [&] {
      if (!context.lineage.ask().isPending())
        loop.quit();
    });
    context.selection.goTo(trace::UnitId(longest), last.step, SelectedLine{Side::After, line});
    loop.exec();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
    const double time = millisecondsOf(timer);
    busy.push_back(cpuMilliseconds() - busyBefore);
    rest();
    return time;
  };
  const double first = timeOf(lines[lines.size() / 2]);
  if (const QString problem = context.lineage.ask().problem; !problem.isEmpty())
    throw std::runtime_error(problem.toStdString());
  std::vector<double> histories;
  for (std::size_t index = 0; index < lines.size(); index += lines.size() / linesAsked + 1)
    if (index != lines.size() / 2)
      histories.push_back(timeOf(lines[index]));

  QElapsedTimer timer;
  timer.start();
  auto* page = window.findChild<LineagePage*>();
  context.bench.bringUp("lineage");
  while (page->isBusy())
    QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  page->repaint();
  const double opening = millisecondsOf(timer);
  std::vector<double> pointings;
  LineageEditor& editor = page->editor(LineagePage::Part::Output);
  for (int row = 0; row < editor.lines(); row += editor.lines() / linesAsked + 1) {
    editor.reveal(row);
    rest();
    timer.start();
    emit editor.pointedAt(row);
    QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
    pointings.push_back(millisecondsOf(timer));
  }
  printHeading("lineage, ms", "answers");
  report("first history", {first});
  report("later histories", histories);
  report("their UI thread's CPU", {busy.begin() + 1, busy.end()});
  report("opening the columns", {opening});
  report("pointing at a line", pointings);
}

enum class Task : std::uint8_t { PressKeys, FollowLines, Open };

void measure(const QString& path, Task task, const QElapsedTimer& sinceStart) {
  const QTemporaryDir folder;
  QSettings settings(folder.filePath("settings.ini"), QSettings::IniFormat);
  Theme theme;
  MainWindow window(IRSTEP_CLI, theme, settings);
  PaintWatch watch(window);
  window.resize(1440, 900);
  window.session().openFile(path);
  window.show();
  watch.wait();
  fmt::print("first diff painted      {:.0f} ms after main began\n", millisecondsOf(sinceStart));
  while (!window.isSettled())
    idle(5);
  fmt::print("all loaded              {:.0f} ms, {} steps\n", millisecondsOf(sinceStart),
             window.session().selection().trace()->steps().size());
  fmt::print("CPU time until then     {:.0f} ms\n", cpuMilliseconds(CLOCK_PROCESS_CPUTIME_ID));
  fmt::print("peak memory on opening  {:.0f} MB\n", peakMegabytes());
  if (task == Task::Open)
    return;
  window.activateWindow();
  if (!QTest::qWaitForWindowActive(&window))
    throw std::runtime_error("The window cannot get the keyboard's focus.");
  if (task == Task::FollowLines)
    followLines(window);
  else
    pressKeys(window, watch);
  if (task == Task::PressKeys && window.session().canReplay())
    stepInside(window, watch);
  fmt::print("\npeak memory at the end  {:.0f} MB\n", peakMegabytes());
}

} // namespace
} // namespace irstep::ui

int main(int argc, char** argv) {
  QElapsedTimer sinceStart;
  sinceStart.start();
  const QApplication application(argc, argv);
  try {
    QStringList arguments = QApplication::arguments();
    using irstep::ui::Task;
    Task task = Task::PressKeys;
    if (arguments.removeOne("--lineage"))
      task = Task::FollowLines;
    else if (arguments.removeOne("--open"))
      task = Task::Open;
    if (arguments.size() != 2)
      throw std::runtime_error("Usage: window_bench [--lineage | --open] TRACE");
    irstep::ui::measure(arguments.at(1), task, sinceStart);
  } catch (const std::exception& error) {
    qCritical("%s", error.what());
    return 2;
  }
  return 0;
}
