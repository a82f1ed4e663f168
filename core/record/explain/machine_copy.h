#pragma once

#include <llvm/CodeGen/MachineFunction.h>

namespace irstep::record {

/// A copy with the same block and register numbers, and the uses of each register in the same
/// order. It has no constant pool or jump tables, and must not outlive the original.
std::unique_ptr<llvm::MachineFunction> copyOf(llvm::MachineFunction& original);

/// Whether two functions are the same but for kill flags and the numbers of registers and blocks.
bool areAlike(const llvm::MachineFunction& left, const llvm::MachineFunction& right);

} // namespace irstep::record
