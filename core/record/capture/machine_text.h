#pragma once

#include "core/record/capture/numbering.h"

#include <llvm/CodeGen/MachineFunction.h>

/// The parts of a machine function, as `-print-after-all` shows them, but for two things: a
/// register's class stands only at its definition, as in a .mir file, and there are no slot
/// indexes.
namespace irstep::record {

std::string headerText(const llvm::MachineFunction& function);
std::string footerText(const llvm::MachineFunction& function);
std::string labelText(const llvm::MachineBasicBlock& block, Numbering& numbering);
/// Empty if there are none.
std::string successorsText(const llvm::MachineBasicBlock& block);
std::string liveInsText(const llvm::MachineBasicBlock& block);
std::string instructionText(const llvm::MachineInstr& instruction, Numbering& numbering);

/// Gives `instructionText` sooner. Instructions that differ only in which virtual registers they
/// name have one shape, and LLVM is asked to print each shape once.
class MachineTextWriter {
public:
  explicit MachineTextWriter(Numbering& numbering) : numbering_(numbering) {}

  /// The result holds until the next call.
  llvm::StringRef write(const llvm::MachineInstr& instruction);
  [[nodiscard]] Numbering& numbering() const { return numbering_; }

private:
  Numbering& numbering_;
  /// The text, with a hole for the number of each virtual register.
  llvm::DenseMap<std::uint64_t, llvm::StringRef> shapes_;
  llvm::BumpPtrAllocator texts_;
  std::string buffer_;
};

} // namespace irstep::record
