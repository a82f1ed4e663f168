#pragma once

#include "core/check/ir/run.h"

namespace irstep::check {

/// Where the exception that has left a call lands, or null if it leaves the caller too.
Edge* land(Run& run, Code& code, Step& call);
/// Throws again what a landing pad gave.
void resume(Run& run, const Value& caught);
/// Whether a function is what a target makes of `resume`.
inline bool resumes(llvm::StringRef name) {
  return name == "_Unwind_Resume" || name == "_Unwind_SjLj_Resume" || name == "__cxa_end_cleanup";
}
/// What a landing pad gives for a clause that catches `type`, in the function that has `user`.
std::uint32_t selectorOf(const Run& run, const llvm::Instruction& user, const Lane& type);

} // namespace irstep::check
