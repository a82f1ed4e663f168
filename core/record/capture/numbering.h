#pragma once

#include "core/trace/encoder.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/ModuleSlotTracker.h>

namespace irstep::record {

/// Gives each metadata node and attribute group one number for the whole trace, and stores its
/// definition when it is first used. What the input has is numbered as LLVM prints the input.
class Numbering {
public:
  Numbering(const llvm::Module& module, trace::Encoder& encoder);

  unsigned numberOf(const llvm::MDNode& node);
  unsigned numberOf(llvm::AttributeSet attributes);

  /// The node as it is now: `!3 = !{...}`.
  std::string definitionOf(const llvm::MDNode& node);

  /// The attribute groups that have a number so far.
  [[nodiscard]] const llvm::DenseMap<llvm::AttributeSet, unsigned>& groups() const {
    return groups_;
  }

  /// Prints the nodes that were passed to `numberOf` with those numbers.
  llvm::ModuleSlotTracker& slots() { return slots_; }
  /// By their numbers.
  llvm::SetVector<llvm::StructType*>& unnamedTypes() { return unnamedTypes_; }

private:
  unsigned slotOf(const llvm::MDNode& node);

  const llvm::Module& module_;
  trace::Encoder& encoder_;
  llvm::ModuleSlotTracker slots_;
  llvm::AbstractSlotTrackerStorage* storage_ = nullptr;
  llvm::BitVector defined_;
  llvm::DenseMap<llvm::AttributeSet, unsigned> groups_;
  llvm::SetVector<llvm::StructType*> unnamedTypes_;
};

} // namespace irstep::record
