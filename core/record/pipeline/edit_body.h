#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

namespace irstep::record {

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
