#include "ui/features/diff/row_layout.h"

namespace irstep::ui {

RowLayout::RowLayout(const Comparison& comparison, bool fold)
    : kept_(comparison.diff.rows.size(), !fold || !comparison.hasChanges) {
  const trace::Snapshot& after = comparison.snapshot(Side::After);
  for (std::uint32_t index = 0; index < kept_.size(); ++index) {
    const diff::Row& row = comparison.diff.rows[index];
    if (row.change != diff::Change::None)
      keep(index);
    else if (row.after && after.language == trace::Language::Ir &&
             after.items[after.lines[row.after->line].item].kind == trace::ItemKind::Header)
      kept_[index] = true;
  }
  rebuild();
}

int RowLayout::indexOf(std::uint32_t row) const {
  return std::ranges::upper_bound(slots_, row, {}, &Slot::row) - slots_.begin() - 1;
}

bool RowLayout::reveal(std::uint32_t row) {
  if (slots_.at(indexOf(row)).folded == 0)
    return false;
  keep(row);
  rebuild();
  return true;
}

void RowLayout::unfold(int index) {
  std::fill_n(kept_.begin() + slots_.at(index).row, slots_.at(index).folded, true);
  rebuild();
}

void RowLayout::keep(std::uint32_t row) {
  std::fill(kept_.begin() + (row - std::min(row, context)),
            kept_.begin() + std::min<std::size_t>(row + context + 1, kept_.size()), true);
}

void RowLayout::rebuild() {
  slots_.clear();
  for (std::uint32_t row = 0; row < kept_.size();) {
    std::uint32_t end = row;
    while (end < kept_.size() && !kept_[end])
      ++end;
    if (end - row >= shortestFold) {
      slots_.push_back({row, end - row});
      row = end;
    } else {
      for (end = std::max(end, row + 1); row < end; ++row)
        slots_.push_back({row});
    }
  }
}

} // namespace irstep::ui
