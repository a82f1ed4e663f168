#pragma once

#include "ui/session/decisions/step_decisions.h"

#include <map>
#include <stop_token>

namespace irstep::ui {

/// A step before which an instruction read a constant from a register, and after which it holds it.
struct LaterFold {
  trace::StepNumber step = 0;
  std::string pass;
  /// Of the instruction, after that step.
  std::uint32_t line = 0;
};

/// By index into `StepDecisions`.
using LaterFolds = std::map<std::uint32_t, LaterFold>;

/// Follows each instruction that was refused a constant through the later states of `trace`, which
/// is the run of `decisions` or more of it. It reads every such state, so it is for a pool thread.
LaterFolds findLaterFolds(const trace::Trace& trace, const StepDecisions& decisions,
                          const std::stop_token& stop = {});

} // namespace irstep::ui
