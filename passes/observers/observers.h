#pragma once

#include "core/decision/observer.h"

namespace irstep::passes {

/// Of `regbankselect`, on any target.
extern const decision::Observer classicBanks;
/// Of `si-fix-sgpr-copies`.
extern const decision::Observer sgprCopies;

} // namespace irstep::passes
