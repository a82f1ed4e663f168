#pragma once

#include "core/hunt/judges/protocol.h"

namespace irstep::hunt {

/// Hears of a search while it runs.
struct Watcher {
  std::function<void(const report::Progress&)> progress = [](const report::Progress&) {};
  std::function<void(const Row&)> row = [](const Row&) {};
};

/// Of what a bisection asks: which steps LLVM could leave out. And of the IR after a step.
extern const replay::Topic optionalPassesTopic;
extern const replay::Topic moduleTopic;

struct CheckOptions {
  /// Whether to replay the flags that `trace::vet` withholds.
  bool trust = false;
  std::optional<trace::UnitId> unit;
  /// Only this step. With a unit too, there is a witness whatever it shows.
  std::optional<trace::StepNumber> step;
  std::vector<std::string> inputs;
  double effort = 1;
  /// How many processes may work at once. No result depends on it.
  unsigned jobs = replay::availableCores();
  /// As in `Request`.
  bool goesOn = true;
};

/// Replays a trace, and judges each step that changed the code until one is at fault. A finding
/// counts only if the replay matches the trace, or LLVM is shown not to repeat itself. Throws if an
/// input is malformed.
Report checkSteps(const trace::Trace& trace, const CheckOptions& options, const Watcher& watcher);

/// A trace of one step, which turns the file's @src into its @tgt, and likewise any other pair
/// whose names end alike. Throws if the file is no valid IR with such a pair.
trace::Trace recordPair(const std::string& path);

/// Finds the step after which the user's command fails on the output. The command is split into
/// words, and `{}` in them, or else a last word, is the output's path. Throws if it cannot start.
Report bisect(const trace::Trace& trace, const CheckOptions& options, const std::string& command,
              const Watcher& watcher);

/// Asks `alive-tv` about the step of a report, if it is on PATH.
report::Opinion askAlive(const trace::Trace& trace, const CheckOptions& options,
                         const Report& report);

} // namespace irstep::hunt
