#pragma once

#include "core/report/finding.h"

namespace irstep::hunt {

/// Forms of the module in which an argument of `function` has the value that a witness gives it, at
/// all its uses or at one, and what then is constant is folded away. Each has lost an instruction.
/// `llvm-reduce` tries only such constants as 0 and 1, and many a fault needs another.
std::vector<std::string> pinArgument(const std::string& module, const std::string& function,
                                     const report::InputValue& given);

} // namespace irstep::hunt
