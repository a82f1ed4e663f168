#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Pass.h>

/// A pass is foreign if it is neither LLVM's nor ours. Nothing says that it keeps to the unit that
/// it is given.
namespace irstep::record {

/// `className` must be the very text that the new pass manager hands to its callbacks.
bool isForeign(llvm::StringRef className);
bool isForeign(const llvm::Pass& pass);

} // namespace irstep::record
