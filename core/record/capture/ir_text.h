#pragma once

#include "core/record/capture/hash.h"
#include "core/record/capture/stand_in_printer.h"

#include <llvm/IR/DebugProgramInstruction.h>

namespace irstep::record {

/// An IR object as the trace stores it, but for the identities of the values that it names.
struct IrText {
  struct Operand {
    /// Null for a metadata node.
    const llvm::Value* value = nullptr;
    unsigned metadata = 0;
  };
  trace::StringId text = trace::StringId::Empty;
  llvm::SmallVector<Operand> operands;
  /// The globals that the text mentions.
  llvm::SmallVector<const llvm::GlobalValue*> globals;
};

/// Gives the stored text of IR objects. Instructions that differ only in their local operands
/// and metadata nodes have one shape. LLVM prints one of all shapes that differ only in their
/// symbols.
class IrTextWriter {
public:
  IrTextWriter(const llvm::Module& module, trace::Encoder& encoder, Numbering& numbering);

  /// The result holds until the next call.
  const IrText& write(const llvm::Instruction& instruction);
  const IrText& write(const llvm::DbgRecord& record);
  const IrText& write(const llvm::BasicBlock& block);
  const IrText& write(const llvm::GlobalValue& global);

  std::string textOf(const llvm::Constant& constant) { return printer_->print(constant); }
  /// Empty for an unnamed value.
  trace::StringId nameOf(const llvm::Value& local);

  /// The nodes that may change, of the code that was written since the last call.
  auto takeChangeableNodes() { return changeableNodes_.takeVector(); }

  /// Must be called when types are renamed, or unnamed globals come or go.
  void forgetShapes();
  /// As in `StandInPrinter`.
  void forgetLabels() { printer_->forgetLabels(); }

private:
  struct Shape {
    trace::StringId text = trace::StringId::Empty;
    llvm::SmallVector<unsigned, 4> operands;
  };
  using Attachments = llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>, 8>;

  void startOver();
  Shape shapeOf(const llvm::Instruction& instruction, std::uint64_t traits,
                const Attachments& attachments);
  void addShape(Hash& hash, const llvm::Value* operand);
  std::string holesFor(const Attachments& attachments, llvm::StringRef separator);
  unsigned numberOf(const llvm::MDNode& node);
  void addOperands(const Attachments& attachments, bool inFunction = true);
  void append(std::string& text, const llvm::Metadata* metadata);

  const llvm::Module& module_;
  trace::Encoder& encoder_;
  Numbering& numbering_;
  /// They keep their numbers when others fall out of use.
  std::unique_ptr<StandInPrinter> printer_;
  llvm::DenseMap<std::uint64_t, Shape> shapes_;
  llvm::DenseMap<std::uint64_t, Pattern> patterns_;
  /// Of types, expressions and plain constants, which live as long as their context.
  llvm::DenseMap<const void*, std::string> fragments_;
  llvm::SmallVector<llvm::StringRef> kindNames_;
  std::uint64_t addressesSpelled_ = 0;
  llvm::SmallSetVector<const llvm::MDNode*, 4> changeableNodes_;
  IrText result_;
  std::string buffer_;
};

} // namespace irstep::record
