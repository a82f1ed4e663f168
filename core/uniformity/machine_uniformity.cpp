#include "core/uniformity/machine_uniformity.h"

#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/Intrinsics.h>

namespace irstep::uniformity {

using namespace llvm;

MachineUniformity::MachineUniformity(MachineFunction& function) : dominators_(function) {
  cycles_.compute(function);
  // As LLVM's legacy pass does, whatever the size of the work-group.
  info_ =
      computeMachineUniformityInfo(function, cycles_, dominators_, /*HasBranchDivergence=*/true);
}

std::string nameOf(Register reg, const MachineRegisterInfo& registers) {
  std::string name;
  raw_string_ostream(name) << printReg(reg, registers.getTargetRegisterInfo(), 0, &registers);
  return name;
}

std::string typeOf(Register reg, const MachineRegisterInfo& registers) {
  std::string name;
  if (const LLT type = registers.getType(reg); type.isValid())
    raw_string_ostream(name) << type;
  return name;
}

std::string operationOf(const MachineInstr& instruction) {
  for (const MachineOperand& operand : instruction.operands())
    if (operand.isIntrinsicID())
      return Intrinsic::getBaseName(operand.getIntrinsicID()).str();
  return instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode()).str();
}

} // namespace irstep::uniformity
