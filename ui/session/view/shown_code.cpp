#include "ui/session/view/shown_code.h"

#include <QTimer>

namespace irstep::ui {

ShownCode::ShownCode(Selection& selection) : selection_(selection) {
  connect(&comparing_, &Jobs::failed, this, [this](const QString& message) {
    display(PaneNotice{"exclamation-octagon", tr("This step cannot be shown"), message, {}, true});
  });
  connect(&selection, &Selection::traceChanged, this, [this] {
    sameRun_ = false;
    ahead_.reset();
  });
  connect(&selection, &Selection::positionChanged, this, [this] { setSubstitute({}); });
  connect(&selection, &Selection::hideDebugChanged, this, &ShownCode::refresh);
  connect(&selection, &Selection::lineChanged, this, [this] {
    if (selection_.line() != line_ && !substitute_)
      emit goToLine(selection_.line());
  });
  connect(&selection, &Selection::traceGrew, this, [this] {
    if (isSettled() && !latest_)
      refresh();
  });
}

void ShownCode::setSubstitute(std::optional<Substitute> substitute) {
  substitute_ = std::move(substitute);
  refresh();
}

void ShownCode::setCaret(std::optional<SelectedLine> line, int column) {
  line_ = line;
  column_ = column;
  if (isSettled())
    selection_.setLine(substitute_ ? std::nullopt : line);
}

void ShownCode::refresh() {
  lookingAhead_.cancel();
  comparing_.cancel();
  if (!selection_.isValid()) {
    const bool hasSteps = selection_.trace() && !selection_.trace()->steps().empty();
    display(PaneNotice{"file-earmark-code", tr("Nothing to show yet"),
                       hasSteps ? tr("Choose a function.")
                                : tr("Run a pipeline to see its steps here.")});
    emit shown();
    return;
  }
  const Comparison::Position position{*selection_.unit(), selection_.step(), selection_.against(),
                                      selection_.hideDebug()};
  if (!substitute_ && ahead_ && ahead_->position == position)
    return display(std::move(ahead_));
  comparing_.run(
      [trace = selection_.trace(), position, substitute = substitute_,
       previous = sameRun_ ? latest_ : nullptr](const std::stop_token&) {
        return substitute ? makeComparison(*substitute, position)
                          : makeComparison(*trace, position, previous.get());
      },
      [this](std::shared_ptr<const Comparison> comparison) { display(std::move(comparison)); });
  comparing_.waitFor(patience);
  // The last step can stay until this one is ready, but a notice is no longer true.
  if (!isSettled() && !latest_)
    display(PaneNotice{"hourglass-split", tr("Comparing…")});
}

void ShownCode::display(const PaneNotice& notice) {
  latest_.reset();
  line_.reset();
  emit noticed(notice);
}

void ShownCode::display(std::shared_ptr<const Comparison> comparison) {
  const bool forward = !latest_ || latest_->position.unit != comparison->position.unit ||
                       latest_->position.step <= comparison->position.step;
  latest_ = std::move(comparison);
  emit compared(latest_, std::exchange(sameRun_, !substitute_) && !substitute_);
  // After the paint, which it would slow on a small machine.
  QTimer::singleShot(0, this, [this, forward] { lookAhead(forward); });
  emit shown();
}

void ShownCode::lookAhead(bool forward) {
  if (!comparison() || substitute_)
    return;
  Comparison::Position position = latest_->position;
  std::optional<trace::StepNumber> next;
  for (const trace::Revision& revision : selection_.trace()->unit(position.unit).revisions)
    if (revision.changed &&
        (forward ? !next && revision.step > position.step : revision.step < position.step))
      next = revision.step;
  if (!next)
    return;
  position.step = *next;
  lookingAhead_.run(
      [trace = selection_.trace(), position, here = latest_](const std::stop_token&) {
        return makeComparison(*trace, position, here.get());
      },
      [this](std::shared_ptr<const Comparison> comparison) { ahead_ = std::move(comparison); });
}

} // namespace irstep::ui
