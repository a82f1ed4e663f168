#pragma once

#include <llvm/ADT/StringRef.h>

namespace irstep::record {

/// The parameters of the `occurrence`-th pass of this name in a pipeline's text, from 0.
/// Empty if it has none, or there is no such pass.
llvm::StringRef parametersIn(llvm::StringRef pipeline, llvm::StringRef pass, unsigned occurrence);

/// The parameters of the pass that is about to run. Instrumentation is told only its class, but
/// the entry that a crash would print has the whole text of the pass, or of its loop adaptor.
std::string parametersOfRunningPass(llvm::StringRef pass, unsigned occurrence);

} // namespace irstep::record
