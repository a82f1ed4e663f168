#pragma once

#include "ui/session/view/comparison.h"

namespace irstep::ui {

/// One side of one row of a diff.
struct Place {
  std::uint32_t row = 0;
  Side side = Side::After;

  auto operator<=>(const Place&) const = default;
};

/// Where the line at `place` in one comparison is in another of the same unit and run: by the state
/// that they share, or else by identity. It stays on its side if it can.
std::optional<Place> follow(const Comparison& from, Place place, const Comparison& to);

} // namespace irstep::ui
