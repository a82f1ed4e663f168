#include "core/trace/trace.h"

#include "core/text/pass_traits.h"
#include "core/trace/container.h"
#include "core/trace/renderer.h"
#include "core/trace/replacements.h"

#include <algorithm>
#include <numeric>

namespace irstep::trace {
namespace {

std::vector<std::uint32_t> expand(std::span<const std::uint32_t> runs, std::uint32_t size,
                                  const std::vector<std::uint32_t>& previous) {
  std::vector<std::uint32_t> items(size);
  auto out = items.begin();
  for (std::size_t word = 0; word < runs.size(); word += 2) {
    const std::uint32_t start = runs[word];
    const std::uint32_t count = runs[word + 1];
    if (start & fromPreviousState)
      std::copy_n(previous.begin() + (start & ~fromPreviousState), count, out);
    else
      std::iota(out, out + count, start);
    out += count;
  }
  return items;
}

/// The items at each end of a state that it keeps from the one before, and the runs between.
struct Ends {
  Ends(std::span<const std::uint32_t> runs, std::uint32_t previousSize) : between(runs) {
    if (!between.empty() && between[0] == fromPreviousState) {
      head = between[1];
      between = between.subspan(2);
    }
    if (!between.empty() && head + between.back() <= previousSize &&
        between.last(2)[0] == ((previousSize - between.back()) | fromPreviousState)) {
      tail = between.back();
      between = between.first(between.size() - 2);
    }
  }

