#include "core/replay/replay.h"

#include "core/trace/includes.h"
#include "core/trace/origin.h"
#include "core/trace/reader.h"
#include "core/trace/vetting.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <fmt/ranges.h>

#include <set>

namespace irstep::replay {
namespace {

using namespace llvm;

/// The stored command without its files, the input's language, and whether it has an output.
std::vector<std::string> flagsOf(const trace::Trace& trace) {
  std::vector<std::string> flags;
  const std::vector<std::string>& words = trace.command().arguments;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (is_contained<StringRef>({"o", "x"}, trace::flagName(word)))
      index += StringRef(word).contains('=') ? 0 : 1;
    else if (word != trace.input().path && word != "--" &&
             trace::flagName(word) != "disable-output")
      flags.push_back(word);
  }
  return flags;
}

std::string causeOfDifference(const trace::Trace& trace, const trace::Trace& replay,
                              const Job& job) {
  if (!job.withheld.empty())
    return fmt::format(
        "it ran without {}, as a stored command keeps only flags known to be harmless",
        fmt::join(job.withheld, " "));
  if (trace.command().llvmVersion != replay.command().llvmVersion)
    return fmt::format("the trace is from LLVM {}, and this is {}", trace.command().llvmVersion,
                       replay.command().llvmVersion);
  if (replay.ending() && !replay.ending()->error.empty())
    return replay.ending()->error;
  return "the same command gave other code this time";
}

/// Without the numbers of attribute groups and metadata, some of which our twins may have taken.
std::string plainText(const trace::Trace& trace, trace::UnitId unit, trace::StepNumber step) {
  std::string text;
  if (fmt::underlying(unit) < trace.units().size())
    for (const char each : trace.snapshot(unit, step).text())
      if (!isDigit(each) || !(text.ends_with('!') || text.ends_with('#')))
        text += each;
  return text;
}

bool changeSameUnits(const trace::Trace& left, const trace::Trace& right, trace::StepNumber step) {
  const auto unitsOf = [&](const trace::Trace& each) {
    return std::set(each.changedUnits(step).begin(), each.changedUnits(step).end());
  };
  return std::ranges::equal(left.changedUnits(step), right.changedUnits(step)) ||
         unitsOf(left) == unitsOf(right);
}

bool haveSameCode(const trace::Trace& trace, const trace::Trace& replay, trace::UnitId unit,
                  trace::StepNumber last) {
  // The last state in each language.
  const std::vector<trace::Revision>& revisions = trace.unit(unit).revisions;
  for (auto each = revisions.begin(); each != revisions.end() && each->step <= last; ++each) {
    const auto next = std::next(each);
    const bool goesOn = next != revisions.end() && next->step <= last && next->exists &&
                        next->language == each->language;
    if (!goesOn && !haveSameText(trace, replay, unit, each->step))
      return false;
  }
  return !is_contained(trace.changedUnits(last), unit) || last == 0 ||
         trace.revisionAt(unit, last)->language == trace::Language::Assembly ||
         haveSameText(trace, replay, unit, last - 1);
}

struct {
  std::string name;
  Tool run;
} ownTool;

int runOwnTool(std::vector<std::string> words) {
  forgetStopSignals();
  std::vector<char*> pointers;
  for (std::string& word : drop_begin(words, 2))
    pointers.push_back(word.data());
  const int status = ownTool.run(pointers);
  outs().flush();
  return status;
}

} // namespace

void runInCopies(std::string name, Tool tool) {
  ownTool = {std::move(name), std::move(tool)};
}

std::string whyNoReplay(const trace::Trace& trace) {
  return std::string(trace::whyNoReplay(trace.command().origin));
}

