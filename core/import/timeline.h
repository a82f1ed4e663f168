#pragma once

#include "core/import/coverage.h"
#include "core/import/importer.h"
#include "core/import/other_output.h"
#include "core/import/stored_unit.h"

#include <deque>
#include <map>

namespace irstep::import {

/// Makes steps of dumps, and decides whose change each one shows.
///
/// Every unit has suspects: the passes that may have changed it since the log last showed all of
/// it. A difference goes to a pass if that is the only one that could have made it. Otherwise it
/// goes to a step of its own, which names them all. A step has a doubt if others may share in its
/// change, or if the log may have left their banners out.
class Timeline {
public:
  Timeline(trace::Sink& sink, std::string path, NameLookup lookup);

  void add(const Dump& dump, Coverage coverage, bool onlyChanges, bool followsGap);
  /// The dumps to come may be from another run than those so far.
  void noteSeam();
  Summary finish(const OtherOutput& other, bool stopped);

private:
  using Suspects = std::vector<std::string>;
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
  /// The loop that was dumped last.
  struct LoopWatch {
    Unit* unit = nullptr;
    /// The pass that each loop of the function starts with.
    std::string firstPass;
    std::uint64_t meaning = 0;
    /// That dump came before a pass.
    bool announced = false;
  };

  static void suspect(Suspects& suspects, const std::string& pass);
  static std::string listOf(const Suspects& passes, std::string_view conjunction);
  static std::string doubtOfSharing(std::string_view claim);

  const std::string& nameOf(const Banner& banner);
  Unit& addUnit(const std::string& name);
  [[nodiscard]] Unit* find(std::string_view name) const;
  Run runOf(const Dump& dump);
  [[nodiscard]] bool isCutOff(const Dump& dump) const;
  bool enterModule(const Dump& dump);
  std::vector<Sighting> sightingsOf(const Dump& dump, const Definitions* definitions);
  void start(const Dump& dump);

  /// `author` ran last. If `isResult`, the dump is the one after it; else it is the next pass's.
  void showCode(const Dump& dump, std::optional<Run> author, bool isResult);
  void showLoop(const Dump& dump, std::optional<Run> author, bool isResult);
  void fallBehind(Unit& unit, const std::string& pass, const std::string& what, Code loop = {});
  void loseSight(const Run& run, const Banner& banner);
  void suspectOfAll(const Run& run);
  void suspectOfModule(const Run& run);
  void noteCallers(const Run& run);
  bool countLoops();
  std::string doubtOfCoverage();
  std::string doubtOfSeam();
  void write(const Run& run);
  void writeChanges(std::string_view pass, const std::string& detail,
                    const std::string& doubt = {});
  void writeLate(const Suspects& suspects);
  void writeFailure(const Crash& crash, trace::Ending& ending);

  trace::Sink& sink_;
  std::string path_;
  NameLookup lookup_;
  trace::Encoder encoder_;
  References references_;
  std::map<std::string, std::string> names_;
  std::deque<Unit> units_;
  std::unordered_map<std::string, int> namesakes_;
  std::deque<Module> modules_;
  std::map<std::string, Module*> modulesByName_;
  Module* module_;
  /// A pass that was announced by a dump before it, and has had none after it.
  std::optional<Run> running_;
  /// The function of the last run on just one. Older versions do not say whose a loop is.
  Unit* current_ = nullptr;
  bool inLoops_ = false;
  LoopWatch loop_;
  Coverage coverage_ = Coverage::All;
  std::size_t dumps_ = 0;
  /// Passes on loops whose function the log does not tell, with the count of dumps at the last.
  std::map<std::string, std::size_t> onUnknownLoops_;
  bool onlyChanges_ = false;
  /// The last dump came before a pass, so nothing ran unseen between the two.
  bool announced_ = false;
  std::string cutOffIn_;
  std::size_t steps_ = 0;
  std::size_t unattributed_ = 0;
  std::size_t doubted_ = 0;
  std::size_t unseenLoops_ = 0;
  bool startsLate_ = false;
};

} // namespace irstep::import
