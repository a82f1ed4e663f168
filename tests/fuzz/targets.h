#pragma once

#include <span>
#include <string_view>

namespace irstep::fuzz {

/// One of our parsers, and what is done with its result.
struct Target {
  std::string_view name;
  /// Whether the bytes were accepted. It may refuse any, but must not crash, hang or throw.
  bool (*run)(std::string_view bytes);
};

std::span<const Target> targets();

} // namespace irstep::fuzz
