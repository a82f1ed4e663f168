#include "core/hunt/narrow.h"

#include "core/check/machine_checker.h"
#include "core/hunt/inspection.h"
#include "core/hunt/object_code.h"
#include "core/inside/rewrites.h"
#include "core/inside/rewrites/soundness.h"
#include "core/inside/rewrites/watcher.h"
#include "core/replay/listener.h"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irstep::hunt {
namespace {

using report::Relation;

/// How the code after a rewrite stands to that before the step.
struct Standing {
  std::uint32_t rewrite = 0;
  Relation relation = Relation::ProvesNothing;
};
IRSTEP_JSON(Standing, rewrite, relation)

struct NarrowQuestion {
  static constexpr std::string_view topic = "narrow";
  using Answer = Standing;

  std::string input;
  bool ofMachineCode = false;
};
IRSTEP_JSON(NarrowQuestion, input, ofMachineCode)

class NarrowListener : public replay::Listener<NarrowQuestion> {
public:
  using Listener::Listener;

private:
  void beforePass(const record::PassRun& run) override {
    pass_ = run.pass;
    interprocedural_ = run.scope == trace::Scope::Module || run.scope == trace::Scope::CallGraphScc;
  }
  void hear(const record::PassRun& /*run*/, std::span<const trace::UnitId> changed) override {
    if (!question().ofMachineCode && recorder().lastStep() + 1 == extent().last)
      checker_.emplace(recorder().module(), check::Settings());
    for (const trace::UnitId unit : changed.first(question().ofMachineCode ? changed.size() : 0)) {
      llvm::Function* function = functionOf(unit);
      if (function == nullptr || (unit != extent().unit && function->use_empty()) ||
          recorder().languageOf(*function) != trace::Language::Mir)
        continue;
      if (!machineChecker_)
        machineChecker_.emplace(recorder().module(), check::Settings());
      machineChecker_->add(*recorder().machineCodeOf(*function), recorder().lastStep());
    }
  }

  Relation relationOf(llvm::Function& function) {
    if (machineChecker_) {
      const llvm::MachineFunction& code = *recorder().machineCodeOf(function);
      if (inside::isHalfDone(code))
        return Relation::ProvesNothing;
      machineChecker_->add(code, extent().last);
      return machineChecker_->relationOn(function, question().input);
    }
    llvm::Function* changed = &function;
    const auto finding =
        inside::isHalfDone(function)
            ? std::nullopt
            : llvm::expectedToOptional(checker_->run({changed, false, interprocedural_, pass_},
                                                     function.getName(), question().input));
    return finding ? finding->witness->relation : Relation::ProvesNothing;
  }

  /// A checker judges a change once, and the pass is still at work, so a copy of the process does
  /// it.
  Relation judge(llvm::Function& function) {
    const pid_t child = fork();
    if (child == 0)
      std::_Exit(static_cast<int>(relationOf(function)) + firstStatus);
    int status = 0;
    const bool answered = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
                          WEXITSTATUS(status) >= firstStatus;
    return answered ? static_cast<Relation>(WEXITSTATUS(status) - firstStatus)
                    : Relation::ProvesNothing;
  }

  /// Above those with which LLVM ends a process.
  static constexpr int firstStatus = 200;

