#include "core/diff/rewrites.h"

#include "core/diff/sequences.h"

#include <map>
#include <set>

namespace irstep::diff {
namespace {

using Versions = std::vector<std::uint32_t>;

/// What is known of an item of the state that the rewrites so far have left.
struct Past {
  /// Its position before the step.
  std::optional<std::uint32_t> origin;
  /// An index into `Authors::touches`.
  std::uint32_t touch = 0;
};

/// An item is stored anew when an operand gives way to one of the same name, and a label when its
/// comment changes.
bool readsTheSame(const trace::ItemText& one, const trace::ItemText& other) {
  const auto wordsOf = [](const trace::ItemText& item) {
    return std::string_view(item.text).substr(
        0, item.kind == trace::ItemKind::Block ? item.text.find(':') : std::string_view::npos);
  };
  return wordsOf(one) == wordsOf(other);
}

/// Of the lines at these positions, drops the labels and the unmoved items that read as before.
void dropUnchanged(RewriteLines& lines, const trace::State& before, const Versions& gone,
                   const trace::State& after, const Versions& come) {
  std::map<trace::ItemId, std::size_t> goneById;
  for (std::size_t index = 0; index < gone.size(); ++index)
    goneById[lines.before[index].id] = index;
  goneById.erase(trace::ItemId::None);
  std::set<trace::ItemId> same;
  for (std::size_t index = 0; index < come.size(); ++index) {
    const trace::ItemText& line = lines.after[index];
    if (const auto old = goneById.find(line.id);
        old != goneById.end() && readsTheSame(lines.before[old->second], line) &&
        (line.kind == trace::ItemKind::Block ||
         before.items[gone[old->second]] != after.items[come[index]]))
      same.insert(line.id);
  }
  // Unless that is all, as when blocks change places.
  if (same.size() == gone.size() && same.size() == come.size())
    return;
  for (std::vector<trace::ItemText>* side : {&lines.before, &lines.after})
    std::erase_if(*side, [&](const trace::ItemText& line) { return same.contains(line.id); });
}

/// A line of the IR is credited to the building of its DAG, and a machine instruction to those that
/// made and selected its node. The rest goes to the last rewrite.
Authors authorsThroughDags(const trace::Trace& trace, std::span<const trace::Rewrite> rewrites) {
  using Kind = trace::NodeLink::Kind;
  Authors authors;
  const auto touch = [&](const trace::Rewrite& rewrite, std::uint32_t earlier) {
    authors.touches.push_back({&rewrite, earlier});
    return std::uint32_t(authors.touches.size() - 1);
  };
  std::map<trace::ItemId, std::uint32_t> last;
  for (const trace::Rewrite& rewrite : rewrites)
    for (const auto [node, other, kind] : rewrite.nodeLinks) {
      const bool builds = rewrite.stage == trace::Stage::Built;
      if (kind == Kind::Made && !builds)
        last[node] = touch(rewrite, last[node]);
      else if (kind == Kind::Source && builds && !last.contains(other))
        last[other] = touch(rewrite, 0);
      else if (kind == Kind::Emitted)
        last[other] = last[node];
    }
  const trace::Rewrite& end = rewrites.back();
  const std::uint32_t rest = end.stage ? 0 : touch(end, 0);
  for (const Side side : {Side::Before, Side::After})
    for (const trace::Item& item :
         trace.snapshot(end.unit, end.step - (side == Side::Before)).items)
      (side == Side::Before ? authors.before : authors.after)
          .push_back(last[item.id] != 0 ? last[item.id] : rest);
  return authors;
}

} // namespace

std::vector<const trace::Rewrite*> Authors::allOf(Side side, const trace::Snapshot& snapshot,
                                                  std::uint32_t line) const {
  return allOf(side, snapshot.lines.at(line).item);
}

std::vector<const trace::Rewrite*> Authors::allOf(Side side, std::uint32_t item) const {
  const auto& items = side == Side::Before ? before : after;
  std::vector<const trace::Rewrite*> all;
  for (std::uint32_t at = item < items.size() ? items[item] : 0; at != 0; at = touches[at].earlier)
    all.push_back(touches[at].rewrite);
  std::ranges::reverse(all);
  return all;
}

const trace::Rewrite* Authors::of(Side side, const trace::Snapshot& snapshot,
                                  std::uint32_t line) const {
  const std::vector<const trace::Rewrite*> all = allOf(side, snapshot, line);
  return all.empty() ? nullptr : all.back();
}

Authors authorsOf(const trace::Trace& trace, trace::StepNumber step, trace::UnitId unit) {
  const std::span<const trace::Rewrite> rewrites = trace.rewrites(step, unit);
  if (rewrites.empty())
    return {};
  if (rewrites.front().stage)
    return authorsThroughDags(trace, rewrites);
  trace::State before = trace.state(unit, step - 1);
  Authors authors{.before = std::vector<std::uint32_t>(before.items.size())};
  std::vector<Past> pasts(before.items.size());
  for (std::uint32_t position = 0; position < pasts.size(); ++position)
    pasts[position].origin = position;
  for (const trace::Rewrite& rewrite : rewrites) {
    trace::State after = trace.stateAfter(rewrite, &before);
    const auto [gone, come] = outsideOf(commonRuns(before.items, after.items));
    const RewriteLines lines{trace.textsOf(before, gone), trace.textsOf(after, come)};
    const auto touch = [&](std::uint32_t earlier) {
      authors.touches.push_back({&rewrite, earlier});
      return std::uint32_t(authors.touches.size() - 1);
    };
    std::map<trace::ItemId, std::size_t> goneById;
    for (std::size_t index = 0; index < gone.size(); ++index) {
      if (lines.before[index].id != trace::ItemId::None)
        goneById[lines.before[index].id] = index;
      if (const auto origin = pasts[gone[index]].origin)
        authors.before[*origin] = touch(pasts[gone[index]].touch);
    }
    std::vector<Past> next(after.items.size(), Past{.touch = touch(0)});
    for (std::uint32_t from = 0, to = 0, left = 0, entered = 0; to < next.size(); ++to) {
      if (entered == come.size() || come[entered] != to) {
        for (; left < gone.size() && gone[left] == from; ++left)
          ++from;
        next[to] = pasts[from++];
        continue;
      }
      const trace::ItemText& text = lines.after[entered++];
      const auto same = goneById.find(text.id);
      if (same == goneById.end())
        continue;
      const std::uint32_t was = gone[same->second];
      const bool moved = before.items[was] == after.items[to];
      next[to] = pasts[was];
      if (next[to].touch == 0 || moved || !readsTheSame(lines.before[same->second], text))
        next[to].touch = touch(next[to].touch);
    }
    pasts = std::move(next);
    before = std::move(after);
  }
  for (const Past& past : pasts) {
    authors.after.push_back(past.touch);
    if (past.origin)
      authors.before[*past.origin] = past.touch;
  }
  return authors;
}

std::string_view shortName(std::string_view function) {
  constexpr std::size_t telling = 8;
  const std::size_t colon = function.rfind(':');
  const std::string_view last = function.substr(colon == std::string_view::npos ? 0 : colon + 1);
  return last.size() < telling || last.starts_with("run") ? function : last;
}

std::string captionOf(const trace::Trace& trace, const trace::Rewrite& rewrite) {
  return std::to_string(rewrite.step) + ' ' + std::string(trace.steps()[rewrite.step].pass) +
         ", rewrite " + std::to_string(rewrite.number) + ", " +
         std::string(rewrite.by.empty() ? "no name" : shortName(rewrite.by));
}

void forEachRewrite(const trace::Trace& trace, std::span<const trace::Rewrite> rewrites,
                    const std::function<void(const trace::Rewrite&, const RewriteLines&)>& visit) {
  trace::State before;
  for (const trace::Rewrite& rewrite : rewrites) {
    if (rewrite.startsFromStep())
      before = rewrite.stage ? trace::State() : trace.state(rewrite.unit, rewrite.step - 1);
    trace::State after = trace.stateAfter(rewrite, &before);
    const auto [gone, come] = outsideOf(commonRuns(before.items, after.items));
    RewriteLines lines{trace.textsOf(before, gone), trace.textsOf(after, come)};
    dropUnchanged(lines, before, gone, after, come);
    visit(rewrite, lines);
    before = std::move(after);
  }
}

} // namespace irstep::diff
