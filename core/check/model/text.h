#pragma once

#include "core/check/model/value.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace irstep::check {

/// Names a pointer that is exact, such as `%buffer+4`.
using PointerPrinter = llvm::function_ref<std::string(const Lane&)>;

/// Such as `24`, `true`, `-0.0`, `poison` or `any of 0..15`. Integers are signed.
std::string printLane(const Lane& lane, const llvm::Type& scalar, PointerPrinter pointer = {});
/// Such as `<49, poison>`, `[1, 2]` or `{7, false}`.
std::string printValue(const Value& value, llvm::Type& type, PointerPrinter pointer = {});
/// As that, with each scalar in turn spelled by `scalar`.
std::string printScalars(llvm::Type& type, llvm::function_ref<std::string(llvm::Type&)> scalar);

/// Reads back the bits of an exact lane that is no pointer. Integers are decimal or `0x`
/// hexadecimal, signed or not. Floating-point numbers are decimal, `inf`, `nan`, or their bits
/// after `0x`.
llvm::Expected<llvm::APInt> parseNumber(llvm::StringRef text, const llvm::Type& scalar);

} // namespace irstep::check
