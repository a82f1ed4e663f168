#pragma once

#include "core/check/judge/trial.h"
#include "core/check/native/executor.h"

/// Finds where object code first gives another value than the IR that it was made of.
///
/// Machine code need not hold every value of the IR, nor all the bits of one. So a value counts
/// only if each value from it to the difference is missing too, and unless it is missing
/// on other inputs as well, on most of which the code is right.
namespace irstep::check {

/// For each mark in the code, the positions of the IR instructions that its instruction came from.
using MarkOrigins = llvm::ArrayRef<std::vector<std::uint32_t>>;

/// `witness` is that of `input`. If a value is found, it becomes the first difference: before, at
/// its instruction, and after, as the only value, at the number of its mark.
void findFirstValue(Trial& trial, const native::Processor& processor, const Symbol& function,
                    const Input& input, std::uint64_t fuel, MarkOrigins origins, Witness& witness);

} // namespace irstep::check
