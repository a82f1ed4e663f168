#pragma once

#include <cstdlib>

namespace irstep::record {

/// With this variable set, the recorder hashes and prints all that a step could reach, and no
/// footprint, cache or amendment saves it the work. The trace must read the same.
inline bool takesShortcuts() {
  static const bool takes = std::getenv("IRSTEP_NO_SHORTCUTS") == nullptr;
  return takes;
}

} // namespace irstep::record
