#pragma once

#include "core/diff/values.h"
#include "ui/features/diff/row_layout.h"
#include "ui/session/view/shown_code.h"

namespace irstep::ui {

/// The step that last touched a line.
struct Blame {
  trace::StepNumber step = 0;
  QString title;
};

/// All that the two editors draw. `PanePair` writes it.
struct Sheet {
  /// What is said of one side's lines. It lasts as long as the comparison is on show.
  struct Notes {
    std::optional<diff::Value> value;
    /// One for each line of the snapshot, or none.
    std::vector<Blame> blame;
    LineMarks marks;
    LineValues values;
    /// Rows of the diff, in order, that a bracket in the margin joins.
    std::vector<std::uint32_t> joinedRows;
  };

  std::shared_ptr<const Comparison> comparison;
  RowLayout layout;
  std::array<Notes, 2> notes;
  /// Always a place with a line.
  std::optional<Place> current;
  bool blameVisible = false;
  bool banksVisible = true;
  /// Gives the line that defines `#3` or `!7`.
  std::function<QString(std::string_view)> definitionOf;

  [[nodiscard]] const Notes& on(Side side) const { return notes.at(std::size_t(side)); }
  [[nodiscard]] const diff::Row& rowAt(int index) const {
    return comparison->diff.rows[layout[index].row];
  }
  /// Null for padding, a fold, or an index that is out of range.
  [[nodiscard]] const diff::Cell* cellAt(Side side, int index) const {
    if (index < 0 || index >= layout.size() || layout[index].folded > 0)
      return nullptr;
    const auto& cell = cellOf(rowAt(index), side);
    return cell ? &*cell : nullptr;
  }
};

} // namespace irstep::ui
