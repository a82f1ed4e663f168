#pragma once

#include "core/decision/pass.h"

namespace irstep::passes::widen {

/// Tells, for each load that the function has now, what took its place.
std::unique_ptr<decision::PartObserver> observeLoads(llvm::Function& before);

} // namespace irstep::passes::widen
