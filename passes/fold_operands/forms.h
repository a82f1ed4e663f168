#pragma once

#include "passes/fold_operands/candidate.h"

namespace irstep::passes::fold {

/// Puts the forms that the use could take to the legality check, reports the outcome, and makes the
/// first that is legal. Gives the rule of that form, or null if the value was not taken.
const Rule* tryFold(const Context& context, const Candidate& candidate);

} // namespace irstep::passes::fold
