#include "core/check/judge/trial.h"

namespace irstep::check {
namespace {

using Policy = Chooser::Policy;

constexpr unsigned variants = 5;
/// How often an input is run again to see past rewritten calls.
constexpr unsigned mostReruns = 6;
/// What starting a run and ending it costs, in instructions.
constexpr std::uint64_t overhead = 120;

const char* obstacleOf(const Stop& stop) {
  if (stop.ending == Ending::Undefined)
    return "undefined behaviour on every input tried";
  return stop.ending == Ending::Undecided ? "a dependence on undef or another free choice"
                                          : stop.reason;
}

} // namespace

Trial::Trial(Symbols& symbols, Executor& before, Executor& after)
    : symbols_(symbols), before_(before), after_(after), world_(symbols),
      original_(symbols, world_), result_(symbols, world_) {}

void Trial::observe(const Symbol& entry, Request request, Observation& observation) {
  request.setup.wholeModule = rules_.wholeModule;
  request.setup.ranConstructors = rules_.ranConstructors;
  request.setAside = setAside_;
  request.haltAt = haltAt_;
  request.coverage = &coverage_;
  observation.reset(request.setup, request.chooser);
  (request.setup.side == Side::Before ? before_ : after_).run(entry, world_, request, observation);
}

void Trial::runOriginal(const Symbol& entry, const Request& request) {
  observe(entry, request, original_);
  spent_ += original_.fuelUsed + (original_.stop.ending == Ending::Returned ? 1 : 3) * overhead;
}

std::optional<Difference> Trial::runResult(const Symbol& entry, Request request) {
  refinement_.emplace(original_, result_, world_, *entry.before->function);
  const auto match = [this] { refinement_->match(); };
  request.script = &original_.script;
  request.onEvent = match;
  request.audited = rules_.auditsResult;
  observe(entry, request, result_);
  std::optional<Difference> difference;
  try {
    difference = refinement_->finish();
  } catch (const Stop& stop) {
    result_.stop = stop;
  }
  spent_ += result_.fuelUsed * (rules_.auditsResult ? 4 : 1) + refinement_->work() + overhead;
  return difference;
}

std::uint64_t Trial::fuelFor(bool patient) const {
  return patient ? original_.fuelUsed * 100 + 3'000'000 : original_.fuelUsed * 8 + 20'000;
}

void Trial::explore(const Symbol& entry, const Input& input, std::uint64_t fuel) {
  setAside_.clear();
  haltAt_.reset();
  rerunOriginal(entry, input, fuel);
}

void Trial::rerunOriginal(const Symbol& entry, const Input& input, std::uint64_t fuel) {
  world_.reset(input);
  coverage_.startRun();
  runOriginal(entry, {.fuel = fuel});
}

void Trial::crossExamine(const Symbol& entry, const Difference& difference, const Chooser& chooser,
                         std::uint64_t fuel, Verdict& verdict) {
  const bool misaligned = result_.misaligned;
  Request audited{.fuel = fuel, .audited = true};
  if (difference.event && difference.addresses)
    audited.look = {*difference.event, difference.addresses->first};
  runOriginal(entry, audited);
  if (!original_.finished()) {
    verdict = {.obstacle = obstacleOf(original_.stop), .policy = verdict.policy};
    return;
  }

  // The original must agree with itself wherever its allocations lie, and the result must not.
  runOriginal(entry, {.fuel = fuel});
  for (unsigned variant = 0; variant < variants; ++variant) {
    if (runResult(entry,
                  {.setup = {.variant = variant}, .chooser = chooser, .fuel = fuelFor(false)}) ||
        !result_.finished()) {
      verdict = {.obstacle = "a dependence on where allocations lie", .policy = verdict.policy};
      return;
    }
  }
  for (unsigned variant = 1; variant < variants && !misaligned && verdict.doubt == Doubt::None;
       ++variant) {
    runOriginal(entry, {.setup = {.variant = variant}, .fuel = fuel});
    if (!original_.finished() ||
        !runResult(entry, {.setup = {.side = Side::After, .variant = variant},
                           .chooser = chooser,
                           .fuel = fuelFor(false)})) {
      verdict.relation = Relation::Suspect;
      verdict.doubt = Doubt::Placement;
    }
  }
}

/// Once the original has run.
Verdict Trial::compare(const Symbol& entry, const Input& input, std::uint64_t fuel,
                       bool testsSuspicion) {
  rewritten_.clear();
  if (!original_.finished())
    return {.obstacle = obstacleOf(original_.stop),
            .starved = original_.stop.ending == Ending::OutOfFuel};
  for (const Policy policy : {Policy::Zeros, Policy::Ones, Policy::Seeded}) {
    const Chooser chooser = original_.chooser.forResult(policy, input.seed);
    Request request{.setup = {.side = Side::After}, .chooser = chooser, .fuel = fuelFor(false)};
    std::optional<Difference> difference = runResult(entry, request);
    if (result_.stop.ending == Ending::OutOfFuel && difference &&
        (testsSuspicion || difference->doubt == Doubt::None)) {
      request.fuel = fuelFor(true);
      difference = runResult(entry, request);
    }
    if (difference) {
      // With some events left out, those that replace them may be out of step, or reach further.
      const llvm::StringRef kind = difference->kind;
      if (!setAside_.empty() && !difference->outlives &&
          (kind == "call" || kind == "undefined-behaviour"))
        difference->doubt |= Doubt::RewrittenCall;
      const bool doubted = difference->doubt != Doubt::None;
      Verdict verdict{.relation = doubted ? Relation::Suspect : Relation::Differs,
                      .kind = difference->kind,
                      .policy = policy,
                      .doubt = difference->doubt,
                      .setAside = setAside_,
                      .haltAt = haltAt_};
      rewritten_ = difference->rewritten;
      if (testsSuspicion || !doubted)
        crossExamine(entry, *difference, chooser, fuel, verdict);
      return verdict;
    }
    if (!result_.finished())
      return {.obstacle = obstacleOf(result_.stop), .policy = policy};
    if (result_.chooser.picks() == 0)
      break;
  }
  return {.relation = Relation::Refines};
}

Verdict Trial::judge(const Symbol& entry, const Input& input, std::uint64_t fuel,
                     bool testsSuspicion) {
  explore(entry, input, fuel);
  Verdict verdict = compare(entry, input, fuel, testsSuspicion);
  // What is undefined only after a call is defined if the call never returns.
  const std::vector<Event>& events = original_.events;
  const auto last = std::find_if(events.rbegin(), events.rend(), std::mem_fn(&Event::mayHalt));
  if (verdict.relation == Relation::ProvesNothing && original_.stop.ending == Ending::Undefined &&
      last != events.rend()) {
    haltAt_ = events.rend() - last - 1;
    rerunOriginal(entry, input, fuel);
    const Verdict halted = compare(entry, input, fuel, false);
    // That the runs agree up to the call says little of the step.
    return halted.relation == Relation::Differs ? halted : verdict;
  }
  // A call that may have been rewritten must not hide a fault beyond it.
  for (unsigned rerun = 0; rerun < mostReruns && verdict.relation == Relation::Suspect; ++rerun) {
    const std::size_t known = setAside_.size();
    for (const std::uint64_t key : rewritten_)
      if (!llvm::is_contained(setAside_, key))
        setAside_.push_back(key);
    if (setAside_.size() == known)
      break;
    rerunOriginal(entry, input, fuel);
    if (Verdict further = compare(entry, input, fuel, false); further.relation == Relation::Differs)
      return further;
  }
  return verdict;
}

std::optional<Difference> Trial::retrace(const Symbol& entry, const Input& input,
                                         std::uint64_t fuel, const Verdict& verdict,
                                         const Symbol* traced) {
  setAside_ = verdict.setAside;
  haltAt_ = verdict.haltAt;
  world_.reset(input);
  coverage_.startRun();
  runOriginal(entry, {.fuel = fuel, .traced = traced});
  return runResult(entry, {.setup = {.side = Side::After},
                           .chooser = original_.chooser.forResult(verdict.policy, input.seed),
                           .fuel = original_.finished() ? fuelFor(true) : fuel,
                           .traced = traced});
}

} // namespace irstep::check
