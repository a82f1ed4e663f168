#include "core/hunt/reduce.h"

#include "core/hunt/object_code.h"
#include "core/hunt/reduction.h"
#include "core/text/pair_pass.h"

#include <fmt/ranges.h>

namespace irstep::hunt {
namespace {

/// Tells whether `llvm-reduce` ran to its end.
bool shrink(Reduction& reduction, bool mayLower) {
  const Specimen& best = reduction.best();
  const auto lowers = [&] {
    return best.isInMachineCode() && best.job.format != trace::InputFormat::Mir;
  };
  reduction.findCrashSite();
  chooseHalf(reduction);
  reduction.extractFunction();
  // llvm-reduce leaves the IR inside a MIR file as it is, so that is shrunk first.
  const bool isolated = !lowers() && isolatePass(reduction);
  if (isolated)
    reduction.extractFunction();
  else
    dropPasses(reduction);
  dropFlags(reduction);
  if (!best.job.edits.empty())
    throw std::runtime_error("the fault needs both the edit and the steps before it, which one "
                             "test cannot hold");
  const bool finished = reduction.shrinkInput();
  if (isolated || (lowers() && !mayLower))
    return finished;
  if (isolatePass(reduction)) {
    dropFlags(reduction);
    return reduction.shrinkInput();
  }
  dropPasses(reduction);
  return finished;
}

trace::Folders privateFolders(const trace::Trace& trace, const Reduction& reduction) {
  trace::Folders folders = trace::foldersIn(reduction.best().job.input);
  folders.merge(trace::foldersOf(trace));
  folders.insert(std::filesystem::path(replay::ownProgram()).parent_path().parent_path());
  return folders;
}

} // namespace

Reduced reduce(const trace::Trace& trace, const CheckOptions& options, const std::string& testName,
               bool withSource, const Watcher& watcher) {
  replay::Job job = replay::jobOf(trace, options.trust);
  job.inputName.clear(); // A test keeps neither the input's name nor its folder.
  CheckOptions toTheFault = options;
  toTheFault.goesOn = false;
  const Report report = checkSteps(trace, toTheFault, watcher);
  if (report.stopped)
    return {.stopped = true};
  if (!isFault(report.verdict))
    throw std::runtime_error(fmt::format("there is no fault to reduce. {} {}", report.summary,
                                         fmt::join(report.notes, " ")));
  if (!report.replayed)
    throw std::runtime_error(
        fmt::format("the fault cannot be repeated. {}", fmt::join(report.notes, " ")));
  if (trace.steps()[*report.step].pass == pairPass)
    throw std::runtime_error("@src and @tgt cannot be reduced: any two that differ would do");
  Fault fault{report.verdict, *report.step, report.unit, report.message};
  // A CPU's machine code runs only as an object, so the test has to go all the way there.
  const bool inObject =
      report.verdict == Verdict::Miscompile && report.unit &&
      (printsCpuCode(trace) || runsLoneCpuPass(trace)) &&
      trace.revisionAt(*report.unit, *report.step)->language != trace::Language::Ir;
  if (inObject)
    fault.step = printingOf(trace, *report.unit).value_or(fault.step);
  Reduction reduction({std::move(job), trace, fault, report.witness}, options.jobs, watcher);
  Reduced result{
      .verdict = report.verdict,
      .pass = std::string(report.candidates.empty() ? trace.steps()[*report.step].pass : "llc"),
      .instructionsBefore = reduction.best().instructions()};
  if (const std::string note = noteOnWithheld(reduction.best().job.withheld); !note.empty())
    result.notes.push_back(note);
  // Ahead of the shrinking, which may take away what names a folder and leave a string that has it.
  std::optional<trace::Folders> hidden;
  if (!withSource)
    hidden = privateFolders(trace, reduction);
  try {
    if (!shrink(reduction, !inObject && !testName.ends_with(".ll")))
      result.notes.emplace_back("llvm-reduce ended early, so a smaller input may exist.");
    else if (reduction.best().instructions() == result.instructionsBefore)
      result.notes.emplace_back("No instruction could be left out without losing the fault.");
  } catch (const replay::Stopped&) {
    result.stopped = true;
  }
  result.stopped |= replay::forgetStop();
  result.instructionsAfter = reduction.best().instructions();
  reduction.tell("Writing the test");
  writeUp(reduction.best(), testName, hidden, result);
  return result;
}

} // namespace irstep::hunt
