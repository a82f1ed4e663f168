#pragma once

#include "core/trace/encoder.h"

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
  /// Whether that is the definition that was stored, which the node may have outgrown.
  [[nodiscard]] bool wasDefinedAs(unsigned number, llvm::StringRef text) const;

  /// What `print` writes, with the trace's numbers for metadata and the present ones for unnamed
  /// globals. It may be called twice.
  std::string textOf(llvm::function_ref<void(llvm::raw_ostream&, llvm::ModuleSlotTracker&)> print);
  /// Must be called when unnamed globals come or go.
  void renumberGlobals() { present_.emplace(&module_, false); }

  /// The attribute groups that have a number so far.
  [[nodiscard]] const llvm::DenseMap<llvm::AttributeSet, unsigned>& groups() const {
    return groups_;
  }

  /// Has the numbers that `numberOf` gave, and those that unnamed globals had in the input.
  llvm::ModuleSlotTracker& slots() { return slots_; }
  /// For text with no metadata.
  llvm::ModuleSlotTracker& presentSlots() { return present_ ? *present_ : slots_; }
  /// By their numbers.
  llvm::SetVector<llvm::StructType*>& unnamedTypes() { return unnamedTypes_; }

private:
  unsigned slotOf(const llvm::MDNode& node);

  const llvm::Module& module_;
  trace::Encoder& encoder_;
  llvm::ModuleSlotTracker slots_;
  /// A tracker cannot be made to number the globals again and keep the rest.
  std::optional<llvm::ModuleSlotTracker> present_;
  llvm::AbstractSlotTrackerStorage* storage_ = nullptr;
  /// For each number, a hash of its stored definition, or 0.
  std::vector<std::uint64_t> defined_;
  llvm::DenseMap<llvm::AttributeSet, unsigned> groups_;
  llvm::SetVector<llvm::StructType*> unnamedTypes_;
};

} // namespace irstep::record
