#include "core/graph/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>
#include <sstream>
#include <utility>

namespace irstep::graph {
namespace {

constexpr double inch = 72;
constexpr double rankHeight = 72;
constexpr double loopMargin = 12;
constexpr double selfEdgeReach = 26;
constexpr std::size_t shortestSlice = 60;

std::string clustersOf(const Graph& graph) {
  std::vector<std::string> bodies(graph.loops.size());
  for (std::size_t block = 0; block < graph.blocks.size(); ++block)
    if (const auto loop = graph.blocks[block].loop)
      bodies[*loop] += fmt::format("{};", block);
  std::string outermost;
  for (std::size_t loop = bodies.size(); loop-- > 0;) {
    const auto parent = graph.loops[loop].parent;
    (parent ? bodies[*parent] : outermost) +=
        fmt::format("subgraph cluster{}{{margin=18;{}}}\n", loop, std::exchange(bodies[loop], {}));
  }
  return outermost;
}

/// Back edges go to `dot` reversed, so that it puts each header above its loop.
std::pair<std::uint32_t, std::uint32_t> endsOf(const Edge& edge) {
  return edge.isBack ? std::pair(edge.to, edge.from) : std::pair(edge.from, edge.to);
}

using Blocks = std::vector<std::uint32_t>;

/// For each block, those that hang directly below it.
std::vector<Blocks> linksOf(const Graph& graph) {
  std::vector<Blocks> links(graph.blocks.size());
  for (const Edge& edge : graph.edges)
    if (const auto [upper, lower] = endsOf(edge); upper != lower)
      links[upper].push_back(lower);
  return links;
}

/// As near to the order of the text as the links allow.
Blocks topDown(const std::vector<Blocks>& links) {
  Blocks waiting(links.size());
  for (const Blocks& below : links)
    for (const std::uint32_t block : below)
      ++waiting[block];
  std::priority_queue<std::uint32_t, Blocks, std::greater<>> ready;
  for (std::uint32_t block = 0; block < links.size(); ++block)
    if (waiting[block] == 0)
      ready.push(block);
  Blocks order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::uint32_t block : links[order.back()])
      if (--waiting[block] == 0)
        ready.push(block);
  }
  return order;
}

/// The time that `dot` takes grows much faster than the graph. So a long one goes to it as several,
/// cut at blocks that no edge passes by. Such a block ends one slice and starts the next.
std::string slicesOf(const Graph& graph, const std::string& opening) {
  const std::vector<Blocks> links = linksOf(graph);
  const Blocks order = topDown(links);
  std::vector<std::size_t> places(order.size());
  for (std::size_t place = 0; place < order.size(); ++place)
    places[order[place]] = place;
  std::vector<bool> isLinked(order.size());
  std::string source;
  for (std::size_t first = 0, last = 0, reach = 0; last < order.size(); ++last) {
    const bool isEnd = last + 1 == order.size();
    if (isEnd || (reach <= last && last - first >= shortestSlice)) {
      source += fmt::format("{}{};", opening, order[first]);
      // Made-up links keep all of a slice between its two ends.
      for (std::size_t place = first; place <= last; ++place) {
        const std::uint32_t block = order[place];
        source += fmt::format("{};", block);
        if (first != 0 && place != first && !isLinked[block])
          source += fmt::format("{}->{};", order[first], block);
        if (place == last)
          continue;
        if (!isEnd && links[block].empty())
          source += fmt::format("{}->{};", block, order[last]);
        for (const std::uint32_t lower : links[block])
          source += fmt::format("{}->{};\n", block, lower);
      }
      source += "}\n";
      first = last;
    }
    for (const std::uint32_t lower : links[order[last]]) {
      reach = std::max(reach, places[lower]);
      isLinked[lower] = true;
    }
  }
  return source;
}

/// As a line through points, since only points can be stretched.
std::vector<Point> flatten(const std::vector<Point>& spline, int pieces) {
  std::vector<Point> points{spline.front()};
  for (std::size_t at = 0; at + 3 < spline.size(); at += 3)
    for (int piece = 1; piece <= pieces; ++piece) {
      const double t = double(piece) / pieces;
      const double s = 1 - t;
      const auto along = [&](double Point::* axis) {
        return s * s * s * spline[at].*axis + 3 * s * s * t * spline[at + 1].*axis +
               3 * s * t * t * spline[at + 2].*axis + t * t * t * spline[at + 3].*axis;
      };
      points.push_back({along(&Point::x), along(&Point::y)});
    }
  return points;
}

struct Plain {
  std::vector<Point> centres;
  std::multimap<std::pair<std::uint32_t, std::uint32_t>, std::vector<Point>> splines;
};

[[noreturn]] void reject() {
  throw std::runtime_error("dot’s answer is not a layout of this graph");
}

Plain readPlain(const std::string& text, std::size_t blockCount) {
  Plain plain{std::vector<Point>(blockCount)};
  std::istringstream words(text);
  std::vector<bool> isPlaced(blockCount);
  Point shift;
  const auto point = [&] {
    Point found;
    words >> found.x >> found.y;
    // In whole pixels, so that the blocks of a rank agree exactly.
    return Point{found.x * inch + shift.x, std::round(-found.y * inch) + shift.y};
  };
  std::size_t placed = 0;
  for (std::string word, rest; words >> word; std::getline(words, rest)) {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::size_t count = 0;
    if (word == "node" && words >> from && from < blockCount) {
      const Point centre = point();
      if (isPlaced[from]) {
        // The first block of a slice, which the slice before has placed.
        shift = {shift.x + plain.centres[from].x - centre.x,
                 shift.y + plain.centres[from].y - centre.y};
        continue;
      }
      plain.centres[from] = centre;
      isPlaced[from] = true;
      ++placed;
    } else if (word == "edge" && words >> from >> to >> count) {
      std::vector<Point> spline;
      while (words && spline.size() < count)
        spline.push_back(point());
      if (!spline.empty())
        plain.splines.emplace(std::pair(from, to), std::move(spline));
    } else if (word == "stop" && placed == blockCount) {
      return plain;
    }
  }
  reject();
}

