#pragma once

#include <cstdint>
#include <string_view>

namespace irstep::decision {

/// Something that a pass does, or a condition that it checks.
struct Rule {
  enum class Switch : std::uint8_t {
    /// With the rule off, the pass does less, or more, and its result is still right.
    Safe,
    /// With the rule off, the pass may produce wrong or invalid code.
    Unsound,
    /// It only reports, or the pass has no way to go on without it, so it cannot be switched off.
    Fixed,
  };

  /// Never changes once released: the pass's name without `irstep-`, a dot, and a few words.
  std::string_view id;
  /// One or two sentences for a student.
  std::string_view explanation;
  Switch whenOff = Switch::Safe;
};

} // namespace irstep::decision
