#pragma once

#include "core/check/values/value.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace llvm {
class Constant;
} // namespace llvm

namespace irstep::check {

/// Gives the value of a constant that depends on where things lie: a global, a block address, or a
/// getelementptr or addrspacecast expression. It may call `evaluateConstant` for operands.
using AddressResolver = llvm::function_ref<std::optional<Value>(const llvm::Constant&)>;

/// The same under every policy, so it can be kept. None if the constant is not modelled.
std::optional<Value> evaluateConstant(const llvm::Constant& constant,
                                      const llvm::DataLayout& layout, AddressResolver resolve);

} // namespace irstep::check
