#include "core/hunt/check.h"

#include "core/hunt/first_value.h"
#include "core/hunt/inspection.h"
#include "core/hunt/narrow.h"
#include "core/hunt/object_code.h"
#include "core/hunt/shares.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/format.h>

#include <map>
#include <set>

namespace irstep::hunt {
namespace {

using trace::StepNumber;
using trace::UnitId;

/// Each crash of our checker costs a replay.
constexpr unsigned crashesTolerated = 3;
constexpr std::size_t mostNamedFaults = 8;

std::string sentence(std::string text) {
  if (!text.empty())
    text.front() = llvm::toUpper(text.front());
  return text.ends_with('.') ? text : text + '.';
}

class Check {
public:
  Check(const trace::Trace& trace, const CheckOptions& options, const Watcher& watcher);
  Report run();

private:
  struct Tally {
    bool ran = false;
    bool faulty = false;
    bool suspect = false;
    /// Of the first function that did not run.
    std::string obstacle;
    UnitId obstructed{};
  };

  [[nodiscard]] bool isWanted(UnitId unit) const { return !options_.unit || options_.unit == unit; }
  [[nodiscard]] StepNumber lastStep() const;
  [[nodiscard]] Request request() const;
  [[nodiscard]] std::optional<Fault> recordedFailure() const;
  void replay();
  bool believe(const trace::Trace& again, StepNumber last, const replay::Job& job);
  void detachFindings(const trace::Trace& again);
  void verifyTheRest();
  void narrowFault();
  void findSuspects();
  [[nodiscard]] bool printsAt(StepNumber step) const {
    return llvm::any_of(trace_.changedUnits(step),
                        [&](UnitId unit) { return printingOf(trace_, unit) == step; });
  }
  [[nodiscard]] bool isOfObject(const std::optional<Fault>& fault) const {
    return fault && fault->verdict == Verdict::Miscompile && fault->unit &&
           printingOf(trace_, *fault->unit) == fault->step;
  }
  void take(const Event& event);
  void add(const Row& row, bool showsInCaller = false);
  void giveUp(std::string reason, std::string obstacle);
  void count();
  void describeFault();
  void describeSuspicion();
  void describeSearch();
  void noteLimits();