Job jobOf(const trace::Trace& trace, bool trusts) {
  if (const std::string reason = whyNoReplay(trace); !reason.empty())
    throw std::runtime_error("this needs a replay, but " + reason);
  const trace::Command& command = trace.command();
  Job job{.tool = command.tool == "llc" ? "llc" : "opt",
          .flags = flagsOf(trace),
          .input = std::string(trace.input().bytes),
          .inputName = trace.input().path == "-" ? "" : trace.input().path,
          .format = trace.input().format,
          .bankRules = command.bankRules,
          .edits = command.edits};
  copy_if(command.options, std::back_inserter(job.options), [](const std::string& option) {
    return !is_contained<StringRef>(
        {"bank-rules", "replace", "pass-timeout", "answer", "inspection-file", "trace"},
        trace::flagName(option));
  });
  for (const trace::Step& step : trace.steps())
    job.passTimeoutSeconds = std::max(job.passTimeoutSeconds, 10 * 1e-6 * step.microseconds);
  if (std::error_code missing; trusts) {
    if (std::filesystem::is_directory(command.directory, missing))
      job.directory = command.directory;
    job.readsIncludes = withheldIncludes(trace).empty();
    return job;
  }
  for (std::vector<std::string>* words : {&job.flags, &job.options}) {
    trace::VettedArguments vetted = trace::vet(*words);
    *words = std::move(vetted.safe);
    append_range(job.withheld, vetted.withheld);
  }
  return job;
}

Replay::Replay(const Job& job) : job_(job), input_(folder_.write("input", job.input)) {
  const auto file = [&](std::string_view text) {
    return folder_.write(fmt::format("file-{}", files_.size()), text);
  };
  for (const trace::RuleFile& rules : job.bankRules)
    files_.push_back("--bank-rules=" + file(rules.text));
  for (const trace::Edit& edit : job.edits)
    files_.push_back(fmt::format("--replace={}:{}", edit.after, file(edit.text)));
}

Exit Replay::run(std::span<const std::string> flags, Launch launch) {
  // The stored flags go last, so that one that lacks its value cannot swallow one of ours.
  launch.words = {ownProgram(), job_.tool, "-o=-"};
  if (job_.format == trace::InputFormat::Mir)
    launch.words.emplace_back("-x=mir");
  if (!job_.readsIncludes)
    launch.words.emplace_back(trace::withholdIncludesFlag);
  if (!job_.inputName.empty())
    launch.words.push_back("--input-name=" + job_.inputName);
  launch.words.push_back(fmt::format("--pass-timeout={}", job_.passTimeoutSeconds));
  for (const std::span<const std::string> words : {flags, std::span<const std::string>(files_),
                                                   std::span(job_.options), std::span(job_.flags)})
    append_range(launch.words, words);
  launch.input = input_;
  launch.directory = job_.directory;
  // Naming the frames of a crash takes seconds.
  launch.environment = {{"LLVM_DISABLE_SYMBOLIZATION", "1"}, {"LLVM_DISABLE_CRASH_REPORT", "1"}};
  if (!job_.allocator.empty())
    append_values(launch.environment, std::pair("GLIBC_TUNABLES", job_.allocator),
                  std::pair("LD_PRELOAD", "libc.so.6:libstdc++.so.6")); // Ahead of tcmalloc.
  append_range(launch.environment, job_.environment);
  // The loader and the allocator read theirs only when a program starts.
  if (job_.tool == ownTool.name && job_.environment.empty() && job_.allocator.empty())
    launch.body = [&] { return runOwnTool(launch.words); };
  const Exit exit = replay::run(launch);
  if (stopRequested())
    throw Stopped();
  return exit;
}

Exit Replay::run(std::span<const std::string> flags, const std::string& output) {
  return run(flags, Launch{.output = output});
}

