#include "core/diff/history.h"

#include "core/diff/alignment.h"
#include "core/trace/replacements.h"

#include <array>
#include <memory>
#include <stdexcept>

namespace irstep::diff {
namespace {

using trace::StepNumber;

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos)
    return {};
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// One for each step. A step can store a unit twice: renumbered as it found it, then as it left it.
std::vector<trace::Revision> revisionsOf(const trace::Trace& trace, trace::UnitId unit) {
  std::vector<trace::Revision> revisions;
  for (trace::Revision revision : trace.unit(unit).revisions) {
    if (!revisions.empty() && revisions.back().step == revision.step) {
      revision.changed |= revisions.back().changed;
      revisions.pop_back();
    }
    revisions.push_back(revision);
  }
  return revisions;
}

/// One revision of a unit, read once for the diffs on both of its sides.
struct State {
  State(const trace::Trace& trace, trace::UnitId unit, const trace::Revision& stored)
      : revision(stored), snapshot(trace.snapshot(unit, stored.step)), listing(snapshot) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  /// The line that says most: a label and not the blank line above it, `define` and not a comment.
  [[nodiscard]] std::uint32_t lineOf(std::uint32_t index) const {
    const trace::Item& item = snapshot.items[index];
    for (std::uint32_t line = item.firstLine; line < item.firstLine + item.lineCount; ++line)
      if (!listing.tokensOfLine(line).empty() && !snapshot.lines[line].text.starts_with(';'))
        return line;
    return std::min<std::uint32_t>(item.firstLine, snapshot.lines.size() - 1);
  }

  [[nodiscard]] std::string textOf(std::uint32_t index, const Options& options) const {
    const trace::Item& item = snapshot.items[index];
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

  trace::Revision revision;
  trace::Snapshot snapshot;
  Listing listing;
};

/// The links from the items of one of two successive revisions to the other's.
std::vector<Link> linksBetween(const State& before, const State& after, Side from,
                               const Options& options) {
  const std::uint32_t size = (from == Side::Before ? before : after).listing.size();
  std::vector<Link> links(size);
  if (isTranslation(before.snapshot, after.snapshot))
    return links;
  if (!after.revision.changed && before.listing.size() == after.listing.size()) {
    for (std::uint32_t index = 0; index < size; ++index)
      links[index].other = index;
    return links;
  }
  Alignment alignment(before.listing, after.listing, options);
  return std::move(from == Side::Before ? alignment.beforeItems : alignment.afterItems);
}

std::optional<EventKind> eventOf(const Link& link) {
  if (link.moved)
    return link.changed ? EventKind::MovedAndChanged : EventKind::Moved;
  return link.changed ? std::optional(EventKind::Changed) : std::nullopt;
}

/// Why the items of `state` that have no link to `previous` are there.
EventKind originOf(const State* previous, const State& state) {
  if (state.revision.step == 0)
    return EventKind::Input;
  return previous && isTranslation(previous->snapshot, state.snapshot) ? EventKind::TranslatedIn
                                                                       : EventKind::Created;
}

/// Steps through the revisions of one unit, from the one that holds at some step.
class Walk {
public:
  Walk(const trace::Trace& trace, trace::UnitId unit, StepNumber step, const Options& options,
       std::stop_token stop)
      : trace_(trace), unit_(unit), options_(options), stop_(std::move(stop)),
        revisions_(revisionsOf(trace, unit)) {
    const auto next = std::ranges::upper_bound(revisions_, step, {}, &trace::Revision::step);
    if (next != revisions_.begin()) {
      position_ = next - revisions_.begin() - 1;
      start_ = load(position_);
    }
  }

  /// Null before the unit's first revision.
  [[nodiscard]] const State* start() const { return start_.get(); }

  /// Follows items of the start into the past. `note(slot, state, item, kind, byContent)` hears
  /// of each event, latest first, and tells whether to go on following that item.
  template <typename Note>
  void backward(std::vector<std::uint32_t> items, Note note) const {
    std::shared_ptr<const State> state = start_;
    std::size_t left = items.size();
    for (std::size_t position = position_; left != 0 && !stop_.stop_requested(); --position) {
      std::shared_ptr<const State> previous = position == 0 ? nullptr : load(position - 1);
      const std::vector<Link> links = previous
                                          ? linksBetween(*previous, *state, Side::After, options_)
                                          : std::vector<Link>(state->listing.size());
      for (std::size_t slot = 0; slot < items.size(); ++slot) {
        if (items[slot] == absent)
          continue;
        const Link& link = links[items[slot]];
        const auto kind = link.other ? eventOf(link) : originOf(previous.get(), *state);
        const bool goesOn = !kind || note(slot, *state, items[slot], *kind, link.byContent);
        items[slot] = goesOn ? link.other.value_or(absent) : absent;
        left -= items[slot] == absent ? 1 : 0;
      }
      state = std::move(previous);
    }
  }

