#pragma once

#include "core/decision/pass.h"
#include "passes/promote_alloca/plan.h"

namespace irstep::passes::promote_alloca {

/// How much of a function's registers its vectors may take.
struct Limits {
  SizeLimit size;
  /// For all vectors together.
  std::uint64_t budgetBits = 0;
  /// How the budget came about.
  decision::Facts facts;
};

/// From the target, the function's attributes and LLVM's flags. `countLds` is whether the
/// function's use of LDS limits its waves: LLVM's early pass runs before that use is known.
Limits limitsOf(const llvm::Function& function, const llvm::TargetMachine& machine, bool countLds);

} // namespace irstep::passes::promote_alloca
