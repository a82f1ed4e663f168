#include "core/record/explain/explainer.h"

#include "core/decision/stock_fault.h"
#include "core/record/explain/copies.h"

namespace irstep::record {
namespace {

using namespace llvm;
using trace::Agreement;

/// Each failure of a twin costs a replay. After this many, no twin runs for the rest of the run.
constexpr std::size_t failuresTolerated = 3;

} // namespace

/// Our twin's run, kept until the stock pass has run too.
struct Explainer::Trial {
  void noteStockFault(const decision::Report& report) {
    for (const decision::Fact& fact : report.facts)
      if (fact.name == decision::stockFaultName && stockFaults++ == 0)
        firstStockFault = fact.name + ' ' + fact.value + '.';
  }

  void addToNote(const std::string& sentence) { note += (note.empty() ? "" : " ") + sentence; }

  const decision::PassDefinition& pass;
  Function& function;
  Agreement agreement = Agreement::Agrees;
  std::string note;
  std::vector<trace::ItemVersion> result;
  std::string firstStockFault;
  std::size_t stockFaults = 0;

  std::string ourPart;
  std::unique_ptr<decision::PartObserver> stockPart;
  std::optional<decision::Log> stockLog;

  std::unique_ptr<MachineFunction> copy;
  std::optional<MachineTracker> copyTracker;
};

Explainer::Explainer(OwnPasses& passes, const Options& options, Recorder& recorder,
                     Activity& activity)
    : passes_(passes), options_(options), recorder_(recorder), activity_(activity) {}

Explainer::~Explainer() = default;

std::string Explainer::earlierFailure() const {
  for (const TwinFailure& failure : options_.twinFailures)
    if (failure.trial == trials_)
      return failure.summary + " The run was repeated without it, so this step is not explained.";
  if (options_.twinFailures.size() >= failuresTolerated &&
      trials_ > options_.twinFailures.back().trial)
    return "Our passes failed too often earlier in this run, and were not tried here.";
  return {};
}

void Explainer::beforePass(const PassRun& run) {
  if (run.skipped || run.functions.size() != 1)
    return;
  const decision::PassDefinition* pass = passes_.twinOf(run.pass);
  if (!pass || passes_.isReplacing(*pass))
    return;
  Function& function = *run.functions.front();
  const bool isMachinePass = std::holds_alternative<decision::MachinePass>(pass->run);
  if (recorder_.languageOf(function) !=
      (isMachinePass ? trace::Language::Mir : trace::Language::Ir))
    return;
  // A stock IR pass leaves an optnone function alone, and so there is nothing to explain.
  if (!isMachinePass &&
      (function.hasOptNone() || (pass->twin.hasWork && !pass->twin.hasWork(function))))
    return;
  ++trials_;
  trial_ =
      std::make_unique<Trial>(Trial{.pass = *pass, .function = function, .note = earlierFailure()});
  if (!trial_->note.empty()) {
    trial_->agreement = Agreement::TwinFailed;
    return;
  }
  activity_.enterTwin(pass->name, trials_);
  if (isMachinePass)
    tryOnMachineCode(function);
  else
    tryOnIr(function, run.pass);
  activity_.leaveTwin();
}

void Explainer::tryOnIr(Function& function, StringRef stockPass) {
  const decision::Twin& twin = trial_->pass.twin;
  ValueToValueMapTy copies;
  Function& copy = copyOf(function, copies);
  {
    Body body;
    body.function = &copy;
    FunctionTracker tracker = recorder_.ir().trackerForCopy();
    for (const auto& [original, copied] : copies)
      if (copied)
        tracker.adopt(*copied, body, recorder_.ir().functions(), *original);
    copies.clear();
    decision::Log log(passes_.settings(), [&](const decision::Report& report) {
      trial_->noteStockFault(report);
      recorder_.addDecision(report, &function, [&](const decision::Subject& subject) {
        return tracker.identityOf(subject.value);
      });
    });
    const auto observer = twin.observePart ? twin.observePart(copy) : nullptr;
    passes_.withContext(copy, log, stockPass, [&](const decision::FunctionContext& context) {
      if (!OwnPasses::stockPartIsOff(trial_->pass))
        std::get<decision::FunctionPass>(trial_->pass.run)(copy, context);
      else if (twin.explainOff)
        twin.explainOff(copy, context);
    });
    trial_->ourPart = observer ? observer->describePart() : "";
    tracker.scan(body, [](const GlobalValue&) {});
    trial_->result = std::move(body.items);
    trial_->result.front() = recorder_.ir().bodyOf(function)->header; // The copy has another name.
  }
  eraseCopy(copy);
  if (twin.observePart) {
    trial_->stockPart = twin.observePart(function);
    trial_->stockLog.emplace(passes_.settings(), [this, &function](const decision::Report& report) {
      recorder_.addDecision(report, &function);
    });
    trial_->stockLog->numberValues(function);
  }
}

void Explainer::tryOnMachineCode(Function& function) {
  MachineFunction& original = *recorder_.machineCodeOf(function);
  trial_->copy = copyOf(original);
  const MachineTracker& tracker =
      trial_->copyTracker.emplace(*recorder_.machineTrackerOf(function), original, *trial_->copy);
  decision::Log log(passes_.settings(), [&](const decision::Report& report) {
    trial_->noteStockFault(report);
    recorder_.addDecision(report, &function, [&](const decision::Subject& subject) {
      return tracker.identityOf(subject.machineInstruction);
    });
  });
  std::get<decision::MachinePass>(trial_->pass.run)(*trial_->copy, log);
}

void Explainer::judgeIr() {
  Trial& trial = *trial_;
  const bool onlyPart = trial.stockPart && trial.stockPart->didMore(*trial.stockLog);
  if (recorder_.encoder().matchesState(*recorder_.unitOf(trial.function), trial.result)) {
    trial.result.clear();
    return;
  }
  if (onlyPart)
    trial.note = "LLVM's pass did more than ours, so they were compared only on " +
                 std::string(trial.pass.twin.part) + ".";
  if (!onlyPart || trial.stockPart->describePart() != trial.ourPart)
    trial.agreement = Agreement::Differs;
}

void Explainer::judgeMachineCode() {
  Trial& trial = *trial_;
  const MachineFunction& stock = *recorder_.machineCodeOf(trial.function);
  const bool stockGaveUp = stock.getProperties().hasFailedISel();
  if (stockGaveUp != trial.copy->getProperties().hasFailedISel())
    trial.note = stockGaveUp ? "LLVM's pass gave up on this function, and ours did not."
                             : "Our pass gave up on this function, and LLVM's did not.";
  else if (areAlike(stock, *trial.copy))
    return;
  trial.agreement = Agreement::Differs;
  trial.result = trial.copyTracker->itemsOfCopy(*trial.copy);
}

void Explainer::afterPass(const PassRun& /*run*/) {
  if (!trial_)
    return;
  if (trial_->copy)
    judgeMachineCode();
  else if (trial_->agreement != Agreement::TwinFailed)
    judgeIr();
  if (trial_->agreement == Agreement::Differs) {
    if (trial_->stockFaults > 0)
      trial_->addToNote("Ours differs on purpose: " + trial_->firstStockFault);
    if (trial_->stockFaults > 1)
      trial_->addToNote("In all, " + std::to_string(trial_->stockFaults) +
                        " decisions name such a fault.");
    if (options_.decisionLimit || !options_.disabledRules.empty())
      trial_->addToNote("Our pass ran with rules off or under a limit.");
  }
  recorder_.encoder().addExplanation({.unit = *recorder_.unitOf(trial_->function),
                                      .twin = trial_->pass.name,
                                      .agreement = trial_->agreement,
                                      .note = trial_->note},
                                     trial_->result);
  trial_.reset();
}

} // namespace irstep::record
