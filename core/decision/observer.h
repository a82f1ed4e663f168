#pragma once

#include "core/decision/log.h"

#include <span>

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace irstep::decision {

/// Both sides of one run of a machine pass. A decision can be about an instruction of either.
struct Aftermath {
  /// A copy of the function as the pass found it, with the same register numbers. The observer
  /// may change it.
  llvm::MachineFunction& before;
  const llvm::MachineFunction& after;
  /// Pairs each instruction that the pass kept with itself on the other side, both ways. An
  /// instruction that the pass made or removed has no entry.
  const llvm::DenseMap<const llvm::MachineInstr*, const llvm::MachineInstr*>& counterparts;
  Log& log;
};

/// Reports on what a machine pass did, without doing its work again. It has no twin to agree with,
/// and it never changes the code.
struct Observer {
  enum class Runs : std::uint8_t { WhenRecording, WhenCheckingBanks };

  /// Its rules' ids begin with this.
  std::string_view name;
  std::string_view description;
  /// The steps that it follows.
  std::span<const std::string_view> passes;
  void (*report)(const Aftermath&);
  std::span<const Rule* const> rules;
  Runs runs = Runs::WhenRecording;
};

using ObserverTable = std::span<const Observer* const>;

} // namespace irstep::decision
