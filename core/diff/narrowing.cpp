#include "core/diff/narrowing.h"

#include "core/trace/origin.h"

#include <bitset>

namespace irstep::diff {
namespace {

using trace::ItemKind;
using Part = trace::Renderer::Part;

/// A few identities, among which nearly all of a long state's are looked for in vain.
class Identities {
public:
  explicit Identities(std::vector<std::uint32_t> all) : all_(std::move(all)) {
    std::ranges::sort(all_);
    for (const std::uint32_t id : all_)
      sieve_[id % sieve_.size()] = true;
  }

  [[nodiscard]] bool has(std::uint32_t id) const {
    return sieve_[id % sieve_.size()] && std::ranges::binary_search(all_, id);
  }

private:
  std::vector<std::uint32_t> all_;
  std::bitset<8192> sieve_;
};

std::span<const std::uint32_t> operandsOf(const Outline::Entry& entry) {
  return {entry.operands, entry.operandCount};
}

/// Whether a block, or an item that is in none, starts there.
bool isBoundary(const Outline& outline, std::uint32_t index) {
  return index == outline.entries.size() || (outline.entries[index].kind != ItemKind::Instruction &&
                                             outline.entries[index].kind != ItemKind::Debug);
}

bool differInWidth(Pair numbers) {
  const auto [less, more] = std::minmax(numbers.before, numbers.after);
  std::uint64_t power = 10;
  while (less != more && power <= less)
    power *= 10;
  return less != more && power <= more;
}

/// Drops the gaps that one of the pairs crosses, and tells whether there were any.
bool closeCrossed(std::vector<Run>& gaps, std::span<const Pair> pairs) {
  std::vector<int> changes(gaps.size() + 1);
  for (const Pair pair : pairs) {
    const auto before = std::ranges::upper_bound(gaps, pair.before, {}, &Run::before);
    const auto after = std::ranges::upper_bound(gaps, pair.after, {}, &Run::after);
    ++changes[std::min(before, after) - gaps.begin()];
    --changes[std::max(before, after) - gaps.begin()];
  }
  std::vector<Run> open;
  for (int crossings = 0, index = 0; const Run& gap : gaps) {
    crossings += changes[index++];
    if (crossings == 0)
      open.push_back(gap);
  }
  open.swap(gaps);
  return open.size() != gaps.size();
}

/// The items that the two states do not store alike and in order.
struct Differences {
  Differences(const trace::Renderer& renderer, const Outline& before, const Outline& after,
              std::span<const Run> runs) {
    const auto [gone, come] = outsideOf(runs);
    const auto keysOf = [](const Outline& outline, const std::vector<std::uint32_t>& indexes) {
      std::vector<Keyed> keys;
      keys.reserve(indexes.size());
      for (const std::uint32_t index : indexes)
        keys.emplace_back(std::uint64_t(outline.entries[index].id), index);
      return keys;
    };
    lasting = pairByKey(keysOf(before, gone), keysOf(after, come), true);
    std::vector<std::uint32_t> named;
    for (const Pair pair : lasting)
      if (const auto old = renderer.stored(before.versions[pair.before]),
          now = renderer.stored(after.versions[pair.after]);
          old.name == now.name && old.isNumbered == now.isNumbered)
        named.push_back(std::uint32_t(old.id));
    const Identities asBefore(std::move(named));
    for (const auto& [outline, indexes] : {std::tie(before, gone), std::tie(after, come)})
      for (const std::uint32_t index : indexes)
        if (const auto id = std::uint32_t(outline.entries[index].id); !asBefore.has(id))
          renamed.push_back(id);
  }

