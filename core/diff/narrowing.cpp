#include "core/diff/narrowing.h"

#include "core/trace/origin.h"

#include <bitset>
#include <unordered_set>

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

bool isCode(const Outline::Entry& entry) {
  return entry.kind == ItemKind::Instruction || entry.kind == ItemKind::Debug;
}

/// Whether a block, or an item that is in none, starts there.
bool isBoundary(const Outline& outline, std::uint32_t index) {
  return index == outline.entries.size() ||
         (!isCode(outline.entries[index]) && outline.entries[index].kind != ItemKind::BlockInfo);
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
    if (before.language != trace::Language::Ir) {
      for (const auto& [outline, indexes] : {std::tie(before, gone), std::tie(after, come)})
        for (const std::uint32_t index : indexes)
          for (const std::uint32_t name : operandsOf(outline.entries[index]))
            renamed.insert(renamed.end(), {name | 1, name & ~1U});
      return;
    }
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
  /// The identities that only one side has, or that have another name on each. Outside IR, the
  /// names in the items that differ.
  std::vector<std::uint32_t> renamed;
};

/// Goes through the items that two states have in common, and finds those that can be left out.
class GapFinder {
public:
  enum class Grain : std::uint8_t { Blocks, Lines };

  GapFinder(const Outline& before, const Outline& after, std::vector<std::uint32_t> notable,
            Grain grain)
      : before_(before), after_(after), notable_(std::move(notable)), grain_(grain) {}

  void take(const Run& run) {
    for (; next_.before < run.before; ++next_.before)
      pass(before_.entries[next_.before], numbers_.before, labels_.before);
    for (; next_.after < run.after; ++next_.after)
      pass(after_.entries[next_.after], numbers_.after, labels_.after);
    for (const std::uint32_t end = run.before + run.size; next_.before < end;)
      takeBlock(end);
  }

  std::vector<Run> gaps;

private:
  /// A shorter stretch within a block saves nothing.
  static constexpr std::uint32_t shortestStretch = 4;

  static void pass(const Outline::Entry& entry, std::uint32_t& number, std::uint32_t& label) {
    number += entry.isNumbered ? 1 : 0;
    label = entry.kind == ItemKind::Block ? std::uint32_t(entry.id) : label;
  }

  /// Outside IR, a name needs its definitions, and one use to show that it was not renumbered.
  bool mustStay(const Outline::Entry& entry) {
    const bool isIr = before_.language == trace::Language::Ir;
    bool stays = entry.isPinned || (isIr && notable_.has(std::uint32_t(entry.id)));
    for (const std::uint32_t operand : operandsOf(entry))
      if (notable_.has(operand))
        stays |= isIr || operand % 2 == 1 ||
                 (entry.kind != ItemKind::Debug && shown_.insert(operand).second);
    return stays;
  }

  /// Up to `next_`, but for a line at each end, so that the frame of the block stays.
  void noteStretch(Pair start) {
    if (const std::uint32_t size = next_.before - start.before;
        size >= shortestStretch + 2 && grain_ == Grain::Lines && labels_.before == labels_.after)
      gaps.push_back({{start.before + 1, start.after + 1}, size - 2});
  }

  /// As much of it as lies before `end`.
  void takeBlock(std::uint32_t end) {
    const Pair start = next_;
    // The comment of a label stays in its column, so more than its number would change.
    bool stays = !isBoundary(before_, start.before) || start.before == 0 || start.after == 0 ||
                 (before_.entries[start.before].isNumbered && differInWidth(numbers_));
    Pair stretch = start;
    do {
      const Outline::Entry& entry = before_.entries[next_.before];
      const bool staysItself = mustStay(entry);
      stays |= staysItself;
      if (staysItself || !isCode(entry)) {
        noteStretch(stretch);
        stretch = {next_.before + 1, next_.after + 1};
      }
      pass(entry, numbers_.before, labels_.before);
      pass(entry, numbers_.after, labels_.after);
      next_ = {next_.before + 1, next_.after + 1};
    } while (next_.before < end && !isBoundary(before_, next_.before));
    if (stays || !isBoundary(before_, next_.before) || !isBoundary(after_, next_.after))
      return noteStretch(stretch);
    if (gaps.empty() || gaps.back().before + gaps.back().size != start.before ||
        gaps.back().after + gaps.back().size != start.after)
      gaps.push_back({start});
    gaps.back().size += next_.before - start.before;
  }

