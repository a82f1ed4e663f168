#include "core/import/timeline.h"

#include "core/import/text.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace irstep::import {
namespace {

using Kind = Banner::Kind;
using trace::Language;
using trace::Scope;

/// Stands among the suspects for all that are not listed.
constexpr std::string_view others = "other passes";
constexpr std::size_t mostSuspects = 6;

bool hasDefinitions(const Dump& dump) {
  return contains(dump.globals, "attributes #") || contains(dump.globals, "\n!");
}

/// The legacy manager has no dump after an analysis, though two of them change machine code:
/// one clears the kill flags of virtual registers, and one takes the debug values out.
std::string unseenAnalyses(const Code& before, std::string_view after, std::string_view pass) {
  if (contains(before.text, "killed %") && !contains(after, "killed %") && contains(after, "%") &&
      pass != "liveintervals" && pass != "virtregrewriter" && pass != "regallocfast")
    return "may include what liveintervals did";
  if (before.language == Language::Mir && !contains(before.text, "TracksDebugUserValues") &&
      contains(after, "TracksDebugUserValues") && pass != "livedebugvars")
    return "may include what livedebugvars did";
  return {};
}

/// The inliner leaves a dead function like this, and its adaptor erases it at the very end.
bool isShell(const Dump::Function& function, const Dump& dump) {
  if (!function.text.ends_with(" {\n  unreachable\n}\n"))
    return false;
  std::string_view header = function.text;
  const std::string_view linkage = takeUntil(header, "@");
  const std::string symbol = "@" + std::string(nameAt(header));
  return (contains(linkage, " internal ") || contains(linkage, " private ") ||
          contains(linkage, " linkonce") || contains(linkage, " available_externally ")) &&
         std::ranges::none_of(dump.functions, [&](const Dump::Function& other) {
           return &other != &function && contains(other.text, symbol + "(");
         });
}

} // namespace

Timeline::Timeline(trace::Sink& sink, std::string path, NameLookup lookup)
    : sink_(sink), path_(std::move(path)), lookup_(std::move(lookup)), encoder_(sink),
      references_(encoder_), modules_(1), module_(&modules_.front()) {
  units_.push_back({StoredUnit(trace::UnitId::Globals, encoder_, references_)});
}

void Timeline::suspect(Suspects& suspects, const std::string& pass) {
  if (suspects.size() <= mostSuspects && std::ranges::find(suspects, pass) == suspects.end())
    suspects.emplace_back(suspects.size() == mostSuspects ? others : pass);
}

std::string Timeline::listOf(const Suspects& passes, std::string_view conjunction) {
  if (passes.size() < 2)
    return passes.empty() ? "a pass that the log does not show" : passes.front();
  return fmt::format("{} {} {}", fmt::join(passes.begin(), passes.end() - 1, ", "), conjunction,
                     passes.back());
}

std::string Timeline::doubtOfSharing(std::string_view claim) {
  return fmt::format("This change {}, which the log does not show apart.", claim);
}

const std::string& Timeline::nameOf(const Banner& banner) {
  std::string& name = names_[banner.pass];
  if (!banner.argument.empty())
    name = banner.argument;
  else if (name.empty())
    name = nameOfPass(banner.pass, banner.legacy, lookup_);
  return name;
}

Timeline::Unit& Timeline::addUnit(const std::string& name) {
  const int count = ++namesakes_[name];
  const trace::UnitId id = encoder_.addUnit(count == 1 ? name : fmt::format("{}#{}", name, count));
  return units_.emplace_back(Unit{StoredUnit(id, encoder_, references_)});
}

Timeline::Unit* Timeline::find(std::string_view name) const {
  const auto found = module_->functions.find(name);
  return found == module_->functions.end() ? nullptr : found->second;
}

