#pragma once

#include "ui/session/view/placement.h"

namespace irstep::ui {

/// Takes the selection to the place that was wished for, as the steps of a run come in.
class Guide : public QObject {
public:
  explicit Guide(Selection& selection);

  /// The last wish. It outlasts runs that have no steps, so that a slip does not lose the place.
  [[nodiscard]] const Wish& wish() const { return wish_; }
  /// For the run that comes next.
  void expect(Wish wish);
  /// Selects the run, or more of it. Gives what it lacks of a place that was asked for by name.
  QString show(const std::shared_ptr<const trace::Trace>& trace, bool ended);
  /// Selects a whole run of the edited text, at the place that the user last chose in any run. That
  /// place outlasts runs that lack it.
  void stayIn(const std::shared_ptr<const trace::Trace>& trace);
  void showFailure();

private:
  Selection& selection_;
  Wish wish_;
  /// Until it is met, or the user goes elsewhere.
  std::optional<Wish> open_;
  /// For `stayIn`, until the selection moves.
  std::optional<Wish> held_;
  bool hasArrived_ = false;
};

} // namespace irstep::ui
