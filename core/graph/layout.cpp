#include "core/graph/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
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
/// Between an edge and a block that it passes.
constexpr double clearance = 14;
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

Point onCurve(std::span<const Point> controls, double t) {
  const double s = 1 - t;
  const auto along = [&](double Point::* axis) {
    return s * s * s * controls[0].*axis + 3 * s * s * t * controls[1].*axis +
           3 * s * t * t * controls[2].*axis + t * t * t * controls[3].*axis;
  };
  return {along(&Point::x), along(&Point::y)};
}

/// Where a spline that runs downwards is at that height.
double crossing(std::span<const Point> spline, double y) {
  while (spline.size() >= 7 && spline[3].y < y)
    spline = spline.subspan(3);
  double t = 0.5;
  for (int halving = 2; halving < 16; ++halving)
    t += std::ldexp(onCurve(spline, t).y < y ? 1 : -1, -halving);
  return onCurve(spline, t).x;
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
      if (spline.size() >= 4)
        plain.splines.emplace(std::pair(from, to), std::move(spline));
    } else if (word == "stop" && placed == blockCount) {
      return plain;
    }
  }
  reject();
}

/// Makes each rank as high as its highest block, and leads the edges through. An edge crosses a
/// rank straight down between two blocks, and moves sideways only between ranks, where there are
/// none. So no block covers one, whatever the heights and whatever line `dot` drew.
class Router {
public:
  Router(std::span<const Point> centres, std::span<const double> heights, Effort effort,
         Layout& layout)
      : centres_(centres), effort_(effort), layout_(layout) {
    layout.blocks.resize(centres.size());
    layout.leeway.assign(centres.size(), blockWidth / 2);
    for (std::uint32_t block = 0; block < centres.size(); ++block)
      ranks_[centres[block].y].blocks.push_back(block);
    double shift = 0;
    for (auto& [y, rank] : ranks_) {
      rank.top = rank.bottom = y - rankHeight / 2 + shift;
      std::ranges::sort(rank.blocks, {}, [&](std::uint32_t block) { return centres[block].x; });
      for (const std::uint32_t block : rank.blocks) {
        const double x = centres[block].x;
        layout.blocks[block] = {x - blockWidth / 2, rank.top, x + blockWidth / 2,
                                rank.top + heights[block]};
        rank.bottom = std::max(rank.bottom, layout.blocks[block].bottom);
      }
      for (std::size_t next = 1; next < rank.blocks.size(); ++next)
        reserve(rank, (centres[rank.blocks[next - 1]].x + centres[rank.blocks[next]].x) / 2);
      shift += rank.bottom - rank.top - rankHeight;
    }
  }

  std::vector<Point> loopOn(std::uint32_t block) {
    const Box& box = layout_.blocks[block];
    const double reach = box.right + selfEdgeReach;
    layout_.leeway[block] = 0;
    return {{box.right, box.bottom - 8},
            {reach, box.bottom - 8},
            {reach, box.top + 12},
            {box.right, box.top + 12}};
  }

  /// `guide` is the spline that `dot` drew among boxes of one height.
  std::vector<Point> route(std::uint32_t upper, std::uint32_t lower, std::span<const Point> guide) {
    if (centres_[upper].y >= centres_[lower].y)
      reject();
    const auto port = [](const Box& box, Point point) {
      return std::clamp(point.x, box.left + clearance, box.right - clearance);
    };
    std::vector<Point> line{
        {port(layout_.blocks[upper], guide.front()), layout_.blocks[upper].bottom}};
    // Edges that must go round one block do so side by side.
    const double distance = clearance + 6 * (routed_++ % 4);
    const auto last = ranks_.find(centres_[lower].y);
    for (auto above = ranks_.find(centres_[upper].y); above != last; ++above) {
      const auto& [y, rank] = *std::next(above);
      double x = line.back().x;
      if (std::next(above) == last) {
        x = port(layout_.blocks[lower], guide.back());
      } else {
        const double wanted = crossing(guide, y);
        if (blockAt(rank, x) || (effort_ == Effort::Full && std::abs(wanted - x) > clearance))
          x = wanted;
        if (const Box* box = blockAt(rank, x))
          x = line.back().x < (box->left + box->right) / 2 ? box->left - distance
                                                           : box->right + distance;
        reserve(rank, x);
      }
      turn(line, above->second.bottom + 4, {x, rank.top - 12});
    }
    line.push_back({line.back().x, layout_.blocks[lower].top});
    return line;
  }

private:
  struct Rank {
    double top = 0;
    double bottom = 0;
    /// From left to right.
    Blocks blocks;
  };

  /// The blocks of a rank that are nearest on the left and on the right.
  [[nodiscard]] std::span<const std::uint32_t> around(const Rank& rank, double x) const {
    const auto next = std::ranges::lower_bound(
        rank.blocks, x, {}, [&](std::uint32_t block) { return centres_[block].x; });
    return {next == rank.blocks.begin() ? next : next - 1,
            next == rank.blocks.end() ? next : next + 1};
  }

  [[nodiscard]] double gap(std::uint32_t block, double x) const {
    return std::abs(centres_[block].x - x) - blockWidth / 2;
  }

  [[nodiscard]] const Box* blockAt(const Rank& rank, double x) const {
    for (const std::uint32_t block : around(rank, x))
      if (gap(block, x) < clearance / 2)
        return &layout_.blocks[block];
    return nullptr;
  }

  /// Keeps the rank's blocks from growing over `x`.
  void reserve(const Rank& rank, double x) {
    for (const std::uint32_t block : around(rank, x))
      layout_.leeway[block] = std::clamp(gap(block, x) - clearance, 0.0, layout_.leeway[block]);
  }

  /// Goes on down to `y`, and from there over to `end`.
  void turn(std::vector<Point>& line, double y, Point end) const {
    if (line.back().x == end.x)
      return;
    const double middle = (y + end.y) / 2;
    const std::array<Point, 4> curve{
        {{line.back().x, y}, {line.back().x, middle}, {end.x, middle}, end}};
    const int pieces = effort_ == Effort::Full ? 12 : 1;
    for (int piece = 0; piece <= pieces; ++piece)
      line.push_back(onCurve(curve, double(piece) / pieces));
  }

  std::span<const Point> centres_;
  Effort effort_;
  Layout& layout_;
  /// By their middles, as `dot` has them.
  std::map<double, Rank> ranks_;
  unsigned routed_ = 0;
};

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
  Layout layout;
  Router router(placed.centres, heights, effort, layout);
  for (const Edge& edge : graph.edges) {
    const auto [upper, lower] = endsOf(edge);
    if (upper == lower) {
      layout.edges.push_back(router.loopOn(upper));
      continue;
    }
    // Where `dot` fails to route an edge, it warns and leaves it out.
    std::vector<Point> guide{placed.centres[upper], placed.centres[upper], placed.centres[lower],
                             placed.centres[lower]};
    if (const auto spline = placed.splines.lower_bound({upper, lower});
        spline != placed.splines.end() && spline->first == std::pair(upper, lower))
      guide = std::move(placed.splines.extract(spline).mapped());
    std::vector<Point> line = router.route(upper, lower, guide);
    if (edge.isBack)
      std::ranges::reverse(line);
    layout.edges.push_back(std::move(line));
  }
  if (effort == Effort::Full)
    frameLoops(graph, layout);
  return layout;
}

} // namespace irstep::graph