Timeline::Run Timeline::runOf(const Dump& dump) {
  const Banner& banner = dump.banner;
  Run run{.pass = nameOf(banner), .detail = banner.loop};
  if (!dump.loop.empty() || (banner.kind == Kind::Invalidated && !banner.scope && inLoops_))
    run.scope = Scope::Loop;
  else if (banner.scope)
    run.scope = *banner.scope;
  else if (!dump.module)
    run.scope = dump.functions.size() == 1 ? Scope::Function : Scope::CallGraphScc;
  for (const std::string& name : banner.functions)
    if (Unit* unit = find(name))
      run.units.push_back(unit);
  if (run.units.empty() && run.scope != Scope::Module && !dump.module)
    for (const Dump::Function& function : dump.functions)
      if (Unit* unit = find(function.name))
        run.units.push_back(unit);
  // Some versions name a loop by its header alone, and `isLoopPass` knows only their own passes.
  if (inLoops_ && run.scope == Scope::Function && run.units.empty() && !banner.legacy &&
      (dump.module || banner.kind == Kind::Unchanged) && current_ && module_->globals)
    run.scope = Scope::Loop;
  if (run.scope == Scope::Loop && !banner.namesItsFunction()) {
    // Where banners are left out, the function that came last need not be the loop's.
    const bool follows = current_ && (coverage_ == Coverage::All || !dump.module);
    run.units.assign(follows ? 1 : 0, current_);
    run.detail = banner.functions.empty() ? banner.loop : banner.functions.front();
  }
  const bool showsMir = !dump.functions.empty() && dump.functions.back().language == Language::Mir;
  if (run.scope == Scope::Function &&
      (showsMir || (!run.units.empty() && run.units[0]->stored.code().language == Language::Mir)))
    run.scope = Scope::MachineFunction;
  return run;
}

/// A module has no mark at its end, and one that lacks functions would seem to have lost them.
bool Timeline::isCutOff(const Dump& dump) const {
  if (dump.cutOff || !dump.last)
    return dump.cutOff;
  const Kind kind = dump.banner.kind;
  if (!dump.module)
    return (kind == Kind::Before || kind == Kind::After) && !dump.banner.legacy &&
           dump.functions.empty() && dump.loop.empty() && dump.globals.empty();
  const auto known = modulesByName_.find(*dump.module);
  return known != modulesByName_.end() && known->second->hasDefinitions && !hasDefinitions(dump) &&
         !onlyLooksOn(dump.banner.pass) && dump.functions.size() < known->second->functions.size();
}

/// Tells whether the log comes back to this module from another, or from the linker.
bool Timeline::enterModule(const Dump& dump) {
  Module*& known = modulesByName_[dump.module.value_or("")];
  if (!known || dump.banner.kind == Kind::Start) {
    const bool isFirst = !modules_.front().globals;
    known = isFirst ? &modules_.front() : &modules_.emplace_back();
    module_ = known;
    current_ = nullptr;
  }
  known->hasDefinitions = hasDefinitions(dump);
  const bool isEnd = dump.banner.pass == "NameAnonGlobalPass";
  const bool linked = !isEnd && !onlyLooksOn(dump.banner.pass) && known->awaitsLinking;
  known->awaitsLinking = isEnd || (known->awaitsLinking && !linked);
  return std::exchange(module_, known) != known || linked;
}

std::vector<Timeline::Sighting> Timeline::sightingsOf(const Dump& dump,
                                                      const Definitions* definitions) {
  const bool returns = dump.module && enterModule(dump);
  const bool knowsAll = module_->globals != nullptr;
  std::vector<Sighting> sightings;
  std::set<const Unit*> shown;
  for (const Dump::Function& function : dump.functions) {
    Unit*& unit = module_->functions[function.name];
    if (!unit)
      unit = &addUnit(function.name);
    const StoredUnit& stored = unit->stored;
    unit->emptied = dump.module &&
                    (unit->emptied || (dump.banner.pass == "InlinerPass" && stored.exists())) &&
                    isShell(function, dump);
    if (unit->emptied)
      continue;
    // A function has no machine code until its instructions are selected, and keeps its IR after.
    const bool isIdle = function.language == Language::Mir
                            ? !contains(function.text, "\nbb.")
                            : stored.code().language == Language::Mir;
    if (!shown.insert(unit).second || isIdle)
      continue;
    for (const auto& [pass, ranAt] : onUnknownLoops_)
      if (ranAt > unit->shownAt && unit->flow.loops != 0)
        suspect(unit->suspects, pass);
    unit->shownAt = dumps_;
    sightings.push_back({unit, function.text, function.language,
                         stored.exists() ? unit->suspects : module_->suspects,
                         !stored.exists() && !(knowsAll && dump.module)});
  }
  if (!definitions)
    return sightings;
  for (const auto& [name, unit] : module_->functions)
    if (unit->stored.exists() && !shown.contains(unit))
      sightings.push_back({.unit = unit, .suspects = module_->suspects});
  if (!knowsAll)
    module_->globals =
        module_ == &modules_.front() ? &units_.front() : &addUnit(std::string(trace::globalsName));
  namesakes_.try_emplace(std::string(trace::globalsName), 1);
  sightings.push_back({module_->globals, definitions->listed(), Language::Ir,
                       module_->globals->suspects, !knowsAll});
  module_->suspects.clear();
  for (Sighting& sighting : returns ? std::span(sightings) : std::span<Sighting>())
    suspect(sighting.suspects, "linking");
  return sightings;
}

