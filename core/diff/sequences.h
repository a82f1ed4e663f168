#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace irstep::diff {

/// A position in each of two sequences.
struct Pair {
  std::uint32_t before = 0;
  std::uint32_t after = 0;
};

struct WeightedPair : Pair {
  std::uint64_t weight = 1;
};

/// The heaviest subset of `pairs` that is in order on both sides. `pairs` must be in order of
/// `before`, and every weight above 0. O(n log n).
std::vector<Pair> heaviestChain(std::span<const WeightedPair> pairs);

/// The pairs in order with the highest total of `score(before, after)`; 0 forbids a pair.
/// Quadratic: callers bound the sizes.
template <typename Score>
std::vector<Pair> bestAlignment(std::uint32_t beforeSize, std::uint32_t afterSize, Score score) {
  const std::size_t width = afterSize + 1;
  std::vector<std::uint32_t> best((beforeSize + 1) * width);
  for (std::uint32_t before = beforeSize; before-- > 0;) {
    for (std::uint32_t after = afterSize; after-- > 0;) {
      const std::size_t at = before * width + after;
      const std::uint32_t paired = best[at + width + 1] + score(before, after);
      best[at] = std::max({paired, best[at + width], best[at + 1]});
    }
  }
  std::vector<Pair> pairs;
  for (Pair next; next.before < beforeSize && next.after < afterSize;) {
    const std::size_t at = next.before * width + next.after;
    const std::uint32_t gain = best[at] - best[at + width + 1];
    if (gain != 0 && gain == std::uint32_t(score(next.before, next.after)))
      pairs.push_back({next.before++, next.after++});
    else if (best[at] == best[at + width])
      ++next.before;
    else
      ++next.after;
  }
  return pairs;
}

/// As `bestAlignment`, but linear: it looks only `window` elements ahead on each side.
template <typename Score>
std::vector<Pair> windowedAlignment(std::uint32_t beforeSize, std::uint32_t afterSize,
                                    std::uint32_t window, Score score) {
  std::vector<Pair> pairs;
  for (Pair start; start.before < beforeSize && start.after < afterSize;) {
    const Pair left{beforeSize - start.before, afterSize - start.after};
    // A short side leaves room to look further along the other.
    const std::uint32_t area = window * window;
    const Pair size{std::min(left.before, area / std::min(left.after, window)),
                    std::min(left.after, area / std::min(left.before, window))};
    std::vector<Pair> found = bestAlignment(size.before, size.after, [&](auto before, auto after) {
      return score(start.before + before, start.after + after);
    });
    const bool isLast = size.before == left.before && size.after == left.after;
    // The last pairs of a window were chosen blind to what follows.
    if (!isLast)
      found.resize(found.size() - found.size() / 4);
    for (const Pair pair : found)
      pairs.push_back({start.before + pair.before, start.after + pair.after});
    if (isLast)
      break;
    if (!found.empty())
      start = {pairs.back().before + 1, pairs.back().after + 1};
    else if (left.before >= left.after)
      start.before += size.before;
    else
      start.after += size.after;
  }
  return pairs;
}

/// A common subsequence, the longest unless the part that differs is very long.
template <typename Equal>
std::vector<Pair> commonSubsequence(std::uint32_t beforeSize, std::uint32_t afterSize,
                                    Equal equal) {
  std::vector<Pair> pairs;
  const std::uint32_t shorter = std::min(beforeSize, afterSize);
  pairs.reserve(shorter);
  std::uint32_t head = 0;
  for (; head < shorter && equal(head, head); ++head)
    pairs.push_back({head, head});
  std::uint32_t tail = 0;
  while (head + tail < shorter && equal(beforeSize - tail - 1, afterSize - tail - 1))
    ++tail;
  const auto score = [&](auto before, auto after) {
    return equal(head + before, head + after) ? 1U : 0U;
  };
  for (const Pair pair :
       windowedAlignment(beforeSize - head - tail, afterSize - head - tail, 128, score))
    pairs.push_back({head + pair.before, head + pair.after});
  for (; tail != 0; --tail)
    pairs.push_back({beforeSize - tail, afterSize - tail});
  return pairs;
}

/// Elements that follow one another on both sides.
struct Run : Pair {
  std::uint32_t size = 0;
};

/// The most that two sequences have in common and in the same order, if neither repeats itself.
/// The first run starts both and the last ends both, so those two can be empty.
std::vector<Run> commonRuns(std::span<const std::uint32_t> before,
                            std::span<const std::uint32_t> after);

/// The positions on each side that are in no run.
std::array<std::vector<std::uint32_t>, 2> outsideOf(std::span<const Run> runs);

/// A hash, and the position of what has it.
using Keyed = std::pair<std::uint64_t, std::uint32_t>;

/// Pairs equal keys, the first with the first and so on, in order of `before`. With `onlyUnique`,
/// leaves out the keys that either side has twice.
std::vector<Pair> pairByKey(std::vector<Keyed> before, std::vector<Keyed> after, bool onlyUnique);

} // namespace irstep::diff
