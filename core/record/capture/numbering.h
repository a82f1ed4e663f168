#pragma once

#include "core/trace/encoder.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/ModuleSlotTracker.h>

namespace irstep::record {

/// Visits the globals that the node's own operands mention. A block's address mentions its
/// function.
void forEachGlobalIn(const llvm::MDNode& node, llvm::function_ref<void(const llvm::Value*)> visit);

/// Gives each metadata node and attribute group one number for the whole trace, and stores its
/// definition when it is first used. What the input has is numbered as LLVM prints the input.
class Numbering {
public:
  Numbering(const llvm::Module& module, trace::Encoder& encoder);

  unsigned numberOf(const llvm::MDNode& node);
  unsigned numberOf(llvm::AttributeSet attributes);
  /// A node changes in place with the globals that it leads to, and a stored definition cannot. So
  /// one that has outgrown its definition gets a further number, and this gives its latest.
  unsigned presentNumberOf(const llvm::MDNode& node);
  /// For each node that has further numbers, its first and its latest.
  [[nodiscard]] const auto& latestNumbers() const { return latest_; }
  /// False if it leads to no global.
  [[nodiscard]] bool mayChange(const llvm::MDNode& node) const { return parents_.contains(&node); }
  /// Must be called when a global, or a block of it, may read differently. Gives the nodes that
  /// lead to it, but for those that it has given since the last `presentNumberOf`.
  llvm::ArrayRef<const llvm::MDNode*> doubt(const llvm::Value* global);

  /// The node as it is now: `!3 = !{...}`.
  std::string definitionOf(const llvm::MDNode& node);
  /// Whether that is the definition that was stored under the number.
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
  /// With the latest numbers of all nodes.
  std::string latestDefinitionOf(const llvm::MDNode& node);
  void define(unsigned number, const llvm::MDNode& node);
  void noteMentions(const llvm::MDNode& node);
  /// Of the nodes from that position on.
  void addAncestors(llvm::SetVector<const llvm::MDNode*>& nodes, std::size_t from) const;
  void renewOutgrown();

  const llvm::Module& module_;
  trace::Encoder& encoder_;
  llvm::ModuleSlotTracker slots_;
  /// A tracker cannot be made to number the globals again and keep the rest.
  std::optional<llvm::ModuleSlotTracker> present_;
  llvm::AbstractSlotTrackerStorage* storage_ = nullptr;
  /// For each number, a hash of its stored definition, or 0.
  std::vector<std::uint64_t> defined_;
  /// Its keys take in all tuples that lead to a global.
  llvm::DenseMap<const llvm::MDNode*, llvm::SmallVector<const llvm::MDNode*, 1>> parents_;
  /// A global that is a key may be gone.
  llvm::DenseMap<const llvm::Value*, llvm::SmallSetVector<const llvm::MDNode*, 1>> mentions_;
  llvm::SetVector<const llvm::MDNode*> doubted_;
  llvm::DenseMap<unsigned, unsigned> latest_;
  llvm::DenseMap<llvm::AttributeSet, unsigned> groups_;
  llvm::SetVector<llvm::StructType*> unnamedTypes_;
};

} // namespace irstep::record
