#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>
#include <vector>

namespace irstep::trace {

/// The number of each `@3` in a text, in order. An IR item stores their identities in that order,
/// after the operands of its holes.
inline std::vector<std::uint32_t> unnamedGlobalsIn(std::string_view text) {
  std::vector<std::uint32_t> numbers;
  if (text.find('@') == std::string_view::npos)
    return numbers;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    quoted ^= text[at] == '"';
    std::uint32_t number = 0;
    if (!quoted && text[at] == '@' &&
        std::from_chars(text.begin() + at + 1, text.end(), number).ec == std::errc())
      numbers.push_back(number);
  }
  return numbers;
}

} // namespace irstep::trace
