#pragma once

#include "core/record/capture/numbering.h"

#include <llvm/IR/Module.h>

namespace irstep::record {

/// IR text with the holes of core/trace/holes.h.
struct Pattern {
  std::string text;
  /// For each hole in order, the operand or argument that goes there. The blocks of a phi count
  /// after its values.
  llvm::SmallVector<unsigned, 4> operands;
};

/// Has LLVM print an object with holes for its local values, plain symbols and block addresses. It
/// prints a copy, in a module of its own, whose operands are stand-ins with names that can be found
/// in the text. That is also quick: LLVM's printer walks all globals of an object's module each
/// time it is called. Metadata attachments are left out.
class StandInPrinter {
public:
  /// Gives the unnamed types that are new their numbers.
  StandInPrinter(const llvm::Module& module, Numbering& numbering);
  ~StandInPrinter();
  StandInPrinter(const StandInPrinter&) = delete;
  StandInPrinter& operator=(const StandInPrinter&) = delete;

  Pattern print(const llvm::Instruction& instruction);
  /// A variable, an alias, a declaration, or a definition up to its ` {`. It has no holes for
  /// symbols.
  Pattern print(const llvm::GlobalValue& global);
  /// With its type.
  std::string print(const llvm::Constant& constant);
  std::string print(llvm::Type& type);
  /// Must be called before printing, whenever a function may have changed.
  void forgetLabels() { labels_.incorporateFunction(*block_->getParent()); }

private:
  llvm::Value* standInFor(const llvm::Value* operand, unsigned index);
  llvm::GlobalObject* copy(const llvm::GlobalObject& original, llvm::StringRef name);
  Pattern print(const llvm::GlobalObject& global, llvm::StringRef name);
  llvm::ModuleSlotTracker& slotsFor(const llvm::Function* addressed);
  std::string textOf(const llvm::Value& value);
  Pattern findHoles(llvm::StringRef text, llvm::AttributeSet attributes);

  Numbering& numbering_;
  llvm::Module scratch_;
  llvm::BasicBlock* block_ = nullptr;
  /// Numbers the unnamed globals of the real module.
  llvm::ModuleSlotTracker slots_;
  /// The same, and the blocks of the function that a constant last had an address in. Else LLVM
  /// numbers that whole function anew for each.
  llvm::ModuleSlotTracker labels_;
  llvm::DenseMap<std::pair<llvm::Type*, unsigned>, llvm::Value*> standIns_;
  /// By the traits of a function, with a stand-in for its name.
  llvm::DenseMap<std::uint64_t, Pattern> headers_;
};

/// A global of which LLVM prints nothing but its name and its type.
bool isPlainSymbol(const llvm::Value* operand);
/// An instruction's operand that is the address of a block of its own function.
bool isOwnAddress(const llvm::Use& operand);
/// The first function of whose blocks the operand has an address. Null if there is none.
const llvm::Function* functionAddressedBy(const llvm::Value* operand);
/// As in `@main`. It must have a name.
std::string symbolOf(const llvm::Value& global);
/// The node of an operand such as `metadata !7`; null for any other.
const llvm::MDNode* numberedNodeIn(const llvm::Value* operand);
/// The instruction, argument or block that an operand stands for; null for any other.
const llvm::Value* localValueIn(const llvm::Value* operand);

} // namespace irstep::record
