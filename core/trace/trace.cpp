#include "core/trace/trace.h"

#include "core/trace/container.h"
#include "core/trace/renderer.h"

#include <algorithm>
#include <numeric>

namespace irstep::trace {

std::span<const UnitId> Trace::changedUnits(StepNumber step) const {
  const std::uint32_t end = changeEnds_.at(step);
  const std::uint32_t begin = step == 0 ? 0 : changeEnds_[step - 1];
  return std::span(changes_).subspan(begin, end - begin);
}

std::optional<UnitId> Trace::findUnit(std::string_view name) const {
  auto found = std::ranges::find(units_, name, &Unit::name);
  if (found == units_.end())
    found = std::ranges::find_if(units_, [&](const Unit& unit) {
      return std::ranges::find(unit.formerNames, name) != unit.formerNames.end();
    });
  if (found == units_.end())
    return std::nullopt;
  return UnitId(found - units_.begin());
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
  std::size_t first = revision;
  while (!states[first].standsAlone)
    --first;
  std::vector<std::uint32_t> current;
  std::vector<std::uint32_t> previous;
  for (const StoredState& state : std::span(states).subspan(first, revision - first + 1)) {
    std::swap(current, previous);
    current.resize(state.size);
    auto out = current.begin();
    for (std::size_t word = 0; word < state.runs.size(); word += 2) {
      const std::uint32_t start = state.runs[word];
      const std::uint32_t count = state.runs[word + 1];
      if (start & fromPreviousState)
        std::copy_n(previous.begin() + (start & ~fromPreviousState), count, out);
      else
        std::iota(out, out + count, start);
      out += count;
    }
  }
  return current;
}

Snapshot Trace::snapshot(UnitId id, StepNumber step) const {
  const Revision* revision = revisionAt(id, step);
  if (!revision)
    return {};
  if (!revision->exists)
    return {.language = revision->language};
  return Renderer(*this, id, revision->language)
      .render(itemsOf(id, revision - unit(id).revisions.data()));
}

std::string_view Trace::definition(std::string_view key) const {
  if (const auto found = definitions_.find(key); found != definitions_.end())
    return found->second;
  for (const auto& [storedKey, text] : debugDefinitions_)
    if (strings_[storedKey] == key)
      return strings_[text];
  return {};
}

std::optional<Replacement> Trace::replacement(ItemId item) const {
  const auto found = std::find_if(replacements_.rbegin(), replacements_.rend(),
                                  [&](const auto& entry) { return entry.first == item; });
  if (found == replacements_.rend())
    return std::nullopt;
  return found->second;
}

} // namespace irstep::trace
