#pragma once

#include "passes/fold_operands/context.h"

namespace irstep::passes::fold {

/// Turns a bitwise operation or shift that its constants decide into a move or a copy.
void simplifyBitOperation(const Context& context, llvm::MachineInstr& operation,
                          bool explainsRefusal);
/// Turns a select between equal values into a move or a copy.
void simplifySelect(const Context& context, llvm::MachineInstr& select);
/// Removes an AND that clears bits that are already clear. True if it did.
bool removeHighBitsMask(const Context& context, llvm::MachineInstr& mask);
/// Replaces a copy to a VGPR, and the scalar arithmetic on a frame index that it reads.
void moveFrameArithmeticToVector(const Context& context, llvm::MachineInstr& copy);

} // namespace irstep::passes::fold