  /// Those that have one identity.
  std::vector<Pair> lasting;
  /// The identities that only one side has, or that have another name on each.
  std::vector<std::uint32_t> renamed;
};

std::vector<Run> findGaps(const trace::Renderer& renderer, const Outline& before,
                          const Outline& after, std::span<const trace::ItemId> kept) {
  const std::vector<Run> runs = commonRuns(before.versions, after.versions);
  Differences differences(renderer, before, after, runs);
  for (const trace::ItemId id : kept)
    differences.renamed.push_back(std::uint32_t(id));
  const Identities notable(std::move(differences.renamed));
  const auto isNotable = [&](std::uint32_t id) { return notable.has(id); };

  std::vector<Run> gaps;
  Pair next;
  Pair numbers;
  for (const Run& run : runs) {
    for (; next.before < run.before; ++next.before)
      numbers.before += before.entries[next.before].isNumbered ? 1 : 0;
    for (; next.after < run.after; ++next.after)
      numbers.after += after.entries[next.after].isNumbered ? 1 : 0;
    for (const std::uint32_t end = run.before + run.size; next.before < end;) {
      const Pair start = next;
      const Outline::Entry& first = before.entries[start.before];
      // The comment of a label stays in its column, so more than its number would change.
      bool stays = !isBoundary(before, start.before) || start.before == 0 || start.after == 0 ||
                   (first.isNumbered && differInWidth(numbers));
      do {
        const Outline::Entry& entry = before.entries[next.before];
        stays = stays || entry.isPinned || isNotable(std::uint32_t(entry.id)) ||
                std::ranges::any_of(operandsOf(entry), isNotable);
        numbers = {numbers.before + entry.isNumbered, numbers.after + entry.isNumbered};
        next = {next.before + 1, next.after + 1};
      } while (next.before < end && !isBoundary(before, next.before));
      if (stays || !isBoundary(before, next.before) || !isBoundary(after, next.after))
        continue;
      if (gaps.empty() || gaps.back().before + gaps.back().size != start.before ||
          gaps.back().after + gaps.back().size != start.after)
        gaps.push_back({start});
      gaps.back().size += next.before - start.before;
    }
  }
  closeCrossed(gaps, differences.lasting);
  return gaps;
}

/// What the items outside the gaps use.
Identities usedAround(const Outline& before, const Outline& after, std::span<const Run> gaps) {
  std::vector<Run> all(gaps.begin(), gaps.end());
  all.push_back({{std::uint32_t(before.entries.size()), std::uint32_t(after.entries.size())}});
  const auto [old, now] = outsideOf(all);
  std::vector<std::uint32_t> used;
  for (const auto& [outline, indexes] : {std::tie(before, old), std::tie(after, now)})
    for (const std::uint32_t index : indexes)
      std::ranges::copy(operandsOf(outline.entries[index]), std::back_inserter(used));
  return Identities(std::move(used));
}

/// Gathers the parts of one side, in order.
struct Cutter {
  explicit Cutter(const Outline& whole) : outline(whole) {}

  void add(std::uint32_t index, std::uint32_t itsNumber, bool hasLines) {
    parts.push_back({outline.versions[index], itsNumber, hasLines});
    positions.push_back(index);
  }
  void keepUpTo(std::uint32_t end) {
    for (; next < end; ++next) {
      add(next, number, true);
      number += outline.entries[next].isNumbered ? 1 : 0;
      lines += outline.entries[next].lines;
    }
  }

