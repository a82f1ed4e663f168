#include "core/record/query/replay.h"

#include "core/trace/reader.h"
#include "core/trace/vetting.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Signals.h>

#include <fmt/ranges.h>

#include <deque>

namespace irstep::record {
namespace {

using namespace llvm;

class TemporaryFile {
public:
  explicit TemporaryFile(StringRef bytes = {}) {
    int descriptor = -1;
    if (const auto problem = sys::fs::createTemporaryFile("irstep-query", "", descriptor, path_))
      throw std::system_error(problem, "cannot make a temporary file");
    remover_.setFile(path_);
    sys::RemoveFileOnSignal(path_);
    raw_fd_ostream out(descriptor, /*shouldClose=*/true);
    out << bytes;
    out.close();
    if (const std::error_code problem = out.error()) {
      out.clear_error();
      throw std::system_error(problem, "cannot write " + path());
    }
  }

  [[nodiscard]] std::string path() const { return path_.str().str(); }

private:
  SmallString<128> path_;
  FileRemover remover_;
};

/// The stored command without its files and the input's language.
std::vector<std::string> flagsOf(const trace::Trace& trace) {
  std::vector<std::string> flags;
  const std::vector<std::string>& words = trace.command().arguments;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (is_contained<StringRef>({"o", "x"}, trace::flagName(word)))
      index += StringRef(word).contains('=') ? 0 : 1;
    else if (word != trace.input().path && word != "--")
      flags.push_back(word);
  }
  copy_if(trace.command().options, std::back_inserter(flags),
          [](const std::string& option) { return trace::flagName(option) != "bank-rules"; });
  return flags;
}

trace::Trace replay(const std::string& program, const trace::Trace& trace,
                    std::span<const std::string> flags, const std::string& query) {
  const TemporaryFile input(trace.input().bytes);
  const TemporaryFile output;
  // Ours go first, so that a stored flag that lacks its value cannot swallow one.
  std::vector<std::string> words{program, trace.command().tool == "llc" ? "llc" : "opt", "-o=-",
                                 "--trace=" + output.path(), "--answer=" + query};
  if (trace.input().format == trace::InputFormat::Mir)
    words.emplace_back("-x=mir");
  std::deque<TemporaryFile> rules;
  for (const trace::RuleFile& file : trace.command().bankRules)
    words.push_back("--bank-rules=" + rules.emplace_back(file.text).path());
  append_range(words, flags);
  std::string problem;
  bool didNotStart = false;
  sys::ExecuteAndWait(program, to_vector_of<StringRef>(words), std::nullopt,
                      {StringRef(input.path()), StringRef(), StringRef()}, 0, 0, &problem,
                      &didNotStart);
  if (didNotStart)
    throw std::runtime_error("cannot start the replay: " + problem);
  return trace::load(output.path());
}

std::string whyItDiffers(const trace::Trace& trace, const trace::Trace& replay,
                         const trace::VettedArguments& flags) {
  if (!flags.withheld.empty())
    return fmt::format("it ran without {}, as a stored command may not load, read or write files",
                       fmt::join(flags.withheld, " "));
  if (trace.command().llvmVersion != replay.command().llvmVersion)
    return fmt::format("the trace is from LLVM {}, and this is {}", trace.command().llvmVersion,
                       replay.command().llvmVersion);
  if (replay.ending() && !replay.ending()->error.empty())
    return replay.ending()->error;
  return "the same command gave other code this time";
}

} // namespace

Answer ask(const std::string& program, const trace::Trace& trace, trace::StepNumber step,
           trace::UnitId unit, std::string_view topic) {
  // The first step with this state is the soonest reached, and LLVM still has the function there.
  const trace::StepNumber first = trace.revisionAt(unit, step)->step;
  const trace::VettedArguments flags = trace::vet(flagsOf(trace));
  Answer answer{replay(program, trace, flags.safe,
                       fmt::format("{}:{}:{}", first, fmt::underlying(unit), topic))};
  const trace::Trace& again = answer.replay;
  const bool arrived = again.steps().size() == first + 2 && again.steps().back().pass == topic &&
                       fmt::underlying(unit) < again.units().size();
  if (arrived)
    answer.state = again.snapshot(unit, first);
  if (!arrived || answer.state.text() != trace.snapshot(unit, step).text())
    throw std::runtime_error(fmt::format("the replay did not give '{}' as it is after step {}: {}",
                                         trace.unit(unit).name, step,
                                         whyItDiffers(trace, again, flags)));
  if (again.failure())
    throw std::runtime_error(again.failure()->summary);
  return answer;
}

} // namespace irstep::record
