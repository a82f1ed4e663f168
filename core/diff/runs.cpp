#include "core/diff/runs.h"

#include "core/diff/turnover.h"

#include <set>
#include <utility>

/// A function goes through a series of states in each run. The runs agree for as long as the two
/// series do, however many idle steps lie between. Where they differ, lining up the steps by the
/// names of their passes tells which run moved first, and where the other stood then.
namespace irstep::diff {
namespace {

using trace::StepNumber;
using trace::Trace;

bool isLog(const Trace& trace) {
  return trace.command().origin == trace::Origin::Log;
}

/// An import infers what `#3` and `!7` stand for, so runs must not part over that.
trace::Snapshot stateOf(const Trace& trace, trace::UnitId unit, StepNumber step, bool withLog) {
  trace::Snapshot state = trace.snapshot(unit, step);
  while (withLog && !state.items.empty() &&
         state.items.back().kind == trace::ItemKind::Definition) {
    state.lines.resize(state.items.back().firstLine);
    state.items.pop_back();
  }
  return state;
}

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
    return stateOf(trace, *unit, steps[position], isLog(trace));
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

/// After a loop pass, an import may keep the code from before, with a comment below it.
bool isBehind(const trace::Snapshot& state) {
  return std::ranges::any_of(state.items, [&](const trace::Item& item) {
    return item.kind == trace::ItemKind::Text && item.lineCount != 0 &&
           state.language == trace::Language::Ir &&
           state.lines[item.firstLine].text.starts_with(';');
  });
}

/// In an imported log, the next change from `index` on that stands for several: the first state,
/// or one whose step has a remark on that. Only steps on loops may lie between. None otherwise.
std::optional<std::size_t> endOfGap(const Course& run, std::size_t index) {
  if (!isLog(run.trace))
    return std::nullopt;
  for (; index < run.changes.size(); ++index) {
    const trace::Step& step = run.step(run.changes[index]);
    if (step.scope != trace::Scope::Loop)
      return index == 0 || !step.detail.empty() || !step.doubt.empty() ||
                     run.unit == trace::UnitId::Globals
                 ? std::optional(index)
                 : std::nullopt;
  }
  return std::nullopt;
}

/// A log leaves states out. If the other run gets to the state that the log shows next, this drops
/// the changes up to there from both, and tells that they still agree.
bool bridgeGap(Course& log, Course& other, std::size_t index) {
  const std::optional<std::size_t> end = endOfGap(log, index);
  if (!end)
    return false;
  const trace::Snapshot shown = log.state(log.changes[*end]);
  for (std::size_t reached = index; reached < other.changes.size(); ++reached)
    if (isSameCode(shown, other.state(other.changes[reached]))) {
      log.changes.erase(log.changes.begin() + std::ptrdiff_t(index),
                        log.changes.begin() + std::ptrdiff_t(*end));
      other.changes.erase(other.changes.begin() + std::ptrdiff_t(index),
                          other.changes.begin() + std::ptrdiff_t(reached));
      return true;
    }
  return false;
}

/// Whether all that is left of two runs is what a log does not show: assembly, globals and
/// deletions after its last module, and the result of its last loop passes.
bool endsUnseen(const Course& log, const Course& other, std::size_t index) {
  if (!isLog(log.trace) || log.changes.empty())
    return false;
  if (index < log.changes.size()) {
    const auto isOfLoop = [&](std::uint32_t at) {
      return log.step(at).scope == trace::Scope::Loop;
    };
    return std::ranges::all_of(std::span(log.changes).subspan(index), isOfLoop) &&
           isBehind(log.state(log.changes.back()));
  }
  return log.unit == trace::UnitId::Globals ||
         std::ranges::all_of(std::span(other.changes).subspan(index), [&](std::uint32_t at) {
           const trace::Revision& revision = *other.trace.revisionAt(*other.unit, other.steps[at]);
           return revision.language == trace::Language::Assembly || !revision.exists;
         });
}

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

/// Compares the states of a function in two runs. While those are the same code with the very same
/// lines, it reads only what their steps change.
class Lockstep {
public:
  explicit Lockstep(const std::array<Course, 2>& runs)
      : runs_(runs), narrowers_{narrowerOf(runs[0]), narrowerOf(runs[1])},
        turnovers_{Turnover(runs[0].trace), Turnover(runs[1].trace)} {}

  bool haveSameCode(std::uint32_t left, std::uint32_t right) {
    const std::array steps{runs_[0].steps[left], runs_[1].steps[right]};
    if (const auto last = std::exchange(alikeAt_, steps); last && changeAlike(*last, steps))
      return true;
    const trace::Snapshot first = runs_[0].state(left);
    const trace::Snapshot second = runs_[1].state(right);
    const bool same = isSameCode(first, second);
    if (!same || !readAlike(first, second, true))
      alikeAt_.reset();
    return same;
  }

private:
  using Steps = std::array<StepNumber, 2>;

