#include "core/graph/graph.h"

#include <algorithm>

/// A loop is a strongly connected set of blocks, and its header the one that a depth-first walk
/// from the entry meets first. Its inner loops are those of the set without the header. Where
/// control flow is reducible, these are the natural loops. The time is that of one walk for each
/// level of nesting, and nothing recurses.
namespace irstep::graph {
namespace {

using Blocks = std::vector<std::uint32_t>;

class LoopFinder {
public:
  explicit LoopFinder(Graph& graph) : graph_(graph) {
    for (Edge& edge : graph.edges) {
      successors_[edge.from].push_back(edge.to);
      incoming_[edge.to].push_back(&edge);
    }
  }

  void run() {
    Blocks order;
    for (std::uint32_t block = 0; block < size_; ++block) {
      walkFrom(block, order);
      if (block == 0)
        reachable_ = visited_;
    }
    std::ranges::reverse(order);
    std::vector<Blocks> regions{std::move(order)};
    while (!regions.empty()) {
      const Blocks region = std::move(regions.back());
      regions.pop_back();
      split(region, regions);
    }
  }

private:
  /// Appends the blocks that are new in postorder.
  void walkFrom(std::uint32_t root, Blocks& order) {
    if (visited_[root])
      return;
    visited_[root] = true;
    for (std::vector<std::pair<std::uint32_t, std::size_t>> path{{root, 0}}; !path.empty();) {
      auto& [block, done] = path.back();
      if (done == successors_[block].size()) {
        order.push_back(block);
        path.pop_back();
      } else if (const std::uint32_t next = successors_[block][done++]; !visited_[next]) {
        visited_[next] = true;
        path.emplace_back(next, 0);
      }
    }
  }

  /// The second pass of Kosaraju's algorithm. `region` is in reverse postorder. One walk serves all
  /// levels, since it enters a loop at the header and meets the rest of the loop below that.
  void split(const Blocks& region, std::vector<Blocks>& regions) {
    for (std::uint32_t place = 0; place < region.size(); ++place) {
      isFree_[region[place]] = true;
      places_[region[place]] = place;
    }
    for (const std::uint32_t header : region) {
      if (!isFree_[header])
        continue;
      isFree_[header] = false;
      Blocks members{header};
      for (std::size_t index = 0; index < members.size(); ++index)
        for (const Edge* edge : incoming_[members[index]])
          if (isFree_[edge->from]) {
            isFree_[edge->from] = false;
            members.push_back(edge->from);
          }
      if (members.size() == 1 && std::ranges::count(successors_[header], header) == 0)
        continue;
      addLoop(members);
      members.erase(members.begin());
      std::ranges::sort(members, {}, [&](std::uint32_t block) { return places_[block]; });
      regions.push_back(std::move(members));
    }
  }

  void addLoop(const Blocks& members) {
    Loop loop{.header = members.front(), .parent = graph_.blocks[members.front()].loop};
    if (loop.parent)
      loop.depth = graph_.loops[*loop.parent].depth + 1;
    const auto index = std::uint32_t(graph_.loops.size());
    for (const std::uint32_t block : members)
      graph_.blocks[block].loop = index;
    for (const std::uint32_t block : members)
      for (Edge* edge : incoming_[block]) {
        const bool fromInside = graph_.blocks[edge->from].loop == index;
        if (block == loop.header)
          edge->isBack = fromInside;
        else if (!fromInside && reachable_[edge->from])
          loop.irreducible = true;
      }
    graph_.loops.push_back(loop);
  }

  Graph& graph_;
  std::size_t size_ = graph_.blocks.size();
  std::vector<Blocks> successors_{size_};
  std::vector<std::vector<Edge*>> incoming_{size_};
  std::vector<bool> visited_ = std::vector<bool>(size_);
  std::vector<bool> reachable_;
  std::vector<bool> isFree_ = std::vector<bool>(size_);
  Blocks places_ = Blocks(size_);
};

} // namespace

void findLoops(Graph& graph) {
  LoopFinder(graph).run();
}

} // namespace irstep::graph
