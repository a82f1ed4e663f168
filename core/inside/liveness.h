#pragma once

#include <llvm/CodeGen/MachineFunction.h>

namespace irstep::inside {

struct Peak {
  /// The register file, such as `VGPR`.
  std::string name;
  unsigned live = 0;
  /// The first at which that many are live; null if none ever is.
  const llvm::MachineInstr* instruction = nullptr;
  /// The registers that the code takes. None while some are virtual.
  std::optional<unsigned> used;
};

/// For each register file that the function touches. It only reads the function.
std::vector<Peak> findPeaks(const llvm::MachineFunction& function);

} // namespace irstep::inside
