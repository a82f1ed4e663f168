#include "core/diff/history.h"

#include "core/diff/alignment.h"
#include "core/diff/walk.h"
#include "core/trace/replacements.h"

#include <array>
#include <memory>
#include <stdexcept>

namespace irstep::diff {
namespace {

using trace::Place;
using trace::StepNumber;

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos)
    return {};
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::string plainTextOf(const Listing& listing, std::uint32_t index, const Options& options) {
  const trace::Item& item = listing.item(index);
  std::string text;
  for (std::uint32_t line = item.firstLine; line < item.firstLine + item.lineCount; ++line) {
    const Cell cell = cellOf(listing, line, options.hideDebugInfo);
    const std::string_view shown =
        trimmed(std::string_view(cell.text).substr(0, predecessorsAt(cell.text)));
    if (!shown.empty())
      text.append(text.empty() ? "" : "\n").append(shown);
  }
  return item.lineCount == 0 ? item.name : text;
}

/// What the step did to an item by itself; none if nothing.
std::optional<EventKind> eventOf(const Passage& passage, const Passage::Item& item) {
  if (passage.step == 0)
    return EventKind::Input;
  if (item.earlier == absent)
    return passage.translates ? EventKind::TranslatedIn : EventKind::Created;
  if (item.moved)
    return item.changed ? EventKind::MovedAndChanged : EventKind::Moved;
  return item.changed ? std::optional(EventKind::Changed) : std::nullopt;
}

/// Finds the relatives of one item, and then tells their events in order.
class Chronicle {
public:
  Chronicle(const Genealogy& genealogy, const trace::Replacements* replacements,
            const Options& options, std::stop_token stop)
      : genealogy_(genealogy), trace_(genealogy.trace()), replacements_(replacements),
        options_(options), stop_(std::move(stop)), walk_(genealogy, options) {}

  History write(const Place& start, StepNumber asked) {
    const auto first = members_.try_emplace(keyOf(start)).first;
    // Each only adds members on the side to which it is going.
    for (auto member = first; !stop_.stop_requested(); --member) {
      addOrigins(placeOf(member->first), member->second.path);
      if (member == members_.begin())
        break;
    }
    for (auto member = first; member != members_.end() && !stop_.stop_requested(); ++member)
      if (member->first.side == Side::After)
        addHeirs(placeOf(member->first), member->second.path, asked);
    for (auto member = members_.begin(); member != members_.end() && !stop_.stop_requested();
         ++member)
      if (member->first.side == Side::After)
        tellLife(placeOf(member->first), member->second);
      else
        tellEnd(member->first, member->second);
    addTexts();
    return {std::move(events_)};
  }

private:
  /// An item after a step, or on the side before, one that the step ended.
  struct Key {
    StepNumber step = 0;
    Side side = Side::After;
    trace::UnitId unit{};
    std::uint32_t item = 0;

    auto operator<=>(const Key&) const = default;
  };
  struct Member {
    Path path;
    /// Its last so far.
    std::uint32_t event = absent;
    bool hasHeirs = false;
  };

  static Key keyOf(const Place& place) { return {place.step, Side::After, place.unit, place.item}; }
  static Place placeOf(const Key& key) { return {key.unit, key.step, key.item}; }

  /// Tells whether it is a member now.
  bool add(const Place& place, std::optional<Path> path) {
    if (!path || place.item >= walk_.into(place.unit, place.step).items.size())
      return false;
    Path& best = members_.try_emplace(keyOf(place), Member{*path}).first->second.path;
    best = std::min(best, *path);
    return true;
  }

  void addOrigins(const Place& place, Path path) {
    Walk::findTies(walk_.into(place.unit, place.step), place.item, ties_);
    for (const Tie& tie : ties_)
      add(tie.origin, extendedBack(path, tie));
  }

  void addHeirs(const Place& place, Path path, StepNumber asked) {
    const Passage* next = walk_.outOf(place.unit, place.step);
    bool hasHeirs = false;
    for (const Place& heir : walk_.heirsOf(place)) {
      const Passage& passage = walk_.into(heir.unit, heir.step);
      if (heir.step <= asked || heir.item >= passage.items.size())
        continue;
      Walk::findTies(passage, heir.item, ties_);
      for (const Tie& tie : ties_)
        if (tie.origin == place && add(heir, extendedOn(path, tie)))
          hasHeirs |= &passage == next && tie.kinship != trace::Kinship::Carries;
    }
    if (next && next->later[place.item] == absent && !(hasHeirs && next->translates))
      members_[{next->step, Side::Before, place.unit, place.item}] = {path, absent, hasHeirs};
  }