  const trace::Trace& trace_;
  const CheckOptions& options_;
  const Watcher& watcher_;
  /// The changed steps that are to be judged.
  std::vector<StepNumber> steps_;
  std::map<StepNumber, Tally> tallies_;
  /// The first.
  std::optional<Fault> fault_;
  std::set<UnitId> faulty_;
  /// The first.
  std::optional<Suspicion> suspicion_;
  /// Only the replay that raised it can tell whether the trace shows its code.
  bool hasPlacedSuspicion_ = false;
  /// From this step on, the code that was judged is the replay's own.
  std::optional<StepNumber> parting_;
  /// Why nothing that the replay found counts.
  std::string failure_;
  /// Of the steps that have no tally.
  std::string obstacle_ = "the replay ended earlier";
  Report report_;
};

Check::Check(const trace::Trace& trace, const CheckOptions& options, const Watcher& watcher)
    : trace_(trace), options_(options), watcher_(watcher) {
  for (StepNumber step = 1; step <= lastFinishedStep(trace); ++step)
    if (options.step.value_or(step) == step &&
        std::ranges::any_of(trace.changedUnits(step), std::bind_front(&Check::isWanted, this)))
      steps_.push_back(step);
}

trace::StepNumber Check::lastStep() const {
  if (options_.step) {
    // AMDGPU machine code is judged when its function is done.
    StepNumber last = *options_.step;
    if (llvm::StringRef(trace_.steps().front().parameters).starts_with("amdgcn") &&
        last < trace_.steps().size())
      for (const UnitId unit :
           options_.unit ? std::span(&*options_.unit, 1) : trace_.changedUnits(last))
        if (const trace::Revision* state = trace_.revisionAt(unit, *options_.step);
            state && state->language == trace::Language::Mir)
          last = std::max(last, trace_.unit(unit).revisions.back().step);
    return std::min(lastFinishedStep(trace_), last);
  }
  if (options_.unit)
    return steps_.empty() ? 0 : steps_.back();
  return lastFinishedStep(trace_);
}

Request Check::request() const {
  const auto changesIr = [&](StepNumber step) {
    return std::ranges::any_of(trace_.changedUnits(step), [&](UnitId unit) {
      return isWanted(unit) && trace_.revisionAt(unit, step)->language == trace::Language::Ir;
    });
  };
  const std::optional<Fault> recorded = recordedFault(trace_);
  Request request{.task = options_.step && options_.unit ? Task::Show : Task::Search,
                  .first = options_.step.value_or(1),
                  .last = options_.step.value_or(Request().last),
                  .goesOn = options_.goesOn && !options_.step && !options_.unit,
                  .wantsStatedLocality = recorded && recorded->verdict == Verdict::Invalid,
                  .inputs = options_.inputs,
                  .expectedSteps = std::uint32_t(std::ranges::count_if(steps_, changesIr)),
                  .effort = options_.effort};
  request.expectedSteps = std::max(request.expectedSteps, 1U);
  return request;
}

void Check::add(const Row& row, bool showsInCaller) {
  watcher_.row(locate(row, trace_));
  report_.inputs += row.inputs;
  if (row.status == Status::Fault && row.unit != UnitId::Globals && !showsInCaller)
    faulty_.insert(row.unit);
  if (!std::ranges::binary_search(steps_, row.step))
    return;
  Tally& tally = tallies_[row.step];
  tally.ran |= row.status == Status::Ran || row.status == Status::Fault;
  tally.faulty |= row.status == Status::Fault;
  tally.suspect |= row.status == Status::Suspect;
  // A function's later row replaces its first, as when code that was verified is then run.
  if (row.unit != UnitId::Globals && (tally.obstacle.empty() || tally.obstructed == row.unit))
    std::tie(tally.obstacle, tally.obstructed) =
        std::pair(row.status == Status::Fault ? "" : row.obstacle, row.unit);
}

void Check::take(const Event& event) {
  // A replay that has gone another way may have steps and functions that the trace lacks.
  const auto isKnown = [&](std::optional<UnitId> unit) {
    return event.step < trace_.steps().size() &&
           std::size_t(unit.value_or(UnitId::Globals)) < trace_.units().size();
  };
  if (!isKnown(event.fault ? event.fault->unit : std::nullopt))
    return;
  for (auto [row, showsInCaller] : event.rows) {
    // `findSuspects` gives this fault to the steps that may have it.
    if (!fault_ && isOfObject(event.fault) && row.unit == event.fault->unit)
      row.status = Status::Ran;
    if (isKnown(row.unit))
      add(row, showsInCaller);
  }
  if (!suspicion_ && event.suspicion && isKnown(event.suspicion->unit))
    suspicion_ = event.suspicion;
  if (!fault_ && (event.witness || !options_.step))
    report_.witness = event.witness;
  if (!fault_)
    fault_ = event.fault;
  if (event.fault && event.fault->verdict == Verdict::Invalid)
    add({event.fault->step, event.fault->unit.value_or(UnitId::Globals), Status::Fault});
  const auto next = std::ranges::upper_bound(steps_, event.step);
  const bool isChanged = next != steps_.begin() && *std::prev(next) == event.step;
  report_.finalCodeRun += event.finalCodeRun;
  if (isChanged && !fault_ && event.rows.empty() && !event.defers) {
    const char* obstacle = "only globals changed, or a function was deleted";
    add({event.step, options_.unit.value_or(trace_.changedUnits(event.step).front()),
         Status::Verified, 0, obstacle});
    tallies_[event.step].obstacle = obstacle;
  }
  if (next != steps_.end())
    watcher_.progress({std::uint32_t(next - steps_.begin()), std::uint32_t(steps_.size()),
                       "Checking " + placeOf(trace_, *next, trace_.steps()[*next].unit)});
}

void Check::giveUp(std::string reason, std::string obstacle) {
  failure_ = sentence(std::move(reason));
  obstacle_ = std::move(obstacle);
  report_.replayed = false;
  tallies_.clear();
  parting_.reset();
  suspicion_.reset();
  fault_.reset();
  faulty_.clear();
  report_.witness.reset();
  report_.inputs = report_.finalCodeRun = 0;
}

bool Check::believe(const trace::Trace& again, StepNumber last, const replay::Job& job) {
  std::string difference = replay::differenceOf(trace_, again, last, job);
  if (difference.empty())
    return true;
  const std::optional<StepNumber> step = unrepeatableStep(trace_, again, last, job);
  if (!step) {
    giveUp(std::move(difference), "the replay does not match the trace");
    return false;
  }
  parting_ = std::min(*step, parting_.value_or(*step));
  obstacle_ = "the step changed nothing in the replay";
  return true;
}

/// Values belong only beside the lines that gave them.
void Check::detachFindings(const trace::Trace& again) {
  const auto detach = [&](StepNumber step, std::optional<UnitId>& unit, Witness* witness) {
    const bool isKnown = unit && std::size_t(*unit) < again.units().size();
    const bool isShown = !unit || step == 0 ||
                         (isKnown && replay::haveSameText(trace_, again, *unit, step - 1) &&
                          replay::haveSameText(trace_, again, *unit, step));
    if (isShown && step < parting_.value_or(step + 1))
      return;
    if (unit && (!isKnown || again.unit(*unit).name != trace_.unit(*unit).name))
      unit.reset();
    if (!witness)
      return;
    witness->before.values.clear();
    witness->after.values.clear();
    witness->summary += " This is the replay's own code, which may differ from the trace's.";
  };
  Witness* witness = report_.witness ? &*report_.witness : nullptr;
  if (std::optional<UnitId> unit = options_.unit; !fault_ && witness && options_.step)
    detach(*options_.step, unit, witness);
  else if (fault_ && (witness || parting_))
    detach(fault_->step, fault_->unit, witness);
  if (suspicion_ && !std::exchange(hasPlacedSuspicion_, true))
    detach(suspicion_->step, suspicion_->unit, &suspicion_->witness);
}

void Check::replay() {
  const replay::Job job = replay::jobOf(trace_, options_.trust);
  if (!job.withheld.empty())
    report_.notes.push_back(noteOnWithheld(job.withheld));
  Request asked = request();
  const StepNumber last = lastStep();
  if (!options_.step)
    asked.share =
        planShares(trace_, job, {last, options_.unit}, asked.expectedSteps, options_.jobs);
  watcher_.progress({0, std::uint32_t(steps_.size()), "Replaying"});
  std::optional<ObjectCode> object;
  if (runsLoneCpuPass(trace_) ||
      (printsCpuCode(trace_) && (!options_.step || printsAt(*options_.step))))
    asked.object = object.emplace(job).path();
  if (object && asked.object.empty())
    report_.notes.emplace_back(
        "No machine code was run, since LLVM fails to make an object of it.");
  for (unsigned crashes = 1;; ++crashes) {
    const auto [inspection, others, crash] =
        inspectInShares(job, {last, options_.unit}, asked, std::bind_front(&Check::take, this));
    const StepNumber reached = fault_ ? inspection.event->step : crash.value_or(last);
    if (!believe(inspection.replay, std::min(reached, last), job))
      return;
    for (const trace::Trace& other : others)
      if (!believe(other, last, job))
        return;
    detachFindings(inspection.replay);
    if (!crash || fault_)
      return;
    const std::string obstacle = "irstep's checker crashed";
    report_.notes.push_back(fmt::format("{} on {}. That is no fault of the pass.", obstacle,
                                        placeOf(trace_, *crash, trace_.steps()[*crash].unit)));
    if (*crash >= asked.first) {
      for (const UnitId unit : trace_.changedUnits(*crash))
        if (isWanted(unit))
          add({*crash, unit, Status::Unchecked, 0, obstacle});
      tallies_[*crash].obstacle = obstacle;
    }
    if (crashes > crashesTolerated || *crash < asked.first || *crash >= last) {
      obstacle_ = obstacle;
      return;
    }
    asked.first = *crash + 1;
    asked.verifyStart = false;
  }
}

/// Invalid code in another function is a fault of its own, and one that needs no input to show.
/// So it becomes the verdict, and the miscompile a note.
void Check::verifyTheRest() {
  if (options_.unit || options_.step || !fault_->unit || trace_.units().size() <= 2 ||
      fault_->step >= lastFinishedStep(trace_) ||
      trace_.revisionAt(*fault_->unit, fault_->step)->language != trace::Language::Ir)
    return;
  const replay::Job job = replay::jobOf(trace_, options_.trust);
  replay::Replay replay(job);
  watcher_.progress(
      {std::uint32_t(tallies_.size()), std::uint32_t(steps_.size()), "Verifying the later steps"});
  const Inspection inspection =
      inspect(replay, {lastFinishedStep(trace_)},
              {.task = Task::Verify, .first = fault_->step + 1, .verifyStart = false});
  const std::optional<Fault> later = inspection.event ? inspection.event->fault : std::nullopt;
  if (!later || later->verdict != Verdict::Invalid || !later->unit || later->unit == fault_->unit ||
      !replay::differenceOf(trace_, inspection.replay, inspection.event->step, job).empty())
    return;
  report_.notes.push_back(
      fmt::format("There is also a miscompile: {} is wrong. {} Check {} by itself to see it.",
                  placeOf(trace_, fault_->step, fault_->unit), sentence(report_.witness->summary),
                  trace_.unit(*fault_->unit).name));
  report_.witness.reset();
  fault_ = later;
  watcher_.row(locate(Row{later->step, *later->unit, Status::Fault}, trace_));
}

void Check::narrowFault() {
  const std::optional<Culprit> culprit =
      narrow(trace_, replay::jobOf(trace_, options_.trust), *fault_, *report_.witness);
  if (!culprit)
    return;
  report_.rewrite = culprit->rewrite;
  if (!culprit->by.empty())
    report_.by = culprit->by;
  if (culprit->mayOnlyExpose)
    report_.notes.push_back(fmt::format(
        "The code is right if the DAG combiner stops just before rewrite {}, and wrong if it stops "
        "just after. That rewrite is wrong, or leads a later stage to its fault.",
        culprit->rewrite));
}

/// The fault showed in object code, and any step that made that may have it.
void Check::findSuspects() {
  const replay::Job job = replay::jobOf(trace_, options_.trust);
  const UnitId unit = *fault_->unit;
  const auto announce = [&](const char* text) {
    watcher_.progress({std::uint32_t(steps_.size()), std::uint32_t(steps_.size()), text});
  };
  const Suspects suspects =
      parting_ ? Suspects{stepsBehind(trace_, *fault_), "No other compilation was tried."}
               : suspectsOf(trace_, job, *fault_, *report_.witness,
                            std::bind_front(announce, "Compiling in other ways"));
  report_.notes.push_back(suspects.evidence);
  fault_->step = suspects.steps.front();
  fault_->unit = trace_.steps()[fault_->step].unit.value_or(unit);
  if (suspects.steps.size() > 1)
    report_.candidates = suspects.steps;
  else
    add({fault_->step, *fault_->unit, Status::Fault});
  for (const StepNumber step : report_.candidates)
    add({step, trace_.steps()[step].unit.value_or(unit), Status::Suspect, 0,
         "a fault in the final code"});
  if (parting_ || fault_->unit != unit) {
    report_.witness->before.values.clear();
    return;
  }
  announce("Following the values");
  if (std::string first = placeFirstValue(trace_, job, unit, fault_->step, *report_.witness);
      !first.empty())
    report_.notes.push_back(std::move(first));
  if (report_.candidates.empty() && fault_->step == machineStepsOf(trace_, unit).front())
    narrowFault();
}

std::optional<Fault> Check::recordedFailure() const {
  std::optional<Fault> fault = recordedFault(trace_);
  if (!fault || options_.step.value_or(fault->step) != fault->step ||
      (fault->unit && !isWanted(*fault->unit)))
    return std::nullopt;
  return fault;
}

void Check::count() {
  for (std::size_t index = 0; index < trace_.units().size(); ++index) {
    const auto unit = static_cast<UnitId>(index);
    const trace::Revision* last = trace_.revisionAt(unit, lastStep());
    if (unit != UnitId::Globals && isWanted(unit) && last && last->language != trace::Language::Ir)
      ++report_.functions;
  }
  std::map<std::string, std::uint32_t> reasons;
  for (const StepNumber step : steps_) {
    const auto found = tallies_.find(step);
    const Tally tally = found == tallies_.end() ? Tally() : found->second;
    if (tally.suspect && !tally.faulty) {
      ++report_.suspects;
      ++report_.unchecked;
      continue;
    }
    ++(tally.ran ? report_.checked : report_.unchecked);
    if (!tally.ran)
      ++reasons[tally.obstacle.empty() ? obstacle_ : tally.obstacle];
    else if (!tally.obstacle.empty())
      ++report_.partlyChecked;
  }
  for (const auto& [reason, steps] : reasons)
    report_.obstacles.push_back({reason, steps});
  std::ranges::sort(report_.obstacles, [](const auto& left, const auto& right) {
    return std::tie(right.steps, left.reason) < std::tie(left.steps, right.reason);
  });
}

void Check::describeFault() {
  report_.verdict = fault_->verdict;
  report_.step = fault_->step;
  report_.unit = fault_->unit;
  report_.message = fault_->message;
  const std::string place = placeOf(trace_, fault_->step, fault_->unit);
  // They may be in several functions, each of which is named after its steps.
  std::string candidates;
  for (const auto& [index, step] : llvm::enumerate(report_.candidates)) {
    const auto unitOf = [&](StepNumber each) {
      return trace_.steps()[each].unit.value_or(*fault_->unit);
    };
    fmt::format_to(std::back_inserter(candidates), "{}{} ({})", index == 0 ? "" : ", ", step,
                   trace_.steps()[step].pass);
    if (step == report_.candidates.back() || unitOf(report_.candidates[index + 1]) != unitOf(step))
      candidates.append(" in ").append(trace_.unit(unitOf(step)).name);
  }
  if (!candidates.empty())
    report_.summary = sentence(
        fmt::format("one of the steps {} is wrong: {}", candidates, report_.witness->summary));
  else if (fault_->verdict == Verdict::Miscompile)
    report_.summary = sentence(place + " is wrong: " + report_.witness->summary);
  else if (!trace_.steps()[fault_->step].failed)
    report_.summary = sentence(place + " leaves invalid code: " + headlineOf(fault_->message));
  else
    report_.summary =
        sentence(fmt::format("at step {}, {}", fault_->step, trace_.failure()->summary));
  if (fault_->verdict == Verdict::Invalid && trace_.steps()[fault_->step].failed)
    report_.notes.emplace_back("This step is LLVM's verifier. The step that broke the code was "
                               "not found.");
  if (report_.witness && fault_->unit &&
      report_.witness->entry != trace_.unit(*fault_->unit).name &&
      trace_.changedUnits(fault_->step).size() > 1)
    report_.notes.push_back(fmt::format("The difference shows in {}. The fault may also be in "
                                        "another changed function that it runs.",
                                        report_.witness->entry));
  std::vector<std::string> others;
  for (const UnitId unit : faulty_)
    if (unit != fault_->unit && others.size() < mostNamedFaults)
      others.push_back(trace_.unit(unit).name);
  if (!others.empty())
    report_.notes.push_back(fmt::format(
        "The code of {} is wrong too{}. Check a function by itself to see its fault.",
        fmt::join(others, ", "), faulty_.size() > others.size() + 1 ? ", among others" : ""));
  if (!failure_.empty())
    report_.notes.push_back("The steps before it were not checked. " + failure_);
  if (suspicion_ && suspicion_->step < fault_->step)
    report_.notes.push_back(fmt::format(
        "This may not be the first fault: {} is suspect. Its difference rests on {}.",
        placeOf(trace_, suspicion_->step, suspicion_->unit), suspicion_->witness.doubt));
}

void Check::describeSuspicion() {
  report_.verdict = Verdict::Suspect;
  report_.step = suspicion_->step;
  report_.unit = suspicion_->unit;
  report_.witness = suspicion_->witness;
  report_.summary =
      sentence(fmt::format("{} may be wrong: {} That cannot be decided, as it rests on {}",
                           placeOf(trace_, suspicion_->step, suspicion_->unit),
                           report_.witness->summary, report_.witness->doubt));
  if (steps_.size() > 1)
    report_.notes.push_back(
        fmt::format("Of {}, {} showed no fault, {} {} suspect, and {} did not run.",
                    counted(steps_.size(), "changed step"), report_.checked, report_.suspects,
                    report_.suspects == 1 ? "is" : "are", report_.unchecked - report_.suspects));
  noteLimits();
}

void Check::describeSearch() {
  report_.step = options_.step;
  report_.unit = options_.unit;
  const std::optional<report::Witness>& witness = report_.witness;
  const bool ran = report_.checked != 0 || report_.inputs != 0;
  const std::optional<trace::Ending>& ending = trace_.ending();
  const bool isWhole = ending && !ending->stopped && ending->error.empty();
  const bool nothingToRun = steps_.empty() && !witness && !report_.stopped;
  report_.verdict =
      failure_.empty() && !report_.stopped && (ran || (nothingToRun && (isWhole || options_.step)))
          ? Verdict::NoFaultFound
          : Verdict::Unchecked;
  const std::string changed = counted(steps_.size(), "changed step");
  if (!failure_.empty())
    report_.summary = failure_;
  else if (report_.stopped)
    report_.summary =
        fmt::format("The check was stopped when {} of {} had run.", report_.checked, changed);
  else if (witness)
    report_.summary = sentence(witness->summary);
  else if (nothingToRun)
    report_.summary = options_.step ? "The step changed nothing." : "No step changed the code.";
  else if (ran)
    report_.summary = fmt::format("{} of {} ran before and after, on {} in all, and none of those "
                                  "showed a fault.",
                                  report_.checked, changed, counted(report_.inputs, "input"));
  else
    report_.summary = fmt::format(
        "{} could be run: {}.", steps_.size() == 1 ? "Nothing" : "None of the " + changed,
        report_.obstacles.empty() ? obstacle_ : report_.obstacles[0].reason);
  if (ran && !witness && !options_.step && printsCpuCode(trace_))
    report_.summary += fmt::format(" The final code ran for {} of {}.", report_.finalCodeRun,
                                   counted(report_.functions, "function"));
  noteLimits();
}

void Check::noteLimits() {
  const std::optional<trace::Ending>& ending = trace_.ending();
  if (report_.stopped)
    report_.notes.emplace_back("The check was stopped before its replay was compared with the "
                               "trace.");
  if (!options_.step && (!ending || ending->stopped))
    report_.notes.emplace_back("The recording was cut short, so later steps are not known.");
  else if (!options_.step && !ending->error.empty())
    report_.notes.push_back(sentence("the recorded run ended with an error: " + ending->error));
}

Report Check::run() {
  try {
    if (std::string reason = replay::whyNoReplay(trace_); !reason.empty())
      giveUp("a check needs a replay, but " + reason, "the trace cannot be replayed");
    else if (options_.step.value_or(0) <= lastFinishedStep(trace_))
      replay();
    if (fault_ && fault_->verdict == Verdict::Miscompile)
      verifyTheRest();
    if (isOfObject(fault_))
      findSuspects();
    else if (report_.witness &&
             (runsLoneCpuPass(trace_) || (options_.step && printsAt(*options_.step))))
      report_.witness->before.values.clear(); // They are the IR's.
    else if (fault_ && fault_->verdict == Verdict::Miscompile && !parting_)
      narrowFault();
  } catch (const replay::Stopped&) {
    fault_.reset();
    suspicion_.reset();
    report_.witness.reset();
    report_.stopped = true;
    obstacle_ = "the check was stopped";
  }
  if (fault_ && fault_->verdict == Verdict::Unchecked) {
    report_.message = fault_->message;
    giveUp(fmt::format("the {} is invalid already, which is no fault of {}: {}",
                       fault_->step == 0 ? "input" : "code before the step",
                       fault_->step == 0 ? "a pass" : "its pass", headlineOf(fault_->message)),
           "the code was invalid before");
  } else if (fault_) {
    obstacle_ = "after the fault";
  } else if (!report_.stopped) {
    fault_ = recordedFailure();
  }
  if (parting_)
    report_.notes.push_back(fmt::format(
        "This run is not deterministic: by {}, replays differ from the trace and from each other. "
        "From there on the verdict is of the replay's own code, not of the code that the trace "
        "shows.",
        placeOf(trace_, *parting_, std::nullopt)));
  count();
  if (fault_)
    describeFault();
  else if (suspicion_)
    describeSuspicion();
  else
    describeSearch();
  return locate(report_, trace_);
}

} // namespace

Report checkSteps(const trace::Trace& trace, const CheckOptions& options, const Watcher& watcher) {
  return Check(trace, options, watcher).run();
}

} // namespace irstep::hunt
