#include "core/diff/diff.h"

#include <array>

namespace irstep::diff {

std::string_view nameOf(Change change) {
  constexpr std::array names{"none", "added", "removed", "changed", "moved"};
  return names.at(std::size_t(change));
}

} // namespace irstep::diff
