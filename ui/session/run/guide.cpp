#include "ui/session/run/guide.h"

#include "ui/session/run/notice.h"

namespace irstep::ui {

Guide::Guide(Selection& selection) : selection_(selection) {
  connect(&selection, &Selection::positionChanged, this, [this] {
    held_.reset();
    if (hasArrived_)
      open_.reset();
  });
}

void Guide::expect(Wish wish) {
  open_ = wish_ = std::move(wish);
  hasArrived_ = false;
}

QString Guide::show(const std::shared_ptr<const trace::Trace>& trace, bool ended) {
  // Moving the selection here must not pass for the user's doing.
  std::optional<Wish> wish = std::exchange(open_, {});
  const bool first = !std::exchange(hasArrived_, true);
  first ? selection_.setTrace(trace) : selection_.growTrace(trace);
  if (!trace || trace->steps().empty())
    return {};
  const Placement placement = wish ? place(selection_, *wish, ended) : Placement();
  // One move on arrival and one to the final place: none in between. Decisions of ours come late
  // in a long run, and only its end tells which function is the most interesting: one more for
  // these.
  if (wish && (wish->awaitsDecisions ? ended && (placement.decided || !wish->function)
                                     : first || placement.final))
    selection_.goTo(placement.position.unit, placement.position.step);
  if (wish && placement.final && !placement.decided && !wish->step && !wish->landmark)
    wish->awaitsDecisions = true;
  if (ended && !(wish && wish->step))
    showFailure();
  if (wish && !ended && (!placement.final || wish->awaitsDecisions))
    open_ = std::move(wish);
  return placement.unmet;
}

void Guide::stayIn(const std::shared_ptr<const trace::Trace>& trace) {
  Wish wish = held_.value_or(wishToStay(selection_));
  // A new name, or in C++ a new signature, makes another function of it.
  if (!trace->findUnit(*wish.function))
    for (const trace::Unit& unit : trace->units())
      if (!selection_.trace()->findUnit(unit.name)) {
        wish.function = unit.name;
        break;
      }
  selection_.setTrace(trace);
  const Position position = place(selection_, wish, true).position;
  selection_.goTo(position.unit, wish.landmark->pass.empty() ? 0 : position.step);
  held_ = std::move(wish);
}

void Guide::showFailure() {
  const auto& trace = selection_.trace();
  if (!trace || trace->steps().empty() || !trace->steps().back().failed)
    return;
  // Our pass fails in a step of its own, after the one that has its reasons.
  if (const trace::Decision* missing = missingBankRule(*trace);
      missing && missing->step + 2 == trace->steps().size())
    return selection_.goTo(missing->unit, missing->step);
  const trace::UnitId unit =
      trace->steps().back().unit.value_or(selection_.unit().value_or(trace::UnitId::Globals));
  selection_.goTo(unit, trace->steps().size() - 1);
}

} // namespace irstep::ui
