#pragma once

#include "core/record/capture/numbering.h"

#include <llvm/CodeGen/MachineFunction.h>

/// The parts of a machine function, as `-print-after-all` shows them, but for two things: a
/// register's class stands only at its definition, as in a .mir file, and there are no slot
/// indexes.
namespace irstep::record {

std::string headerText(const llvm::MachineFunction& function);
std::string footerText(const llvm::MachineFunction& function);
std::string labelText(const llvm::MachineBasicBlock& block, Numbering& numbering);
/// Empty if there are none.
std::string successorsText(const llvm::MachineBasicBlock& block);
std::string liveInsText(const llvm::MachineBasicBlock& block);
std::string instructionText(const llvm::MachineInstr& instruction, Numbering& numbering);

} // namespace irstep::record
