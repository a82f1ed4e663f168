#pragma once

#include "passes/fold_operands/context.h"

namespace irstep::passes::fold {

/// Offers the source of a move or copy to each use of its result, and removes what that leaves
/// dead.
void foldMove(const Context& context, llvm::MachineInstr& move);

} // namespace irstep::passes::fold