  std::optional<check::StepChecker> checker_;
  std::optional<check::MachineChecker> machineChecker_;
  llvm::StringRef pass_;
  bool interprocedural_ = false;
  inside::Watcher watcher_{
      recorder(),
      {.steps = {extent().last},
       .unit = extent().unit,
       .afterRewrites = [this](llvm::Function& function, std::uint32_t rewrite) {
         send({rewrite, judge(function)});
       }}};
};

/// A DAG cannot be run. But the combiner can be stopped at any of its rewrites, and what is then
/// selected can.
std::optional<Culprit> firstHarmfulCombine(const trace::Trace& trace, const replay::Job& job,
                                           const Fault& fault, const Witness& witness) {
  trace::Trace rewritten;
  try {
    rewritten = inside::askRewrites(trace, {fault.step, fault.unit}, job.withheld.empty()).trace;
  } catch (const replay::Stopped&) {
    throw;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  std::vector<const trace::Rewrite*> combines;
  for (const trace::Rewrite& rewrite : rewritten.rewrites(fault.step, *fault.unit))
    if (rewrite.stage && !rewrite.counter.empty())
      combines.push_back(&rewrite);
  const auto relationWithout = [&](const trace::Rewrite& first) {
    replay::Job stopped = job;
    stopped.flags.push_back(fmt::format("-debug-counter={}={}", first.counter,
                                        first.count <= 1 ? first.count == 0 ? "999999999999" : "0"
                                                         : fmt::format("0-{}", first.count - 1)));
    if (printsCpuCode(trace))
      return relationOfObject(trace, job, stopped, *fault.unit, witness);
    replay::Replay replay(stopped);
    const std::optional<Event> event = inspect(replay, {fault.step, fault.unit},
                                               {.task = Task::Show,
                                                .first = fault.step,
                                                .takesLastForFinal = true,
                                                .inputs = {witness.input},
                                                .effort = 1e-6})
                                           .event;
    return event && event->witness ? event->witness->relation : Relation::ProvesNothing;
  };
  // The code is right if the combiner stops ahead of `right`, and wrong if it stops ahead of
  // `wrong`.
  std::size_t right = 0;
  std::size_t wrong = combines.size();
  if (combines.empty() || relationWithout(*combines.front()) != Relation::Refines)
    return std::nullopt;
  while (wrong - right > 1) {
    const std::size_t middle = (right + wrong) / 2;
    const Relation relation = relationWithout(*combines[middle]);
    if (relation != Relation::Refines && relation != Relation::Differs)
      return std::nullopt;
    (relation == Relation::Refines ? right : wrong) = middle;
  }
  return Culprit{combines[right]->number, std::string(combines[right]->by), true};
}

} // namespace

const replay::Topic narrowTopic = replay::topicOf<NarrowListener>();

std::optional<Culprit> narrow(const trace::Trace& trace, replay::Job job, const Fault& fault,
                              const Witness& witness) {
  if (!fault.unit || !inside::hasHooks() ||
      llvm::any_of(trace.changedUnits(fault.step), [&](trace::UnitId unit) {
        return unit != fault.unit && unit != trace::UnitId::Globals;
      }))
    return std::nullopt;
  const auto isIr = [&](trace::StepNumber step) {
    const trace::Revision* state = trace.revisionAt(*fault.unit, step);
    return state == nullptr || state->language == trace::Language::Ir;
  };
  if (isIr(fault.step - 1) && !isIr(fault.step))
    return firstHarmfulCombine(trace, job, fault, witness);
  inside::loadHooks(job);
  std::map<std::uint32_t, Relation> standings = {{0, Relation::Refines}};
  const replay::Replayed replayed = replay::Replay(job).ask(
      {fault.step, fault.unit}, NarrowQuestion{witness.input, !isIr(fault.step)},
      [&](const Standing& each) { standings[each.rewrite] = each.relation; });
  if (!replay::differenceOf(trace, replayed.trace, fault.step, job).empty())
    return std::nullopt;
  const std::span<const trace::Rewrite> rewrites = replayed.trace.rewrites(fault.step, *fault.unit);
  // A pass may be wrong for a moment and mend that itself, so the last turn for the worse counts.
  std::uint32_t number = rewrites.size();
  standings.try_emplace(number, Relation::Differs);
  while (standings[number] == Relation::Differs)
    --number;
  if (number == rewrites.size() || standings[number] != Relation::Refines)
    return std::nullopt;
  return Culprit{number + 1, std::string(rewrites[number].by)};
}

} // namespace irstep::hunt
