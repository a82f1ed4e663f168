#include "core/hunt/reduce.h"

#include "app/cli/check_output.h"
#include "app/cli/commands.h"
#include "app/cli/lookup.h"
#include "app/cli/parser.h"
#include "core/hunt/specimen.h"

#include <unistd.h>

namespace irstep::cli {
namespace {

namespace fs = std::filesystem;

bool isSameFile(const fs::path& left, const fs::path& right) {
  std::error_code missing;
  return equivalent(left, right, missing) ||
         weakly_canonical(absolute(left), missing) == weakly_canonical(absolute(right), missing);
}

/// Before the work, and not after it.
void requireWritable(const fs::path& output, const std::string& tracePath,
                     const trace::Trace& trace) {
  const trace::Command& command = trace.command();
  std::vector<fs::path> inputs{trace.input().path};
  for (const trace::RuleFile& rules : command.bankRules)
    inputs.emplace_back(rules.path);
  for (const trace::Edit& edit : command.edits)
    inputs.emplace_back(edit.path);
  if (isSameFile(output, tracePath))
    throw std::runtime_error(
        fmt::format("'{}' is the trace; choose another name", output.string()));
  for (const fs::path& input : inputs)
    if (isSameFile(output, command.directory / input) ||
        (exists(input) && isSameFile(output, input)))
      throw std::runtime_error(
          fmt::format("'{}' is an input of the trace; choose another name", output.string()));
  if (!output.has_filename() || output == "-" || (exists(output) && !is_regular_file(output)))
    throw std::runtime_error(fmt::format("'{}' is not the name of a plain file", output.string()));
  if (access(absolute(output).parent_path().c_str(), W_OK) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write " + output.string());
}

void printResult(const hunt::Reduced& result, const std::string& test, const std::string& report) {
  if (result.test.empty()) {
    fmt::print("Stopped before a fault was found. Nothing was written.\n");
    return;
  }
  fmt::print("{} in {}: {} from {} to {}.\n\n  run     {}\n  test    {}\n  report  {}\n",
             nameOf(result.verdict), result.pass,
             result.stopped ? "stopped, having gone" : "reduced", result.instructionsBefore,
             hunt::counted(result.instructionsAfter, "instruction"), result.run, test, report);
  if (result.confirmed)
    fmt::print("\nThat command was run on the test, and showed the fault.\n");
  for (const std::string& note : result.notes)
    fmt::print("\n{}\n", note);
}

} // namespace

int runReduce(const Invocation& invocation) {
  hunt::CheckOptions options{.program = fs::read_symlink("/proc/self/exe")};
  std::string path;
  std::optional<std::string> test;
  std::optional<std::string> report;
  std::optional<std::string> function;
  std::optional<std::string> probe;
  bool progress = false;
  bool json = false;
  Parser parser(invocation);
  parser.add("trace", path, traceHelp);
  parser.add("-o,--output", test, "Where the lit test goes; required");
  parser.add("--report", report, "Where the bug report goes (default: beside the test, as .md)");
  parser.add("--function", function, "Look for the fault only in this function");
  parser.add("--input", options.inputs, inputHelp);
  parser.add("--trust", options.trust, trustHelp);
  parser.add("--progress", progress, progressHelp);
  parser.add("--json", json, jsonHelp);
  parser.add("--probe", probe, "For llvm-reduce: test the candidate that stands for the trace");
  parser.parse();
  record::catchStopSignals();
  if (probe)
    return hunt::isInteresting(options.program, *probe, path) ? 0 : 1;
  if (!test)
    throw std::runtime_error("-o is required; see 'irstep-cli reduce --help'");
  report = report.value_or(fs::path(*test).replace_extension(".md"));

  const trace::Trace trace = openTrace(path);
  if (function)
    options.unit = requireUnit(trace, *function);
  requireWritable(*test, path, trace);
  requireWritable(*report, path, trace);
  if (isSameFile(*test, *report))
    throw std::runtime_error("the test and the report need different names; use --report");

  ProgressLine line(progress, json);
  const hunt::Reduced result =
      hunt::reduce(trace, options, fs::path(*test).filename(),
                   {.progress = std::bind_front(&ProgressLine::show, &line)});
  line.clear();
  const bool found = !result.test.empty();
  if (found) {
    record::writeFile(*test, result.test);
    record::writeFile(*report, result.report);
  }
  if (!json) {
    printResult(result, *test, *report);
    return 0;
  }
  const auto ifFound = [&](const std::string& text) { return found ? Json(text) : Json(); };
  printJson({{"test", ifFound(*test)},
             {"report", ifFound(*report)},
             {"verdict", nameOf(result.verdict)},
             {"pass", ifFound(result.pass)},
             {"run", ifFound(result.run)},
             {"instructions_before", result.instructionsBefore},
             {"instructions_after", result.instructionsAfter},
             {"stopped", result.stopped},
             {"confirmed", result.confirmed},
             {"notes", result.notes}});
  return 0;
}

} // namespace irstep::cli
