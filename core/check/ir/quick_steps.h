#pragma once

#include "core/check/ir/run.h"

/// Steps in their commonest case, in machine words. Each function gives false for any other, and
/// the general rule is then run from its start.
namespace irstep::check {

[[gnu::always_inline]] inline void assign(Value& to, const Value& from) {
  if (to.size() == 1 && from.size() == 1)
    to.front() = from.front();
  else
    to = from;
}

/// For the operations up to `Op::Select`.
bool computeQuickly(Run& run, Step& step);
/// It leaves the promises of the result to the caller.
bool loadQuickly(Memory& memory, Step& step);
bool storeQuickly(Memory& memory, const Step& step);

/// Runs steps for as long as they are of the commonest kinds, and gives the first that is not. That
/// has had no effect which running it again would not have. Nothing may be watching the run.
Step* hurry(Run& run, Step* step);

} // namespace irstep::check
