#include "core/diff/runs.h"

#include "core/diff/sequences.h"

#include <set>

/// A function goes through a series of states in each run. The runs agree for as long as the two
/// series do, however many idle steps lie between. Where they differ, lining up the steps by the
/// names of their passes tells which run moved first, and where the other stood then.
namespace irstep::diff {
namespace {

using trace::StepNumber;
using trace::Trace;

/// One function in one run.
struct Course {
  Course(const Trace& run, const std::string& name) : trace(run), unit(run.findUnit(name)) {
    if (!unit)
      return;
    steps = run.stepsOf(*unit);
    for (const trace::Revision& revision : run.unit(*unit).revisions)
      if (revision.changed)
        changes.push_back(std::ranges::lower_bound(steps, revision.step) - steps.begin());
  }

  [[nodiscard]] const trace::Step& step(std::uint32_t position) const {
    return trace.steps()[steps[position]];
  }
  [[nodiscard]] trace::Snapshot state(std::uint32_t position) const {
    return trace.snapshot(*unit, steps[position]);
  }
  /// The position of a change; past the last step if there are fewer.
  [[nodiscard]] std::uint32_t change(std::size_t index) const {
    return index < changes.size() ? changes[index] : std::uint32_t(steps.size());
  }
  [[nodiscard]] bool skipsBefore(std::size_t index) const {
    for (std::uint32_t position = index == 0 ? 0 : change(index - 1); position < change(index);
         ++position)
      if (step(position).skipped)
        return true;
    return false;
  }

