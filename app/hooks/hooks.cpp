// Loaded ahead of LLVM, these take the place of the functions that they are named after. Each tells
// the listener and then calls the real one.

#include "core/inside/hooks/table.h"

#include <dlfcn.h>

extern "C" {
irstep::inside::HookListener irstepHookListener = nullptr;
}

namespace irstep::inside {

using Forwarder = HookResult(void*, void*, void*, void*, void*, void*, void*, void*);

#define IRSTEP_DEFINE_HOOK(name, deed, subject, symbol)                                            \
  Forwarder name asm(symbol);                                                                      \
  HookResult name(void* word0, void* word1, void* word2, void* word3, void* word4, void* word5,    \
                  void* word6, void* word7) {                                                      \
    static const auto real = reinterpret_cast<Forwarder*>(dlsym(RTLD_NEXT, symbol));               \
    if (irstepHookListener != nullptr)                                                             \
      irstepHookListener(Hook::name, word0, word1, word2, word3, word4, word5,                     \
                         __builtin_return_address(0));                                             \
    [[clang::musttail]] return real(word0, word1, word2, word3, word4, word5, word6, word7);       \
  }

IRSTEP_HOOKS(IRSTEP_DEFINE_HOOK)

} // namespace irstep::inside
