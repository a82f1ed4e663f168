#pragma once

#include "core/diff/diff.h"

#include <span>

namespace irstep::ui {

/// What one line of an editor shows of a line of code: some of its bytes, less the noise that is
/// folded, after an indent if the line was wrapped. A real column counts the bytes of the code, and
/// a shown one those of the editor's line.
struct Excerpt {
  /// Null for padding and folds.
  const diff::Cell* cell = nullptr;
  diff::Side side = diff::Side::After;
  /// Empty and at the end, where the other side wraps onto more lines than this one.
  diff::Span bytes;
  /// Of the whole line of code, in order.
  std::span<const diff::Span> folded;

  explicit operator bool() const { return cell != nullptr; }
  /// Whether the last of the code is here.
  [[nodiscard]] bool endsLine() const;
  /// Whether some of these bytes are folded.
  [[nodiscard]] bool hides(diff::Span span) const;

  /// Of the code, or of anything else with an element for each of its bytes, appends what is shown.
  void appendShown(std::string_view whole, char indentation, std::string& to) const;
  /// A column that is not shown gives the nearest that is.
  [[nodiscard]] std::uint32_t shownColumn(std::uint32_t real) const;
  /// Where something is folded, the side of it that touches a word.
  [[nodiscard]] std::uint32_t realColumn(std::uint32_t shown) const;

private:
  [[nodiscard]] std::uint32_t indent() const;
};

/// Appends the bytes at which the later lines start, when code is wrapped to `columns`. It breaks
/// at blanks, and within a word only if that has no room on a line of its own.
void wrapLine(std::string_view text, std::span<const diff::Span> folded, int columns,
              std::vector<std::uint32_t>& breaks);

} // namespace irstep::ui
