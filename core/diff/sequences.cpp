#include "core/diff/sequences.h"

namespace irstep::diff {

std::vector<Pair> heaviestChain(std::span<const WeightedPair> pairs) {
  const auto crosses = [](Pair first, Pair second) { return first.after >= second.after; };
  if (std::ranges::adjacent_find(pairs, crosses) == pairs.end())
    return {pairs.begin(), pairs.end()};

  // A Fenwick tree over `after` gives the heaviest chain that ends before any position.
  struct Chain {
    std::uint64_t weight = 0;
    std::uint32_t last = 0;
  };
  const auto [lowest, highest] = std::ranges::minmax(pairs, {}, &Pair::after);
  std::vector<Chain> tree(highest.after - lowest.after + 2);
  std::vector<Chain> previous(pairs.size());
  Chain best;
  for (std::uint32_t index = 0; index < pairs.size(); ++index) {
    const std::uint32_t position = pairs[index].after - lowest.after;
    for (std::uint32_t node = position; node != 0; node &= node - 1)
      if (tree[node].weight > previous[index].weight)
        previous[index] = tree[node];
    const Chain chain{previous[index].weight + pairs[index].weight, index};
    for (std::uint32_t node = position + 1; node < tree.size(); node += node & -node)
      if (chain.weight > tree[node].weight)
        tree[node] = chain;
    if (chain.weight > best.weight)
      best = chain;
  }
  std::vector<Pair> result;
  for (; best.weight != 0; best = previous[best.last])
    result.push_back({pairs[best.last].before, pairs[best.last].after});
  std::ranges::reverse(result);
  return result;
}

std::vector<Pair> pairByKey(std::vector<Keyed> before, std::vector<Keyed> after, bool onlyUnique) {
  std::ranges::sort(before);
  std::ranges::sort(after);
  const auto isRepeated = [](const std::vector<Keyed>& keys, std::size_t at) {
    return (at != 0 && keys[at - 1].first == keys[at].first) ||
           (at + 1 < keys.size() && keys[at + 1].first == keys[at].first);
  };
  std::vector<Pair> pairs;
  for (std::size_t left = 0, right = 0; left < before.size() && right < after.size();) {
    if (before[left].first < after[right].first) {
      ++left;
    } else if (before[left].first > after[right].first) {
      ++right;
    } else {
      if (!onlyUnique || (!isRepeated(before, left) && !isRepeated(after, right)))
        pairs.push_back({before[left].second, after[right].second});
      ++left;
      ++right;
    }
  }
  std::ranges::sort(pairs, {}, &Pair::before);
  return pairs;
}

} // namespace irstep::diff
