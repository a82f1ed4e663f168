#pragma once

#include "core/import/scanner.h"
#include "core/import/stored_unit.h"

#include <deque>
#include <map>

namespace irstep::import {

/// The passes that may have changed something since the log last showed all of it.
using Suspects = std::vector<std::string>;
void suspect(Suspects& suspects, const std::string& pass);
std::string listOf(const Suspects& passes, std::string_view conjunction);

struct Unit {
  StoredUnit stored;
  Suspects suspects;
  /// The inliner has left only its shell.
  bool emptied = false;
  /// Kept only for a log that leaves passes out.
  Flow flow;
  /// The count of dumps when it was last shown.
  std::size_t shownAt = 0;
  /// Since then, a pass may have been left out, or another run may have begun.
  bool hasGap = false;
  bool hasSeam = false;
};

/// One run of a pass.
struct Run {
  std::string pass;
  std::string detail;
  trace::Scope scope = trace::Scope::Module;
  std::vector<Unit*> units;
  /// Why its change, if it has one, may not be its own.
  std::string doubt;
  /// The log shows the code just before it too, so no pass can have run in between.
  bool isEnclosed = false;
};

/// What a dump has of one unit. Without text, the unit is gone.
struct Sighting {
  Unit* unit = nullptr;
  std::optional<std::string_view> text;
  trace::Language language = trace::Language::Ir;
  Suspects suspects;
  bool isFirst = false;
};

/// The units of each module in a log, and their suspects. One module is the current one.
class Modules {
public:
  explicit Modules(trace::Encoder& encoder);

  Unit& operator[](trace::UnitId id) { return units_[std::size_t(id)]; }
  std::deque<Unit>& units() { return units_; }
  [[nodiscard]] std::size_t functionsInAll() const { return units_.size() - modules_.size(); }
  [[nodiscard]] std::size_t functions() const { return module_->functions.size(); }
  [[nodiscard]] bool hasShownWhole() const { return module_->globals != nullptr; }
  [[nodiscard]] Unit* find(std::string_view name) const;
  [[nodiscard]] bool isCutOff(const Dump& dump) const;

  /// Goes to the dump's module, and adds the units that are new.
  std::vector<Sighting> sightingsOf(const Dump& dump, const Definitions* definitions);
  void suspectOfAll(const Run& run);
  void suspectOfModule(const Run& run);
  void suspectOfCallers(const Run& run);
  /// For a pass on a loop whose function the log does not tell.
  void suspectOfLoops(const std::string& pass) { onUnknownLoops_[pass] = dumps_; }

  /// The function of the last run on just one. Older versions do not say whose a loop is.
  Unit* lastFunction = nullptr;

private:
  struct Module {
    std::map<std::string, Unit*, std::less<>> functions;
    Unit* globals = nullptr;
    /// The passes that may have created or deleted functions since its last dump.
    Suspects suspects;
    /// Its last dump ended with attributes or metadata.
    bool hasDefinitions = false;
    /// It went through the pass that ends the pipeline before link-time optimization.
    bool awaitsLinking = false;
  };

  Unit& addUnit(const std::string& name);
  bool enterModule(const Dump& dump);

  trace::Encoder& encoder_;
  References references_;
  std::deque<Unit> units_;
  std::unordered_map<std::string, int> namesakes_;
  std::deque<Module> modules_{1};
  std::map<std::string, Module*> modulesByName_;
  Module* module_ = &modules_.front();
  /// Of those with whole functions.
  std::size_t dumps_ = 0;
  /// With that count at the last run of each.
  std::map<std::string, std::size_t> onUnknownLoops_;
};

} // namespace irstep::import
