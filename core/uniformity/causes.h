#pragma once

#include "core/uniformity/machine_uniformity.h"

#include <llvm/Analysis/UniformityAnalysis.h>

/// LLVM's analysis tells which values it takes as divergent, and keeps no record of why. These
/// functions find a reason for each. A value is divergent only if a true source reaches it, and
/// else not known to be uniform. In MIR they also find vector registers that LLVM wrongly takes as
/// uniform. Links lead to an origin by a shortest way, so they form no cycle. A value that no link
/// reaches has no entry.
namespace irstep::uniformity {

enum class CauseKind : std::uint8_t { Source, Operand, Branch, LoopExit, Caution };
enum class Verdict : std::uint8_t { Uniform, NotKnown, Divergent };

/// `source`, `operand`, `branch`, `loop-exit` or `caution`.
std::string_view nameOf(CauseKind kind);
/// `uniform`, `not known to be uniform` or `divergent`.
std::string_view nameOf(Verdict verdict);

template <typename Value, typename Instruction>
struct Cause {
  CauseKind kind = CauseKind::Source;
  /// The divergent operand, or the branch's condition. None for a source, and for a branch that
  /// LLVM takes as divergent whatever its condition.
  std::optional<Value> next;
  /// The branch, or else the definition of `next`; null for an argument or a source.
  const Instruction* instruction = nullptr;
  /// It follows the verdict, as in "The value is divergent: ...".
  std::string clause;
  Verdict verdict = Verdict::Divergent;
};

using IrCauses = llvm::DenseMap<const llvm::Value*, Cause<const llvm::Value*, llvm::Instruction>>;
using MachineCauses = llvm::DenseMap<llvm::Register, Cause<llvm::Register, llvm::MachineInstr>>;

template <typename Causes>
Verdict verdictOn(typename Causes::key_type value, const Causes& causes, bool isUniformToLlvm) {
  if (const auto found = causes.find(value); found != causes.end())
    return found->second.verdict;
  return isUniformToLlvm ? Verdict::Uniform : Verdict::NotKnown;
}

/// `name` spells a value or a block.
IrCauses findCauses(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                    llvm::function_ref<std::string(const llvm::Value&)> name);
MachineCauses findCauses(const llvm::MachineFunction& function, MachineUniformity& uniformity);

} // namespace irstep::uniformity
