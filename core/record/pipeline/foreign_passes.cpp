#include "core/record/pipeline/foreign_passes.h"

#include <llvm/Passes/PassBuilder.h>

#include <dlfcn.h>

namespace irstep::record {
namespace {

using namespace llvm;

/// Unlike `dladdr`, this does not search all the symbols of the library.
const void* libraryOf(const void* address) {
  dl_find_object found{};
  return _dl_find_object(const_cast<void*>(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

bool liesElsewhere(const void* address) {
  static const char ours = 0;
  const void* library = libraryOf(address);
  return library != libraryOf(&ours) &&
         library != libraryOf(Instruction::getOpcodeName(Instruction::Add));
}

} // namespace

bool isForeign(StringRef className) {
  if (!liesElsewhere(className.data()))
    return false;
  // A compiler that adds one of LLVM's passes to a pipeline has its own copy of the name.
  PassInstrumentationCallbacks stockNames;
  const PassBuilder builder(nullptr, {}, std::nullopt, &stockNames);
  return stockNames.getPassNameForClassName(className).empty();
}

bool isForeign(const Pass& pass) {
  return liesElsewhere(pass.getPassID());
}

} // namespace irstep::record
