#pragma once

#include "passes/fold_operands/candidate.h"
#include "passes/fold_operands/context.h"

namespace irstep::passes::fold {

/// Offers the source of a move or copy to each use of its result, and removes what that leaves
/// dead.
void foldMove(const Context& context, llvm::MachineInstr& move);

/// Puts the forms that the use could take to the legality check, reports the outcome, and makes the
/// first that is legal. Gives the rule of that form, or null if the value was not taken.
const Rule* tryFold(const Context& context, const Candidate& candidate);

/// If the instruction only scales or clamps a float, has the one that computes the float do it.
void foldIntoProducer(const Context& context, llvm::MachineInstr& instruction);

/// Turns a bitwise operation or shift that its constants decide into a move or a copy.
void simplifyBitOperation(const Context& context, llvm::MachineInstr& operation,
                          bool explainsRefusal);
/// Turns a select between equal values into a move or a copy.
void simplifySelect(const Context& context, llvm::MachineInstr& select);
/// Removes an AND that clears bits that are already clear. True if it did.
bool removeHighBitsMask(const Context& context, llvm::MachineInstr& mask);
/// Replaces a copy to a VGPR, and the scalar arithmetic on a frame index that it reads.
void moveFrameArithmeticToVector(const Context& context, llvm::MachineInstr& copy);

// Copies between VGPRs and AGPRs, the accumulator registers of matrix instructions, cost an
// instruction for each word. These rewrites avoid them. Those that return true have applied.

/// The class of a REG_SEQUENCE's first input, if each other input could be in it too.
[[nodiscard]] const llvm::TargetRegisterClass* commonInputClass(const Context& context,
                                                                const llvm::MachineInstr& sequence);

bool buildInAccumulators(const Context& context, llvm::MachineInstr& copy);
bool keepSequenceInAccumulators(const Context& context, llvm::MachineInstr& sequence);
bool movePhiToAccumulators(const Context& context, llvm::MachineInstr& phi);
bool loadIntoAccumulators(const Context& context, llvm::MachineInstr& load);
void cacheSharedPhiInputs(const Context& context, llvm::MachineBasicBlock& block);

} // namespace irstep::passes::fold