  std::uint32_t head = 0;
  std::uint32_t tail = 0;
  std::span<const std::uint32_t> between;
};

} // namespace

std::size_t Trace::footprint() const {
  const auto bytesOf = [](const auto& list) { return list.capacity() * sizeof(list.front()); };
  std::size_t bytes = bytesOf(steps_) + bytesOf(strings_) + bytesOf(items_) + bytesOf(rewrites_);
  for (const std::shared_ptr<const std::string>& frame : frames_)
    bytes += frame->capacity();
  for (const StoredUnit& stored : storedUnits_)
    bytes += bytesOf(stored.states) + bytesOf(stored.visits);
  return bytes;
}

std::span<const UnitId> Trace::changedUnits(StepNumber step) const {
  const std::uint32_t end = changeEnds_.at(step);
  const std::uint32_t begin = step == 0 ? 0 : changeEnds_[step - 1];
  return std::span(changes_).subspan(begin, end - begin);
}

std::optional<UnitId> Trace::findUnit(std::string_view name) const {
  const auto [first, last] = bearers_.equal_range(name);
  const auto found = std::ranges::min_element(first, last, {}, [&](const auto& bearer) {
    return std::pair(unit(bearer.second).name != name, bearer.second);
  });
  return found == last ? std::nullopt : std::optional(found->second);
}

std::vector<StepNumber> Trace::stepsOf(UnitId id) const {
  std::vector<StepNumber> result = storedUnits_.at(std::size_t(id)).visits;
  for (const Revision& revision : unit(id).revisions)
    if (revision.changed)
      result.push_back(revision.step);
  for (const StepNumber step : moduleSteps_)
    if (const Revision* revision = revisionAt(id, step); revision && revision->exists)
      result.push_back(step);
  std::ranges::sort(result);
  result.erase(std::unique(result.begin(), result.end()), result.end());
  return result;
}

const Revision* Trace::revisionAt(UnitId id, StepNumber step) const {
  const std::vector<Revision>& revisions = unit(id).revisions;
  const auto next = std::ranges::upper_bound(revisions, step, {}, &Revision::step);
  return next == revisions.begin() ? nullptr : &*std::prev(next);
}

std::vector<std::uint32_t> Trace::itemsOf(UnitId id, std::size_t revision) const {
  const std::vector<StoredState>& states = storedUnits_[std::size_t(id)].states;
  const std::size_t last = storedUnits_[std::size_t(id)].revisionStates[revision];
  std::size_t first = last;
  while (!states[first].standsAlone)
    --first;
  std::vector<std::uint32_t> current;
  for (const StoredState& state : std::span(states).subspan(first, last - first + 1))
    current = expand(state.runs, state.size, current);
  return current;
}

Snapshot Trace::snapshot(UnitId id, StepNumber step) const {
  const Revision* revision = revisionAt(id, step);
  if (!revision)
    return {};
  if (!revision->exists)
    return {.language = revision->language};
  const Revision* first = unit(id).revisions.data();
  Snapshot result = Renderer(*this, id, revision->language).render(itemsOf(id, revision - first));
  result.step = revision->step;
  result.replacements = replacements_;
  if (std::ranges::count(result.unnamedGlobals, ItemId::None, &UnnamedGlobal::id) != 0) {
    while (revision != first && !mayRenumberGlobals(revision->step))
      --revision;
    result.renumberedAt = revision->step;
  }
  return result;
}

/// Numbers shift only when a global or a function comes, goes or moves.
bool Trace::mayRenumberGlobals(StepNumber step) const {
  const Revision* globals = revisionAt(UnitId::Globals, step);
  if (!globals)
    return steps_.at(step).scope == Scope::Module;
  return globals->step == step || std::ranges::any_of(changedUnits(step), [&](UnitId id) {
           const Revision* before = revisionAt(id, step - 1);
           return !before || before->exists != revisionAt(id, step)->exists;
         });
}

std::string_view Trace::definition(std::string_view key) const {
  if (const auto found = definitions_.find(key); found != definitions_.end())
    return found->second;
  if (const auto index = debugIndexOf(key); index && *index < debugDefinitions_.size())
    return strings_[debugDefinitions_[*index].second];
  return {};
}

std::optional<Replacement> Trace::replacement(ItemId item) const {
  return replacements_ ? replacements_->lastOf(item, StepNumber(steps_.size())) : std::nullopt;
}

std::span<const Decision> Trace::decisions(StepNumber step) const {
  return std::ranges::equal_range(decisions_, step, {}, &Decision::step);
}

std::vector<Fact> Trace::factsOf(const Decision& decision) const {
  std::vector<Fact> facts;
  for (auto words = decision.storedFacts; !words.empty(); words = words.subspan(wordsPerFact))
    facts.push_back({strings_[words[0]], strings_[words[1]], strings_[words[2]], ItemId(words[3]),
                     Verdict(words[4])});
  return facts;
}

const Explanation* Trace::explanation(StepNumber step, UnitId id) const {
  const auto ofStep = std::ranges::equal_range(explanations_, step, {}, &Explanation::step);
  const auto found = std::ranges::find(ofStep, id, &Explanation::unit);
  return found == ofStep.end() ? nullptr : &*found;
}

std::span<const Rewrite> Trace::rewrites(StepNumber step, UnitId id) const {
  return std::ranges::equal_range(rewrites_, std::pair(step, id), {}, [](const Rewrite& each) {
    return std::pair(each.step, each.unit);
  });
}

bool Trace::endsItsStep(const Rewrite& rewrite) const {
  return !rewrite.stage && (&rewrite == &rewrites_.back() || (&rewrite + 1)->number == 1);
}

bool Trace::failedInSelector(StepNumber step) const {
  const Step& last = steps_.at(step);
  return last.failed && failure_->kind == FailureKind::FatalError &&
         last.scope == Scope::Function && command_.tool == "llc" &&
         traits::selectOnDags.has(last.pass);
}

State Trace::state(UnitId id, StepNumber step) const {
  const Revision* revision = revisionAt(id, step);
  if (!revision || !revision->exists)
    return {};
  return {revision->language, itemsOf(id, revision - unit(id).revisions.data())};
}

Splice Trace::advance(UnitId id, std::optional<StepNumber> from, StepNumber to,
                      std::vector<std::uint32_t>& items) const {
  const StoredUnit& stored = storedUnits_.at(std::size_t(id));
  const auto endOf = [&](std::optional<StepNumber> step) {
    const Revision* revision = step ? revisionAt(id, *step) : nullptr;
    return stored.states.begin() +
           (revision ? stored.revisionStates[revision - unit(id).revisions.data()] + 1 : 0);
  };
  const std::span states(endOf(from), endOf(to));
  std::uint32_t head = items.size();
  std::uint32_t tail = states.empty() ? 0 : items.size();
  for (std::uint32_t size = items.size(); const StoredState& state : states) {
    const Ends ends(state.runs, std::exchange(size, state.size));
    head = std::min(head, ends.head);
    tail = std::min(tail, ends.tail);
  }
  Splice splice{head, {items.begin() + head, items.end() - tail}};
  for (const StoredState& state : states) {
    const Ends ends(state.runs, items.size());
    const auto middle = expand(ends.between, state.size - ends.head - ends.tail, items);
    items.insert(items.erase(items.begin() + ends.head, items.end() - ends.tail), middle.begin(),
                 middle.end());
  }
  splice.after.assign(items.begin() + head, items.end() - tail);
  return splice;
}

State Trace::stateAfter(const Rewrite& rewrite, const State* before) const {
  if (endsItsStep(rewrite))
    return state(rewrite.unit, rewrite.step);
  if (before)
    return {rewrite.storedLanguage, expand(rewrite.storedRuns, rewrite.storedSize, before->items)};
  State result{rewrite.storedLanguage};
  const Rewrite* first = &rewrite;
  while (!first->startsFromStep())
    --first;
  for (const Rewrite& each : std::span(first, &rewrite + 1))
    result.items = expand(each.storedRuns, each.storedSize, result.items);
  return result;
}

std::vector<ItemText> Trace::textsOf(const State& state,
                                     std::span<const std::uint32_t> positions) const {
  return Renderer(*this, UnitId::Globals, state.language).renderSome(state.items, positions);
}

Snapshot Trace::snapshotAfter(const Rewrite& rewrite) const {
  if (endsItsStep(rewrite))
    return snapshot(rewrite.unit, rewrite.step);
  Snapshot result =
      Renderer(*this, rewrite.unit, rewrite.storedLanguage).render(stateAfter(rewrite).items);
  result.step = rewrite.step;
  result.replacements = replacements_;
  return result;
}

Snapshot Trace::snapshotBefore(const Rewrite& rewrite) const {
  Snapshot result = rewrite.startsFromStep() ? snapshot(rewrite.unit, rewrite.step - 1)
                                             : snapshotAfter(*(&rewrite - 1));
  // So that the step's replacements count as lying between the two.
  result.step = std::min(result.step, rewrite.step - 1);
  return result;
}

Snapshot Trace::resultOf(const Explanation& explanation) const {
  if (explanation.agreement == Agreement::TwinFailed)
    return {};
  const Revision* before = revisionAt(explanation.unit, explanation.step - 1);
  if (explanation.storedResult.empty() || !before)
    return snapshot(explanation.unit, explanation.step);
  return Renderer(*this, explanation.unit, before->language).render(explanation.storedResult);
}

} // namespace irstep::trace
