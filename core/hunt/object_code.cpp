#include "core/hunt/object_code.h"

#include "core/check/native_checker.h"
#include "core/hunt/flags.h"
#include "core/hunt/inspection.h"
#include "core/hunt/optional_passes.h"
#include "core/text/pass_traits.h"

#include <llvm/TargetParser/Triple.h>

#include <fmt/format.h>

namespace irstep::hunt {
namespace {

using report::Relation;

constexpr traits::Passes allocateRegisters{"regalloc*", "greedy", "virtregrewriter"};

/// Holds other compilations of a function against the IR that entered selection in the recorded
/// one.
class Lineup {
public:
  Lineup(const trace::Trace& trace, const replay::Job& job, trace::UnitId unit,
         const Witness& witness, const std::function<void()>& onTry)
      : trace_(trace), job_(job), unit_(unit), witness_(witness), onTry_(onTry) {}

  Suspects run();

private:
  Relation relationOf(const replay::Job& other) const {
    onTry_();
    return relationOfObject(trace_, job_, other, unit_, witness_);
  }
  /// Of the ways, whether one gives right code, and whether one gives wrong code.
  std::pair<bool, bool> tryEach(const replay::Job& base, Names replaced,
                                std::initializer_list<Words> ways) const;
  std::optional<Suspects> bisect(const OptionalPasses& optional, std::uint32_t good) const;