  void tellLife(const Place& place, Member& member) {
    const Passage& passage = walk_.into(place.unit, place.step);
    const Passage::Item& item = passage.items[place.item];
    Event event{.step = place.step,
                .line = item.line,
                .unit = place.unit,
                .item = place.item,
                .path = member.path};
    Walk::findTies(passage, place.item, ties_);
    for (const Tie& tie : ties_) {
      const auto origin = members_.find(keyOf(tie.origin));
      if (origin == members_.end())
        continue;
      const bool isPartner = item.earlier != absent && &tie == ties_.data();
      if (isPartner) {
        member.event = origin->second.event;
        event.byContent = item.byContent;
      }
      if (!isPartner || item.isRebuilt)
        event.origins.push_back({origin->second.event, tie.kinship, tie.inferred});
    }
    const std::optional<EventKind> kind = eventOf(passage, item);
    if (!kind && (event.origins.empty() || !genealogy_.hasLineage()) && member.event != absent)
      return;
    event.kind = kind.value_or(EventKind::TookOver);
    member.event = events_.size();
    events_.push_back(std::move(event));
  }

  void tellEnd(const Key& key, const Member& member) {
    const Passage& passage = walk_.into(key.unit, key.step);
    const Place last{key.unit, *passage.previous, key.item};
    events_.push_back({.step = key.step,
                       .kind = passage.translates ? EventKind::TranslatedOut : EventKind::Removed,
                       .side = Side::Before,
                       .line = walk_.into(last.unit, last.step).items[last.item].line,
                       .unit = key.unit,
                       .item = key.item,
                       .path = member.path,
                       .hasHeirs = member.hasHeirs});
  }

  /// Renders only the instructions that are wanted: whole states would take most of the time.
  void addTexts() {
    std::map<std::pair<trace::UnitId, StepNumber>, std::map<std::uint32_t, std::vector<Event*>>>
        all;
    for (Event& event : events_)
      all[{event.unit, event.step - (event.side == Side::Before ? 1 : 0)}][event.item].push_back(
          &event);
    for (const auto& [revision, wanted] : all) {
      const auto [unit, step] = revision;
      const trace::State state = trace_.state(unit, step);
      std::vector<std::uint32_t> positions;
      for (const auto& [item, events] : wanted)
        if (item < state.items.size())
          positions.push_back(item);
      const std::vector<trace::ItemText> texts = trace_.textsOf(state, positions);
      auto text = texts.begin();
      for (const auto& [item, events] : wanted) {
        const trace::ItemText* found = text == texts.end() ? nullptr : &*text++;
        std::string shown;
        if (found && found->kind == trace::ItemKind::Instruction) {
          trace::Snapshot alone{.exists = true, .language = state.language};
          alone.append(found->id, found->kind, "", found->text);
          shown = plainTextOf(Listing(alone), 0, options_);
        } else {
          shown = plainTextOf(stateOf(unit, step).listing, item, options_);
        }
        for (Event* event : events) {
          event->text = shown;
          if (event->kind == EventKind::Removed && found && state.language == trace::Language::Ir)
            event->replacedBy = successorOf(unit, found->id, event->step);
        }
      }
    }
  }

  const ListedState& stateOf(trace::UnitId unit, StepNumber step) {
    if (!state_ || state_->unit != unit || state_->step != step)
      state_.emplace(trace_, unit, step);
    return *state_;
  }

  /// A replacement can itself be replaced before the step is over, so this follows the chain.
  std::optional<Successor> successorOf(trace::UnitId unit, trace::ItemId id, StepNumber removedAt) {
    const auto first = replacements_ ? replacements_->lastOf(id, removedAt) : std::nullopt;
    const trace::Revision* revision = first ? trace_.revisionAt(unit, first->step) : nullptr;
    if (!revision)
      return std::nullopt;
    const StepNumber step = first->step;
    const ListedState& state = stateOf(unit, revision->step);
    const std::vector<trace::Item>& items = state.snapshot.items;
    const auto find = [&](trace::ItemId by) {
      return std::ranges::find(items, by, &trace::Item::id);
    };
    const trace::Replacement heir =
        replacements_->follow(id, step, [&](trace::ItemId by) { return find(by) != items.end(); })
            .value_or(*first);
    if (heir.by == trace::ItemId::None)
      return heir.text.empty() ? std::nullopt
                               : std::optional(Successor{step, std::string(heir.text)});
    const auto index = std::uint32_t(find(heir.by) - items.begin());
    if (index == items.size())
      return std::nullopt;
    return Successor{step, plainTextOf(state.listing, index, options_),
                     walk_.into(unit, revision->step).items[index].line};
  }

