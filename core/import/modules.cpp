#include "core/import/modules.h"

#include "core/import/pass_names.h"
#include "core/import/text.h"
#include "core/text/pass_traits.h"

#include <fmt/format.h>

#include <utility>

namespace irstep::import {
namespace {

using trace::Language;
using trace::Scope;

/// Stands among the suspects for all that are not listed.
constexpr std::string_view others = "other passes";
constexpr std::size_t mostSuspects = 6;

bool hasDefinitions(const Dump& dump) {
  return contains(dump.globals, "attributes #") || contains(dump.globals, "\n!");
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

void suspect(Suspects& suspects, const std::string& pass) {
  if (suspects.size() <= mostSuspects && std::ranges::find(suspects, pass) == suspects.end())
    suspects.emplace_back(suspects.size() == mostSuspects ? others : pass);
}

std::string listOf(const Suspects& passes, std::string_view conjunction) {
  if (passes.size() < 2)
    return passes.empty() ? "a pass that the log does not show" : passes.front();
  return fmt::format("{} {} {}", fmt::join(passes.begin(), passes.end() - 1, ", "), conjunction,
                     passes.back());
}

Modules::Modules(trace::Encoder& encoder) : encoder_(encoder), references_(encoder) {
  units_.push_back({StoredUnit(trace::UnitId::Globals, encoder_, references_)});
}

Unit& Modules::addUnit(const std::string& name) {
  const int count = ++namesakes_[name];
  const trace::UnitId id = encoder_.addUnit(count == 1 ? name : fmt::format("{}#{}", name, count));
  return units_.emplace_back(Unit{StoredUnit(id, encoder_, references_)});
}

Unit* Modules::find(std::string_view name) const {
  const auto found = module_->functions.find(name);
  return found == module_->functions.end() ? nullptr : found->second;
}

/// A module has no mark at its end, and one that lacks functions would seem to have lost them.
bool Modules::isCutOff(const Dump& dump) const {
  if (dump.cutOff || !dump.last)
    return dump.cutOff;
  const Banner::Kind kind = dump.banner.kind;
  if (!dump.module)
    return (kind == Banner::Kind::Before || kind == Banner::Kind::After) && !dump.banner.legacy &&
           dump.functions.empty() && dump.loop.empty() && dump.globals.empty();
  const auto known = modulesByName_.find(*dump.module);
  return known != modulesByName_.end() && known->second->hasDefinitions && !hasDefinitions(dump) &&
         !onlyLooksOn(dump.banner.pass) && dump.functions.size() < known->second->functions.size();
}

/// Tells whether the log comes back to this module from another, or from the linker.
bool Modules::enterModule(const Dump& dump) {
  Module*& known = modulesByName_[dump.module.value_or("")];
  if (!known || dump.banner.kind == Banner::Kind::Start) {
    const bool isFirst = !modules_.front().globals;
    known = isFirst ? &modules_.front() : &modules_.emplace_back();
    module_ = known;
    lastFunction = nullptr;
  }
  known->hasDefinitions = hasDefinitions(dump);
  const bool isEnd = traits::prelinkTitles.has(dump.banner.pass);
  const bool linked = !isEnd && !onlyLooksOn(dump.banner.pass) && known->awaitsLinking;
  known->awaitsLinking = isEnd || (known->awaitsLinking && !linked);
  return std::exchange(module_, known) != known || linked;
}

std::vector<Sighting> Modules::sightingsOf(const Dump& dump, const Definitions* definitions) {
  ++dumps_;
  const bool returns = dump.module && enterModule(dump);
  const bool knowsAll = module_->globals != nullptr;
  std::vector<Sighting> sightings;
  std::set<const Unit*> shown;
  for (const Dump::Function& function : dump.functions) {
    Unit*& unit = module_->functions[function.name];
    if (!unit)
      unit = &addUnit(function.name);
    const StoredUnit& stored = unit->stored;
    unit->emptied =
        dump.module &&
        (unit->emptied || (traits::inlinerTitles.has(dump.banner.pass) && stored.exists())) &&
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
      if (ranAt >= unit->shownAt && unit->flow.loops != 0)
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

/// For a run whose result the log does not show now.
void Modules::suspectOfAll(const Run& run) {
  for (Unit* unit : run.units)
    suspect(unit->suspects, run.pass);
  if (run.scope == Scope::Module)
    for (const auto& [name, unit] : module_->functions)
      suspect(unit->suspects, run.pass);
  suspectOfModule(run);
}

/// Any pass may add a declaration. Only one on a module or an SCC may add or delete a function.
void Modules::suspectOfModule(const Run& run) {
  if (module_->globals)
    suspect(module_->globals->suspects, run.pass);
  if (run.scope == Scope::Module || run.scope == Scope::CallGraphScc ||
      traits::leaveShells.has(run.pass))
    suspect(module_->suspects, run.pass);
}

/// A new signature changes every call, and the dump shows only the callee.
void Modules::suspectOfCallers(const Run& run) {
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
