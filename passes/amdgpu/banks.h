#pragma once

#include "core/uniformity/machine_uniformity.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/CodeGen/RegisterBank.h>

namespace irstep::passes::amdgpu {

using uniformity::MachineUniformity;

/// The register banks of an AMDGCN function.
struct Banks {
  explicit Banks(const llvm::MachineFunction& function);

  const llvm::RegisterBank* sgpr;
  const llvm::RegisterBank* vgpr;
  const llvm::RegisterBank* vcc;
  const llvm::RegisterBank* agpr;
};

[[nodiscard]] bool isWave32(const llvm::MachineFunction& function);
/// `$exec_lo` in wave32, else `$exec`.
[[nodiscard]] llvm::MCRegister execOf(const llvm::MachineFunction& function);

/// The s32 and s64 registers in which structured control flow keeps a set of lanes. Such a mask is
/// one value for the whole wave, though the uniformity analysis may call it divergent.
class ControlFlowMasks {
public:
  explicit ControlFlowMasks(const llvm::MachineFunction& function);

  [[nodiscard]] bool contains(llvm::Register reg) const { return owners_.contains(reg); }
  /// The SI_IF, SI_ELSE or llvm.amdgcn.if.break that makes it a mask; null if it is none.
  [[nodiscard]] const llvm::MachineInstr* ownerOf(llvm::Register reg) const {
    return owners_.lookup(reg);
  }

private:
  llvm::DenseMap<llvm::Register, const llvm::MachineInstr*> owners_;
};

} // namespace irstep::passes::amdgpu