  const Genealogy& genealogy_;
  const trace::Trace& trace_;
  /// Null if the trace has none.
  const trace::Replacements* replacements_;
  Options options_;
  std::stop_token stop_;
  Walk walk_;
  std::vector<Tie> ties_;
  std::map<Key, Member> members_;
  std::vector<Event> events_;
  std::optional<ListedState> state_;
};

} // namespace

std::optional<History> historyOf(const Genealogy& genealogy, trace::UnitId unit, StepNumber step,
                                 std::uint32_t line, const Options& options,
                                 const std::stop_token& stop) {
  const trace::Snapshot snapshot = genealogy.trace().snapshot(unit, step);
  if (line >= snapshot.lines.size())
    throw std::out_of_range("the function has no such line after that step");
  History history = Chronicle(genealogy, snapshot.replacements.get(), options, stop)
                        .write({unit, snapshot.step, snapshot.lines[line].item}, step);
  if (stop.stop_requested())
    return std::nullopt;
  return history;
}

std::optional<std::vector<Touch>> blame(const trace::Trace& trace, trace::UnitId unit,
                                        StepNumber step, const Options& options,
                                        const std::stop_token& stop) {
  const trace::Snapshot snapshot = trace.snapshot(unit, step);
  std::vector<std::uint32_t> items(snapshot.lines.size());
  std::ranges::transform(snapshot.lines, items.begin(), &trace::Line::item);
  std::vector<Touch> touches(items.size());
  const Genealogy genealogy(trace);
  Walk walk(genealogy, options);
  std::size_t left = items.size();
  for (StepNumber at = snapshot.step; left != 0 && !stop.stop_requested();) {
    const Passage& passage = walk.into(unit, at);
    for (std::size_t line = 0; line < items.size(); ++line) {
      if (items[line] == absent)
        continue;
      const Passage::Item& item = passage.items[items[line]];
      items[line] = item.earlier;
      if (const std::optional<EventKind> kind = eventOf(passage, item)) {
        touches[line] = {at, *kind};
        items[line] = absent;
        --left;
      }
    }
    at = passage.previous.value_or(0);
  }
  if (stop.stop_requested())
    return std::nullopt;
  return touches;
}

std::optional<std::vector<StepCounts>> countsOf(const trace::Trace& trace, trace::UnitId unit,
                                                const Options& options, const std::stop_token& stop,
                                                StepNumber from) {
  const std::vector<trace::Revision> revisions = revisionsOf(trace, unit);
  const trace::Snapshot nothing;
  const Listing empty(nothing);
  std::vector<StepCounts> result;
  std::unique_ptr<ListedState> previous;
  Narrower narrower(trace, unit);
  for (std::size_t position = 0; position < revisions.size(); ++position) {
    if (stop.stop_requested())
      return std::nullopt;
    const trace::Revision& revision = revisions[position];
    if (revision.step < from || !revision.changed) {
      previous.reset();
      continue;
    }
    if (const auto narrowed = position == 0 ? std::nullopt
                                            : narrower.compare(revisions[position - 1].step,
                                                               revision.step, options)) {
      result.push_back({revision.step, narrowed->diff.counts});
      previous.reset();
      continue;
    }
    if (!previous && position != 0)
      previous = std::make_unique<ListedState>(trace, unit, revisions[position - 1].step);
    auto state = std::make_unique<ListedState>(trace, unit, revision.step);
    const Diff diff = compare(previous ? previous->listing : empty, state->listing, options);
    result.push_back({revision.step, diff.counts, diff.translated});
    previous = std::move(state);
  }
  return result;
}

std::string_view nameOf(EventKind kind) {
  constexpr std::array names{"input",   "created",        "translated in",
                             "changed", "moved",          "moved and changed",
                             "removed", "translated out", "took over"};
  return names.at(std::size_t(kind));
}

} // namespace irstep::diff