  const Outline& before_;
  const Outline& after_;
  Identities notable_;
  Grain grain_;
  std::unordered_set<std::uint32_t> shown_;
  Pair next_;
  /// How many items ahead of those take a number, and the identities of their blocks.
  Pair numbers_;
  Pair labels_;
};

std::vector<Run> findGaps(const trace::Renderer& renderer, const Outline& before,
                          const Outline& after, std::span<const trace::ItemId> kept,
                          GapFinder::Grain grain) {
  const std::vector<Run> runs = commonRuns(before.versions, after.versions);
  Differences differences(renderer, before, after, runs);
  for (const trace::ItemId id : kept)
    differences.renamed.push_back(std::uint32_t(id));
  GapFinder finder(before, after, std::move(differences.renamed), grain);
  for (const Run& run : runs)
    finder.take(run);
  closeCrossed(finder.gaps, differences.lasting);
  return std::move(finder.gaps);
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
  std::array<State, 2> loaded;
  for (std::size_t side = 0; const trace::StepNumber step : {before, after}) {
    const trace::Revision* revision = trace_.revisionAt(unit_, step);
    if (trace_.command().origin == trace::Origin::Log || !revision || !revision->exists ||
        revision->language != trace::Language::Ir)
      return false;
    loaded.at(side++) = {revision, revision->step};
  }
  std::shared_ptr<const Outline> nearest = states_[1].outline;
  for (State& state : loaded)
    if (const auto* known = std::ranges::find(states_, state.source, &State::source);
        known != states_.end())
      nearest = state.outline = known->outline;
  for (State& state : loaded) {
    if (state.source == loaded[0].source)
      state.outline = loaded[0].outline;
    if (state.outline)
      continue;
    trace::State stored = trace_.state(unit_, state.step);
    if (stored.items.size() < limits_.fewestItems)
      return false;
    const Outline none;
    nearest = state.outline = std::make_shared<const Outline>(
        renderer, std::move(stored),
        nearest && nearest->language == trace::Language::Ir ? *nearest : none);
  }
  states_ = std::move(loaded);
  return true;
}

bool Narrower::load(const trace::Rewrite& rewrite) {
  const trace::Rewrite* earlier = rewrite.number == 1 ? nullptr : &rewrite - 1;
  if (rewrite.startsFromStep() && (earlier || rewrite.stage))
    return false;
  std::shared_ptr<const Outline> before =
      earlier && states_[1].source == earlier ? states_[1].outline : nullptr;
  const trace::State stored = before    ? before->state()
                              : earlier ? trace_.stateAfter(*earlier)
                                        : trace_.state(unit_, rewrite.step - 1);
  trace::State later = trace_.stateAfter(rewrite, &stored);
  if (later.language != stored.language || later.language == trace::Language::Assembly ||
      std::min(stored.items.size(), later.items.size()) <= limits_.fewestItems)
    return false;
  const trace::Renderer renderer(trace_, unit_, stored.language);
  if (!before)
    before = std::make_shared<const Outline>(renderer, stored, Outline());
  // As in `Trace::snapshotBefore`, the step's replacements lie between the two.
  states_ = {{{earlier, rewrite.step - 1, before},
              {&rewrite, rewrite.step,
               std::make_shared<const Outline>(renderer, std::move(later), *before)}}};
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
  const Identities used = before.outline.language == trace::Language::Ir
                              ? usedAround(before.outline, after.outline, gaps)
                              : Identities({});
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
    made = {renderer().renderParts(side.parts), std::move(side.positions)};
    made.excerpt.step = states_.at(index).step;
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
  return render(findGaps(renderer(), outline(Side::Before), outline(Side::After), kept,
                         GapFinder::Grain::Blocks));
}

std::optional<Narrowed> Narrower::compare(trace::StepNumber before, trace::StepNumber after,
                                          const Options& options, const Wishes& wishes) {
  if (!load(before, after))
    return std::nullopt;
  return compare(findGaps(renderer(), outline(Side::Before), outline(Side::After), wishes.kept,
                          GapFinder::Grain::Blocks),
                 options, wishes);
}

std::optional<Narrowed> Narrower::compare(const trace::Rewrite& rewrite, const Options& options,
                                          const Wishes& wishes) {
  if (!load(rewrite))
    return std::nullopt;
  return compare(findGaps(renderer(), outline(Side::Before), outline(Side::After), wishes.kept,
                          GapFinder::Grain::Lines),
                 options, wishes);
}

std::optional<Narrowed> Narrower::compare(std::vector<Run> gaps, const Options& options,
                                          const Wishes& wishes) const {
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
