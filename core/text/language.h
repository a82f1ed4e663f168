#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace irstep::text {

enum class Language : std::uint8_t { Ir, Mir, Assembly };

constexpr std::string_view nameOf(Language language) {
  return std::array{"ir", "mir", "assembly"}.at(static_cast<std::size_t>(language));
}

} // namespace irstep::text
