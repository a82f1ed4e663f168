#pragma once

#include "core/graph/graph.h"

#include <span>

/// Laying a graph out with Graphviz. `dot` sees only the shape, as numbered boxes of one size, so
/// its answer serves every state of that shape; `layOut` then makes room for each block's code,
/// and leads the edges around the blocks.
namespace irstep::graph {

constexpr double blockWidth = 380;

/// In pixels, with y growing downwards.
struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;
};

/// Indexed like the graph's blocks, edges and loops.
struct Layout {
  std::vector<Box> blocks;
  /// How far each block could grow to both sides, and still cover no block and no edge.
  std::vector<double> leeway;
  /// Each from its source to its target. None passes through a block.
  std::vector<std::vector<Point>> edges;
  /// Empty unless the layout keeps each loop's blocks together.
  std::vector<Box> loops;
};

enum class Effort : std::uint8_t {
  Full,
  /// Edges with corners, little work on crossings, and loops not kept together.
  Quick,
};

/// The input for `dot`. It holds no text of the function, and is equal for graphs of one shape.
std::string dotSource(const Graph& graph, Effort effort);

/// `plain` is what `dot -Tplain` made of `dotSource`, and `heights` has an entry for each block.
/// Throws `std::runtime_error` if `plain` is not a layout of this graph.
Layout layOut(const Graph& graph, Effort effort, const std::string& plain,
              std::span<const double> heights);

} // namespace irstep::graph
