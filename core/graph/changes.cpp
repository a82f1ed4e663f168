#include "core/graph/changes.h"

#include <map>

namespace irstep::graph {
namespace {

using diff::Change;

void pairBlocks(const Graph& before, const Graph& after, const diff::Diff& diff, Changes& left,
                Changes& right) {
  const auto pair = [&](std::optional<std::uint32_t> first, std::optional<std::uint32_t> second) {
    if (first && second && !left.partners[*first] && !right.partners[*second]) {
      left.partners[*first] = second;
      right.partners[*second] = first;
    }
  };
  if (!diff.translated) {
    for (std::uint32_t block = 0; block < before.blocks.size(); ++block)
      if (const auto other = diff.beforeItems[before.blocks[block].firstItem].other)
        pair(block, after.blockOfItem(*other));
    return;
  }
  // The diff puts the labels of a block and of its translation in one row.
  const auto isLabel = [](const std::optional<diff::Cell>& cell) {
    return cell && !cell->text.empty() && cell->text[0] != ' ' && cell->text[0] != ';';
  };
  for (const diff::Row& row : diff.rows)
    if (isLabel(row.before) && isLabel(row.after))
      pair(before.blockOfLine(row.before->line), after.blockOfLine(row.after->line));
  if (!before.blocks.empty() && !after.blocks.empty())
    pair(0, 0);
}

void markEdges(const Graph& graph, const Graph& other, Changes& changes, Change alone) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::string_view> labels;
  for (const Edge& edge : other.edges)
    labels[{edge.from, edge.to}] = edge.label;
  for (std::size_t index = 0; index < graph.edges.size(); ++index) {
    const Edge& edge = graph.edges[index];
    const auto from = changes.partners[edge.from];
    const auto to = changes.partners[edge.to];
    const auto found = from && to ? labels.find({*from, *to}) : labels.end();
    if (found == labels.end())
      changes.edges[index] = alone;
    else if (found->second != edge.label)
      changes.edges[index] = Change::Changed;
  }
}

void markBlock(std::optional<std::uint32_t> block, Changes& changes, Changes& other) {
  if (!block || !changes.partners[*block])
    return;
  changes.blocks[*block] = Change::Changed;
  other.blocks[*changes.partners[*block]] = Change::Changed;
}

Changes unchanged(const Graph& graph) {
  return {std::vector<std::optional<std::uint32_t>>(graph.blocks.size()),
          std::vector(graph.blocks.size(), Change::None),
          std::vector(graph.edges.size(), Change::None)};
}

void markUnpaired(Changes& changes, Change alone) {
  for (std::size_t block = 0; block < changes.blocks.size(); ++block)
    if (!changes.partners[block])
      changes.blocks[block] = alone;
}

} // namespace

std::array<Changes, 2> changesOf(const Graph& before, const Graph& after, const diff::Diff& diff) {
  std::array changes{unchanged(before), unchanged(after)};
  auto& [left, right] = changes;
  pairBlocks(before, after, diff, left, right);
  if (diff.translated)
    return changes;
  markUnpaired(left, Change::Removed);
  markUnpaired(right, Change::Added);
  for (const diff::Row& row : diff.rows) {
    if (row.change != Change::None && row.before)
      markBlock(before.blockOfLine(row.before->line), left, right);
    if (row.change != Change::None && row.after)
      markBlock(after.blockOfLine(row.after->line), right, left);
  }
  markEdges(before, after, left, Change::Removed);
  markEdges(after, before, right, Change::Added);
  return changes;
}

std::vector<std::optional<std::uint32_t>> heirsOf(const Graph& from, const Graph& to,
                                                  const diff::Diff& diff) {
  Changes left = unchanged(from);
  Changes right = unchanged(to);
  pairBlocks(from, to, diff, left, right);
  for (std::size_t block = 0; block < from.blocks.size() && !diff.translated; ++block) {
    auto& heir = left.partners[block];
    for (auto item = from.blocks[block].firstItem; !heir && item < from.blocks[block].endItem;
         ++item)
      if (const auto other = diff.beforeItems[item].other)
        heir = to.blockOfItem(*other);
  }
  return left.partners;
}

} // namespace irstep::graph
