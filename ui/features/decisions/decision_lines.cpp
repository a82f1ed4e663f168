#include "ui/features/decisions/decision_lines.h"

#include "ui/session/view/comparison.h"

#include <unordered_set>

namespace irstep::ui {
namespace {

using trace::ItemId;

std::array<ItemId, 2> identitiesOfItem(const Comparison& comparison, Side side,
                                       std::uint32_t index) {
  const auto& links =
      side == Side::Before ? comparison.diff.beforeItems : comparison.diff.afterItems;
  const auto other = index < links.size() ? links[index].other : std::nullopt;
  return {comparison.snapshot(side).items[index].id,
          other ? comparison.snapshot(opposite(side)).items[*other].id : ItemId::None};
}

/// Calls `visit` with the identities and the line of each item. A block begins with a blank line,
/// and an argument or an unnamed entry block is found on the line before it.
void forEachItem(const Comparison& comparison, Side side, const auto& visit) {
  const trace::Snapshot& snapshot = comparison.snapshot(side);
  if (!comparison.showsCode(side) || snapshot.lines.empty())
    return;
  std::uint32_t line = 0;
  for (std::uint32_t index = 0; index < snapshot.items.size(); ++index) {
    if (const trace::Item& item = snapshot.items[index]; item.lineCount != 0)
      line = item.firstLine + item.lineCount - 1;
    visit(identitiesOfItem(comparison, side, index), line);
  }
}

QString hoverText(const StepDecisions& decisions, std::span<const std::uint32_t> indexes,
                  std::size_t routine) {
  constexpr std::size_t most = 5;
  QStringList lines;
  for (const std::uint32_t index : indexes.first(std::min(most, indexes.size()))) {
    const trace::Decision& decision = decisions.at(index);
    const QString ours = isOnlyWatched(decisions.trace(), decision.step)
                             ? QObject::tr("Observed: %1")
                             : QObject::tr("Our pass: %1");
    lines << (decision.remark ? QObject::tr("LLVM’s remark: %1") : ours)
                 .arg(toQString(decision.reason));
  }
  if (indexes.size() > most)
    lines << QObject::tr("And %1 more.").arg(indexes.size() - most);
  if (routine != 0)
    lines << QObject::tr("Routine refusals: %1").arg(routine);
  return lines.join('\n');
}

} // namespace

std::array<ItemId, 2> identitiesOf(const Comparison& comparison, SelectedLine line) {
  return identitiesOfItem(comparison, line.side,
                          comparison.snapshot(line.side).lines.at(line.line).item);
}

std::vector<SelectedLine> linesOf(const Comparison& comparison, std::span<const ItemId> items) {
  std::unordered_set<ItemId> wanted(items.begin(), items.end());
  wanted.erase(ItemId::None);
  std::vector<SelectedLine> lines;
  for (const Side side : bothSides)
    forEachItem(comparison, side, [&](std::array<ItemId, 2> ids, std::uint32_t line) {
      if (wanted.contains(ids[0]) || wanted.contains(ids[1]))
        lines.push_back({side, line});
    });
  return lines;
}

LineMarks marksOf(const StepDecisions& decisions, const Comparison& comparison, Side side,
                  bool withRoutine) {
  LineMarks marks;
  if (decisions.size() == 0)
    return marks;
  forEachItem(comparison, side, [&](std::array<ItemId, 2> ids, std::uint32_t line) {
    const auto all = decisions.about(decisions.about(ids[0]).empty() ? ids[1] : ids[0]);
    std::vector<std::uint32_t> about(all.begin(), all.end());
    const std::size_t routine = std::erase_if(
        about, [&](std::uint32_t index) { return !withRoutine && decisions.isRoutine(index); });
    if (about.empty())
      return;
    const std::uint32_t chief = std::ranges::max(about, {}, [&](std::uint32_t index) {
      const trace::Decision& decision = decisions.at(index);
      return std::pair(weightOf(decision), decision.outcome == trace::Outcome::Applied);
    });
    const OutcomeLook look = lookOf(decisions.at(chief).outcome);
    marks.try_emplace(line, LineMark{look.icon, look.color, hoverText(decisions, about, routine)});
  });
  return marks;
}

} // namespace irstep::ui
