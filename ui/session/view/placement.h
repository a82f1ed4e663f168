#pragma once

#include "ui/session/view/navigation.h"
#include "ui/session/view/selection.h"

namespace irstep::ui {

/// What to show of a run that has yet to arrive.
struct Wish {
  /// The symbol, or its demangled form.
  std::optional<std::string> function;
  std::optional<trace::StepNumber> step;
  /// Such as where the user was in the run before.
  std::optional<Landmark> landmark;
  /// A place is on show, and only one with decisions of ours would be better.
  bool awaitsDecisions = false;
};

/// The wish to come back to the selected place.
Wish wishToStay(const Selection& selection);

struct Placement {
  Position position;
  /// Later steps would not give a better place.
  bool final = false;
  /// What the trace lacks of a function or step that was asked for by name.
  QString unmet;
  /// The place was chosen for its decisions.
  bool decided = false;
};

/// The selection's trace must have steps. `ended` tells that no more will come.
Placement place(const Selection& selection, const Wish& wish, bool ended);

} // namespace irstep::ui