/// Makes each rank as high as its highest block, and keeps the gaps between ranks.
class Stretch {
public:
  Stretch(std::span<const Point> centres, std::span<const double> heights) {
    for (std::size_t block = 0; block < centres.size(); ++block) {
      Rank& rank = ranks_[centres[block].y - rankHeight / 2];
      rank.height = std::max(rank.height, heights[block]);
    }
    double shift = 0;
    for (auto& [top, rank] : ranks_) {
      rank.top = top + shift;
      shift += rank.height - rankHeight;
    }
  }

  double operator()(double y) const {
    const auto below = ranks_.upper_bound(y);
    if (below == ranks_.begin())
      return y;
    const auto& [top, rank] = *std::prev(below);
    const double within = std::min(y - top, rankHeight);
    return rank.top + within * rank.height / rankHeight + (y - top - within);
  }

private:
  struct Rank {
    double top = 0;
    double height = 0;
  };
  std::map<double, Rank> ranks_;
};

/// `dot` ended the line at the block's full rank, which may now reach below the block.
void attach(std::vector<Point>& line, const Box& upper, const Box& lower) {
  if (line.front().y > upper.bottom)
    line.insert(line.begin(),
                {std::clamp(line.front().x, upper.left + 8, upper.right - 8), upper.bottom});
  line.back().y = std::min(line.back().y, lower.bottom - 8);
}

void include(Box& box, const Box& other) {
  box = {std::min(box.left, other.left), std::min(box.top, other.top),
         std::max(box.right, other.right), std::max(box.bottom, other.bottom)};
}

void frameLoops(const Graph& graph, Layout& layout) {
  for (const Loop& loop : graph.loops)
    layout.loops.push_back(layout.blocks[loop.header]);
  for (std::size_t block = 0; block < graph.blocks.size(); ++block)
    if (const auto loop = graph.blocks[block].loop)
      include(layout.loops[*loop], layout.blocks[block]);
  for (std::size_t edge = 0; edge < graph.edges.size(); ++edge)
    if (graph.edges[edge].isBack)
      for (const auto [x, y] : layout.edges[edge])
        include(layout.loops[*graph.blocks[graph.edges[edge].to].loop], {x, y, x, y});
  for (std::size_t loop = graph.loops.size(); loop-- > 0;) {
    Box& box = layout.loops[loop];
    box = {box.left - loopMargin, box.top - loopMargin, box.right + loopMargin,
           box.bottom + loopMargin};
    if (const auto parent = graph.loops[loop].parent)
      include(layout.loops[*parent], box);
  }
}

} // namespace

std::string dotSource(const Graph& graph, Effort effort) {
  std::string source = fmt::format(
      "digraph{{nodesep=0.7;ranksep=0.75;{}\n"
      "node[shape=box,fixedsize=true,label=\"\",width={:.4f},height={}];edge[dir=none];\n",
      effort == Effort::Full ? "" : "splines=line;nslimit=1;nslimit1=1;mclimit=0.1;",
      blockWidth / inch, rankHeight / inch);
  if (effort == Effort::Quick)
    return slicesOf(graph, source);
  for (std::size_t block = 0; block < graph.blocks.size(); ++block)
    source += fmt::format("{};", block);
  source += clustersOf(graph);
  for (const Edge& edge : graph.edges)
    if (const auto [upper, lower] = endsOf(edge); upper != lower)
      source += fmt::format("{}->{}{};\n", upper, lower, edge.isBack ? "[weight=0]" : "");
  return source + "}\n";
}

Layout layOut(const Graph& graph, Effort effort, const std::string& plain,
              std::span<const double> heights) {
  Plain placed = readPlain(plain, graph.blocks.size());
  const Stretch stretch(placed.centres, heights);
  Layout layout;
  for (std::size_t block = 0; block < graph.blocks.size(); ++block) {
    const auto [x, y] = placed.centres[block];
    const double top = stretch(y - rankHeight / 2);
    layout.blocks.push_back({x - blockWidth / 2, top, x + blockWidth / 2, top + heights[block]});
  }
  for (const Edge& edge : graph.edges) {
    const auto [upper, lower] = endsOf(edge);
    const Box& box = layout.blocks[upper];
    if (upper == lower) {
      const double reach = box.right + selfEdgeReach;
      layout.edges.push_back({{box.right, box.bottom - 8},
                              {reach, box.bottom - 8},
                              {reach, box.top + 12},
                              {box.right, box.top + 12}});
      continue;
    }
    const auto spline = placed.splines.lower_bound({upper, lower});
    // Where `dot` fails to route an edge, it warns and leaves it out.
    std::vector<Point> line{{placed.centres[upper].x, placed.centres[upper].y + rankHeight / 2},
                            {placed.centres[lower].x, placed.centres[lower].y - rankHeight / 2}};
    if (spline != placed.splines.end() && spline->first == std::pair(upper, lower))
      line = flatten(placed.splines.extract(spline).mapped(), effort == Effort::Full ? 12 : 1);
    for (Point& point : line)
      point.y = stretch(point.y);
    attach(line, box, layout.blocks[lower]);
    if (edge.isBack)
      std::ranges::reverse(line);
    layout.edges.push_back(std::move(line));
  }
  if (effort == Effort::Full)
    frameLoops(graph, layout);
  return layout;
}

} // namespace irstep::graph
