#pragma once

#include "core/record/explain/own_passes.h"

namespace llvm {
class PassBuilder;
}

/// Our passes in the forms that LLVM's two pass managers take.
namespace irstep::record {

/// Registers the legacy passes, so that `-run-pass` can name them. Null ends their use.
void installWrappers(OwnPasses* passes);
/// Lets `-passes=` name the installed passes.
void registerWrappers(llvm::PassBuilder& builder);

llvm::Pass* createLegacyWrapper(const decision::PassDefinition& pass, llvm::StringRef stockPass);

} // namespace irstep::record
