#include "ui/session/view/placement.h"

#include "ui/base/text.h"
#include "ui/session/view/demangle.h"

namespace irstep::ui {
namespace {

std::optional<trace::UnitId> findFunction(const trace::Trace& trace, const std::string& name) {
  if (const std::optional<trace::UnitId> unit = trace.findUnit(name))
    return unit;
  const QString wanted = toQString(name);
  for (std::size_t index = 0; index < trace.units().size(); ++index)
    if (const QString readable = demangle(trace.units()[index].name);
        readable == wanted || readable.startsWith(wanted + '('))
      return trace::UnitId(index);
  return std::nullopt;
}

} // namespace

Wish wishToStay(const Selection& selection) {
  if (!selection.isValid())
    return {};
  const trace::Trace& trace = *selection.trace();
  Wish wish{.function = trace.unit(*selection.unit()).name};
  wish.landmark =
      selection.step() == 0 ? Landmark{} : landmarkOf(trace, {*selection.unit(), selection.step()});
  return wish;
}

Placement place(const Selection& selection, const Wish& wish, bool ended) {
  const trace::Trace& trace = *selection.trace();
  const Library& library = selection.library();
  const std::optional<trace::UnitId> named =
      wish.function ? findFunction(trace, *wish.function) : std::nullopt;
  trace::UnitId unit = named ? *named : interestingUnit(trace, library);
  QString unmet;
  if (wish.function && !named && !wish.landmark)
    unmet = QObject::tr("There is no function %1.").arg(toQString(*wish.function));

  std::optional<trace::StepNumber> step;
  if (wish.step && *wish.step < trace.steps().size()) {
    step = wish.step;
    unit = named ? unit : unitForStep(trace, *step, unit);
  } else if (wish.step) {
    unmet = QObject::tr("There is no step %1: the last is %2.")
                .arg(*wish.step)
                .arg(trace.steps().size() - 1);
  } else if (wish.landmark && !wish.landmark->pass.empty() && (named || !wish.function)) {
    step = findLandmark(trace, unit, *wish.landmark);
  } else if (const trace::StepNumber first = firstChange(trace, unit); first != 0) {
    step = first;
  }
  const bool pinned = wish.step || (step && wish.landmark && !wish.landmark->pass.empty());
  if (const auto decided = pinned ? std::nullopt : bestDecided(trace, library, named))
    return {*decided, ended, unmet, true};
  if (ended)
    return {{unit, step ? *step : firstChange(trace, unit)}, true, unmet};
  // The globals often change before any function does.
  const bool isStopgap = !named && !pinned && unit == trace::UnitId::Globals;
  return {{unit, step.value_or(0)}, step && unmet.isEmpty() && !isStopgap};
}

} // namespace irstep::ui
