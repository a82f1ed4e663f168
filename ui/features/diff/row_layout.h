#pragma once

#include "ui/features/diff/excerpt.h"
#include "ui/session/view/comparison.h"

namespace irstep::ui {

/// Whether a row changed or was renumbered, so that no one text is true of both sides.
bool readsTwoWays(const diff::Row& row);

/// One line of both editors: a row of the diff or a part of one, or a fold that stands for several.
struct Slot {
  std::uint32_t row = 0;
  /// How many rows from `row` on are folded away; 0 if this is no fold.
  std::uint32_t folded = 0;
  /// How many directives after `row` are left out, being too few for a fold.
  std::uint32_t skipped = 0;
  /// Counts the lines that a row is wrapped onto, from 0.
  std::uint32_t part = 0;
  /// Of each side's text.
  std::array<diff::Span, 2> bytes;
  /// A unified diff shows a row that reads two ways twice, for one side at a time.
  std::optional<Side> only;
  bool foldsDirectives = false;
};

/// Which rows of a diff are on show, and on which lines. The editors hold only these, so a small
/// change in a large function is quick to load. Scintilla wraps and hides nothing itself: it could
/// not keep two editors in step.
class RowLayout {
public:
  static constexpr std::uint32_t context = 3;
  static constexpr std::uint32_t shortestFold = 8;
  static constexpr std::uint32_t shortestFoldOfDirectives = 6;
  /// What the sign of folded noise takes up at the end of a line.
  static constexpr int signColumns = 3;

  /// The width at which each side wraps; 0 if it does not.
  using Columns = std::array<int, 2>;

  struct Shape {
    bool foldUnchanged = true;
    bool foldNoise = true;
    bool unified = false;
    Columns columns{};
  };

  RowLayout() = default;
  /// A diff without changes is never folded: there would be nothing left to read. The comparison
  /// must outlive the layout.
  RowLayout(const Comparison& comparison, const Shape& shape);

  [[nodiscard]] const Columns& columns() const { return shape_.columns; }
  [[nodiscard]] int size() const { return int(slots_.size()); }
  [[nodiscard]] const Slot& operator[](int index) const { return slots_.at(index); }
  /// The first slot that shows a row, or the one that hides it.
  [[nodiscard]] int indexOf(std::uint32_t row) const;
  [[nodiscard]] int indexOf(Place place) const;
  [[nodiscard]] bool hides(std::uint32_t row) const;
  /// Empty for padding, a fold, or an index that is out of range.
  [[nodiscard]] Excerpt excerpt(Side side, int index) const;

  /// Shows those that are hidden, with their context.
  void reveal(std::span<const Place> places);
  /// Shows what a slot hides: the rows of a fold, or the noise of a line.
  void unfold(int index);
  void wrapAt(const Columns& columns);

private:
  [[nodiscard]] std::span<const diff::Span> noiseIn(std::uint32_t row, Side side) const;
  /// The first row from this one on that is no hidden directive.
  [[nodiscard]] std::uint32_t pastDirectives(std::uint32_t row) const;
  void keep(std::uint32_t row);
  void rebuild();
  void addLine(std::uint32_t row, std::optional<Side> only);

  const Comparison* comparison_ = nullptr;
  Shape shape_;
  /// By row: it is in no fold of unchanged rows; its noise is shown.
  std::vector<bool> kept_;
  std::vector<bool> opened_;
  std::vector<Slot> slots_;
};

} // namespace irstep::ui
