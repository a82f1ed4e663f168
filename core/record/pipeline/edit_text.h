#pragma once

#include "core/record/pipeline/edit.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/AsmParser/SlotMapping.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Module.h>

namespace irstep::record {

/// Edited IR in a module of its own. It shares the live module's types and metadata, and has
/// stand-ins for the globals that it only mentions.
struct EditText {
  std::unique_ptr<llvm::Module> module;
  /// For each global of `module`, the live one of that name or number, if there is one.
  llvm::DenseMap<const llvm::GlobalValue*, llvm::GlobalValue*> originals;
  llvm::SmallPtrSet<const llvm::GlobalValue*, 16> standIns;
  /// Of its functions and instructions.
  llvm::DenseMap<const llvm::Value*, TextPlace> places;
  /// It names a target or a source file, so what it lacks is meant to go.
  bool isWholeModule = false;
};

/// `#0` and `!5` mean what they do in the trace, unless the text defines them otherwise.
llvm::Expected<EditText> parseEdit(const trace::Edit& edit, Recorder& recorder);

/// The live module's metadata nodes, by their numbers in the trace.
llvm::DenseMap<unsigned, llvm::MDNode*> numberedNodes(Numbering& numbering);
/// In the order of their numbers.
std::vector<llvm::GlobalValue*> unnamedGlobalsOf(llvm::Module& module);

struct BodyChange {
  bool changed = false;
  bool edgesChanged = false;
  /// An instruction is new or altered that could touch memory or mention a global.
  bool reachesMemory = false;
  /// For each instruction of the result, the one that the text had for it. Only a key.
  llvm::DenseMap<const llvm::Instruction*, const llvm::Value*> sources;
};

/// Makes `live` read as `written` does, which has the same type and is used up. Blocks and
/// instructions that are still there stay the same objects.
BodyChange mergeBody(llvm::Function& written, llvm::Function& live);

} // namespace irstep::record
