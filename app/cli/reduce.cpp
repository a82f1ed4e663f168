#include "core/hunt/reduce.h"

#include "app/cli/commands.h"
#include "app/cli/lookup.h"
#include "app/cli/output.h"
#include "app/cli/parser.h"
#include "core/trace/destination.h"

namespace irstep::cli {
namespace {

namespace fs = std::filesystem;

void printResult(const hunt::Reduced& result) {
  if (!result.test) {
    fmt::print("Stopped before a fault was found. Nothing was written.\n");
    return;
  }
  fmt::print("{} in {}: {} from {} to {}.\n\n  run     {}\n  test    {}\n  report  {}\n",
             nameOf(result.verdict), *result.pass,
             result.stopped ? "stopped, having gone" : "reduced", result.instructionsBefore,
             hunt::counted(result.instructionsAfter, "instruction"), *result.run, *result.test,
             *result.report);
  if (result.confirmed)
    fmt::print("\nThat command was run on the test, and showed the fault.\n");
  for (const std::string& note : result.notes)
    fmt::print("\n{}\n", note);
}

} // namespace

int runReduce(const Invocation& invocation) {
  hunt::CheckOptions options;
  std::string path;
  std::optional<std::string> test;
  std::optional<std::string> report;
  std::optional<std::string> function;
  std::optional<std::uint32_t> jobs;
  bool progress = false;
  bool json = false;
  bool withSource = false;
  Parser parser(invocation);
  parser.add("trace", path, traceHelp);
  parser.add("-o,--output", test, "Where the lit test goes; required");
  parser.add("--report", report, "Where the bug report goes (default: beside the test, as .md)");
  parser.add("--function", function, "Look for the fault only in this function");
  parser.add("--input", options.inputs, inputHelp);
  parser.add("--jobs", jobs, jobsHelp, 1);
  parser.add("--trust", options.trust, trustHelp);
  parser.add("--with-source", withSource, "Keep embedded source text and the names of folders");
  parser.add("--progress", progress, progressHelp);
  parser.add("--json", json, jsonHelp);
  parser.parse();
  options.jobs = jobs.value_or(replay::availableCores());
  replay::catchStopSignals();
  if (!test)
    throw std::runtime_error("-o is required; see 'irstep-cli reduce --help'");
  report = report.value_or(fs::path(*test).replace_extension(".md"));

  const trace::Trace trace = openTrace(path);
  if (function)
    options.unit = requireUnit(trace, *function);
  std::vector<fs::path> inputs = inputsOf(trace);
  inputs.emplace_back(path);
  trace::Destination testFile(*test, trace::FileKind::ReducedTest, inputs);
  trace::Destination reportFile(*report, trace::FileKind::BugReport, inputs);
  if (trace::isSameFile(*test, *report))
    throw std::runtime_error("the test and the report need different names; use --report");

  ProgressLine line(progress, json);
  hunt::Reduced result = hunt::reduce(trace, options, fs::path(*test).filename(), withSource,
                                      {.progress = std::bind_front(&ProgressLine::show, &line)});
  line.clear();
  if (result.run) {
    testFile.commit(result.testText);
    reportFile.commit(result.reportText);
    result.test = test;
    result.report = report;
  }
  if (json)
    fmt::print("{}", report::toJson(result));
  else
    printResult(result);
  return 0;
}

} // namespace irstep::cli
