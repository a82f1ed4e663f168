#pragma once

#include "core/decision/pass.h"
#include "core/record/query/replay.h"

namespace irstep::record {

/// Lines count from 0.
struct Uniformity {
  struct Link {
    std::string kind;
    /// Empty where the chain ends.
    std::string value;
    /// Of the branch, or else of `value`, or else of the source itself.
    std::optional<std::uint32_t> line;
    std::string reason;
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

  [[nodiscard]] bool isUniform() const { return verdict == "uniform"; }
};

/// In the replay: a note for each value.
llvm::Error reportUniformity(llvm::Function& function, const decision::FunctionContext& context);
llvm::Error reportUniformity(llvm::MachineFunction& function, decision::Log& log);

/// In the process that asked: those notes, in the order of the text.
std::vector<Uniformity> readUniformity(const Answer& answer);

} // namespace irstep::record
