#include "core/check/judge/trial.h"

namespace irstep::check {
namespace {

using Policy = Chooser::Policy;

constexpr unsigned variants = 5;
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
    difference = {.describe = [] { return std::string(); }, .excuse = stop.reason};
  }
  spent_ += result_.fuelUsed * (rules_.auditsResult ? 4 : 1) + refinement_->work() + overhead;
  return difference;
}

std::uint64_t Trial::fuelFor(bool patient) const {
  return patient ? original_.fuelUsed * 100 + 3'000'000 : original_.fuelUsed * 8 + 20'000;
}

void Trial::explore(const Symbol& entry, const Input& input, std::uint64_t fuel) {
  world_.reset(input);
  coverage_.startRun();
  runOriginal(entry, {.fuel = fuel});
}

const char* Trial::explainAway(const Symbol& entry, const Difference& difference,
                               const Chooser& chooser, std::uint64_t fuel) {
  for (const char* excuse : {rules_.excuse, difference.excuse, original_.doubt, result_.doubt})
    if (excuse != nullptr)
      return excuse;
  if (rules_.widensAccesses && result_.strayed.object != nullptr)
    return "an access that the target may widen";
  const bool misaligned = result_.misaligned;

  Request audited{.fuel = fuel, .audited = true};
  if (difference.event && difference.addresses)
    audited.look = {*difference.event, difference.addresses->first};
  runOriginal(entry, audited);
  if (!original_.finished())
    return obstacleOf(original_.stop);

  // The original must agree with itself wherever its allocations lie, and the result must not.
  const char* unstable = "a dependence on where allocations lie";
  runOriginal(entry, {.fuel = fuel});
  for (unsigned variant = 0; variant < variants; ++variant)
    if (runResult(entry,
                  {.setup = {.variant = variant}, .chooser = chooser, .fuel = fuelFor(false)}) ||
        !result_.finished())
      return unstable;
  for (unsigned variant = 1; variant < variants && !misaligned; ++variant) {
    runOriginal(entry, {.setup = {.variant = variant}, .fuel = fuel});
    if (!original_.finished() ||
        !runResult(entry, {.setup = {.side = Side::After, .variant = variant},
                           .chooser = chooser,
                           .fuel = fuelFor(false)}))
      return unstable;
  }
  return nullptr;
}

Verdict Trial::judge(const Symbol& entry, const Input& input, std::uint64_t fuel) {
  explore(entry, input, fuel);
  if (!original_.finished())
    return {.obstacle = obstacleOf(original_.stop),
            .starved = original_.stop.ending == Ending::OutOfFuel};
  for (const Policy policy : {Policy::Zeros, Policy::Ones, Policy::Seeded}) {
    const Chooser chooser = original_.chooser.forResult(policy, input.seed);
    Request request{.setup = {.side = Side::After}, .chooser = chooser, .fuel = fuelFor(false)};
    std::optional<Difference> difference = runResult(entry, request);
    if (result_.stop.ending == Ending::OutOfFuel && !original_.doubt && !result_.doubt) {
      request.fuel = fuelFor(true);
      difference = runResult(entry, request);
    }
    if (difference) {
      if (const char* excuse = explainAway(entry, *difference, chooser, fuel))
        return {.obstacle = excuse, .policy = policy};
      return {.relation = Relation::Differs, .kind = difference->kind, .policy = policy};
    }
    if (!result_.finished())
      return {.obstacle = obstacleOf(result_.stop), .policy = policy};
    if (result_.chooser.picks() == 0)
      break;
  }
  return {.relation = Relation::Refines};
}

std::optional<Difference> Trial::retrace(const Symbol& entry, const Input& input,
                                         std::uint64_t fuel, const Verdict& verdict,
                                         const Symbol* traced) {
  world_.reset(input);
  coverage_.startRun();
  runOriginal(entry, {.fuel = fuel, .traced = traced});
  return runResult(entry, {.setup = {.side = Side::After},
                           .chooser = original_.chooser.forResult(verdict.policy, input.seed),
                           .fuel = original_.finished() ? fuelFor(true) : fuel,
                           .traced = traced});
}

} // namespace irstep::check
