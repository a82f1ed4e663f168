#pragma once

#include "core/record/capture/hash.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/IR/Instructions.h>

/// Hashes of all that LLVM prints for an IR object, taken without printing it. Values enter by
/// address, so a hash only tells whether the same object differs from an earlier look at it.
namespace irstep::record {

/// All but the name, the operands and the metadata.
void addTraits(Hash& hash, const llvm::Instruction& instruction);

/// All but the name, the operands, the metadata and the body.
void addTraits(Hash& hash, const llvm::GlobalValue& global);

/// Unlike `getDebugLoc`, makes no copy that would register and unregister itself with the node.
const llvm::DILocation* locationOf(const llvm::DbgRecord& record);

std::uint64_t hashOf(const llvm::Instruction& instruction);
std::uint64_t hashOf(const llvm::DbgRecord& record);
/// A variable, an alias, or a function without its body.
std::uint64_t hashOf(const llvm::GlobalValue& global);
/// An argument or a block: its address and its name.
std::uint64_t hashOfName(const llvm::Value& value);

struct MachineHash {
  /// Names blocks by address, so that renumbering them leaves it alone.
  std::uint64_t content = 0;
  std::uint64_t blockNumbers = 0;

  bool operator==(const MachineHash&) const = default;
};

/// Properties, frame objects, jump tables, constant pool and live-in registers.
MachineHash hashOfHeader(const llvm::MachineFunction& function);
/// Label, successors and live-in registers.
MachineHash hashOf(const llvm::MachineBasicBlock& block);
MachineHash hashOf(const llvm::MachineInstr& instruction, const llvm::MachineFunction& function);
/// All that is printed but the numbers of virtual registers, and no address that can be reused.
/// None for an instruction with an access to memory, a rare kind of operand or a named register.
std::optional<std::uint64_t> shapeOf(const llvm::MachineInstr& instruction);

} // namespace irstep::record
