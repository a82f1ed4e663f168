#include "core/record/pipeline/plan.h"

#include "core/trace/edits.h"

#include <llvm/Support/WithColor.h>

#include <fmt/format.h>

namespace irstep::record {
namespace {

/// A pass manager cannot be left halfway, so there is nothing to unwind to.
[[noreturn]] void endRun(int status) {
  llvm::outs().flush();
  std::_Exit(status);
}

[[noreturn]] void reject(const Options& options, const std::string& reason) {
  llvm::WithColor::error(llvm::errs(), options.command.tool) << reason << '\n';
  endRun(2);
}

const llvm::Function* onlyFunctionOf(const PassRun& run) {
  return run.functions.size() == 1 ? run.functions.front() : nullptr;
}

} // namespace

Plan::Plan(const Options& options, Recorder& recorder, std::function<void()> writeOutput)
    : options_(options), recorder_(recorder), writeOutput_(std::move(writeOutput)) {
  if (skipsAny())
    recorder.listen(*this);
}

/// Whatever path a step takes to the trace, it must not pass for skipped or run unnoticed.
void Plan::afterPass(const PassRun& run) {
  const bool changed = recorder_.encoder().hasChanges();
  // Instruction selection takes no for an order not to optimize, and runs all the same.
  if (run.skipped && changed)
    refuseToSkip(run, "it changes the code even when it is told not to run");
  if (!run.skipped && (changed || !run.onlyIfChanged) && skipsNextStep())
    refuseToSkip(run, run.pass.str() == trace::editName ? "it is an edit, and no pass"
                                                        : "LLVM treats it as required");
}

bool Plan::skipsNextStep() const {
  return llvm::is_contained(options_.skips, recorder_.lastStep() + 1);
}

void Plan::refuseToSkip(const PassRun& run, llvm::StringRef why) const {
  const std::string reason = fmt::format("Step {}, {}, cannot be skipped: {}.",
                                         recorder_.lastStep() + 1, run.pass.str(), why.str());
  recorder_.refuse(run.pass, onlyFunctionOf(run), reason);
  reject(options_, reason);
}

void Plan::finish() const {
  const trace::StepNumber last = recorder_.lastStep();
  for (const trace::StepNumber step : options_.skips)
    if (step > last)
      reject(options_, fmt::format("cannot skip step {}: the run ends at step {}", step, last));
  if (edited_ < options_.command.edits.size())
    reject(options_, fmt::format("cannot go on from an edit after step {}: the run ends at step {}",
                                 options_.command.edits[edited_].after, last));
}

bool Plan::editIsDue() const {
  return edited_ < options_.command.edits.size() &&
         options_.command.edits[edited_].after <= recorder_.lastStep();
}

void Plan::applyEdits(const PassRun& lastRun, Replace replace) {
  const bool wasBusy = std::exchange(busy_, true);
  recorder_.setInserting(false);
  while (editIsDue()) {
    const trace::Edit& edit = options_.command.edits[edited_++];
    llvm::Error refusal =
        replace && edit.after == recorder_.lastStep()
            ? replace(edit, stopsBy(edit.after + 1))
            : editError(edit, "the pipeline cannot pause there. Edit after step " +
                                  llvm::Twine(recorder_.lastStep()));
    if (!refusal)
      continue;
    const std::string reason = toString(std::move(refusal));
    recorder_.refuse(trace::editName, onlyFunctionOf(lastRun), reason);
    reject(options_, reason);
  }
  busy_ = wasBusy;
}

bool Plan::insertionIsDue() const {
  return inserted_ < options_.insertions.size() &&
         options_.insertions[inserted_].after <= recorder_.lastStep();
}

bool Plan::isDue() const {
  return !busy_ && (insertionIsDue() || editIsDue() || stopsBy(recorder_.lastStep()));
}

void Plan::carryOut(const PassRun& lastRun, Insert insert, Replace replace) {
  busy_ = true;
  for (applyEdits(lastRun, replace); insertionIsDue(); applyEdits(lastRun, replace)) {
    recorder_.setInserting(true);
    const std::string& pass = options_.insertions[inserted_++].pass;
    const trace::StepNumber before = recorder_.lastStep();
    llvm::Error refusal = insert(pass, stopsBy(before + 1));
    if (!refusal && recorder_.lastStep() == before)
      refusal = llvm::createStringError("LLVM found nothing to run it on. It skips declarations "
                                        "and optnone functions, and a loop pass needs a loop");
    if (refusal) {
      const std::string reason = pass + " cannot run here: " + toString(std::move(refusal)) + ".";
      recorder_.refuse(pass, onlyFunctionOf(lastRun), reason);
      llvm::WithColor::error(llvm::errs(), options_.command.tool) << reason << '\n';
      endRun(1);
    }
  }
  busy_ = false;
  if (stopsBy(recorder_.lastStep())) {
    writeOutput_();
    endRun(0);
  }
}

llvm::Error cannotResume() {
  return llvm::createStringError("the pipeline is partway through a function, a loop or the call "
                                 "graph, and could not go on after it. Stop here with --stop-at");
}

} // namespace irstep::record
