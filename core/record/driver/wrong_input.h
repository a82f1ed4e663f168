#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/SourceMgr.h>

#include <optional>

/// Files that people open by mistake, of which LLVM's parsers say only "expected top-level entity".
namespace irstep::record {

/// Whether text without a byte order mark starts as a `.mir` file does.
bool startsAsMir(llvm::StringRef text);

/// What the text is instead, and what to do, if its start is that of no valid IR or MIR. Empty if
/// it may be valid, or is wrong in a way that the parser tells better.
std::string_view whatElseItIs(llvm::StringRef text);

/// The same, once the parser of IR has given up at that line.
std::string_view whyTextIsWrong(llvm::StringRef text, llvm::StringRef line);

/// How to get past the parser's complaint, to be said after it; empty if nothing is known. A flag
/// that would help is the last word. `layout` is the data layout that the parser was to use.
std::string adviceOn(llvm::StringRef text, const llvm::SMDiagnostic& problem,
                     llvm::StringRef layout);

/// Where the banner starts, if the text is one dump from an LLVM that made no comment of it.
std::optional<std::size_t> bareBannerOfOneDump(llvm::StringRef text);

/// A sentence if a later major version of LLVM wrote the bitcode; empty otherwise.
std::string whyBitcodeIsTooNew(llvm::StringRef bytes);

} // namespace irstep::record
