// What lowerings ask of the instruction that they replace.

#pragma once

#include "passes/regbank_legalize/emitter.h"

#include <llvm/CodeGen/TargetInstrInfo.h>

namespace irstep::passes::regbank_legalize {

using Halves = std::array<llvm::Register, 2>;

inline llvm::Register regAt(const llvm::MachineInstr& instruction, unsigned index) {
  return instruction.getOperand(index).getReg();
}

inline llvm::LLT typeAt(const llvm::MachineInstr& instruction, unsigned index) {
  return instruction.getMF()->getRegInfo().getType(regAt(instruction, index));
}

inline bool isOneOf(const llvm::MachineInstr& instruction,
                    std::initializer_list<unsigned> opcodes) {
  return llvm::is_contained(opcodes, instruction.getOpcode());
}

inline bool isNamed(const llvm::MachineInstr& instruction, llvm::StringRef prefix) {
  return instruction.getMF()
      ->getSubtarget()
      .getInstrInfo()
      ->getName(instruction.getOpcode())
      .starts_with(prefix);
}

inline Halves halvesOf(Emitter& emit, llvm::Register value, llvm::LLT half = s32) {
  const auto parts = emit.buildUnmerge({emit.bankOf(value), half}, value);
  return {parts.getReg(0), parts.getReg(1)};
}

} // namespace irstep::passes::regbank_legalize
