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
