#pragma once

#include "core/import/gaps.h"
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
/// A line for an idle pass shows that no flag picked the passes. Without one, a run needs several
/// chores, which are passes that nobody asks to see, and more. The new manager must show a pass
/// that has no name to be picked by, or else run as stock pipelines open. For the legacy manager,
/// `Gaps` tells. Evidence holds only until something hints at another run. A false hint does little
/// harm, since the rest of a whole run has evidence too.
class CoverageSigns {
public:
  CoverageSigns(NameLookup names, PipelineLookup pipelines)
      : names_(std::move(names)), lookUpPipelines_(std::move(pipelines)) {}

  [[nodiscard]] bool mayStartRun(const Dump& dump) const;
  void startRun() { run_ = {}; }
  void add(const Dump& dump);
  void knowThatNoneIsLeftOut() { noneIsLeftOut_ = true; }

  /// Later dumps will not take back that the run shows every pass.
  [[nodiscard]] bool isSettled() const;
  Coverage coverage();
  /// Whether a pass may be left out just before this dump, in a run that shows nearly all. Takes
  /// each dump of the run once, in order.
  bool followsGap(const Banner& banner);
  /// A dump after a pass means that the pass changed the code.
  bool showsOnlyChanges();
  /// The run has begun as one that shows every pass does.
  [[nodiscard]] bool isPromising() const {
    return run_.showsIdle && run_.chores != 0 && run_.isLegacy != true;
  }

private:
  /// How far the code generator has got with a function. Within a run it never goes back.
  enum class Stage : std::uint8_t { Ssa, VirtualRegisters, Allocated, Emitted };
  struct Run {
    std::set<std::string, std::less<>> passes;
    /// Of a legacy run: the passes by the names that flags take, the last that `gaps` knows, and
    /// the one that has had its banner before it and none after.
    Gaps::Passes arguments;
    std::optional<Gaps> gaps;
    std::string lastKnown;
    std::string announced;
    bool hasLoops = false;
    /// How much of the optimizer's opening one function has gone through; none once it strays.
    std::optional<std::size_t> opening = 0;
    std::vector<std::string> firstFunction;
    bool hasOpened = false;
    bool hasEveryStaple = false;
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
  void addLegacyPass(const Dump& dump);
  void followOpening(const Banner& banner);
  [[nodiscard]] bool hasEveryStaple() const;
  const Gaps& gaps();

  NameLookup names_;
  PipelineLookup lookUpPipelines_;
  std::map<std::pair<std::string, bool>, std::vector<Pipeline>> pipelines_;
  std::string triple_;
  Run run_;
  /// Of every function so far.
  std::unordered_map<std::string, Stage> stages_;
  bool noneIsLeftOut_ = false;
};

} // namespace irstep::import
