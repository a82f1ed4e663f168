#include "core/trace/replacements.h"

#include <algorithm>
#include <map>

namespace irstep::trace {

Replacements::Replacements(const Replacements& earlier, const std::vector<Entry>& later) {
  // Both this and the merge keep the replacements of one item in their order.
  const std::multimap<ItemId, Replacement> sorted(later.begin(), later.end());
  std::merge(earlier.entries_.begin(), earlier.entries_.end(), sorted.begin(), sorted.end(),
             std::back_inserter(entries_),
             [](const auto& left, const auto& right) { return left.first < right.first; });
  decltype(heirs_) heirs;
  for (const auto& [item, replacement] : later)
    heirs.emplace_back(replacement.by, replacement.step);
  std::ranges::sort(heirs);
  std::ranges::merge(earlier.heirs_, heirs, std::back_inserter(heirs_));
}

std::optional<Replacement> Replacements::lastOf(ItemId item, StepNumber step) const {
  const auto next =
      std::ranges::upper_bound(entries_, std::pair(item, step), {}, [](const Entry& entry) {
        return std::pair(entry.first, entry.second.step);
      });
  if (next == entries_.begin() || std::prev(next)->first != item)
    return std::nullopt;
  return std::prev(next)->second;
}

std::optional<Replacement> Replacements::follow(ItemId item, StepNumber step,
                                                const std::function<bool(ItemId)>& exists) const {
  // Only a damaged trace has a chain that runs in a circle.
  constexpr int longestChain = 1024;
  std::optional<Replacement> found = lastOf(item, step);
  for (int hop = 0; found && found->by != ItemId::None && !exists(found->by); ++hop) {
    const std::optional<Replacement> next = lastOf(found->by, step);
    if (!next || next->step < found->step || hop == longestChain)
      return Replacement{found->step};
    found = next;
  }
  return found;
}

bool Replacements::hasTakenOver(ItemId item, StepNumber step) const {
  const auto first = std::ranges::lower_bound(heirs_, std::pair(item, StepNumber(0)));
  return first != heirs_.end() && first->first == item && first->second <= step;
}

} // namespace irstep::trace
