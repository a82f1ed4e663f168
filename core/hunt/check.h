#pragma once

#include "core/hunt/report.h"

namespace irstep::hunt {

struct CheckOptions {
  /// The path of `irstep-cli`.
  std::string program;
  /// Whether to replay the flags that `trace::vet` withholds.
  bool trust = false;
  std::optional<trace::UnitId> unit;
  /// Only this step. With a unit too, there is a witness whatever it shows.
  std::optional<trace::StepNumber> step;
  std::vector<std::string> inputs;
  double effort = 1;
};

/// Replays a trace, and judges each step that changed the code until one is at fault. A finding
/// counts only if the replay matches the trace. Throws if an input is malformed.
Report checkSteps(const trace::Trace& trace, const CheckOptions& options, const Listener& listener);

/// Finds the step after which the user's command fails on the output. The command is split into
/// words, and `{}` in them, or else a last word, is the output's path. Throws if it cannot start.
Report bisect(const trace::Trace& trace, const CheckOptions& options, const std::string& command,
              const Listener& listener);

/// Asks `alive-tv` about the step of a report, if it is on PATH.
Opinion askAlive(const trace::Trace& trace, const CheckOptions& options, const Report& report);

} // namespace irstep::hunt
