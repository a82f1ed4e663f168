#pragma once

#include "core/check/values/value.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace irstep::check {

/// Names a pointer that is exact, such as `%buffer+4`.
using PointerPrinter = llvm::function_ref<std::string(const Lane&)>;
/// Reads one word, such as `%buffer+4`, as a pointer of the given type.
using PointerParser = llvm::function_ref<llvm::Expected<Lane>(llvm::StringRef, llvm::Type&)>;

/// Such as `24`, `true`, `-0.0`, `poison` or `any of 0..15`. Integers are signed.
std::string printLane(const Lane& lane, const llvm::Type& scalar, PointerPrinter pointer = {});
/// Such as `<49, poison>`, `[1, 2]` or `{7, false}`. `parseValue` reads back all that is exact,
/// poison or wholly undef.
std::string printValue(const Value& value, llvm::Type& type, PointerPrinter pointer = {});

/// Reads a literal of `type`. Integers are decimal or `0x` hexadecimal, signed or not. Floating-
/// point numbers are decimal, `inf`, `nan`, or their bits after `0x`. `poison`, `undef` and
/// `zeroinitializer` fit every type, and one scalar fills a whole vector.
llvm::Expected<Value> parseValue(llvm::StringRef text, llvm::Type& type,
                                 const llvm::DataLayout& layout, PointerParser pointer = {});

} // namespace irstep::check
