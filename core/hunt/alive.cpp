#include "core/hunt/check.h"
#include "core/hunt/inspection.h"

#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include <fmt/format.h>

namespace irstep::hunt {
namespace {

constexpr double patienceSeconds = 120;
constexpr std::size_t longestText = 16000;

/// By the counts that end its output.
std::string verdictIn(llvm::StringRef text) {
  const auto has = [&](const std::string& what) {
    return llvm::Regex("(^|[^0-9])[1-9][0-9]* " + what).match(text);
  };
  if (has("incorrect transformation"))
    return "incorrect";
  const bool proved =
      has("correct transformation") && !has("failed-to-prove") && !has("Alive2 error");
  return proved ? "correct" : "unknown";
}

} // namespace

report::Opinion askAlive(const trace::Trace& trace, const CheckOptions& options,
                         const Report& report) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("alive-tv");
  if (!program)
    return {"unavailable", "alive-tv is not on PATH."};
  if (!report.step)
    return {"unavailable", "No step was found at fault. Name one with --step."};
  const trace::StepNumber step = *report.step;
  const auto isIr = [&](trace::UnitId unit) {
    const trace::Revision* revision = trace.revisionAt(unit, step);
    return revision && revision->language == trace::Language::Ir;
  };
  if (trace.steps()[step].failed || report.verdict == Verdict::Invalid ||
      !replay::whyNoReplay(trace).empty() || !std::ranges::all_of(trace.changedUnits(step), isIr))
    return {"unavailable", "alive-tv needs valid IR from before and after the step."};

  const replay::Job job = replay::jobOf(trace, options.trust);
  replay::Replay replay(job);
  std::vector<std::string> words{*program};
  if (report.unit && report.unit != trace::UnitId::Globals)
    words.push_back("--func=" + trace.unit(*report.unit).name);
  for (const auto& [name, last] : {std::pair("before.ll", step - 1), std::pair("after.ll", step)}) {
    const SavedModule saved = irAfter(replay, last);
    words.push_back(replay.folder().write(name, saved.text));
    if (const std::string why = replay::differenceOf(trace, saved.replay, last, job); !why.empty())
      return {"unavailable", fmt::format("alive-tv was not run, as {}.", why)};
  }
  const std::string log = replay.folder().path("log");
  const replay::Exit exit =
      replay::run({.words = words, .output = log, .errors = log, .seconds = patienceSeconds});
  if (exit.timedOut || replay::stopRequested())
    return {"unknown", "alive-tv was ended before it gave an answer."};
  const std::string text = replay::readFile(log);
  return {verdictIn(text), llvm::StringRef(text).take_back(longestText).trim().str()};
}

} // namespace irstep::hunt
