#pragma once

#include "core/diff/matching.h"

namespace irstep::diff {

enum class Likeness : std::uint8_t { Same, Similar };

/// Pairs items that have no identity in common. A pair needs both likeness and a reason to look
/// there: the same users, the same name, or the same place between items that are paired already.
/// No step is quadratic in more than a window of items.
class ContentMatcher {
public:
  ContentMatcher(Matching& matching, Likeness likeness)
      : matching_(matching), before_(matching.before), after_(matching.after), likeness_(likeness) {
  }

  /// Pairs the definitions of values that have the same users or the same name.
  void followValues();
  /// Aligns the free items within each pair of blocks.
  void alignBlocks();
  /// Aligns the free items across blocks.
  void alignWhole();
  /// Pairs, wherever they are, the only two free instructions that do the same to the same values.
  void pairTwins();

private:
  using Items = std::span<const std::uint32_t>;

  void pairAndFollow(Pair items);
  void followOperands(Pair items);
  [[nodiscard]] bool isRebuilt(Pair items) const;
  [[nodiscard]] bool haveSameName(Pair items) const;
  void alignRange(Pair begin, Pair end);
  void alignGap(Items before, Items after, int depth);
  void alignByScore(Items before, Items after);
  [[nodiscard]] bool mayPair(Pair items) const;
  [[nodiscard]] std::uint32_t scoreOfSame(Pair items) const;

  Matching& matching_;
  const Listing& before_;
  const Listing& after_;
  Likeness likeness_;
  /// The blocks that `alignBlocks` has been through.
  std::vector<bool> aligned_ = std::vector<bool>(before_.size());
};

} // namespace irstep::diff
