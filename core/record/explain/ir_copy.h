#pragma once

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace irstep::record {

/// Puts a copy at the end of the module, with the uses of each value in the same order. Unlike
/// `CloneFunction` it shares the original's metadata, so that the two can be compared.
llvm::Function& copyOf(llvm::Function& original, llvm::ValueToValueMapTy& copies);

/// Also erases the declarations that were made for it.
void eraseCopy(llvm::Function& copy);

} // namespace irstep::record
