#include "core/record/pipeline/plan.h"

#include <llvm/Support/WithColor.h>

namespace irstep::record {
namespace {

/// A pass manager cannot be left halfway, so there is nothing to unwind to.
[[noreturn]] void endRun(int status) {
  llvm::outs().flush();
  std::_Exit(status);
}

} // namespace

bool Plan::insertionIsDue() const {
  return inserted_ < options_.insertions.size() &&
         options_.insertions[inserted_].after <= recorder_.lastStep();
}

bool Plan::isDue() const {
  return !inserting_ && (insertionIsDue() || stopsBy(recorder_.lastStep()));
}

void Plan::carryOut(const PassRun& lastRun, Insert insert) {
  inserting_ = true;
  recorder_.setInserting(true);
  while (insertionIsDue()) {
    const std::string& pass = options_.insertions[inserted_++].pass;
    const trace::StepNumber before = recorder_.lastStep();
    llvm::Error refusal = insert(pass, stopsBy(before + 1));
    if (!refusal && recorder_.lastStep() == before)
      refusal = llvm::createStringError("LLVM found nothing to run it on. It skips declarations "
                                        "and optnone functions, and a loop pass needs a loop");
    if (refusal) {
      const std::string reason = pass + " cannot run here: " + toString(std::move(refusal)) + ".";
      recorder_.refuse(pass, lastRun.functions.size() == 1 ? lastRun.functions.front() : nullptr,
                       reason);
      llvm::WithColor::error(llvm::errs(), options_.command.tool) << reason << '\n';
      endRun(1);
    }
  }
  recorder_.setInserting(false);
  inserting_ = false;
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