  const Outline& outline;
  std::vector<Part> parts;
  std::vector<std::uint32_t> positions;
  std::uint32_t next = 0;
  std::uint32_t number = 0;
  std::uint32_t lines = 0;
};

} // namespace

bool Narrower::load(trace::StepNumber before, trace::StepNumber after) {
  const trace::Renderer renderer(trace_, unit_, trace::Language::Ir);
  std::array<State, 2> loaded{
      {{trace_.revisionAt(unit_, before)}, {trace_.revisionAt(unit_, after)}}};
  if (trace_.command().origin == trace::Origin::Log ||
      std::ranges::any_of(loaded, [](const State& state) {
        return !state.revision || !state.revision->exists ||
               state.revision->language != trace::Language::Ir;
      }))
    return false;
  std::shared_ptr<const Outline> nearest = states_[1].outline;
  for (State& state : loaded)
    if (const auto* known = std::ranges::find(states_, state.revision, &State::revision);
        known != states_.end())
      nearest = state.outline = known->outline;
  for (State& state : loaded) {
    if (state.revision == loaded[0].revision)
      state.outline = loaded[0].outline;
    if (state.outline)
      continue;
    std::vector<std::uint32_t> items = trace_.state(unit_, state.revision->step).items;
    if (items.size() < limits_.fewestItems)
      return false;
    const Outline none;
    nearest = state.outline =
        std::make_shared<const Outline>(renderer, std::move(items), nearest ? *nearest : none);
  }
  states_ = std::move(loaded);
  return true;
}

std::optional<Narrowed> Narrower::render(std::span<const Run> gaps) const {
  std::array sides{Cutter(outline(Side::Before)), Cutter(outline(Side::After))};
  auto& [before, after] = sides;
  const std::size_t all = before.outline.entries.size() + after.outline.entries.size();
  std::size_t kept = all;
  for (const Run& gap : gaps)
    kept -= 2 * std::size_t(gap.size);
  if (100 * kept > limits_.mostPercentKept * all)
    return std::nullopt;

  Narrowed narrowed;
  const Identities used = usedAround(before.outline, after.outline, gaps);
  for (const Run& run : gaps) {
    before.keepUpTo(run.before);
    after.keepUpTo(run.after);
    Narrowed::Gap gap{run, {before.lines, after.lines}};
    std::uint32_t numbered = 0;
    for (std::uint32_t offset = 0; offset < run.size; ++offset) {
      const Outline::Entry& entry = before.outline.entries[run.before + offset];
      if (offset == 0 || (entry.isNumbered && numbered == 0) || used.has(std::uint32_t(entry.id)))
        for (Cutter& side : sides)
          side.add(side.next + offset, side.number + numbered, false);
      numbered += entry.isNumbered ? 1 : 0;
      gap.lines += entry.lines;
      gap.debugLines += entry.kind == ItemKind::Debug ? entry.lines : 0;
    }
    narrowed.gaps.push_back(gap);
    for (Cutter& side : sides) {
      side.next += run.size;
      side.number += numbered;
    }
  }
  for (std::size_t index = 0; index < sides.size(); ++index) {
    Cutter& side = sides.at(index);
    side.keepUpTo(side.outline.entries.size());
    Narrowed::Side& made = index == 0 ? narrowed.before : narrowed.after;
    made = {trace::Renderer(trace_, unit_, trace::Language::Ir).renderParts(side.parts),
            std::move(side.positions)};
    made.excerpt.step = states_.at(index).revision->step;
    // Only the whole state knows when such a global was last renumbered.
    if (std::ranges::count(made.excerpt.unnamedGlobals, trace::ItemId::None,
                           &trace::UnnamedGlobal::id) != 0)
      return std::nullopt;
  }
  return narrowed;
}

std::optional<Narrowed> Narrower::cut(trace::StepNumber before, trace::StepNumber after,
                                      std::span<const trace::ItemId> kept) {
  if (!load(before, after))
    return std::nullopt;
  return render(findGaps(trace::Renderer(trace_, unit_, trace::Language::Ir), outline(Side::Before),
                         outline(Side::After), kept));
}

std::optional<Narrowed> Narrower::compare(trace::StepNumber before, trace::StepNumber after,
                                          const Options& options, const Wishes& wishes) {
  if (!load(before, after))
    return std::nullopt;
  std::vector<Run> gaps = findGaps(trace::Renderer(trace_, unit_, trace::Language::Ir),
                                   outline(Side::Before), outline(Side::After), wishes.kept);
  while (std::optional<Narrowed> narrowed = render(gaps)) {
    if (wishes.edit) {
      wishes.edit(narrowed->before.excerpt);
      wishes.edit(narrowed->after.excerpt);
    }
    narrowed->diff = diff::compare(narrowed->before.excerpt, narrowed->after.excerpt, options);
    std::vector<Pair> pairs;
    for (std::size_t index = 0; index < narrowed->diff.beforeItems.size(); ++index)
      if (const std::optional<std::uint32_t> other = narrowed->diff.beforeItems[index].other)
        pairs.push_back({narrowed->before.positions[index], narrowed->after.positions[*other]});
    if (!closeCrossed(gaps, pairs))
      return narrowed;
  }
  return std::nullopt;
}

} // namespace irstep::diff
