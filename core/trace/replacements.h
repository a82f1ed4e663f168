#pragma once

#include "core/trace/model.h"

#include <functional>

namespace irstep::trace {

/// Which values took over the uses of which IR instructions, in all steps of a trace.
class Replacements {
public:
  using Entry = std::pair<ItemId, Replacement>;

  Replacements() = default;
  /// `later` is in order of steps, and goes on from `earlier`.
  Replacements(const Replacements& earlier, const std::vector<Entry>& later);

  /// The last replacement of an instruction, in the steps up to and with `step`.
  [[nodiscard]] std::optional<Replacement> lastOf(ItemId item, StepNumber step) const;
  /// The same, but a value that is gone by then stands for what replaced it in turn.
  [[nodiscard]] std::optional<Replacement> follow(ItemId item, StepNumber step,
                                                  const std::function<bool(ItemId)>& exists) const;
  /// Whether a value had taken over the uses of some instruction by then.
  [[nodiscard]] bool hasTakenOver(ItemId item, StepNumber step) const;

private:
  /// Both are sorted by item, then by step.
  std::vector<Entry> entries_;
  std::vector<std::pair<ItemId, StepNumber>> heirs_;
};

} // namespace irstep::trace
