#pragma once

#include "ui/session/lessons/lesson.h"

/// Holding a lesson's cues against a run. Each problem is a sentence of plain text.
namespace irstep::ui {

struct Located {
  /// For `Cue::Aspect::Before`, the step that last changed the function before the one named.
  std::optional<Position> position;
  std::optional<trace::StepNumber> against;
  QString problem;
};

Located locate(const trace::Trace& trace, const Cue& cue);

std::optional<std::uint32_t> lineWith(const trace::Snapshot& code, const QString& text);

class StepDecisions;
std::optional<std::uint32_t> decisionOf(const StepDecisions& decisions, const Cue& cue);
QString missingDecision(const Cue& cue);

/// Where the code is not as the cue's `has` and `lacks` say.
QStringList falseClaims(const trace::Snapshot& code, const Cue& cue);

/// The first goal that a run which has ended does not meet; empty if it does the task.
QString shortfall(const std::shared_ptr<const trace::Trace>& trace, const Task& task);

} // namespace irstep::ui
