#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace irstep::passes {

/// Arguments that the hardware takes from an SGPR or M0 and that the program must keep uniform, so
/// that reading the first lane is what the operation means. Those of which each lane may have its
/// own, such as a buffer's descriptor, are not here: they need a waterfall loop.
struct ScalarOperands {
  /// An intrinsic without `llvm.amdgcn.`, or an opcode.
  std::string_view operation;
  /// From 0, as in a call of the intrinsic.
  std::vector<unsigned> arguments;
};

std::span<const ScalarOperands> scalarOperands();

} // namespace irstep::passes
