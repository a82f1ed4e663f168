#pragma once

#include <cstdint>

namespace irstep::check {

enum class Ending : std::uint8_t {
  Returned,
  /// It called a function that does not return.
  Halted,
  Undefined,
  /// What happens next depends on a free choice.
  Undecided,
  Unsupported,
  OutOfFuel,
  /// It made a call that the original did not.
  Diverged,
};

/// Thrown to end a run, from however deep in it.
struct Stop {
  Ending ending = Ending::Returned;
  const char* reason = "";
};

} // namespace irstep::check
