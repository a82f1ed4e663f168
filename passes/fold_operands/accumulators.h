#pragma once

#include "passes/fold_operands/context.h"

// Copies between VGPRs and AGPRs, the accumulator registers of matrix instructions, cost an
// instruction for each word. These rewrites avoid them. Those that return true have applied.

namespace irstep::passes::fold {

/// The class of a REG_SEQUENCE's first input, if each other input could be in it too.
[[nodiscard]] const llvm::TargetRegisterClass* commonInputClass(const Context& context,
                                                                const llvm::MachineInstr& sequence);

bool buildInAccumulators(const Context& context, llvm::MachineInstr& copy);
bool keepSequenceInAccumulators(const Context& context, llvm::MachineInstr& sequence);
bool movePhiToAccumulators(const Context& context, llvm::MachineInstr& phi);
bool loadIntoAccumulators(const Context& context, llvm::MachineInstr& load);
void cacheSharedPhiInputs(const Context& context, llvm::MachineBasicBlock& block);

} // namespace irstep::passes::fold