  const Trace& trace;
  std::optional<trace::UnitId> unit;
  std::vector<StepNumber> steps;
  /// Positions in `steps`.
  std::vector<std::uint32_t> changes;
};

/// The steps that follow the last change in common, lined up; then the one run's next change
/// against where the other stands. None if both changes come at the same point.
std::optional<Parting> whoMovesFirst(const std::array<Course, 2>& runs, std::size_t index) {
  using Positions = std::array<std::uint32_t, 2>;
  Positions start{};
  if (index != 0)
    start = {runs[0].change(index - 1) + 1, runs[1].change(index - 1) + 1};
  std::vector<Positions> pairs;
  for (const Pair pair : commonSubsequence(
           runs[0].steps.size() - start[0], runs[1].steps.size() - start[1],
           [&](std::uint32_t left, std::uint32_t right) {
             return runs[0].step(start[0] + left).pass == runs[1].step(start[1] + right).pass;
           }))
    pairs.push_back({start[0] + pair.before, start[1] + pair.after});

  for (const std::size_t side : {0, 1}) {
    const Course& mover = runs.at(side);
    const Course& other = runs.at(1 - side);
    const std::uint32_t move = mover.change(index);
    if (index >= mover.changes.size())
      continue;
    const auto next =
        std::ranges::find_if(pairs, [&](const Positions& pair) { return pair.at(side) >= move; });
    const bool hasPartner = next != pairs.end() && next->at(side) == move;
    // Where the other run's steps stop being earlier than the move.
    const std::uint32_t reached =
        next == pairs.end() ? other.steps.size() : next->at(1 - side) + (hasPartner ? 1 : 0);
    if (reached > other.change(index))
      continue;
    Parting parting;
    parting.at(side) = {mover.unit, mover.steps[move], true};
    parting.at(1 - side) = {other.unit, reached == 0 ? 0 : other.steps[reached - 1], false,
                            !hasPartner};
    return parting;
  }
  return std::nullopt;
}

std::optional<Parting> findParting(const std::array<Course, 2>& runs) {
  const auto& [first, second] = runs;
  for (std::size_t index = 0; index < std::max(first.changes.size(), second.changes.size());
       ++index) {
    if (index >= std::min(first.changes.size(), second.changes.size()))
      return whoMovesFirst(runs, index);
    const std::uint32_t left = first.change(index);
    const std::uint32_t right = second.change(index);
    const bool same = isSameCode(first.state(left), second.state(right));
    if (same && (index == 0 || (first.step(left).pass == second.step(right).pass &&
                                !first.skipsBefore(index) && !second.skipsBefore(index))))
      continue;
    if (const auto parting = index == 0 ? std::nullopt : whoMovesFirst(runs, index))
      return parting;
    if (!same)
      return Parting{
          {{first.unit, first.steps[left], true}, {second.unit, second.steps[right], true}}};
  }
  return std::nullopt;
}

trace::Snapshot stateAt(const Trace& trace, const RunPlace& place) {
  return place.unit ? trace.snapshot(*place.unit, place.step) : trace::Snapshot();
}

std::string_view failedPassOf(const Trace& trace) {
  return trace.failure() && !trace.steps().empty() ? trace.steps().back().pass : std::string_view();
}

} // namespace

std::size_t RunComparison::partingCount() const {
  return std::ranges::count_if(
      functions, [](const FunctionComparison& each) { return each.parting.has_value(); });
}

std::size_t RunComparison::endingCount() const {
  return std::ranges::count(functions, false, &FunctionComparison::endsTheSame);
}

Parting endsOf(const Trace& first, const Trace& second, const std::string& name) {
  const auto endOf = [&](const Trace& trace) {
    return RunPlace{trace.findUnit(name), StepNumber(trace.steps().size() - 1)};
  };
  return {endOf(first), endOf(second)};
}

std::array<trace::Snapshot, 2> statesAt(const Trace& first, const Trace& second,
                                        const Parting& places) {
  return comparable(stateAt(first, places[0]), stateAt(second, places[1]));
}

FunctionComparison compareFunction(const Trace& first, const Trace& second,
                                   const std::string& name) {
  FunctionComparison result{name, findParting({Course(first, name), Course(second, name)})};
  if (result.parting) {
    const Parting ends = endsOf(first, second, name);
    result.endsTheSame = isSameCode(stateAt(first, ends[0]), stateAt(second, ends[1]));
  }
  return result;
}

RunComparison compareRuns(const Trace& first, const Trace& second, const std::stop_token& stop) {
  RunComparison result{.failuresDiffer = failedPassOf(first) != failedPassOf(second)};
  std::set<trace::UnitId> paired;
  const auto add = [&](const std::string& name) {
    if (!stop.stop_requested())
      result.functions.push_back(compareFunction(first, second, name));
  };
  for (std::size_t index = 1; index < first.units().size(); ++index) {
    // A function that only one run renamed is known to both by its former name.
    const trace::Unit& unit = first.units()[index];
    const auto former = std::ranges::find_if(unit.formerNames, [&](const std::string& name) {
      return !second.findUnit(unit.name) && second.findUnit(name) &&
             first.findUnit(name) == trace::UnitId(index);
    });
    const std::string& name = former == unit.formerNames.end() ? unit.name : *former;
    paired.insert(second.findUnit(name).value_or(trace::UnitId::Globals));
    add(name);
  }
  for (std::size_t index = 1; index < second.units().size(); ++index)
    if (!paired.contains(trace::UnitId(index)))
      add(second.units()[index].name);
  const auto hasGlobals = [](const Trace& trace) {
    return !trace.units().empty() && !trace.units().front().revisions.empty();
  };
  if (hasGlobals(first) && hasGlobals(second))
    add(std::string(trace::globalsName));
  std::ranges::sort(result.functions, {}, [](const FunctionComparison& each) {
    const StepNumber step = each.parting
                                ? std::max(each.parting->front().step, each.parting->back().step)
                                : ~StepNumber();
    return std::tuple(step, each.name == trace::globalsName, std::string_view(each.name));
  });
  return result;
}

std::string describe(const Trace& trace, const RunPlace& place) {
  if (!place.unit)
    return "no such function";
  const trace::Step& step = trace.steps()[place.step];
  std::string text = "step " + std::to_string(place.step) + ", " + std::string(step.pass);
  if (place.lacksStep)
    return "no such step; as after " + text;
  if (step.skipped)
    return text + " (skipped)";
  if (step.failed)
    return text + " (failed)";
  return place.changed ? text : text + " (no change)";
}

} // namespace irstep::diff