  static Narrower narrowerOf(const Course& run) {
    return {run.trace, run.unit.value_or(trace::UnitId::Globals)};
  }
  /// The groups of attributes of the same code can differ, in the CPU that they name.
  static bool readAlike(const trace::Snapshot& first, const trace::Snapshot& second,
                        bool butForAttributes = false) {
    const auto keyOf = [](const trace::Item& item) { return std::tie(item.name, item.lineCount); };
    return std::ranges::equal(first.items, second.items, {}, keyOf, keyOf) &&
           std::ranges::equal(first.lines, second.lines, [&](const auto& left, const auto& right) {
             return left.text == right.text ||
                    (butForAttributes && first.items[left.item].name.starts_with('#'));
           });
  }

  bool globalsChangeAlike(const Steps& from, const Steps& to) {
    const auto first = turnovers_[0].between(from[0], to[0]);
    const auto second = first ? turnovers_[1].between(from[1], to[1]) : std::nullopt;
    return second && first->gone.positions == second->gone.positions &&
           first->come.positions == second->come.positions &&
           readAlike(first->come.excerpt, second->come.excerpt);
  }

  bool changeAlike(const Steps& from, const Steps& to) {
    if (runs_[0].unit == trace::UnitId::Globals && runs_[1].unit == trace::UnitId::Globals)
      return globalsChangeAlike(from, to);
    const auto first = narrowers_[0].compare(from[0], to[0], {});
    const auto second = first ? narrowers_[1].compare(from[1], to[1], {}) : std::nullopt;
    const auto gapOf = [](const Narrowed::Gap& gap) {
      return std::tuple(gap.items.before, gap.items.after, gap.items.size);
    };
    // The lines in the gaps follow the values that they use, wherever those go.
    const auto linkOf = [](const Link& link) { return std::pair(link.other, link.byContent); };
    return second && std::ranges::equal(first->gaps, second->gaps, {}, gapOf, gapOf) &&
           first->before.positions == second->before.positions &&
           readAlike(first->after.excerpt, second->after.excerpt) &&
           std::ranges::equal(first->diff.beforeItems, second->diff.beforeItems, {}, linkOf,
                              linkOf);
  }

  const std::array<Course, 2>& runs_;
  std::array<Narrower, 2> narrowers_;
  std::array<Turnover, 2> turnovers_;
  std::optional<Steps> alikeAt_;
};

std::optional<Parting> findParting(std::array<Course, 2> runs) {
  auto& [first, second] = runs;
  Lockstep lockstep(runs);
  for (std::size_t index = 0; index < std::max(first.changes.size(), second.changes.size());
       ++index) {
    if (bridgeGap(first, second, index) || bridgeGap(second, first, index))
      continue;
    if (endsUnseen(first, second, index) || endsUnseen(second, first, index))
      break;
    if (index >= std::min(first.changes.size(), second.changes.size()))
      return whoMovesFirst(runs, index);
    const std::uint32_t left = first.change(index);
    const std::uint32_t right = second.change(index);
    const bool same = lockstep.haveSameCode(left, right);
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

trace::Snapshot stateAt(const Trace& trace, const RunPlace& place, bool withLog) {
  return place.unit ? stateOf(trace, *place.unit, place.step, withLog) : trace::Snapshot();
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
  const bool withLog = isLog(first) || isLog(second);
  const auto endOf = [&](const Trace& trace) {
    RunPlace end{trace.findUnit(name), StepNumber(trace.steps().size() - 1)};
    // A log has no assembly to compare with.
    const trace::Revision* last = end.unit ? trace.revisionAt(*end.unit, end.step) : nullptr;
    if (withLog && last && last->language == trace::Language::Assembly && last->step != 0)
      end.step = last->step - 1;
    return end;
  };
  return {endOf(first), endOf(second)};
}

std::array<trace::Snapshot, 2> statesAt(const Trace& first, const Trace& second,
                                        const Parting& places) {
  const bool withLog = isLog(first) || isLog(second);
  return comparable(stateAt(first, places[0], withLog), stateAt(second, places[1], withLog));
}

FunctionComparison compareFunction(const Trace& first, const Trace& second,
                                   const std::string& name) {
  FunctionComparison result{name, findParting({Course(first, name), Course(second, name)})};
  if (result.parting) {
    const Parting ends = endsOf(first, second, name);
    result.endsTheSame =
        isSameCode(stateAt(first, ends[0], isLog(first)), stateAt(second, ends[1], isLog(second)));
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
