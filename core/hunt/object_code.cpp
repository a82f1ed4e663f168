#include "core/hunt/object_code.h"

#include "core/check/native_checker.h"
#include "core/hunt/flags.h"
#include "core/hunt/inspection.h"
#include "core/hunt/optional_passes.h"
#include "core/text/pass_traits.h"
#include "core/trace/reader.h"
#include "core/trace/vetting.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/TargetParser/Triple.h>

#include <fmt/format.h>

#include <set>

namespace irstep::hunt {
namespace {

using report::Relation;

constexpr traits::Passes allocateRegisters{"regalloc*", "greedy", "virtregrewriter"};

/// Holds other compilations of a function against the IR that entered selection in the recorded
/// one.
class Lineup {
public:
  Lineup(const trace::Trace& trace, const replay::Job& job, const Fault& fault,
         const Witness& witness, const std::function<void()>& onTry)
      : trace_(trace), job_(job), unit_(*fault.unit), witness_(witness), onTry_(onTry),
        steps_(stepsBehind(trace, fault)) {}

  Suspects run();

private:
  Relation relationOf(const replay::Job& other) const {
    onTry_();
    return relationOfObject(trace_, job_, other, unit_, witness_);
  }
  /// `Refines` if one of the ways gives right code. `Differs` if two give wrong code, since one of
  /// them is the recorded way.
  Relation tryEach(const replay::Job& base, Names replaced,
                   std::initializer_list<Words> ways) const;
  std::optional<Suspects> bisect(const OptionalPasses& optional, std::uint32_t good) const;

  const trace::Trace& trace_;
  const replay::Job& job_;
  trace::UnitId unit_;
  const Witness& witness_;
  const std::function<void()>& onTry_;
  std::vector<trace::StepNumber> steps_;
};

Relation Lineup::tryEach(const replay::Job& base, Names replaced,
                         std::initializer_list<Words> ways) const {
  unsigned wrong = 0;
  for (const Words& way : ways) {
    replay::Job other = base;
    other.flags = without(other.flags, replaced);
    other.flags.insert(other.flags.end(), way.begin(), way.end());
    const Relation relation = relationOf(other);
    if (relation == Relation::Refines)
      return relation;
    wrong += relation == Relation::Differs ? 1 : 0;
  }
  return wrong >= 2 ? Relation::Differs : Relation::ProvesNothing;
}

/// The passes that change any code in a job. Some ask whether they may run, and then do in part.
llvm::StringSet<> busyPassesOf(const replay::Job& job) {
  replay::Replay replay(job);
  const std::string path = replay.folder().path("trace");
  replay.run(Words{"--trace=" + path}, replay.folder().path("output"));
  const trace::Trace trace = trace::load(path);
  llvm::StringSet<> passes;
  for (trace::StepNumber step = 1; step < trace.steps().size(); ++step)
    if (!trace.changedUnits(step).empty())
      passes.insert(trace.steps()[step].pass);
  return passes;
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
  Suspects suspects;
  for (std::uint32_t i = right; i < wrong; ++i)
    if (!llvm::is_contained(suspects.steps, optional.steps[i]))
      suspects.steps.push_back(optional.steps[i]);
  const trace::StepNumber first = suspects.steps.front();
  suspects.evidence = fmt::format(
      "The code is right with -opt-bisect-limit={}, and wrong with {}. So {} is wrong, or leads a "
      "later step to its fault.",
      right, wrong,
      suspects.steps.size() == 1 ? fmt::format("step {} ({})", first, trace_.steps()[first].pass)
                                 : "one of the steps that the second adds");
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
  const Relation selector = tryEach(base, {"fast-isel", "global-isel", "global-isel-abort"},
                                    {{"-fast-isel=false", "-global-isel=false"},
                                     {"-fast-isel", "-global-isel=false"},
                                     {"-global-isel", "-global-isel-abort=1"}});
  const Relation allocator = tryEach(
      base, {"regalloc", "optimize-regalloc"},
      {{"-regalloc=fast", "-optimize-regalloc=false"}, {"-regalloc=greedy", "-optimize-regalloc"}});
  const llvm::StringSet<> busy = failsBare ? busyPassesOf(bare) : llvm::StringSet<>();

  Suspects suspects;
  for (const trace::StepNumber step : steps_) {
    const trace::Step& each = trace_.steps()[step];
    trace::StepNumber selected = each.unit ? machineStepsOf(trace_, *each.unit).front() : 0;
    while (selected < step && !traits::endSelection.has(trace_.steps()[selected].pass))
      ++selected;
    const bool selects = selected == step && !traits::endSelection.has(each.pass);
    const bool allocates = allocateRegisters.has(each.pass);
    const bool isLeftOut = failsBare && !selects && !busy.contains(each.pass) &&
                           std::ranges::binary_search(optional.steps, step);
    if (allocator == Relation::Refines ? allocates
        : selector == Relation::Refines && allocator == Relation::Differs
            ? selects
            : !isLeftOut && !(allocates && allocator == Relation::Differs))
      suspects.steps.push_back(step);
  }
  if (suspects.steps.empty())
    suspects.steps = steps_;
  const auto outcome = [](Relation relation) {
    return relation == Relation::Refines   ? "it is right"
           : relation == Relation::Differs ? "it is wrong too"
                                           : "it could not be tried";
  };
  suspects.evidence =
      fmt::format("{} With another selector {}, and with another register allocator {}.",
                  failsBare ? "The code is wrong with no optional pass."
                            : "The optional passes cannot be left out.",
                  outcome(selector), outcome(allocator));
  return suspects;
}

/// The pass, if the job runs just one on MIR.
std::optional<std::string> lonePassOf(const replay::Job& job) {
  const std::optional<std::string> pass = valueOf(job.flags, {"run-pass"});
  const auto isRunPass = [](const std::string& word) {
    return trace::flagName(word) == "run-pass";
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
  return isForCpu(trace) && llvm::any_of(llvm::seq(trace.units().size()), [&](std::size_t index) {
           return printingOf(trace, static_cast<trace::UnitId>(index)).has_value();
         });
}

bool runsLoneCpuPass(const trace::Trace& trace) {
  return isForCpu(trace) && replay::whyNoReplay(trace).empty() &&
         lonePassOf({.flags = trace.command().arguments,
                     .format = trace.input().format,
                     .edits = trace.command().edits});
}

std::vector<trace::StepNumber> stepsBehind(const trace::Trace& trace, const Fault& fault) {
  std::set<trace::StepNumber> steps;
  for (const trace::UnitId unit :
       llvm::concat<const trace::UnitId>(llvm::ArrayRef(*fault.unit), fault.callees))
    for (const trace::StepNumber step : machineStepsOf(trace, unit))
      steps.insert(step);
  return {steps.begin(), steps.end()};
}

Suspects suspectsOf(const trace::Trace& trace, const replay::Job& job, const Fault& fault,
                    const Witness& witness, const std::function<void()>& onTry) {
  return Lineup(trace, job, fault, witness, onTry).run();
}

} // namespace irstep::hunt
