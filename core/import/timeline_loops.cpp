#include "core/import/timeline.h"

#include <fmt/core.h>

#include <utility>

namespace irstep::import {

using Kind = Banner::Kind;
using trace::Scope;

void Timeline::showLoop(const Dump& dump, const std::optional<Run>& author, bool isResult) {
  const Run run = runOf(dump);
  Unit* unit = run.units.empty() || !run.units[0]->stored.exists() ? nullptr : run.units[0];
  const bool ranHere = unit && author && author->units == run.units;
  if (!ranHere && author) {
    suspectOfAll(*author);
    write(*author);
  }
  if (!unit)
    return;

  const Code loop = parseIr(dump.loop);
  if (loop_.unit != unit)
    loop_ = {.unit = unit, .firstPass = run.pass};
  const bool followsItsStart = isResult && loop_.announced;
  const bool sameLoop = loop_.meaning != 0 && (followsItsStart || run.pass != loop_.firstPass);
  const std::uint64_t meaning = loop.meaning();
  const bool differs = std::exchange(loop_.meaning, meaning) != meaning;
  loop_.announced = !isResult;
  if (!ranHere)
    return;

  // The dump is compared with the function, or else with the last dump of the same loop. Either
  // tells whether this pass changed it only if no other pass can have done so unseen.
  const bool vouched = isResult && onlyChanges_;
  const bool alone = unit->suspects.empty() || unit->suspects == Suspects{author->pass};
  const bool known = vouched || sameLoop || (alone && !unit->stored.isBehind());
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
  if (banner.kind != Kind::Unchanged)
    suspectOfAll(run);
  if (banner.kind == Kind::Invalidated && run.scope == Scope::Loop) {
    loop_.meaning = 0;
    if (!run.units.empty() && run.units[0]->stored.exists())
      fallBehind(*run.units[0], run.pass,
                 "removed or rebuilt a loop, and the log does not show how.");
  }
  if (banner.kind != Kind::FilteredOut && (run.scope == Scope::Module || !run.units.empty()))
    write(run);
}

} // namespace irstep::import
