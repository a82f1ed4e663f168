#pragma once

#include <llvm/CodeGen/MachineUniformityAnalysis.h>

namespace irstep::uniformity {

/// LLVM's uniformity analysis of a function in SSA form, computed without a pass manager. It is
/// not updated: a register made later counts as uniform.
class MachineUniformity {
public:
  explicit MachineUniformity(llvm::MachineFunction& function);
  MachineUniformity(const MachineUniformity&) = delete;
  MachineUniformity& operator=(const MachineUniformity&) = delete;

  [[nodiscard]] bool isUniform(llvm::Register reg) const { return info_.isUniform(reg); }
  [[nodiscard]] bool isDivergent(llvm::Register reg) const { return info_.isDivergent(reg); }

  [[nodiscard]] llvm::MachineUniformityInfo& info() { return info_; }
  [[nodiscard]] const llvm::MachineUniformityInfo& info() const { return info_; }
  [[nodiscard]] const llvm::MachineCycleInfo& cycles() const { return cycles_; }
  [[nodiscard]] const llvm::MachineDominatorTree& dominators() const { return dominators_; }

private:
  llvm::MachineDominatorTree dominators_;
  llvm::MachineCycleInfo cycles_;
  llvm::MachineUniformityInfo info_;
};

/// As MIR prints them: `%5`, `%sum`, `$vgpr0`; `s32`, `<2 x s16>`, or empty if it has no type.
std::string nameOf(llvm::Register reg, const llvm::MachineRegisterInfo& registers);
std::string typeOf(llvm::Register reg, const llvm::MachineRegisterInfo& registers);
/// The name of the intrinsic that it calls, or else of its opcode.
std::string operationOf(const llvm::MachineInstr& instruction);

} // namespace irstep::uniformity
