#pragma once

#include "core/hunt/protocol.h"
#include "core/record/query/replay.h"

namespace irstep::hunt {

/// What one replay with a `Request` gave.
struct Inspection {
  trace::Trace replay;
  /// The last one that came.
  std::optional<Event> event;

  /// The step at which our own code died, if it did.
  [[nodiscard]] std::optional<trace::StepNumber> checkerCrash() const;
};

/// Calls `onEvent` while the replay runs. Throws if an input of the user's is malformed.
Inspection inspect(record::Replay& replay, Request request,
                   const std::function<void(const Event&)>& onEvent = {},
                   std::vector<std::string> flags = {});

/// The module after a step, as text.
std::string irAfter(record::Replay& replay, trace::StepNumber step);

/// The last step that finished.
trace::StepNumber lastFinishedStep(const trace::Trace& trace);

/// The crash or hang that ended a recording.
std::optional<Fault> recordedFault(const trace::Trace& trace);

} // namespace irstep::hunt
