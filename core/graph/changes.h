#pragma once

#include "core/diff/diff.h"
#include "core/graph/graph.h"

#include <array>

namespace irstep::graph {

/// What a step did to one side's graph, indexed like its blocks and edges. Nothing is `Moved`.
struct Changes {
  /// The same block on the other side.
  std::vector<std::optional<std::uint32_t>> partners;
  /// A block is `Changed` if a line of it is, on either side.
  std::vector<diff::Change> blocks;
  /// An edge is `Changed` if it joins the same blocks under another label.
  std::vector<diff::Change> edges;
};

/// Indexed by `diff::Side`. From one language to another, blocks have partners but no changes.
std::array<Changes, 2> changesOf(const Graph& before, const Graph& after, const diff::Diff& diff);

/// For each block of `from`, the diff's left side: its partner in `to`, or else the block that took
/// in its instructions.
std::vector<std::optional<std::uint32_t>> heirsOf(const Graph& from, const Graph& to,
                                                  const diff::Diff& diff);

} // namespace irstep::graph
