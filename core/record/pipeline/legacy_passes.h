#pragma once

#include <llvm/IR/LegacyPassManagers.h>

/// What the legacy pass manager knows of its passes, and does not offer.
namespace irstep::record {

/// The passes of a manager, in the order in which they run.
llvm::SmallVectorImpl<llvm::Pass*>& passesOf(llvm::PMDataManager& manager);
llvm::ArrayRef<llvm::PMDataManager*> managersOf(llvm::PMTopLevelManager& top);

/// The name that `llc` accepts. A pass that has none is named after its description.
std::string nameOf(const llvm::Pass& pass);

} // namespace irstep::record
