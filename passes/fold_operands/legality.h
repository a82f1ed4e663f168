#pragma once

#include "passes/fold_operands/candidate.h"

namespace irstep::passes::fold {

struct Judgement {
  /// Null if the fold is legal.
  const Rule* refusedBy = nullptr;
  /// The position of that rule among the checks.
  unsigned progress = 0;
  /// The checks that bear on this fold, up to the one that refused, whose value says why.
  Facts checks;
};

/// The one legality check: whether the candidate's use may become `shape`.
[[nodiscard]] Judgement judge(const Context& context, const Candidate& candidate,
                              const Shape& shape);

/// Whether the operand would read the candidate's splat element by element.
[[nodiscard]] bool readsAsSplat(const Context& context, const Candidate& candidate);

/// The class that a register of class `current` must narrow to, to be the shape's value; null if
/// there is none.
[[nodiscard]] const llvm::TargetRegisterClass*
narrowedClass(const Context& context, const Shape& shape, const llvm::TargetRegisterClass* current);

/// Why the instruction cannot have a register of that file as the shape's value, although its
/// operand's class allows it; null if it can.
[[nodiscard]] const char* objectionToFile(const Context& context, const Shape& shape, File file);

} // namespace irstep::passes::fold