  const trace::Trace& trace_;
  const replay::Job& job_;
  trace::UnitId unit_;
  const Witness& witness_;
  const std::function<void()>& onTry_;
  std::vector<trace::StepNumber> steps_ = machineStepsOf(trace_, unit_);
};

std::pair<bool, bool> Lineup::tryEach(const replay::Job& base, Names replaced,
                                      std::initializer_list<Words> ways) const {
  std::pair<bool, bool> found;
  for (const Words& way : ways) {
    replay::Job other = base;
    other.flags = without(other.flags, replaced);
    other.flags.insert(other.flags.end(), way.begin(), way.end());
    const Relation relation = relationOf(other);
    found.first |= relation == Relation::Refines;
    found.second |= relation == Relation::Differs;
  }
  return found;
}

std::optional<Suspects> Lineup::bisect(const OptionalPasses& optional, std::uint32_t good) const {
  if (good == optional.steps.size() || relationOf(optional.jobFor(good)) != Relation::Refines)
    return std::nullopt;
  const auto [right, wrong] =
      optional.narrow(good, [&](std::uint32_t limit) -> std::optional<bool> {
        const Relation relation = relationOf(optional.jobFor(limit));
        return relation == Relation::ProvesNothing ? std::nullopt
                                                   : std::optional(relation == Relation::Refines);
      });
  Suspects suspects{.evidence =
                        fmt::format("The code is right with -opt-bisect-limit={}, and wrong with "
                                    "{}. So the step is wrong, or leads a later one to its fault.",
                                    right, wrong)};
  for (std::uint32_t i = right; i < wrong; ++i)
    if (!llvm::is_contained(suspects.steps, optional.steps[i]))
      suspects.steps.push_back(optional.steps[i]);
  return suspects;
}

Suspects Lineup::run() {
  const OptionalPasses optional(trace_, job_);
  // The IR steps have been checked by themselves.
  const std::uint32_t first =
      std::ranges::lower_bound(optional.steps, steps_.front()) - optional.steps.begin();
  if (std::optional<Suspects> suspects = bisect(optional, first))
    return *suspects;

  const replay::Job bare = optional.jobFor(first);
  const bool failsBare = first == optional.steps.size() || relationOf(bare) == Relation::Differs;
  const replay::Job& base = failsBare ? bare : job_;
  const auto [selectorMends, selectorFails] =
      tryEach(base, {"fast-isel", "global-isel", "global-isel-abort"},
              {{"-fast-isel=false", "-global-isel=false"},
               {"-fast-isel", "-global-isel=false"},
               {"-global-isel", "-global-isel-abort=1"}});
  const auto [allocatorMends, allocatorFails] = tryEach(
      base, {"regalloc", "optimize-regalloc"},
      {{"-regalloc=fast", "-optimize-regalloc=false"}, {"-regalloc=greedy", "-optimize-regalloc"}});
  const auto passOf = [&](trace::StepNumber step) { return trace_.steps()[step].pass; };
  trace::StepNumber selected = steps_.front();
  while (selected < steps_.back() && !traits::endSelection.has(passOf(selected)))
    ++selected;

  // The recorded selector and allocator are among those tried, so each way fails at least once.
  Suspects suspects;
  for (const trace::StepNumber step : steps_) {
    const bool selects = step < selected;
    const bool allocates = allocateRegisters.has(passOf(step));
    const bool isOptional = !selects && std::ranges::binary_search(optional.steps, step);
    if (allocatorMends ? allocates
        : selectorMends && allocatorFails
            ? selects
            : !(failsBare && isOptional) && !(allocates && allocatorFails))
      suspects.steps.push_back(step);
  }
  if (suspects.steps.empty())
    suspects.steps = steps_;
  suspects.evidence = fmt::format(
      "{} It is {} with another selector, and {} with another register allocator.",
      failsBare ? "The code is wrong with no optional pass."
                : "The optional passes cannot be left out.",
      selectorMends ? "right" : "not shown right", allocatorMends ? "right" : "not shown right");
  return suspects;
}

/// The pass, if the job runs just one on MIR.
std::optional<std::string> lonePassOf(const replay::Job& job) {
  const std::optional<std::string> pass = valueOf(job.flags, {"run-pass"});
  const auto isRunPass = [](llvm::StringRef flag) {
    return flag.ltrim('-').starts_with("run-pass");
  };
  return job.format == trace::InputFormat::Mir && job.edits.empty() && pass &&
                 !llvm::StringRef(*pass).contains(',') && llvm::count_if(job.flags, isRunPass) == 1
             ? pass
             : std::nullopt;
}

bool isForCpu(const trace::Trace& trace) {
  return !trace.steps().empty() && check::NativeChecker::canRun(llvm::Triple(
                                       llvm::StringRef(trace.steps().front().parameters)));
}

} // namespace

replay::Job asObject(replay::Job job) {
  job.flags = without(job.flags, {"filetype"});
  // The labels tell where private variables are.
  llvm::append_values(job.flags, "-filetype=obj", "-save-temp-labels");
  return job;
}

ObjectCode::ObjectCode(const replay::Job& job) : path_(folder_.path("code.o")) {
  const std::optional<std::string> pass = lonePassOf(job);
  const auto compile = [&](const char* start, const std::string& path) {
    replay::Job compilation = asObject(job);
    if (pass) {
      compilation.flags = without(compilation.flags, {"run-pass"});
      compilation.flags.push_back(start + *pass);
    }
    return replay::Replay(compilation).run({}, path).succeeded();
  };
  if (!compile("-start-before=", path_) ||
      (pass && !compile("-start-after=", path_ + controlSuffix)))
    path_.clear();
}

Relation relationOfObject(const trace::Trace& trace, const replay::Job& job,
                          const replay::Job& other, trace::UnitId unit, const Witness& witness) {
  const ObjectCode object(other);
  if (object.path().empty())
    return Relation::ProvesNothing;
  replay::Replay replay(job);
  const trace::StepNumber printing = *printingOf(trace, unit);
  const std::optional<Event> event = inspect(replay, {printing, unit},
                                             {.task = Task::Show,
                                              .first = printing,
                                              .verifyStart = false,
                                              .inputs = {witness.input},
                                              .object = object.path()})
                                         .event;
  return event && event->witness ? event->witness->relation : Relation::ProvesNothing;
}

std::vector<trace::StepNumber> machineStepsOf(const trace::Trace& trace, trace::UnitId unit) {
  std::vector<trace::StepNumber> steps;
  for (const trace::Revision& state : trace.unit(unit).revisions)
    if (state.language != trace::Language::Ir)
      steps.push_back(state.step);
  return steps;
}

std::optional<trace::StepNumber> printingOf(const trace::Trace& trace, trace::UnitId unit) {
  for (const trace::Revision& state : trace.unit(unit).revisions)
    if (state.language == trace::Language::Assembly)
      return state.step;
  return std::nullopt;
}

bool printsCpuCode(const trace::Trace& trace) {
  for (std::size_t index = 0; isForCpu(trace) && index < trace.units().size(); ++index)
    if (printingOf(trace, static_cast<trace::UnitId>(index)))
      return true;
  return false;
}

bool runsLoneCpuPass(const trace::Trace& trace) {
  return isForCpu(trace) && replay::whyNoReplay(trace).empty() && lonePassOf(replay::jobOf(trace));
}

Suspects suspectsOf(const trace::Trace& trace, const replay::Job& job, trace::UnitId unit,
                    const Witness& witness, const std::function<void()>& onTry) {
  return Lineup(trace, job, unit, witness, onTry).run();
}

} // namespace irstep::hunt