void Timeline::start(const Dump& dump) {
  trace::writeCommand(sink_, {.origin = trace::Origin::Log});
  trace::writeInput(sink_, {.path = path_});
  std::string_view triple = dump.globals;
  takeUntil(triple, "target triple = \"");
  const bool late = dump.banner.kind == Kind::After && !onlyLooksOn(dump.banner.pass);
  encoder_.writeStep({.pass = encoder_.intern("input"),
                      .parameters = encoder_.intern(takeUntil(triple, "\"")),
                      .detail = encoder_.intern(late ? "as after " + nameOf(dump.banner) : "")});
  ++steps_;
}

void Timeline::noteSeam() {
  for (Unit& unit : units_)
    unit.hasSeam = true;
}

void Timeline::add(const Dump& dump, Coverage coverage, bool onlyChanges, bool followsGap) {
  const Banner& banner = dump.banner;
  ++dumps_;
  coverage_ = coverage;
  onlyChanges_ = onlyChanges;
  if (isCutOff(dump)) {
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
      for (Unit& unit : units_)
        unit.hasGap = true;
  }

  // The pass that ran last, and whose result this dump is the first to show.
  std::optional<Run> author = std::exchange(running_, std::nullopt);
  const bool isResult = !looksOn && banner.kind != Kind::Before;
  announced_ = author && (!isResult || author->pass == nameOf(banner));
  if (isResult) {
    if (author && author->pass != nameOf(banner)) {
      suspectOfAll(*author);
      write(*author);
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
    current_ = run.units.size() == 1 ? run.units.front() : nullptr;
  if (banner.kind == Kind::Before)
    running_ = std::move(run);
}

/// For a run whose result the log does not show now.
void Timeline::suspectOfAll(const Run& run) {
  for (Unit* unit : run.units)
    suspect(unit->suspects, run.pass);
  if (run.scope == Scope::Module)
    for (const auto& [name, unit] : module_->functions)
      suspect(unit->suspects, run.pass);
  suspectOfModule(run);
}

/// Any pass may add a declaration. Only one on a module or an SCC may add or delete a function.
void Timeline::suspectOfModule(const Run& run) {
  if (module_->globals)
    suspect(module_->globals->suspects, run.pass);
  if (run.scope == Scope::Module || run.scope == Scope::CallGraphScc || run.pass == "inline")
    suspect(module_->suspects, run.pass);
}

void Timeline::showCode(const Dump& dump, std::optional<Run> author, bool isResult) {
  std::optional<Definitions> ownDefinitions;
  Definitions* definitions = dump.module ? &ownDefinitions.emplace(dump.globals) : nullptr;
  if (author && !isResult)
    suspectOfAll(*author);
  std::vector<Sighting> sightings = sightingsOf(dump, definitions);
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
  countLoops();
  startsLate_ |= isResult && encoder_.hasChanges();
  if (steps_ == 0 && encoder_.hasChanges())
    start(dump);
  else if (encoder_.hasChanges())
    writeChanges(firstDumpPass, isResult ? "as after " + author->pass : "");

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
    for (Sighting& sighting : sightings)
      if (isResult)
        suspect(sighting.suspects, author->pass);
    take([&](const Sighting& sighting) { return sighting.suspects == Suspects{author->pass}; });
    if (isResult && !dump.module && (encoder_.hasChanges() || author->scope == Scope::Module))
      suspectOfModule(*author);
    if (isResult && !dump.module && author->pass == "argpromotion")
      noteCallers(*author);
    write(*author);
  }
  for (const Sighting& sighting : sightings) {
    if (!sighting.unit)
      continue;
    take([&](const Sighting& other) { return other.suspects == sighting.suspects; });
    writeLate(sighting.suspects);
  }
  for (Unit* unit : shown)
    unit->hasGap = unit->hasSeam = false;
}

/// A new signature changes every call, and the dump shows only the callee.
void Timeline::noteCallers(const Run& run) {
  const std::vector changed(encoder_.changedUnits().begin(), encoder_.changedUnits().end());
  for (const auto& [callee, unit] : module_->functions) {
    if (std::ranges::find(changed, unit->stored.id()) == changed.end())
      continue;
    std::string_view header = unit->stored.code().text;
    takeUntil(header, "@");
    const std::string call = fmt::format("@{}(", nameAt(header));
    for (const auto& [name, caller] : module_->functions) {
      const StoredUnit& stored = caller->stored;
      if (std::ranges::find(run.units, caller) == run.units.end() &&
          contains(stored.code().text, call))
        suspect(caller->suspects, run.pass);
    }
  }
}

} // namespace irstep::import
