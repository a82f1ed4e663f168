#pragma once

#include "core/trace/trace.h"

namespace irstep::record {

/// The answer to a query: a last step, added to a replay, whose decisions hold the data.
struct Answer {
  trace::Trace replay;
  /// The same text as the original trace has, with the identities that the decisions use.
  trace::Snapshot state;

  [[nodiscard]] std::span<const trace::Decision> rows() const {
    return replay.decisions(replay.steps().size() - 1);
  }
};

/// Runs the trace's command again on the trace's own copy of the input, with `program`, which is
/// `irstep-cli`. Flags that `trace::vet` withholds are never run. The answer counts only if the
/// replay gives the function just as the trace has it after `step`, where it must exist.
/// Throws an error that names the cause.
Answer ask(const std::string& program, const trace::Trace& trace, trace::StepNumber step,
           trace::UnitId unit, std::string_view topic);

} // namespace irstep::record
