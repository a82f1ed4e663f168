#include "ui/session/run/insertion.h"

namespace irstep::ui {

Insertion Insertion::with(const QString& pass, const trace::Trace& trace, Position position) const {
  // A pass that failed left no state.
  if (trace.steps()[position.step].failed)
    position.step = neighbour(trace, position, Direction::Back, Stride::AnyPass).value_or(0);
  if (passes.empty() || position.step <= after)
    return {position.step, {{pass, position.step + 1}}};
  Insertion result = *this;
  auto next = trace::StepNumber(trace.steps().size());
  while (result.passes.back().firstStep > position.step) {
    next = result.passes.back().firstStep;
    result.passes.pop_back();
  }
  result.passes.push_back({pass, next});
  return result;
}

std::optional<Notice> Insertion::whyNotAdded(const trace::Trace& trace) const {
  const Pass& added = passes.back();
  if (!trace.ending() || trace.ending()->stopped)
    return Notice{QObject::tr("Stopped: %1 was not added.").arg(added.name), {}, false};
  if (trace.failure() && trace.failure()->kind == trace::FailureKind::Refused)
    return Notice{toQString(trace.failure()->summary)};
  if (trace.steps().size() > added.firstStep)
    return std::nullopt;
  const QString error = toQString(trace.ending()->error);
  return Notice{QObject::tr("%1 was not added").arg(added.name),
                error.isEmpty() ? QObject::tr("It found nothing to run on.") : error,
                !error.isEmpty()};
}

Position Insertion::placeOfLast(const trace::Trace& trace, const std::string& function) const {
  const trace::UnitId unit = trace.findUnit(function).value_or(trace::UnitId::Globals);
  const trace::StepNumber first = passes.back().firstStep;
  // A pass is a step for each loop, and for each pass that it needs. Show one that did something.
  std::vector<trace::StepNumber> steps = trace.stepsOf(unit);
  std::erase_if(steps, [&](trace::StepNumber step) { return step < first; });
  if (steps.empty())
    return {unitForStep(trace, first, unit), first};
  const auto change = std::find_if(steps.rbegin(), steps.rend(), [&](trace::StepNumber step) {
    return changeAt(trace, {unit, step}) != nullptr;
  });
  return {unit, change == steps.rend() ? steps.back() : *change};
}

Pipeline Insertion::appliedTo(Pipeline pipeline) const {
  if (passes.empty())
    return pipeline;
  pipeline.takeValues("stop-at");
  pipeline.arguments << QString("--stop-at=%1").arg(after);
  for (const Pass& pass : passes)
    pipeline.arguments << QString("--insert=%1:").arg(after) + pass.name;
  return pipeline;
}

Insertion Insertion::takeFrom(Pipeline& pipeline) {
  Pipeline rest = pipeline;
  const QString stop = rest.takeValues("stop-at").value(0);
  Insertion result{.after = stop.toUInt()};
  for (const QString& value : rest.takeValues("insert")) {
    if (value.section(':', 0, 0) != stop)
      return {};
    result.passes.push_back({value.section(':', 1), result.after + 1});
  }
  if (!result.passes.empty())
    pipeline = rest;
  return result;
}

} // namespace irstep::ui
