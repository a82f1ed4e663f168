#pragma once

#include <cstdint>
#include <utility>

namespace llvm {
class Function;
class MCSubtargetInfo;
} // namespace llvm

namespace irstep::passes::amdgpu {

/// How many vector registers (VGPRs) a function may use. The waves on an execution unit share one
/// register file, so the answer follows from the fewest waves that must fit on it.
struct Occupancy {
  unsigned waveSize = 0;
  /// In work-items: the least and the most.
  std::pair<unsigned, unsigned> workGroupSize;
  unsigned leastWavesPerUnit = 0;
  /// Whether that number comes from `amdgpu-waves-per-eu`, which is ignored if it cannot be met.
  bool wavesAreRequested = false;
  unsigned vgprsPerUnit = 0;
  unsigned vgprsPerWave = 0;
};

/// For an amdgcn subtarget, where each work-group takes `ldsBytes` of the local data share.
Occupancy occupancyOf(const llvm::Function& function, const llvm::MCSubtargetInfo& subtarget,
                      std::uint64_t ldsBytes);

/// The size of the LDS variables that a function refers to, with padding. 0 if the size is only
/// known at launch.
std::uint64_t staticLdsBytes(const llvm::Function& function);

/// Whether the hardware starts the function, so that no caller's registers need to be kept.
bool isEntryPoint(const llvm::Function& function);

} // namespace irstep::passes::amdgpu
