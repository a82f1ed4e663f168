#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

namespace llvm::jitlink {
class LinkGraph;
class Symbol;
} // namespace llvm::jitlink

/// The linker knows no offsets from the thread pointer. With one thread, a thread-local variable is
/// a plain one, so it is linked by its address, less `layout::thread`. Code that asks for the
/// start of its library's variables passes such an offset too, and gets the thread pointer.
namespace irstep::check::native {

/// Gives the ELF object with relocations for addresses in place of those for offsets.
std::string withPlainRelocations(llvm::StringRef object);
/// Makes offsets of them again, once the addresses are known.
void subtractThreadPointer(llvm::jitlink::LinkGraph& graph,
                           llvm::function_ref<bool(const llvm::jitlink::Symbol&)> isThreadLocal);

} // namespace irstep::check::native
