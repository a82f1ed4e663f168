#pragma once

#include "core/decision/rule.h"

#include <span>

namespace llvm {
class MachineInstr;
} // namespace llvm

namespace irstep::passes::regbank_legalize {

class Emitter;

/// Replaces an instruction, once its registers are where its row wants them.
struct Lowering {
  std::string_view name;
  const decision::Rule* rule;
  /// A clause for the decision's reason.
  std::string_view effect;
  /// Users' rows can name any lowering for any instruction.
  bool (*fits)(const llvm::MachineInstr&);
  /// Builds the replacement ahead of the instruction, which the caller erases.
  void (*build)(Emitter&, llvm::MachineInstr&);
};

std::span<const Lowering> lowerings();

/// Parts of `lowerings`.
std::span<const Lowering> vectorLowerings();
std::span<const Lowering> loadLowerings();

} // namespace irstep::passes::regbank_legalize