Replayed Replay::exchange(const Extent& extent, std::string_view topic, const Json& question,
                          std::vector<std::string> flags,
                          const std::function<void(const Json&)>& take) {
  const std::string path = folder_.path("trace");
  const std::string errors = folder_.path("errors");
  std::filesystem::remove(path);
  Channel channel;
  channel.send(question);
  channel.receive();
  const std::string unit = extent.unit ? std::to_string(fmt::underlying(*extent.unit)) : "";
  append_values(flags, fmt::format("--answer={}:{}:{}", extent.last, unit, topic),
                "--inspection-file=" + channel.path(), "--trace=" + path);
  Replayed replayed;
  const auto hear = [&] {
    while (const std::optional<Json> message = channel.receive()) {
      replayed.concluded = message->is_string();
      if (replayed.concluded)
        message->get_to(replayed.error);
      else
        take(message->front());
    }
    if (!replayed.concluded)
      watch();
  };
  run(flags, Launch{.errors = errors, .watch = hear});
  if (!std::filesystem::exists(path)) {
    const std::string complaint = StringRef(readFile(errors)).trim().rsplit("error: ").second.str();
    throw std::runtime_error("the replay left no trace: " +
                             (complaint.empty()
                                  ? "it cannot write to " + folder_.path("") + ", which may be full"
                                  : complaint));
  }
  replayed.trace = trace::load(path);
  return replayed;
}

std::string differenceOf(const trace::Trace& trace, const trace::Trace& replay,
                         trace::StepNumber last, const Job& job) {
  const std::string cause = causeOfDifference(trace, replay, job);
  for (trace::StepNumber step = 0; step <= last; ++step) {
    if (step >= replay.steps().size() || replay.steps()[step].failed)
      return fmt::format("the replay did not reach step {}: {}", step, cause);
    if (replay.steps()[step].pass != trace.steps()[step].pass ||
        !changeSameUnits(replay, trace, step))
      return fmt::format("the replay parted from the trace at step {} ({}): {}", step,
                         trace.steps()[step].pass, cause);
  }
  for (std::uint32_t unit = 0; unit < trace.units().size(); ++unit)
    if (!haveSameCode(trace, replay, trace::UnitId(unit), last))
      return fmt::format("the replay did not give '{}' as the trace has it: {}",
                         trace.units()[unit].name, cause);
  return {};
}

// Assembly may name the output's file, which a replay lacks.
bool haveSameText(const trace::Trace& left, const trace::Trace& right, trace::UnitId unit,
                  trace::StepNumber step) {
  const trace::Revision* revision = left.revisionAt(unit, step);
  return (revision && revision->language == trace::Language::Assembly) ||
         plainText(left, unit, step) == plainText(right, unit, step);
}

bool tookSameSteps(const trace::Trace& left, const trace::Trace& right, trace::StepNumber last) {
  return last < left.steps().size() && last < right.steps().size() &&
         std::equal(
             left.steps().begin(), left.steps().begin() + last + 1, right.steps().begin(),
             [](const trace::Step& one, const trace::Step& other) {
               return one.pass == other.pass && !one.failed && !other.failed;
             });
}

std::optional<trace::StepNumber> partingOf(const trace::Trace& left, const trace::Trace& right,
                                           trace::StepNumber last) {
  for (trace::StepNumber step = 0; step <= last; ++step)
    if (!changeSameUnits(left, right, step) ||
        !all_of(left.changedUnits(step),
                [&](trace::UnitId unit) { return haveSameText(left, right, unit, step); }))
      return step;
  return std::nullopt;
}

trace::Snapshot requireSameState(const trace::Trace& trace, const Replayed& replayed,
                                 trace::UnitId unit, trace::StepNumber step) {
  const trace::StepNumber first = trace.revisionAt(unit, step)->step;
  const trace::Trace& again = replayed.trace;
  if (!replayed.concluded || plainText(again, unit, first) != plainText(trace, unit, first))
    throw std::runtime_error(fmt::format("the replay did not give '{}' as it is after step {}: {}",
                                         trace.unit(unit).name, step,
                                         causeOfDifference(trace, again, jobOf(trace))));
  return again.snapshot(unit, first);
}

} // namespace irstep::replay
