#pragma once

#include "core/trace/trace.h"

#include <stop_token>

namespace irstep::ui {

/// What each step did to the size of a function, or of all functions together.
struct Profile {
  struct Point {
    trace::StepNumber step = 0;
    /// A module is in MIR from its first function in MIR until all are assembly.
    trace::Language language = trace::Language::Ir;
    int instructions = 0;
    /// The function that the step changed most.
    std::optional<trace::UnitId> unit;
    bool changed = false;
  };

  struct Pass {
    std::string name;
    int runs = 0;
    /// Instructions that it added, removed, changed or moved.
    int touched = 0;
    int growth = 0;
    std::uint64_t microseconds = 0;
    /// Indexes into `points`: the run that touched most, and the one that took longest.
    std::size_t largest = 0;
    std::size_t slowest = 0;
  };

  std::vector<Point> points;
  /// In the order of their first runs. The input is no pass.
  std::vector<Pass> passes;
};

enum class Detail : std::uint8_t {
  /// No passes, and a step's function is the one whose size changed most.
  Sizes,
  /// Costs a diff for every change.
  Passes,
};

/// Of the module if there is no `unit`. Empty if it is stopped.
Profile profileOf(const trace::Trace& trace, std::optional<trace::UnitId> unit, Detail detail,
                  const std::stop_token& stop = {});

} // namespace irstep::ui
