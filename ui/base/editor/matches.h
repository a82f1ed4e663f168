#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace irstep::ui {

/// Where `needle` starts in `text`, without overlaps. Case is that of ASCII.
inline std::vector<std::size_t> matchesIn(std::string_view text, std::string_view needle,
                                          bool matchCase) {
  const auto fold = [matchCase](char c) {
    return !matchCase && c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
  };
  std::vector<std::size_t> starts;
  for (std::size_t from = 0; !needle.empty(); from = starts.back() + needle.size()) {
    const auto found = std::ranges::search(text.substr(from), needle, {}, fold, fold);
    if (found.empty())
      break;
    starts.push_back(found.data() - text.data());
  }
  return starts;
}

} // namespace irstep::ui
