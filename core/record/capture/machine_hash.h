#pragma once

#include "core/record/capture/hash.h"

#include <llvm/CodeGen/MachineFunction.h>

/// Hashes of all that LLVM prints for a part of a machine function, taken without printing it.
namespace irstep::record {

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

} // namespace irstep::record
