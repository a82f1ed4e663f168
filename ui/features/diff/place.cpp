#include "ui/features/diff/place.h"

namespace irstep::ui {
namespace {

std::optional<std::uint32_t> sameLine(const Comparison::Half& from, std::uint32_t line,
                                      const Comparison::Half& to) {
  if (from.revision == to.revision)
    return line;
  const trace::Item& item = from.snapshot->items[from.snapshot->lines[line].item];
  if (item.id == trace::ItemId::None || from.snapshot->language != to.snapshot->language)
    return {};
  const auto found = std::ranges::find(to.snapshot->items, item.id, &trace::Item::id);
  if (found == to.snapshot->items.end() || found->lineCount == 0)
    return {};
  return found->firstLine + std::min(line - item.firstLine, found->lineCount - 1);
}

/// The place itself, or its partner if that is on the wanted side.
Place toward(const Comparison& comparison, Place place, Side wanted) {
  const diff::Row& row = comparison.diff.rows[place.row];
  if (comparison.diff.translated || !comparison.showsCode(wanted) || place.side == wanted)
    return place;
  if (row.otherEnd)
    return {*row.otherEnd, wanted};
  return cellOf(row, wanted) ? Place{place.row, wanted} : place;
}

} // namespace

std::optional<Place> follow(const Comparison& from, Place place, const Comparison& to) {
  for (const Place source : {place, toward(from, place, opposite(place.side))}) {
    const auto& cell = cellOf(from.diff.rows[source.row], source.side);
    if (!cell)
      continue;
    for (const Side side : {place.side, opposite(place.side)}) {
      if (!to.showsCode(side))
        continue;
      if (const auto line = sameLine(from.on(source.side), cell->line, to.on(side))) {
        const auto row = diff::rowOf(to.diff, side, *line);
        if (row && cellOf(to.diff.rows[*row], side) &&
            cellOf(to.diff.rows[*row], side)->line == *line)
          return toward(to, {*row, side}, place.side);
      }
    }
  }
  return {};
}

} // namespace irstep::ui
