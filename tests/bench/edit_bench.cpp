// From an edit of a source file to its new diff, by the calls that the window makes, less its wait
// for the typing to end and its painting. Usage: edit_bench FILE REPEATS. Prints a line of JSON for
// each edit, with the seconds of each part.

#include "core/compile/compile.h"
#include "core/diff/diff.h"
#include "core/replay/subprocess.h"
#include "core/trace/reader.h"

#include <fmt/core.h>

#include <utility>

namespace {

using namespace irstep;
using Clock = std::chrono::steady_clock;

compile::Prepared compileEdit(const compile::Source& source,
                              const replay::TemporaryFolder& folder) {
  const std::filesystem::path output = folder.path("output");
  const auto run = [&](const compile::Words& words, const std::string& directory,
                       bool withErrors) -> compile::Ran {
    const replay::Exit exit = replay::run({.words = words,
                                           .output = output,
                                           .errors = withErrors ? output : "/dev/null",
                                           .directory = directory});
    return {.status = exit.status, .output = replay::readFile(output)};
  };
  const compile::Command command{"llc"};
  compile::Prepared prepared = compile::prepare({{IRSTEP_CLI, output.parent_path(), run},
                                                 source,
                                                 compile::defaultFlags(source.name),
                                                 command},
                                                command);
  if (prepared.error)
    throw std::runtime_error(prepared.error->message);
  return prepared;
}

void record(const compile::Prepared& prepared, const replay::TemporaryFolder& folder) {
  const compile::Words words =
      compile::joined({IRSTEP_CLI, prepared.command.tool, folder.write("input.ll", prepared.ir),
                       "-o", "-", "--remarks", "--trace=" + folder.path("trace")},
                      prepared.command.arguments);
  if (!replay::run({.words = words}).succeeded())
    throw std::runtime_error("the recording failed");
}

/// Of the first step that changes a function.
diff::Diff firstDiff(const trace::Trace& trace) {
  for (trace::StepNumber step = 1; step < trace.steps().size(); ++step)
    for (const trace::UnitId unit : trace.changedUnits(step))
      if (unit != trace::UnitId::Globals)
        return diff::compare(trace.snapshot(unit, step - 1), trace.snapshot(unit, step));
  throw std::runtime_error("no step changes a function");
}

void timeEdit(const compile::Source& source) {
  auto last = Clock::now();
  const auto lap = [&] {
    const auto before = std::exchange(last, Clock::now());
    return std::chrono::duration<double>(last - before).count();
  };
  const replay::TemporaryFolder folder;
  const compile::Prepared prepared = compileEdit(source, folder);
  const double compiling = lap();
  record(prepared, folder);
  const double recording = lap();
  firstDiff(trace::load(folder.path("trace")));
  fmt::print("{{\"compile\": {}, \"record\": {}, \"diff\": {}}}\n", compiling, recording, lap());
}

} // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3)
      throw std::runtime_error("usage: edit_bench FILE REPEATS");
    const std::filesystem::path path = std::filesystem::absolute(argv[1]);
    const std::string text = compile::readText(path);
    // The first is the opening of the file.
    for (int edit = 0; edit <= std::stoi(argv[2]); ++edit)
      timeEdit({path.filename(), path, fmt::format("{}\nint edit = {};\n", text, edit)});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "edit_bench: %s\n", error.what());
    return 1;
  }
}
