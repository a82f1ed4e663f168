#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace irstep::record {

/// Puts a copy at the end of the module, with the uses of each value in the same order. Unlike
/// `CloneFunction` it shares the original's metadata, so that the two can be compared.
llvm::Function& copyOf(llvm::Function& original, llvm::ValueToValueMapTy& copies);

/// Also erases the declarations that were made for it.
void eraseCopy(llvm::Function& copy);

/// A copy with the same block and register numbers, and the uses of each register in the same
/// order. It has no constant pool or jump tables, and must not outlive the original.
std::unique_ptr<llvm::MachineFunction> copyOf(llvm::MachineFunction& original);

/// Whether two functions are the same but for kill flags and the numbers of registers and blocks.
bool areAlike(const llvm::MachineFunction& left, const llvm::MachineFunction& right);

} // namespace irstep::record
