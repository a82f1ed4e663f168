#include "core/record/explain/observers.h"

#include "core/record/explain/copies.h"

namespace irstep::record {
namespace {

using namespace llvm;
using enum decision::Observer::Runs;

/// The supervisor repeats a run in which a trial crashed. Ours are numbered apart from the twins'.
constexpr std::uint32_t firstTrial = 1U << 31;

} // namespace

Observers::Observers(decision::ObserverTable table, const Options& options, Recorder& recorder,
                     Activity& activity)
    : options_(options), recorder_(recorder), activity_(activity), trial_(firstTrial) {
  for (const decision::Observer* observer : table)
    if (observer->runs == WhenRecording ? !options.tracePath.empty() : options.checkBanks)
      for (const std::string_view pass : observer->passes)
        byPass_[pass] = observer;
}

void Observers::beforePass(const PassRun& run) {
  current_ = run.functions.size() == 1 && !run.skipped ? byPass_.lookup(run.pass) : nullptr;
  if (!current_)
    return;
  Function& function = *run.functions.front();
  const MachineTracker* tracker = recorder_.machineTrackerOf(function);
  MachineFunction* code = tracker ? recorder_.machineCodeOf(function) : nullptr;
  if (!code || code->getProperties().hasFailedISel())
    return;
  before_ = copyOf(*code);
  for (const auto& [block, copiedBlock] : zip(*code, *before_))
    for (const auto& [instruction, copy] : zip(block.instrs(), copiedBlock.instrs()))
      identities_[&copy] = tracker->identityOf(&instruction);
}

void Observers::report(const MachineFunction& after) {
  const Function& function = after.getFunction();
  const MachineTracker& tracker = *recorder_.machineTrackerOf(function);
  DenseMap<trace::ItemId, const MachineInstr*> byIdentity(identities_.size());
  for (const auto& [copy, identity] : identities_)
    byIdentity[identity] = copy;
  DenseMap<const MachineInstr*, const MachineInstr*> counterparts(2 * identities_.size());
  for (const MachineBasicBlock& block : after)
    for (const MachineInstr& instruction : block.instrs())
      if (const MachineInstr* copy = byIdentity.lookup(tracker.identityOf(&instruction))) {
        counterparts[copy] = &instruction;
        counterparts[&instruction] = copy;
      }
  const auto identify = [&](const decision::Subject& subject) {
    const MachineInstr* instruction = subject.machineInstruction;
    return identities_.lookup(identities_.contains(instruction) ? instruction
                                                                : counterparts.lookup(instruction));
  };
  decision::Settings allOn;
  decision::Log log(allOn, [&](const decision::Report& report) {
    recorder_.addDecision(report, &function, identify);
  });
  current_->report({*before_, after, counterparts, log});
}

void Observers::afterPass(const PassRun& /*run*/) {
  if (!before_)
    return;
  const MachineFunction& after = *recorder_.machineCodeOf(before_->getFunction());
  // A check that crashed must not pass for one that found nothing, so only the others are guarded.
  const bool guarded = current_->runs == WhenRecording;
  ++trial_;
  const bool crashedBefore = any_of(options_.twinFailures, [&](const TwinFailure& failure) {
    return failure.trial > firstTrial && failure.trial <= trial_;
  });
  // A pass that gave up leaves the function half done.
  if (!after.getProperties().hasFailedISel() && !(guarded && crashedBefore)) {
    activity_.enterTwin(guarded ? current_->name : "", guarded ? trial_ : 0);
    report(after);
    activity_.leaveTwin();
  }
  before_.reset();
  identities_.clear();
}

} // namespace irstep::record
