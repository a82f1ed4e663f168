#pragma once

#include "core/import/scanner.h"

#include <set>
#include <unordered_map>

namespace irstep::import {

/// Which of the passes that ran have a banner.
enum class Coverage : std::uint8_t {
  /// Perhaps only those that a flag names.
  Some,
  /// Only passes that changed something, as under `-print-changed=quiet`, and perhaps not all.
  Changes,
  All,
};

/// Infers the coverage of each run in a log, since a log does not say which flags wrote it.
///
/// Two things show that no flag picked the passes: a line for an idle pass, and dumps of several
/// chores, which are passes that nobody asks to see. Evidence holds only until something hints at
/// another run. A false hint does little harm, since the rest of a whole run has evidence too.
class CoverageSigns {
public:
  [[nodiscard]] bool mayStartRun(const Dump& dump) const;
  void startRun() { run_ = {}; }
  void add(const Dump& dump);
  void knowThatNoneIsLeftOut() { noneIsLeftOut_ = true; }

  [[nodiscard]] Coverage coverage() const;
  /// A dump after a pass means that the pass changed the code.
  [[nodiscard]] bool showsOnlyChanges() const;
  /// The run has begun as one that shows every pass does.
  [[nodiscard]] bool isPromising() const { return run_.showsIdle && run_.chores != 0; }

private:
  /// How far the code generator has got with a function. Within a run it never goes back.
  enum class Stage : std::uint8_t { Ssa, VirtualRegisters, Allocated, Emitted };
  struct Run {
    std::set<std::string> passes;
    std::size_t chores = 0;
    std::string lastPass;
    std::optional<std::string> module;
    std::optional<bool> isLegacy;
    std::uint64_t lastHash = 0;
    bool lastWasAfter = false;
    bool ofChanges = false;
    bool ofEveryRun = false;
    bool hasIdleLines = false;
    /// Passes have dumps whether or not they change anything.
    bool showsIdle = false;
    bool isUnoptimized = false;
    /// It has reached the last pass of the optimizer's stock pipelines.
    bool hasEnded = false;
  };

  static Stage stageOf(const Dump::Function& function, const Banner& banner);
  void weigh(const Dump& dump);

  Run run_;
  /// Of every function so far.
  std::unordered_map<std::string, Stage> stages_;
  bool noneIsLeftOut_ = false;
};

} // namespace irstep::import
