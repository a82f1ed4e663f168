#include "core/import/timeline.h"

#include "core/import/text.h"
#include "core/text/pass_traits.h"

#include <fmt/format.h>
#include <tsl/robin_set.h>

#include <utility>

namespace irstep::import {
namespace {

using Kind = Banner::Kind;
using trace::Language;
using trace::Scope;

/// The legacy manager has no dump after an analysis, though two of them change machine code:
/// one clears the kill flags of virtual registers, and one takes the debug values out.
std::string unseenAnalyses(const Code& before, std::string_view after, std::string_view pass) {
  if (contains(before.text, "killed %") && !contains(after, "killed %") && contains(after, "%") &&
      !traits::clearKillFlags.has(pass))
    return "may include what liveintervals did";
  if (before.language == Language::Mir && !contains(before.text, "TracksDebugUserValues") &&
      contains(after, "TracksDebugUserValues") && !traits::takeDebugValues.has(pass))
    return "may include what livedebugvars did";
  return {};
}

/// By its name, or by its class or description where that is unknown.
bool selectsInstructions(std::string pass) {
  for (char& each : pass)
    each = isLetter(each) ? char(each | ('a' - 'A')) : each;
  return (pass.ends_with("-isel") && pass != "finalize-isel" && pass != "ppc-expand-isel") ||
         contains(pass, "selection") || contains(pass, "iseldag") || contains(pass, "irtranslator");
}

std::string doubtOfSharing(std::string_view claim) {
  return fmt::format("This change {}, which the log does not show apart.", claim);
}

/// Whether the function has a good part of the loop's lines.
bool resembles(const Code& function, const Code& loop) {
  tsl::robin_set<std::uint64_t> lines;
  for (const Piece& piece : function.pieces)
    lines.insert(piece.hash);
  const auto isKnown = [&](const Piece& piece) { return lines.contains(piece.hash); };
  return 3 * std::ranges::count_if(loop.pieces, isKnown) > std::ssize(loop.pieces);
}

} // namespace

const std::string& Timeline::nameOf(const Banner& banner) {
  std::string& name = names_[banner.pass];
  if (!banner.argument.empty())
    name = banner.argument;
  else if (name.empty())
    name = nameOfPass(banner.pass, banner.legacy, lookup_);
  return name;
}

Run Timeline::runOf(const Dump& dump) {
  const Banner& banner = dump.banner;
  Run run{.pass = nameOf(banner), .detail = banner.loop};
  if (!dump.loop.empty() || (banner.kind == Kind::Invalidated && !banner.scope && inLoops_))
    run.scope = Scope::Loop;
  else if (banner.scope)
    run.scope = *banner.scope;
  else if (!dump.module)
    run.scope = dump.functions.size() == 1 ? Scope::Function : Scope::CallGraphScc;
  for (const std::string& name : banner.functions)
    if (Unit* unit = modules_.find(name))
      run.units.push_back(unit);
  if (run.units.empty() && run.scope != Scope::Module && !dump.module)
    for (const Dump::Function& function : dump.functions)
      if (Unit* unit = modules_.find(function.name))
        run.units.push_back(unit);
  // Some versions name a loop by its header alone, and `loopTitles` knows only their own passes.
  if (inLoops_ && run.scope == Scope::Function && run.units.empty() && !banner.legacy &&
      (dump.module || banner.kind == Kind::Unchanged) && modules_.lastFunction &&
      modules_.hasShownWhole())
    run.scope = Scope::Loop;
  if (run.scope == Scope::Loop && !banner.namesItsFunction()) {
    // Where banners are left out, the function that came last need not be the loop's.
    const bool follows =
        modules_.lastFunction && (steps_.coverage == Coverage::All || !dump.module);
    run.units.assign(follows ? 1 : 0, modules_.lastFunction);
    run.detail = banner.functions.empty() ? banner.loop : banner.functions.front();
  }
  const bool showsMir = !dump.functions.empty() && dump.functions.back().language == Language::Mir;
  if (run.scope == Scope::Function &&
      (showsMir || (!run.units.empty() && run.units[0]->stored.code().language == Language::Mir)))
    run.scope = Scope::MachineFunction;
  return run;
}

void Timeline::noteSeam() {
  for (Unit& unit : modules_.units())
    unit.hasSeam = true;
}

void Timeline::add(const Dump& dump, Coverage coverage, bool onlyChanges, bool followsGap) {
  const Banner& banner = dump.banner;
  steps_.coverage = coverage;
  onlyChanges_ = onlyChanges;
  if (modules_.isCutOff(dump)) {
    cutOffIn_ = banner.kind == Kind::Start
                    ? "at the start"
                    : (banner.kind == Kind::Before ? "before " : "after ") + nameOf(banner);
    return;
  }
  const bool looksOn = banner.kind == Kind::Start || onlyLooksOn(banner.pass);
  const bool showsCode = dump.module || !dump.functions.empty();
  if (banner.kind == Kind::Ignored ||
      (!showsCode && dump.loop.empty() &&
       (looksOn || banner.kind == Kind::Before || banner.kind == Kind::After)))
    return;

  if (followsGap) {
    for (Unit* unit : runOf(dump).units)
      unit->hasGap = true;
    if (dump.module)
      for (Unit& unit : modules_.units())
        unit.hasGap = true;
  }

  // The pass that ran last, and whose result this dump is the first to show.
  std::optional<Run> author = std::exchange(running_, std::nullopt);
  const bool isResult = !looksOn && banner.kind != Kind::Before;
  announced_ = author && (!isResult || author->pass == nameOf(banner));
  if (isResult) {
    if (author && author->pass != nameOf(banner)) {
      modules_.suspectOfAll(*author);
      steps_.write(*author);
    }
    author = runOf(dump);
  }
  if (showsCode)
    showCode(dump, author, isResult);
  else if (!dump.loop.empty())
    showLoop(dump, author, isResult);
  else if (author)
    loseSight(*author, banner);

  if (looksOn)
    return;
  Run run = runOf(dump);
  inLoops_ = run.scope == Scope::Loop || run.pass == "lcssa";
  if (run.scope != Scope::Loop)
    loop_ = {};
  if (run.scope != Scope::Module && run.scope != Scope::Loop)
    modules_.lastFunction = run.units.size() == 1 ? run.units.front() : nullptr;
  if (banner.kind == Kind::Before)
    running_ = std::move(run);
}

void Timeline::showCode(const Dump& dump, std::optional<Run> author, bool isResult) {
  std::optional<Definitions> ownDefinitions;
  Definitions* definitions = dump.module ? &ownDefinitions.emplace(dump.globals) : nullptr;
  if (author && !isResult)
    modules_.suspectOfAll(*author);
  std::vector<Sighting> sightings = modules_.sightingsOf(dump, definitions);
  std::vector<Unit*> shown;
  shown.reserve(sightings.size());
  for (const Sighting& sighting : sightings)
    shown.push_back(sighting.unit);
  if (isResult) {
    author = runOf(dump); // Now its functions are known.
    author->isEnclosed = announced_;
  }
  const auto take = [&](const auto& isWanted) {
    for (Sighting& sighting : sightings) {
      if (!sighting.unit || !isWanted(sighting))
        continue;
      Unit& unit = *std::exchange(sighting.unit, nullptr);
      if (sighting.text)
        unit.stored.update(*sighting.text, sighting.language, definitions);
      else
        unit.stored.remove();
      unit.suspects.clear();
    }
  };

  take([](const Sighting& sighting) { return sighting.isFirst; });
  steps_.countLoops();
  steps_.startsLate |= isResult && encoder_.hasChanges();
  if (encoder_.hasChanges())
    steps_.writeFirst(dump.globals, isResult ? author->pass : "");

  if (author) {
    std::string shared;
    if (isResult && dump.banner.legacy && !onlyChanges_ && !announced_ && sightings.size() == 1 &&
        sightings[0].unit && sightings[0].language == Language::Mir)
      shared = unseenAnalyses(sightings[0].unit->stored.code(), *sightings[0].text, author->pass);
    // -print-changed vouches that the pass changed this function, though not for every line.
    if (isResult && onlyChanges_ && !dump.module && author->scope != Scope::Module &&
        sightings.size() == 1 && !sightings[0].suspects.empty() && sightings[0].unit) {
      const bool sure = sightings[0].unit->stored.isBehind();
      shared = fmt::format("{} what {} did", sure ? "includes" : "may include",
                           listOf(std::exchange(sightings[0].suspects, {}), "and"));
    }
    if (!shared.empty()) {
      author->doubt = doubtOfSharing(shared);
      author->detail = author->scope == Scope::Loop ? author->detail : shared;
    }
    if (onlyChanges_ && sightings.size() == 1 && sightings[0].unit &&
        sightings[0].language != sightings[0].unit->stored.code().language)
      author->doubt = doubtOfSharing("may include what the code generator's IR passes did");
    for (Sighting& sighting : sightings) {
      if (isResult)
        suspect(sighting.suspects, author->pass);
      // Only a selector turns IR into machine code.
      if (Unit* unit = sighting.unit; unit && sighting.language == Language::Mir &&
                                      unit->stored.exists() &&
                                      unit->stored.code().language == Language::Ir)
        unit->hasGap |= !selectsInstructions(author->pass);
    }
    take([&](const Sighting& sighting) { return sighting.suspects == Suspects{author->pass}; });
    if (isResult && !dump.module && (encoder_.hasChanges() || author->scope == Scope::Module))
      modules_.suspectOfModule(*author);
    if (isResult && !dump.module && author->pass == "argpromotion")
      modules_.suspectOfCallers(*author);
    steps_.write(*author);
  }
  for (const Sighting& sighting : sightings) {
    if (!sighting.unit)
      continue;
    take([&](const Sighting& other) { return other.suspects == sighting.suspects; });
    steps_.writeLate(sighting.suspects);
  }
  for (Unit* unit : shown)
    unit->hasGap = unit->hasSeam = false;
}

void Timeline::showLoop(const Dump& dump, std::optional<Run> author, bool isResult) {
  const Run run = runOf(dump);
  Unit* unit = run.units.empty() || !run.units[0]->stored.exists() ? nullptr : run.units[0];
  const Code loop = parseIr(dump.loop);
  const bool isGuessed = steps_.coverage != Coverage::All && !dump.banner.namesItsFunction();
  if (isGuessed && (!unit || unit->flow.loops == 0 || !resembles(unit->stored.code(), loop))) {
    modules_.suspectOfLoops(run.pass);
    unit = nullptr;
    if (isResult && author)
      author->units.clear();
  }
  const bool ranHere = unit && author && author->units == run.units;
  if (!ranHere && author) {
    modules_.suspectOfAll(*author);
    steps_.write(*author);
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
  if (isGuessed && modules_.functions() > 1)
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
    modules_.suspectOfAll(*author);
  steps_.write(*author);
}

void Timeline::fallBehind(Unit& unit, const std::string& pass, const std::string& what, Code loop) {
  suspect(unit.suspects, pass);
  unit.stored.fallBehind(fmt::format("\nThe function above is from before {}.\n{} {}",
                                     unit.suspects.front(), pass, what),
                         std::move(loop));
  ++steps_.unseenLoops;
}

/// For a banner without a dump.
void Timeline::loseSight(const Run& run, const Banner& banner) {
  if (banner.kind != Kind::Unchanged) {
    modules_.suspectOfAll(run);
    loop_.meaning = 0;
  }
  if (banner.kind == Kind::Invalidated && run.scope == Scope::Loop && !run.units.empty() &&
      run.units[0]->stored.exists())
    fallBehind(*run.units[0], run.pass,
               "removed or rebuilt a loop, and the log does not show how.");
  if (banner.kind != Kind::FilteredOut && (run.scope == Scope::Module || !run.units.empty()))
    steps_.write(run);
}

Summary Timeline::finish(const OtherOutput& other, bool stopped) {
  if (!steps_.hasStarted() && !stopped)
    throw trace::Error(cutOffIn_.empty()
                           ? "it has banners, but no dump of a whole function or module"
                           : "it ends inside its first dump");
  if (!steps_.hasStarted())
    steps_.writeFirst("", "");
  if (const std::optional<Crash>& crash = other.crash(); crash && !stopped) {
    const bool isTitle = crash->isDescription && !crash->pass.empty();
    const std::string pass = isTitle ? nameOf({.pass = crash->pass, .legacy = true}) : crash->pass;
    // The last pass to be announced may have finished, so only the stack dump can name the pass.
    if (running_ && running_->pass != pass)
      steps_.write(*running_);
    steps_.writeFailure(*crash, pass);
  } else if (running_) {
    running_->detail = "the log does not show its result";
    steps_.write(*running_);
  }
  return steps_.finish(other, cutOffIn_, stopped);
}

} // namespace irstep::import
