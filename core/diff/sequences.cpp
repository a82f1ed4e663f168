#include "core/diff/sequences.h"

#include <bit>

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

std::vector<Run> commonRuns(std::span<const std::uint32_t> before,
                            std::span<const std::uint32_t> after) {
  const std::uint32_t head = std::ranges::mismatch(before, after).in1 - before.begin();
  Pair end{std::uint32_t(before.size()), std::uint32_t(after.size())};
  while (std::min(end.before, end.after) > head && before[end.before - 1] == after[end.after - 1])
    end = {end.before - 1, end.after - 1};

  // An open-addressed index of what is left after.
  constexpr std::uint32_t empty = ~0U;
  std::vector<std::uint32_t> slots(std::bit_ceil(2 * (end.after - head) + 1), empty);
  const auto slotOf = [&](std::uint32_t element) -> std::uint32_t& {
    std::size_t slot = element * 0x9e3779b97f4a7c15 >> 32;
    while (slots[slot &= slots.size() - 1] != empty && after[slots[slot]] != element)
      ++slot;
    return slots[slot];
  };
  for (std::uint32_t at = end.after; at-- > head;)
    slotOf(after[at]) = at;
  // No pair can come between two of a run, so a run counts as one pair of its weight.
  std::vector<WeightedPair> found;
  for (std::uint32_t at = head; at < end.before;) {
    const std::uint32_t other = slotOf(before[at]);
    std::uint32_t size = 0;
    while (other != empty && at + size < end.before && other + size < end.after &&
           before[at + size] == after[other + size])
      ++size;
    if (size != 0)
      found.push_back({{at, other}, size});
    at += std::max(size, 1U);
  }
  std::vector<Run> runs{{{0, 0}, head}};
  for (const Pair start : heaviestChain(found))
    if (start.after >= runs.back().after + runs.back().size)
      runs.push_back(
          {start, std::uint32_t(
                      std::ranges::lower_bound(found, start.before, {}, &Pair::before)->weight)});
  runs.push_back({end, std::uint32_t(before.size()) - end.before});
  return runs;
}

std::array<std::vector<std::uint32_t>, 2> outsideOf(std::span<const Run> runs) {
  std::array<std::vector<std::uint32_t>, 2> left;
  for (Pair next; const Run& run : runs) {
    for (; next.before < run.before; ++next.before)
      left[0].push_back(next.before);
    for (; next.after < run.after; ++next.after)
      left[1].push_back(next.after);
    next = {run.before + run.size, run.after + run.size};
  }
  return left;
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
