#pragma once

#include "core/uniformity/machine_uniformity.h"

#include <llvm/Analysis/UniformityAnalysis.h>

/// LLVM's analysis tells which values are divergent, and keeps no record of why. These functions
/// find a reason for each value that it calls divergent, and never for another. Links lead to a
/// source by a shortest way, so they form no cycle. A value that no link reaches has no entry.
namespace irstep::uniformity {

enum class CauseKind : std::uint8_t { Source, Operand, Branch, LoopExit };

/// `source`, `operand`, `branch` or `loop-exit`.
std::string_view nameOf(CauseKind kind);

template <typename Value, typename Instruction>
struct Cause {
  CauseKind kind = CauseKind::Source;
  /// The divergent operand, or the branch's condition. None for a source, and for a branch that
  /// LLVM takes as divergent whatever its condition.
  std::optional<Value> next;
  /// The branch, or else the definition of `next`; null for an argument or a source.
  const Instruction* instruction = nullptr;
  /// It completes "The value is divergent: ...".
  std::string clause;
};

using IrCauses = llvm::DenseMap<const llvm::Value*, Cause<const llvm::Value*, llvm::Instruction>>;
using MachineCauses = llvm::DenseMap<llvm::Register, Cause<llvm::Register, llvm::MachineInstr>>;

/// `name` spells a value or a block.
IrCauses findCauses(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                    llvm::function_ref<std::string(const llvm::Value&)> name);
MachineCauses findCauses(const llvm::MachineFunction& function, MachineUniformity& uniformity);

} // namespace irstep::uniformity
