#include "ui/features/diff/row_layout.h"

namespace irstep::ui {

bool readsTwoWays(const diff::Row& row) {
  return row.before && row.after &&
         (row.change == diff::Change::Changed || row.before->text != row.after->text);
}

RowLayout::RowLayout(const Comparison& comparison, const Shape& shape)
    : comparison_(&comparison), shape_(shape),
      kept_(comparison.diff.rows.size(), !shape.foldUnchanged || !comparison.hasChanges),
      opened_(kept_.size(), !shape.foldNoise) {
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
  const std::uint32_t shown = (std::ranges::upper_bound(slots_, row, {}, &Slot::row) - 1)->row;
  return std::ranges::lower_bound(slots_, shown, {}, &Slot::row) - slots_.begin();
}

int RowLayout::indexOf(Place place) const {
  int index = indexOf(place.row);
  while (slots_[index].row == place.row && slots_[index].only == opposite(place.side))
    ++index;
  return index;
}

bool RowLayout::hides(std::uint32_t row) const {
  const Slot& slot = slots_[indexOf(row)];
  return slot.folded > 0 || slot.row != row;
}

Excerpt RowLayout::excerpt(Side side, int index) const {
  if (index < 0 || index >= size())
    return {};
  const Slot& slot = slots_[index];
  const auto& cell = cellOf(comparison_->diff.rows[slot.row], side);
  if (!cell || slot.folded > 0 || slot.only == opposite(side))
    return {};
  return {&*cell, side, slot.bytes.at(std::size_t(side)), noiseIn(slot.row, side)};
}

void RowLayout::reveal(std::span<const Place> places) {
  bool changed = false;
  for (const auto [row, side] : places) {
    if (!hides(row))
      continue;
    keep(row);
    opened_[row] = opened_[row] || comparison_->noise.covers(row);
    changed = true;
  }
  if (changed)
    rebuild();
}

void RowLayout::unfold(int index) {
  const Slot& slot = slots_.at(index);
  const std::uint32_t count = std::max(slot.folded, 1 + slot.skipped);
  std::fill_n(kept_.begin() + slot.row, count, true);
  if (slot.folded == 0 || slot.foldsDirectives)
    std::fill_n(opened_.begin() + slot.row, count, true);
  rebuild();
}

void RowLayout::wrapAt(const Columns& columns) {
  shape_.columns = columns;
  rebuild();
}

std::span<const diff::Span> RowLayout::noiseIn(std::uint32_t row, Side side) const {
  return opened_[row] ? std::span<const diff::Span>() : comparison_->noise.in(row, side);
}

std::uint32_t RowLayout::pastDirectives(std::uint32_t row) const {
  while (comparison_->noise.covers(row) && !opened_[row])
    ++row;
  return row;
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
      end = pastDirectives(end);
      slots_.push_back({.row = row, .folded = end - row});
      row = end;
    } else if (end = pastDirectives(row); end > row) {
      if (end - row >= shortestFoldOfDirectives || slots_.empty())
        slots_.push_back({.row = row, .folded = end - row, .foldsDirectives = true});
      else
        for (Slot& slot : std::span(slots_).last(slots_.back().part + 1))
          slot.skipped = end - row;
      row = end;
    } else if (shape_.unified && readsTwoWays(comparison_->diff.rows[row])) {
      addLine(row, Side::Before);
      addLine(row++, Side::After);
    } else {
      addLine(row++, {});
    }
  }
}

void RowLayout::addLine(std::uint32_t row, std::optional<Side> only) {
  const diff::Row& cells = comparison_->diff.rows[row];
  std::array<std::vector<std::uint32_t>, 2> breaks;
  std::array<std::uint32_t, 2> sizes{};
  for (const Side side : bothSides) {
    const auto& cell = cellOf(cells, side);
    if (!cell || only == opposite(side))
      continue;
    const auto half = std::size_t(side);
    sizes.at(half) = cell->text.size();
    // A unified diff shows a row that reads the same on both sides once.
    if (shape_.columns.at(half) == 0 ||
        (shape_.unified && side == Side::Before && !only && cells.after))
      continue;
    const auto noise = noiseIn(row, side);
    const bool hasSign = !noise.empty() || pastDirectives(row + 1) > row + 1;
    wrapLine(cell->text, noise, shape_.columns.at(half) - (hasSign ? signColumns : 0),
             breaks.at(half));
  }
  Slot slot{.row = row, .only = only};
  for (; slot.part <= std::max(breaks[0].size(), breaks[1].size()); ++slot.part) {
    for (const std::size_t half : {0, 1})
      slot.bytes.at(half) = {slot.bytes.at(half).end, slot.part < breaks.at(half).size()
                                                          ? breaks.at(half)[slot.part]
                                                          : sizes.at(half)};
    slots_.push_back(slot);
  }
}

} // namespace irstep::ui
