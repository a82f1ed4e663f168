#pragma once

#include "ui/session/decisions/step_decisions.h"
#include "ui/session/view/selection.h"
#include "ui/session/view/shown_code.h"

/// Between decisions, which are about instructions before the step, and the lines in the panes.
namespace irstep::ui {

struct Comparison;

/// The identities under which a line may be known: its own, and that of its other side.
std::array<trace::ItemId, 2> identitiesOf(const Comparison& comparison, SelectedLine line);

/// Where those items are, on the left and then on the right.
std::vector<SelectedLine> linesOf(const Comparison& comparison,
                                  std::span<const trace::ItemId> items);

/// Without `withRoutine`, routine refusals mark no line, and are only counted where others do.
LineMarks marksOf(const StepDecisions& decisions, const Comparison& comparison, Side side,
                  bool withRoutine);

} // namespace irstep::ui
