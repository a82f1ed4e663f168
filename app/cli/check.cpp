#include "core/hunt/check.h"

#include "app/cli/commands.h"
#include "app/cli/lookup.h"
#include "app/cli/output.h"
#include "app/cli/parser.h"
#include "core/trace/reader.h"

#include <fmt/core.h>

#include <charconv>

namespace irstep::cli {
namespace {

constexpr double greatestEffort = 1000;

double readEffort(const std::string& text) {
  double effort = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, effort).ptr != end ||
      !(effort > 0 && effort <= greatestEffort))
    throw std::runtime_error(fmt::format("--effort takes a number above 0 and up to {}, not '{}'",
                                         greatestEffort, text));
  return effort;
}

void requireRunnableStep(const trace::Trace& trace, const hunt::CheckOptions& options) {
  requireStep(trace, *options.step);
  if (options.step == 0)
    throw std::runtime_error("step 0 is the input, and no pass has run on it");
  if (options.unit && !trace.steps()[*options.step].failed)
    requireSnapshot(trace, *options.unit, *options.step);
}

/// 0 means only that the check ran to its end and found nothing.
int statusOf(const report::Report& report) {
  if (isFault(report.verdict))
    return 1;
  if (replay::stopRequested())
    return 128 + replay::stopSignal();
  return report.verdict == report::Verdict::NoFaultFound ? 0 : 3;
}

} // namespace

int runCheck(const Invocation& invocation) {
  hunt::CheckOptions options;
  std::string path;
  std::optional<std::string> function;
  std::optional<std::string> test;
  std::optional<std::string> effort;
  bool alive = false;
  std::optional<std::uint32_t> jobs;
  bool progress = false;
  bool json = false;
  Parser parser(invocation);
  parser.add("file", path, "A trace, or IR in which @tgt is to refine @src");
  parser.add("--function", function, "Check only this function");
  parser.add("--input", options.inputs, inputHelp);
  parser.add("--step", options.step, "Check only this step; with --function, show its values");
  parser.add("--test", test, "Bisect with this command: {} is the output, and status 0 is good");
  parser.add("--alive", alive, "Also ask alive-tv about the step");
  parser.add("--effort", effort, "Multiplies how long each step is searched (default 1)");
  parser.add("--jobs", jobs, jobsHelp, 1);
  parser.add("--trust", options.trust, trustHelp);
  parser.add("--progress", progress, progressHelp);
  parser.add("--json", json, jsonHelp);
  parser.parse();
  options.jobs = jobs.value_or(replay::availableCores());
  if (test && (function || options.step || effort || !options.inputs.empty()))
    throw std::runtime_error("--test judges the whole output, so it cannot go with --function, "
                             "--step, --input or --effort");
  if (effort)
    options.effort = readEffort(*effort);

  const bool isPair = std::filesystem::is_regular_file(path) && !trace::isTrace(path);
  const trace::Trace trace = isPair ? hunt::recordPair(path) : openTrace(path);
  if (function)
    options.unit = requireUnit(trace, *function);
  if (options.unit == trace::UnitId::Globals)
    throw std::runtime_error("globals cannot be run; name a function");
  if (options.step)
    requireRunnableStep(trace, options);

  replay::catchStopSignals();
  ProgressLine line(progress, json);
  hunt::Watcher watcher{.progress = std::bind_front(&ProgressLine::show, &line)};
  if (json)
    watcher.row = [](const report::Row& row) { fmt::print("{}", report::toJson(row)); };
  hunt::Report report = test ? hunt::bisect(trace, options, *test, watcher)
                             : hunt::checkSteps(trace, options, watcher);
  if (alive && !report.stopped)
    report.alive = hunt::askAlive(trace, options, report);
  line.clear();
  if (json)
    fmt::print("{}", report::toJson(report));
  else
    printReport(trace, report);
  return statusOf(report);
}

} // namespace irstep::cli
