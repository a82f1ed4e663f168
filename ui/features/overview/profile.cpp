#include "ui/features/overview/profile.h"

#include "core/diff/history.h"
#include "core/diff/walk.h"
#include "core/trace/renderer.h"

#include <numeric>

namespace irstep::ui {
namespace {

using trace::Language;

/// What one step did, over the units that count.
struct Delta {
  int growth = 0;
  int touched = 0;
  int mostTouched = -1;
  std::optional<trace::UnitId> unit;
  /// By language: how many more functions are in it.
  std::array<int, 3> functions{};
};

int sizeOf(const trace::Trace& trace, trace::UnitId unit, trace::StepNumber step) {
  const trace::State state = trace.state(unit, step);
  const trace::Renderer renderer(trace, unit, state.language);
  return int(std::ranges::count(state.items, trace::ItemKind::Instruction,
                                [&](std::uint32_t item) { return renderer.stored(item).kind; }));
}

void addUnit(const trace::Trace& trace, trace::UnitId unit, Detail detail,
             std::vector<Delta>& deltas, const std::stop_token& stop) {
  const auto touch = [&](trace::StepNumber step, int touched) {
    Delta& delta = deltas.at(step);
    delta.touched += touched;
    if (touched > delta.mostTouched) {
      delta.mostTouched = touched;
      delta.unit = unit;
    }
  };
  trace::Revision before{.exists = false};
  int size = 0;
  for (const trace::Revision& revision : diff::revisionsOf(trace, unit)) {
    if (stop.stop_requested())
      return;
    const int growth = sizeOf(trace, unit, revision.step) - size;
    Delta& delta = deltas.at(revision.step);
    delta.growth += growth;
    delta.functions.at(std::size_t(before.language)) -= int(before.exists);
    delta.functions.at(std::size_t(revision.language)) += int(revision.exists);
    if (detail == Detail::Sizes && revision.changed && revision.step != 0)
      touch(revision.step, std::abs(growth));
    size += growth;
    before = revision;
  }
  if (detail == Detail::Passes)
    for (const auto& [step, counts, translated] :
         diff::countsOf(trace, unit, {.hideDebugInfo = true}, stop, 1)
             .value_or(std::vector<diff::StepCounts>()))
      touch(step, int(counts.added + counts.removed + counts.changed + counts.moved));
}

Language phaseOf(const std::array<int, 3>& functions, Language sofar) {
  const auto [ir, mir, assembly] = functions;
  if (mir == 0 && assembly == 0)
    return ir == 0 ? sofar : Language::Ir;
  return ir == 0 && mir == 0 ? Language::Assembly : Language::Mir;
}

void addPasses(Profile& profile, const trace::Trace& trace, const std::vector<Delta>& deltas) {
  std::unordered_map<std::string_view, std::size_t> indexes;
  for (std::size_t point = 0; point < profile.points.size(); ++point) {
    const trace::StepNumber number = profile.points[point].step;
    const trace::Step& step = trace.steps()[number];
    if (number == 0 || step.skipped)
      continue;
    const auto [index, added] = indexes.try_emplace(step.pass, profile.passes.size());
    if (added)
      profile.passes.push_back(
          {.name = std::string(step.pass), .largest = point, .slowest = point});
    Profile::Pass& pass = profile.passes[index->second];
    ++pass.runs;
    pass.touched += deltas[number].touched;
    pass.growth += deltas[number].growth;
    pass.microseconds += step.microseconds;
    if (deltas[number].touched > deltas[profile.points[pass.largest].step].touched)
      pass.largest = point;
    if (step.microseconds > trace.steps()[profile.points[pass.slowest].step].microseconds)
      pass.slowest = point;
  }
}

} // namespace

Profile profileOf(const trace::Trace& trace, std::optional<trace::UnitId> unit, Detail detail,
                  const std::stop_token& stop) {
  std::vector<Delta> deltas(trace.steps().size());
  std::vector<trace::StepNumber> steps(deltas.size());
  if (unit) {
    steps = trace.stepsOf(*unit);
    addUnit(trace, *unit, detail, deltas, stop);
  } else {
    std::iota(steps.begin(), steps.end(), 0);
    for (std::uint32_t each = 1; each < trace.units().size(); ++each)
      addUnit(trace, trace::UnitId(each), detail, deltas, stop);
  }
  Profile profile;
  if (stop.stop_requested())
    return profile;
  Profile::Point point;
  std::array<int, 3> functions{};
  for (const trace::StepNumber step : steps) {
    const Delta& delta = deltas[step];
    std::ranges::transform(functions, delta.functions, functions.begin(), std::plus());
    point = {step, phaseOf(functions, point.language), point.instructions + delta.growth,
             delta.unit ? delta.unit : trace.steps()[step].unit, delta.unit || step == 0};
    profile.points.push_back(point);
  }
  if (detail == Detail::Passes)
    addPasses(profile, trace, deltas);
  return profile;
}

} // namespace irstep::ui
