#include "core/diff/content.h"

#include "core/diff/similarity.h"

#include <unordered_map>

namespace irstep::diff {
namespace {

using trace::ItemKind;

/// The similarity that two items need if only their place speaks for them.
constexpr std::uint32_t similarInPlace = 56;
/// The similarity that is enough if one took over the other's users or name.
constexpr std::uint32_t similarWithEvidence = 25;
constexpr std::uint32_t window = 48;
constexpr int deepestSplit = 8;

std::uint32_t endOfBlock(const Listing& listing, std::uint32_t block) {
  std::uint32_t end = block;
  while (end < listing.size() && listing.entry(end).block == block)
    ++end;
  return end;
}

bool isBranch(const Listing& listing, std::uint32_t index) {
  return listing.item(index).kind == ItemKind::Instruction &&
         listing.entry(index).result == absent &&
         std::ranges::any_of(listing.namesIn(index),
                             [&](auto name) { return listing.isLabel(name); });
}

/// Branches and returns are alike all over a function, so one is no twin of another elsewhere.
bool canTravel(const Listing& listing, std::uint32_t index) {
  const Listing::Entry& entry = listing.entry(index);
  if (listing.item(index).kind != ItemKind::Instruction)
    return false;
  if (entry.result != absent)
    return true;
  if (entry.block != absent &&
      (index + 1 == listing.size() || listing.entry(index + 1).block != entry.block))
    return false;
  return !isBranch(listing, index);
}

/// A hash of the shape and the operands, which `translate` can put in the other side's terms.
template <typename Translate>
std::uint64_t exactKey(const Listing& listing, std::uint32_t index, Translate translate) {
  std::uint64_t key = listing.entry(index).shape;
  for (const Token& token : listing.tokensOfItem(index))
    if (token.name != absent && !token.defines)
      key = mix(key, translate(token.name));
  return key;
}

} // namespace

void ContentMatcher::pairAndFollow(Pair items) {
  if (matching_.pair(items))
    followOperands(items);
}

void ContentMatcher::followOperands(Pair items) {
  std::vector<Pair> pending{items};
  while (!pending.empty()) {
    const Pair users = pending.back();
    pending.pop_back();
    const auto before = before_.namesIn(users.before);
    const auto after = after_.namesIn(users.after);
    if (before.size() != after.size() || before_.entry(users.before).debug ||
        before_.entry(users.before).head != after_.entry(users.after).head)
      continue;
    for (std::size_t at = 0; at < before.size(); ++at) {
      const Pair definers{before_.names()[before[at]].definer, after_.names()[after[at]].definer};
      if (definers.before != absent && definers.after != absent &&
          matching_.items.isFree(definers) && isRebuilt(definers) && matching_.pair(definers))
        pending.push_back(definers);
    }
  }
}

bool ContentMatcher::isRebuilt(Pair items) const {
  const ItemKind kind = before_.item(items.before).kind;
  if (kind == ItemKind::Block || kind != after_.item(items.after).kind)
    return false;
  if (readSame(matching_, items))
    return true;
  if (likeness_ == Likeness::Same)
    return false;
  const std::uint32_t needed =
      matching_.inRelatedBlocks(items) ? similarWithEvidence : similarInPlace;
  return Profile(matching_, true, items.before)
             .similarity(Profile(matching_, false, items.after)) >= needed;
}

bool ContentMatcher::haveSameName(Pair items) const {
  const Pair results{before_.entry(items.before).result, after_.entry(items.after).result};
  return results.before != absent && results.after != absent &&
         before_.names()[results.before].key == after_.names()[results.after].key;
}

void ContentMatcher::followValues() {
  for (std::uint32_t name = 0; name < before_.names().size(); ++name) {
    const Listing::Name& value = before_.names()[name];
    if (value.definitions != 1 || matching_.items.afterOf(value.definer) != absent)
      continue;
    const std::uint32_t other =
        isNumbered(value.key) ? matching_.names.afterOf(name) : after_.find(value.key);
    if (other == absent || after_.names()[other].definitions != 1)
      continue;
    const Pair definers{value.definer, after_.names()[other].definer};
    // The one definition of a register is the same instruction, whatever it was lowered to.
    const bool lowered =
        value.loose && likeness_ == Likeness::Similar && matching_.inRelatedBlocks(definers);
    if (matching_.items.isFree(definers) && (lowered || isRebuilt(definers)))
      pairAndFollow(definers);
  }
  for (std::uint32_t index = 0; index < before_.size(); ++index) {
    const auto isFree = [&](std::uint32_t name) { return matching_.names.afterOf(name) == absent; };
    const std::uint32_t other = matching_.items.afterOf(index);
    if (other != absent && std::ranges::any_of(before_.namesIn(index), isFree))
      followOperands({index, other});
  }
}

void ContentMatcher::pairTwins() {
  const auto asItIs = [](std::uint32_t name) { return name; };
  std::unordered_map<std::uint64_t, std::uint32_t> candidates;
  for (std::uint32_t index = 0; index < after_.size(); ++index)
    if (matching_.items.beforeOf(index) == absent && canTravel(after_, index))
      if (auto [found, isNew] = candidates.emplace(exactKey(after_, index, asItIs), index); !isNew)
        found->second = absent;
  std::unordered_map<std::uint64_t, std::uint32_t> copies;
  std::vector<std::uint32_t> travellers;
  for (std::uint32_t index = 0; index < before_.size() && !candidates.empty(); ++index) {
    if (matching_.items.afterOf(index) == absent && canTravel(before_, index)) {
      ++copies[exactKey(before_, index, asItIs)];
      travellers.push_back(index);
    }
  }
  const auto translated = [&](std::uint32_t name) { return matching_.names.afterOf(name); };
  for (const std::uint32_t index : travellers) {
    const auto found = candidates.find(exactKey(before_, index, translated));
    if (found != candidates.end() && found->second != absent &&
        copies[exactKey(before_, index, asItIs)] == 1 &&
        readSame(matching_, {index, found->second}))
      matching_.pair({index, found->second});
  }
}

void ContentMatcher::alignBlocks() {
  for (std::uint32_t block = 0; block < before_.size(); ++block) {
    const std::uint32_t other = matching_.items.afterOf(block);
    if (other == absent || aligned_[block] || before_.item(block).kind != ItemKind::Block)
      continue;
    aligned_[block] = true;
    alignRange({block + 1, other + 1}, {endOfBlock(before_, block), endOfBlock(after_, other)});
  }
}

void ContentMatcher::alignWhole() {
  alignRange({0, 0}, {before_.size(), after_.size()});
}

void ContentMatcher::alignRange(Pair begin, Pair end) {
  std::vector<WeightedPair> paired;
  for (std::uint32_t index = begin.before; index < end.before; ++index)
    if (const std::uint32_t other = matching_.items.afterOf(index);
        other >= begin.after && other < end.after && !before_.entry(index).debug)
      paired.push_back({{index, other}});
  if (paired.size() == end.before - begin.before || paired.size() == end.after - begin.after)
    return;
  std::vector<Pair> anchors = heaviestChain(paired);
  anchors.push_back(end);
  std::vector<std::uint32_t> before;
  std::vector<std::uint32_t> after;
  for (const Pair anchor : anchors) {
    // Debug information goes second and apart, so that it has no say in how the code aligns.
    for (const bool debug : {false, true}) {
      before.clear();
      after.clear();
      for (std::uint32_t index = begin.before; index < anchor.before; ++index)
        if (matching_.items.afterOf(index) == absent && before_.entry(index).debug == debug)
          before.push_back(index);
      for (std::uint32_t index = begin.after; index < anchor.after; ++index)
        if (matching_.items.beforeOf(index) == absent && after_.entry(index).debug == debug)
          after.push_back(index);
      alignGap(before, after, 0);
    }
    begin = {anchor.before + 1, anchor.after + 1};
  }
}

/// As in patience diff, the shapes that each side has once cut a long gap into short ones.
void ContentMatcher::alignGap(Items before, Items after, int depth) {
  if (before.empty() || after.empty())
    return;
  if (depth == deepestSplit || before.size() * after.size() <= std::size_t(window) * window) {
    alignByScore(before, after);
    return;
  }
  const auto shapesOf = [](const Listing& listing, Items items) {
    std::vector<Keyed> keys;
    keys.reserve(items.size());
    for (std::uint32_t at = 0; at < items.size(); ++at)
      keys.emplace_back(listing.entry(items[at]).shape, at);
    return keys;
  };
  std::vector<WeightedPair> unique;
  for (const Pair at : pairByKey(shapesOf(before_, before), shapesOf(after_, after), true))
    if (const Pair items{before[at.before], after[at.after]};
        mayPair(items) && readSame(matching_, items))
      unique.push_back({at});
  if (unique.empty()) {
    alignByScore(before, after);
    return;
  }
  for (const Pair at : heaviestChain(unique))
    pairAndFollow({before[at.before], after[at.after]});

  // Following operands has paired more than the anchors, and those pairs cut the gap too.
  std::vector<WeightedPair> paired;
  for (std::uint32_t at = 0; at < before.size(); ++at) {
    const std::uint32_t other = matching_.items.afterOf(before[at]);
    if (const auto found = std::ranges::lower_bound(after, other);
        found != after.end() && *found == other)
      paired.push_back({{at, std::uint32_t(found - after.begin())}});
  }
  std::vector<Pair> anchors = heaviestChain(paired);
  anchors.push_back({std::uint32_t(before.size()), std::uint32_t(after.size())});
  Pair start;
  for (const Pair anchor : anchors) {
    alignGap(before.subspan(start.before, anchor.before - start.before),
             after.subspan(start.after, anchor.after - start.after), depth + 1);
    start = {anchor.before + 1, anchor.after + 1};
  }
}

bool ContentMatcher::mayPair(Pair items) const {
  const trace::Item& before = before_.item(items.before);
  const trace::Item& after = after_.item(items.after);
  if (before.kind != after.kind || !matching_.isOpen(items))
    return false;
  switch (before.kind) {
  case ItemKind::Argument:
  case ItemKind::Definition:
    return false;
  case ItemKind::Block:
    // One label reads like any other.
    return before.id == trace::ItemId::None || after.id == trace::ItemId::None;
  case ItemKind::BlockInfo:
    return matching_.inSameBlock(items);
  case ItemKind::Global:
    return before_.entry(items.before).head == after_.entry(items.after).head;
  default:
    return matching_.inRelatedBlocks(items);
  }
}

std::uint32_t ContentMatcher::scoreOfSame(Pair items) const {
  std::uint32_t score = 100;
  for (const std::uint32_t name : before_.namesIn(items.before))
    score += matching_.names.afterOf(name) == absent ? 0 : 4;
  // Of two that read the same, a dead one is the likelier to have gone.
  const Pair results{before_.entry(items.before).result, after_.entry(items.after).result};
  if (results.before != absent && results.after != absent &&
      before_.names()[results.before].used == after_.names()[results.after].used)
    score += 2;
  if (haveSameName(items) && (before_.snapshot().language != trace::Language::Ir ||
                              !isNumbered(before_.names()[results.before].key)))
    ++score;
  return score;
}

void ContentMatcher::alignByScore(Items before, Items after) {
  std::vector<Profile> beforeProfiles;
  std::vector<Profile> afterProfiles;
  if (likeness_ == Likeness::Similar) {
    for (const std::uint32_t index : before)
      beforeProfiles.emplace_back(matching_, true, index);
    for (const std::uint32_t index : after)
      afterProfiles.emplace_back(matching_, false, index);
  }
  const auto score = [&](std::uint32_t left, std::uint32_t right) -> std::uint32_t {
    const Pair items{before[left], after[right]};
    if (readSame(matching_, items))
      return mayPair(items) ? scoreOfSame(items) : 0;
    if (likeness_ == Likeness::Same || !mayPair(items))
      return 0;
    const ItemKind kind = before_.item(items.before).kind;
    if (kind == ItemKind::BlockInfo)
      return before_.entry(items.before).head == after_.entry(items.after).head ? similarInPlace
                                                                                : 0;
    const std::uint32_t similarity = beforeProfiles[left].similarity(afterProfiles[right]);
    // A block's way out is the same line to a reader, even with another condition and target.
    if (isBranch(before_, items.before) && isBranch(after_, items.after) &&
        matching_.inSameBlock(items))
      return std::max(similarity, 1U);
    return similarity >= similarInPlace ? similarity : 0;
  };
  const std::vector<Pair> found = windowedAlignment(before.size(), after.size(), window, score);
  // Users first: what they say about their operands is surer than a place in a row of look-alikes.
  for (std::size_t at = found.size(); at-- > 0;)
    pairAndFollow({before[found[at].before], after[found[at].after]});
}

} // namespace irstep::diff
