#include "ui/features/diff/sheet.h"

namespace irstep::ui {

bool Sheet::isUnified() const {
  return options.unified && comparison && comparison->showsCode(Side::Before) &&
         comparison->showsCode(Side::After) && !comparison->diff.translated;
}

std::span<const Side> Sheet::sidesIn(Side pane) const {
  static constexpr std::array sides{Side::After, Side::Before};
  if (isUnified())
    return std::span(sides).first(pane == Side::After ? 2 : 0);
  return std::span(sides).subspan(pane == Side::After ? 0 : 1, 1);
}

Excerpt Sheet::excerptIn(Side pane, int index) const {
  for (const Side side : sidesIn(pane))
    if (const Excerpt excerpt = layout.excerpt(side, index))
      return excerpt;
  return {};
}

diff::Change Sheet::changeAt(int index) const {
  if (const std::optional<Side> only = layout[index].only)
    return only == Side::Before ? diff::Change::Removed : diff::Change::Added;
  return rowAt(index).change;
}

std::string Sheet::linesHiddenAt(Side side, int index) const {
  const Slot& slot = layout[index];
  std::string lines;
  for (const diff::Row& row :
       std::span(comparison->diff.rows)
           .subspan(slot.row + (slot.folded > 0 ? 0 : 1), slot.folded + slot.skipped))
    if (const auto& cell = cellOf(row, side))
      lines.append(cell->text).push_back('\n');
  return lines;
}

} // namespace irstep::ui
