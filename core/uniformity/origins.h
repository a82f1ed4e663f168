#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/MachineInstr.h>

/// The instructions whose results may differ between lanes though their operands do not.
namespace irstep::uniformity {

/// From the firmest to the weakest.
enum class Ground : std::uint8_t {
  /// The operation itself gives each lane its own result.
  Source,
  /// It reads something of which nothing is known. LLVM may overlook that.
  Doubt,
  /// LLVM assumes it from where the operands are kept.
  Caution,
};

struct Origin {
  Ground ground;
  /// It completes "The value is divergent: ..." or "... is not known to be uniform: ...".
  std::string clause;
};

std::optional<Origin> originOf(const llvm::Instruction& instruction,
                               const llvm::TargetTransformInfo& target);
std::optional<Origin> originOf(const llvm::MachineInstr& instruction);

/// The register from which each lane takes one bit; none if the instruction reads no lane mask.
llvm::Register laneMaskReadBy(const llvm::MachineInstr& instruction);
/// Whether a scalar result of it has a bit for each lane.
bool makesLaneMask(const llvm::MachineInstr& instruction);
/// Whether its result is a lane mask if its operands are.
bool combinesMasks(const llvm::MachineInstr& instruction);
/// Whether a scalar result of it will have a value for each lane if an operand has. Any other
/// instruction, such as a reduction over the wave or a scalar load, gives one value all the same.
bool followsOperandsToVectorUnit(const llvm::MachineInstr& instruction);

} // namespace irstep::uniformity
