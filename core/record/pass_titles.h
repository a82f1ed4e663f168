#pragma once

#include <functional>
#include <string>

namespace irstep::record {

/// Gives the name that `opt` or `llc` accepts for a pass's class, or for its description in the
/// legacy manager; empty if this LLVM has no such pass. Call `initializeLlvm` first.
std::function<std::string(const std::string&)> passNamesByTitle();

} // namespace irstep::record
