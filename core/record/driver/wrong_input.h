#pragma once

#include <llvm/ADT/StringRef.h>

/// Files that people open by mistake, of which LLVM's parsers say only "expected top-level entity".
namespace irstep::record {

/// Whether text without a byte order mark starts as a `.mir` file does.
bool startsAsMir(llvm::StringRef text);

/// What the text is instead, and what to do, if its start is that of no valid IR or MIR. Empty if
/// it may be valid, or is wrong in a way that the parser tells better.
std::string_view whatElseItIs(llvm::StringRef text);

/// The same, for the line of IR at which the parser gave up.
std::string_view whyLineIsWrong(llvm::StringRef line);

/// A sentence if a later major version of LLVM wrote the bitcode; empty otherwise.
std::string whyBitcodeIsTooNew(llvm::StringRef bytes);

} // namespace irstep::record
