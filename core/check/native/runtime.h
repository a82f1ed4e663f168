#pragma once

#include "core/check/native/cage.h"

#include <llvm/ADT/StringRef.h>

namespace irstep::check::native {

/// Does the work of a function that a back end calls by itself, or turns into instructions: those
/// of memory and strings, the maths library, and the compiler's own. False if it is none of them.
bool serve(llvm::StringRef name, Cage& cage);
/// The name for `serve` of a symbol in an object whose names start with `prefix`.
llvm::StringRef runtimeNameOf(llvm::StringRef symbol, char prefix);

} // namespace irstep::check::native
