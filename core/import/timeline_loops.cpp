#include "core/import/timeline.h"

#include <fmt/core.h>
#include <tsl/robin_set.h>

#include <utility>

namespace irstep::import {
namespace {

using Kind = Banner::Kind;
using trace::Scope;

/// Whether the function has a good part of the loop's lines.
bool resembles(const Code& function, const Code& loop) {
  tsl::robin_set<std::uint64_t> lines;
  for (const Piece& piece : function.pieces)
    lines.insert(piece.hash);
  const auto isKnown = [&](const Piece& piece) { return lines.contains(piece.hash); };
  return 3 * std::ranges::count_if(loop.pieces, isKnown) > std::ssize(loop.pieces);
}

} // namespace

void Timeline::showLoop(const Dump& dump, std::optional<Run> author, bool isResult) {
  const Run run = runOf(dump);
  Unit* unit = run.units.empty() || !run.units[0]->stored.exists() ? nullptr : run.units[0];
  const Code loop = parseIr(dump.loop);
  const bool isGuessed = coverage_ != Coverage::All && !dump.banner.namesItsFunction();
  if (isGuessed && (!unit || unit->flow.loops == 0 || !resembles(unit->stored.code(), loop))) {
    onUnknownLoops_[run.pass] = dumps_;
    unit = nullptr;
    if (isResult && author)
      author->units.clear();
  }
  const bool ranHere = unit && author && author->units == run.units;
  if (!ranHere && author) {
    suspectOfAll(*author);
    write(*author);
  }
  if (!unit)
    return;

  if (loop_.unit != unit)
    loop_ = {.unit = unit, .firstPass = run.pass};
  const bool followsItsStart = isResult && loop_.announced;
  const bool sameLoop = loop_.meaning != 0 && (followsItsStart || run.pass != loop_.firstPass);
  const bool followsLoop = loop_.meaning != 0;
  const std::uint64_t meaning = loop.meaning();
  const bool differs = std::exchange(loop_.meaning, meaning) != meaning;
  loop_.announced = !isResult;
  if (!ranHere || !author)
    return;

  // The dump is compared with the function, or else with the last dump of the same loop. Either
  // tells whether this pass changed it only if no other pass can have done so unseen.
  const bool vouched = isResult && onlyChanges_;
  const bool alone = unit->suspects.empty() || unit->suspects == Suspects{author->pass};
  const bool known = vouched || sameLoop || (alone && !unit->stored.isBehind());
  if (isGuessed && module_->functions.size() > 1)
    author->doubt = "The log does not say which function this loop is in.";
  else if (!alone && !followsLoop)
    author->doubt = doubtOfSharing("may include what " + listOf(unit->suspects, "and") + " did");
  bool changed = !known;
  if (known && (vouched || differs)) {
    const StoredUnit::Fit fit = unit->stored.updateLoop(loop);
    changed = fit != StoredUnit::Fit::Same;
    if (fit == StoredUnit::Fit::DoesNotFit)
      fallBehind(
          *unit, author->pass,
          "changed a loop. The log shows only that loop, with its preheader and exits:", loop);
  } else if (!known && unit->stored.holds(loop)) {
    changed = false;
  }
  // Without a dump after it, a pass's result shows only if the next pass has the same loop.
  if (changed || (!isResult && !sameLoop && author->scope == Scope::Loop))
    suspectOfAll(*author);
  write(*author);
}

void Timeline::fallBehind(Unit& unit, const std::string& pass, const std::string& what, Code loop) {
  suspect(unit.suspects, pass);
  unit.stored.fallBehind(fmt::format("\nThe function above is from before {}.\n{} {}",
                                     unit.suspects.front(), pass, what),
                         std::move(loop));
  ++unseenLoops_;
}

/// For a banner without a dump.
void Timeline::loseSight(const Run& run, const Banner& banner) {
  if (banner.kind != Kind::Unchanged) {
    suspectOfAll(run);
    loop_.meaning = 0;
  }
  if (banner.kind == Kind::Invalidated && run.scope == Scope::Loop && !run.units.empty() &&
      run.units[0]->stored.exists())
    fallBehind(*run.units[0], run.pass,
               "removed or rebuilt a loop, and the log does not show how.");
  if (banner.kind != Kind::FilteredOut && (run.scope == Scope::Module || !run.units.empty()))
    write(run);
}

} // namespace irstep::import
