#pragma once

#include "passes/fold_operands/context.h"

namespace irstep::passes::fold {

/// If the instruction only scales or clamps a float, has the one that computes the float do it.
void foldIntoProducer(const Context& context, llvm::MachineInstr& instruction);

} // namespace irstep::passes::fold
