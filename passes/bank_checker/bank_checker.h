#pragma once

#include "core/decision/observer.h"

namespace irstep::passes {

/// Follows bank legalization, ours or LLVM's, under `--check-banks`.
extern const decision::Observer bankChecker;

} // namespace irstep::passes
