#pragma once

#include "ui/session/view/comparison.h"

namespace irstep::ui {

/// One line of both editors: a row of the diff, or a fold that stands for several.
struct Slot {
  std::uint32_t row = 0;
  /// How many rows from `row` on are folded away; 0 if this is no fold.
  std::uint32_t folded = 0;

  bool operator==(const Slot&) const = default;
};

/// Which rows of a diff are on show. The editors hold only these, so a small change in a large
/// function is quick to load.
class RowLayout {
public:
  static constexpr std::uint32_t context = 3;
  static constexpr std::uint32_t shortestFold = 8;

  RowLayout() = default;
  /// A diff without changes is never folded: there would be nothing left to read.
  RowLayout(const Comparison& comparison, bool fold);

  [[nodiscard]] int size() const { return int(slots_.size()); }
  [[nodiscard]] const Slot& operator[](int index) const { return slots_.at(index); }
  /// The slot that shows a row, or the fold that hides it.
  [[nodiscard]] int indexOf(std::uint32_t row) const;

  /// Shows a row and its context. False if it was on show already.
  bool reveal(std::uint32_t row);
  void unfold(int index);

private:
  void keep(std::uint32_t row);
  void rebuild();

  std::vector<bool> kept_;
  std::vector<Slot> slots_;
};

} // namespace irstep::ui
