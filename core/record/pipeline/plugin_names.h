#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace irstep::record {

/// Few plugins tell LLVM which name stands for their pass's class, so their steps would bear a name
/// that no pipeline accepts. This finds it out for the passes that `pipeline` names.
void learnNamesOfPluginPasses(llvm::PassBuilder& builder, llvm::StringRef pipeline);

} // namespace irstep::record