  void forward(std::uint32_t item, History& history) const {
    std::shared_ptr<const State> state = start_;
    for (std::size_t position = position_ + 1;
         position < revisions_.size() && !stop_.stop_requested(); ++position) {
      std::shared_ptr<const State> next = load(position);
      const Link link = linksBetween(*state, *next, Side::Before, options_)[item];
      if (!link.other) {
        const bool translated = isTranslation(state->snapshot, next->snapshot);
        history.events.push_back(
            {next->revision.step, translated ? EventKind::TranslatedOut : EventKind::Removed,
             Side::Before, state->lineOf(item), state->textOf(item, options_)});
        if (!translated)
          history.replacedBy = successorOf(state->snapshot, item, next->revision.step);
        return;
      }
      item = *link.other;
      state = std::move(next);
      if (const auto kind = eventOf(link))
        history.events.push_back(eventAt(*state, item, *kind, link.byContent));
    }
  }

  [[nodiscard]] Event eventAt(const State& state, std::uint32_t item, EventKind kind,
                              bool byContent) const {
    return {state.revision.step,          kind,     Side::After, state.lineOf(item),
            state.textOf(item, options_), byContent};
  }

private:
  [[nodiscard]] std::shared_ptr<const State> load(std::size_t position) const {
    return std::make_shared<const State>(trace_, unit_, revisions_[position]);
  }

  /// A replacement can itself be replaced before the step is over, so this follows the chain.
  [[nodiscard]] std::optional<Successor>
  successorOf(const trace::Snapshot& last, std::uint32_t item, StepNumber removedAt) const {
    const trace::ItemId id = last.items[item].id;
    const auto first = last.replacements ? last.replacements->lastOf(id, removedAt) : std::nullopt;
    const trace::Revision* revision = first ? trace_.revisionAt(unit_, first->step) : nullptr;
    if (!revision)
      return std::nullopt;
    const StepNumber step = first->step;
    const State state(trace_, unit_, *revision);
    const std::vector<trace::Item>& items = state.snapshot.items;
    const auto find = [&](trace::ItemId by) {
      return std::ranges::find(items, by, &trace::Item::id);
    };
    const trace::Replacement heir =
        last.replacements
            ->follow(id, step, [&](trace::ItemId by) { return find(by) != items.end(); })
            .value_or(*first);
    if (heir.by == trace::ItemId::None)
      return heir.text.empty() ? std::nullopt
                               : std::optional(Successor{step, std::string(heir.text)});
    const auto index = std::uint32_t(find(heir.by) - items.begin());
    const bool isArgument = items[index].kind == trace::ItemKind::Argument;
    return Successor{step, state.textOf(index, options_), state.lineOf(isArgument ? 0 : index)};
  }

  const trace::Trace& trace_;
  trace::UnitId unit_;
  Options options_;
  std::stop_token stop_;
  std::vector<trace::Revision> revisions_;
  std::size_t position_ = 0;
  std::shared_ptr<const State> start_;
};

} // namespace

std::optional<History> historyOf(const trace::Trace& trace, trace::UnitId unit, StepNumber step,
                                 std::uint32_t line, const Options& options,
                                 const std::stop_token& stop) {
  const Walk walk(trace, unit, step, options, stop);
  if (!walk.start() || line >= walk.start()->snapshot.lines.size())
    throw std::out_of_range("the function has no such line after that step");
  const std::uint32_t item = walk.start()->snapshot.lines[line].item;
  History history;
  walk.backward({item}, [&](std::size_t, const State& state, std::uint32_t index, EventKind kind,
                            bool byContent) {
    history.events.push_back(walk.eventAt(state, index, kind, byContent));
    return true;
  });
  std::ranges::reverse(history.events);
  walk.forward(item, history);
  if (stop.stop_requested())
    return std::nullopt;
  return history;
}

std::optional<std::vector<Touch>> blame(const trace::Trace& trace, trace::UnitId unit,
                                        StepNumber step, const Options& options,
                                        const std::stop_token& stop) {
  const Walk walk(trace, unit, step, options, stop);
  std::vector<Touch> touches;
  if (!walk.start())
    return touches;
  const std::vector<trace::Line>& lines = walk.start()->snapshot.lines;
  std::vector<std::uint32_t> items(lines.size());
  std::ranges::transform(lines, items.begin(), &trace::Line::item);
  touches.resize(lines.size());
  walk.backward(std::move(items),
                [&](std::size_t line, const State& state, std::uint32_t, EventKind kind, bool) {
                  touches[line] = {state.revision.step, kind};
                  return false;
                });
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
  std::unique_ptr<State> previous;
  for (std::size_t position = 0; position < revisions.size(); ++position) {
    if (stop.stop_requested())
      return std::nullopt;
    const trace::Revision& revision = revisions[position];
    if (revision.step < from || !revision.changed) {
      previous.reset();
      continue;
    }
    if (!previous && position != 0)
      previous = std::make_unique<State>(trace, unit, revisions[position - 1]);
    auto state = std::make_unique<State>(trace, unit, revision);
    const Diff diff = compare(previous ? previous->listing : empty, state->listing, options);
    result.push_back({revision.step, diff.counts, diff.translated});
    previous = std::move(state);
  }
  return result;
}

std::string_view nameOf(EventKind kind) {
  constexpr std::array names{"input", "created",           "translated in", "changed",
                             "moved", "moved and changed", "removed",       "translated out"};
  return names.at(std::size_t(kind));
}

} // namespace irstep::diff
