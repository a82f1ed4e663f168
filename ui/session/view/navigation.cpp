#include "ui/session/view/navigation.h"

#include "core/trace/edits.h"

#include <algorithm>

namespace irstep::ui {

using trace::StepNumber;
using trace::Trace;
using trace::UnitId;

const trace::Revision* changeAt(const Trace& trace, Position position) {
  const trace::Revision* revision = trace.revisionAt(position.unit, position.step);
  return revision && revision->step == position.step && revision->changed ? revision : nullptr;
}

Tally tallyOf(const Trace& trace, Position position) {
  Tally tally;
  for (const trace::Decision& decision : trace.decisions(position.step)) {
    if (decision.unit != position.unit)
      continue;
    if (decision.remark)
      ++tally.remarks;
    else if (decision.outcome == trace::Outcome::Applied)
      ++tally.applied;
    else
      ++(decision.outcome == trace::Outcome::Refused ? tally.refused : tally.noted);
    tally.routine += weightOf(decision) == Weight::Routine ? 1 : 0;
  }
  const trace::Explanation* explanation = trace.explanation(position.step, position.unit);
  tally.disagrees = explanation && explanation->agreement != trace::Agreement::Agrees;
  return tally;
}

std::optional<Position> bestDecided(const Trace& trace, const Library& library,
                                    std::optional<UnitId> unit) {
  std::optional<Position> best;
  std::pair<bool, Weight> bestScore;
  for (const trace::Decision& decision : trace.decisions()) {
    if (decision.remark || (unit ? decision.unit != *unit : library.has(decision.unit)) ||
        weightOf(decision) == Weight::Routine)
      continue;
    const std::pair score{decision.unit != UnitId::Globals, weightOf(decision)};
    if (!best || score > bestScore) {
      best = {decision.unit, decision.step};
      bestScore = score;
    }
  }
  return best;
}

bool isNotable(const Trace& trace, Position position) {
  const trace::Step& step = trace.steps()[position.step];
  if (position.step == 0 || step.failed || step.inserted || step.skipped ||
      changeAt(trace, position))
    return true;
  // An edit that changed nothing would otherwise be nowhere to be seen.
  if (trace::isEdit(step) && trace.changedUnits(position.step).empty())
    return true;
  const Tally tally = tallyOf(trace, position);
  return tally.notable() != 0 || tally.disagrees;
}

std::optional<StepNumber> neighbour(const Trace& trace, Position from, Direction direction,
                                    Stride stride) {
  std::vector<StepNumber> steps = trace.stepsOf(from.unit);
  const bool forward = direction == Direction::Forward;
  if (!forward)
    std::ranges::reverse(steps);
  for (const StepNumber step : steps)
    if ((forward ? step > from.step : step < from.step) &&
        (stride == Stride::AnyPass || isNotable(trace, {from.unit, step})))
      return step;
  return std::nullopt;
}

StepNumber firstChange(const Trace& trace, UnitId unit) {
  return neighbour(trace, {unit, 0}, Direction::Forward, Stride::Change).value_or(0);
}

UnitId interestingUnit(const Trace& trace, const Library& library) {
  UnitId best = UnitId::Globals;
  std::pair<bool, std::ptrdiff_t> bestScore{false, 0};
  for (std::size_t index = 1; index < trace.units().size(); ++index) {
    const std::vector<trace::Revision>& revisions = trace.units()[index].revisions;
    const std::ptrdiff_t changes = std::ranges::count_if(revisions, &trace::Revision::changed);
    const std::pair score{changes > 1 && revisions.back().exists, changes};
    if (score > bestScore && !library.has(UnitId(index))) {
      bestScore = score;
      best = UnitId(index);
    }
  }
  if (bestScore.second <= 1 && firstChange(trace, best) == 0 &&
      firstChange(trace, UnitId::Globals) != 0)
    return UnitId::Globals;
  return best;
}

Landmark landmarkOf(const Trace& trace, Position position) {
  Landmark landmark{std::string(trace.steps()[position.step].pass)};
  for (const StepNumber step : trace.stepsOf(position.unit))
    if (step < position.step && trace.steps()[step].pass == landmark.pass)
      ++landmark.earlierRuns;
  return landmark;
}

std::optional<StepNumber> findLandmark(const Trace& trace, UnitId unit, const Landmark& landmark) {
  std::size_t runs = 0;
  for (const StepNumber step : trace.stepsOf(unit))
    if (trace.steps()[step].pass == landmark.pass && runs++ == landmark.earlierRuns)
      return step;
  return std::nullopt;
}

StepNumber stepForUnit(const Trace& trace, Position from, UnitId unit) {
  if (const trace::Step& last = trace.steps().back(); last.failed && last.unit == unit)
    return trace.steps().size() - 1;
  const std::optional<StepNumber> same = findLandmark(trace, unit, landmarkOf(trace, from));
  if (same && isNotable(trace, {unit, *same}))
    return *same;
  const StepNumber first = firstChange(trace, unit);
  return first != 0 ? first : same.value_or(0);
}

UnitId unitForStep(const Trace& trace, StepNumber step, UnitId preferred) {
  const std::span<const UnitId> changed = trace.changedUnits(step);
  if (std::ranges::find(changed, preferred) != changed.end())
    return preferred;
  if (const std::optional<UnitId> unit = trace.steps()[step].unit)
    return *unit;
  const auto function =
      std::ranges::find_if(changed, [](UnitId unit) { return unit != UnitId::Globals; });
  if (function != changed.end())
    return *function;
  return changed.empty() ? preferred : UnitId::Globals;
}

} // namespace irstep::ui
