#pragma once

#include "core/replay/replay.h"

namespace irstep::inside {

/// Lines count from 0.
struct Uniformity {
  struct Link {
    std::string kind;
    /// Empty where the chain ends.
    std::string value;
    /// Of the branch, or else of `value`, or else of the source itself.
    std::optional<std::uint32_t> line;
    std::string reason;
    trace::ItemId item = trace::ItemId::None;
  };

  std::string value;
  std::optional<std::uint32_t> line;
  std::string type;
  /// `uniform`, `divergent` or `not known to be uniform`.
  std::string verdict;
  /// The bank or class; empty in IR, and before one is assigned.
  std::string bank;
  /// None if it is uniform, or if no link was found.
  std::optional<Link> because;
  trace::ItemId item = trace::ItemId::None;

  [[nodiscard]] bool isUniform() const { return verdict == "uniform"; }
};

extern const replay::Topic uniformityTopic;

/// For each value, in the order of the text.
std::vector<Uniformity> askUniformity(const trace::Trace& trace, trace::StepNumber step,
                                      trace::UnitId unit);

} // namespace irstep::inside
