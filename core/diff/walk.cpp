#include "core/diff/walk.h"

#include "core/diff/alignment.h"

namespace irstep::diff {
namespace {

using trace::Kinship;

/// About 60 MB.
constexpr std::size_t mostItemsKept = 4'000'000;

Bond bondOf(const Tie& tie) {
  if (tie.kinship == Kinship::Carries)
    return Bond::Carried;
  return tie.kinship == Kinship::Absorbs ? Bond::Absorbed : Bond::Became;
}

Path extended(Path path, const Tie& tie) {
  return {std::max(path.bond, bondOf(tie)), path.inferred || tie.inferred};
}

std::uint32_t tellingLineOf(const Listing& listing, std::uint32_t index) {
  const std::vector<trace::Line>& lines = listing.snapshot().lines;
  // An argument has no line but the signature's.
  const trace::Item& item =
      listing.item(listing.item(index).kind == trace::ItemKind::Argument ? 0 : index);
  for (std::uint32_t line = item.firstLine; line < item.firstLine + item.lineCount; ++line)
    if (!listing.tokensOfLine(line).empty() && !lines[line].text.starts_with(';'))
      return line;
  return std::min<std::uint32_t>(item.firstLine, lines.size() - 1);
}

std::span<const trace::Descent> linksOf(const Passage& passage, std::uint32_t item) {
  return std::ranges::equal_range(passage.links, item, {},
                                  [](const trace::Descent& link) { return link.heir.item; });
}

/// `earlier` is the index of `before` in its whole state.
void takeLink(Passage::Item& item, const Link& link, std::uint32_t earlier,
              const trace::Item& before, const trace::Item& after) {
  item.earlier = earlier;
  item.changed = link.changed;
  item.moved = link.moved;
  item.byContent = link.byContent;
  item.isRebuilt = after.kind == trace::ItemKind::Instruction && after.id != before.id;
}

void takeLines(Passage& passage, const Outline& outline) {
  passage.items.reserve(outline.entries.size());
  std::uint32_t line = 0;
  for (const Outline::Entry& entry : outline.entries) {
    const bool isArgument = entry.kind == trace::ItemKind::Argument && !passage.items.empty();
    passage.items.push_back(
        {.line = isArgument ? passage.items.front().line : line + entry.tellingLine});
    line += entry.lines;
  }
}

void pairInOrder(Passage& passage, const Run& run) {
  for (std::uint32_t offset = 0; offset < run.size; ++offset)
    passage.items[run.after + offset].earlier = run.before + offset;
}

/// Parts those that only read alike, if either is known to have become or come from another.
void heedLinks(Passage& passage) {
  const auto isHere = [&](const trace::Place& origin) {
    return origin.unit == passage.unit && origin.step == passage.previous &&
           origin.item < passage.later.size();
  };
  std::vector<bool> isReplaced(passage.later.size());
  for (const trace::Descent& link : passage.links)
    if (link.kinship == Kinship::Replaces && isHere(link.origin))
      isReplaced[link.origin.item] = true;
  for (std::uint32_t index = 0; index < passage.items.size(); ++index) {
    Passage::Item& item = passage.items[index];
    if (!item.byContent)
      continue;
    bool isConfirmed = false;
    bool isContradicted = isReplaced[item.earlier];
    for (const trace::Descent& link : linksOf(passage, index)) {
      isConfirmed |= isHere(link.origin) && link.origin.item == item.earlier;
      isContradicted |= link.kinship != Kinship::Absorbs;
    }
    if (isConfirmed)
      item.byContent = false;
    else if (isContradicted)
      item = {.line = item.line};
  }
}

} // namespace

std::optional<Path> extendedBack(Path path, const Tie& tie) {
  if (path.bond == Bond::Absorbed && tie.kinship == Kinship::Carries)
    return std::nullopt;
  return extended(path, tie);
}

std::optional<Path> extendedOn(Path path, const Tie& tie) {
  if (path.bond == Bond::Carried && tie.kinship == Kinship::Absorbs)
    return std::nullopt;
  return extended(path, tie);
}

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

const Passage& Walk::into(trace::UnitId unit, trace::StepNumber step) {
  std::shared_ptr<const Passage>& passage = passages_[{unit, step}];
  if (passage)
    return *passage;
  const std::tuple key(unit, step, options_.hideDebugInfo);
  std::unique_lock lock(genealogy_.mutex_);
  if (const auto kept = genealogy_.passages_.find(key); kept != genealogy_.passages_.end()) {
    passage = kept->second;
    return *passage;
  }
  lock.unlock();
  passage = std::make_shared<const Passage>(make(unit, step));
  lock.lock();
  if (genealogy_.itemsKept_ > mostItemsKept) {
    genealogy_.passages_.clear();
    genealogy_.itemsKept_ = 0;
  }
  genealogy_.itemsKept_ += passage->items.size();
  genealogy_.passages_.emplace(key, passage);
  return *passage;
}

const Passage* Walk::outOf(trace::UnitId unit, trace::StepNumber step) {
  const std::vector<trace::Revision>& revisions = trace_.unit(unit).revisions;
  const auto next = std::ranges::upper_bound(revisions, step, {}, &trace::Revision::step);
  return next == revisions.end() ? nullptr : &into(unit, next->step);
}

std::shared_ptr<const ListedState> Walk::load(trace::UnitId unit, trace::StepNumber step) {
  for (const auto& state : states_)
    if (state && state->unit == unit && state->step == step)
      return state;
  return std::make_shared<const ListedState>(trace_, unit, step);
}

bool Walk::pairNarrowly(Passage& passage, bool isChange) {
  Narrower& narrower = narrowers_.try_emplace(passage.unit, trace_, passage.unit).first->second;
  const std::optional<Narrowed> narrowed =
      passage.previous && isChange ? narrower.compare(*passage.previous, passage.step, options_)
                                   : std::nullopt;
  if (!narrowed)
    return false;
  takeLines(passage, narrower.outline(Side::After));
  passage.later.assign(narrower.outline(Side::Before).entries.size(), absent);
  for (const Narrowed::Gap& gap : narrowed->gaps)
    pairInOrder(passage, gap.items);
  const auto& [before, after, gaps, diff] = *narrowed;
  for (std::uint32_t index = 0; index < after.positions.size(); ++index)
    if (const Link& link = diff.afterItems[index]; link.other)
      takeLink(passage.items[after.positions[index]], link, before.positions[*link.other],
               before.excerpt.items[*link.other], after.excerpt.items[index]);
  return true;
}

void Walk::pairWholly(Passage& passage, bool isChange) {
  states_ = {passage.previous ? load(passage.unit, *passage.previous) : nullptr,
             load(passage.unit, passage.step)};
  const Listing& after = states_[1]->listing;
  passage.items.resize(after.size());
  for (std::uint32_t index = 0; index < after.size(); ++index)
    passage.items[index].line = tellingLineOf(after, index);
  if (!passage.previous)
    return;

  const Listing& before = states_[0]->listing;
  passage.later.assign(before.size(), absent);
  passage.translates = isTranslation(before.snapshot(), after.snapshot());
  if (passage.translates)
    return;
  if (before.size() == after.size() && !isChange) {
    pairInOrder(passage, {{}, after.size()});
    return;
  }
  const Alignment alignment(before, after, options_);
  for (std::uint32_t index = 0; index < after.size(); ++index)
    if (const Link& link = alignment.afterItems[index]; link.other)
      takeLink(passage.items[index], link, *link.other, before.item(*link.other),
               after.item(index));
}

Passage Walk::make(trace::UnitId unit, trace::StepNumber step) {
  Passage passage{.unit = unit, .step = step, .links = genealogy_.lineage_.madeIn(step, unit)};
  if (const trace::Revision* previous = step == 0 ? nullptr : trace_.revisionAt(unit, step - 1))
    passage.previous = previous->step;
  const bool isChange = std::ranges::any_of(
      std::ranges::equal_range(trace_.unit(unit).revisions, step, {}, &trace::Revision::step),
      &trace::Revision::changed);
  if (!pairNarrowly(passage, isChange))
    pairWholly(passage, isChange);
  if (!passage.links.empty())
    heedLinks(passage);
  for (std::uint32_t index = 0; index < passage.items.size(); ++index)
    if (passage.items[index].earlier != absent)
      passage.later[passage.items[index].earlier] = index;
  return passage;
}

void Walk::findTies(const Passage& passage, std::uint32_t index, std::vector<Tie>& ties) {
  ties.clear();
  const Passage::Item& item = passage.items[index];
  if (item.earlier != absent)
    ties.push_back(
        {{passage.unit, *passage.previous, item.earlier},
         item.isRebuilt && !item.byContent ? std::optional(Kinship::Replaces) : std::nullopt,
         item.byContent});
  for (const trace::Descent& link : linksOf(passage, index)) {
    const Tie tie{link.origin, link.kinship, link.inferred};
    if (item.earlier == absent || link.origin != ties.front().origin)
      ties.push_back(tie);
    else if (item.isRebuilt)
      ties.front() = tie;
  }
}

std::vector<trace::Place> Walk::heirsOf(const trace::Place& place) {
  std::vector<trace::Place> heirs;
  if (const Passage* next = outOf(place.unit, place.step);
      next && next->later[place.item] != absent)
    heirs.push_back({place.unit, next->step, next->later[place.item]});
  const std::vector<trace::Descent>& links = genealogy_.lineage_.descents;
  for (const std::uint32_t index : std::ranges::equal_range(
           genealogy_.byOrigin_, place, {}, [&](std::uint32_t each) { return links[each].origin; }))
    heirs.push_back(links[index].heir);
  return heirs;
}

} // namespace irstep::diff
