#pragma once

#include "core/hunt/protocol.h"
#include "core/trace/trace.h"

#include <functional>

namespace irstep::hunt {

struct Progress {
  std::uint32_t done = 0;
  std::uint32_t total = 0;
  std::string text;
};

/// Hears of a search while it runs.
struct Listener {
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  std::function<void(const Row&)> row = [](const Row&) {};
};

/// Why some changed steps were not run.
struct Obstacle {
  std::string reason;
  std::uint32_t steps = 0;
};

/// What another tool makes of a step.
struct Opinion {
  /// `correct`, `incorrect`, `unknown` or `unavailable`.
  std::string verdict;
  std::string text;
};

struct Report {
  Verdict verdict = Verdict::Unchecked;
  /// The guilty step, or the one that was asked for.
  std::optional<trace::StepNumber> step;
  std::optional<trace::UnitId> unit;
  /// Changed steps of which some function ran to the end on both sides, and the rest.
  std::uint32_t checked = 0;
  std::uint32_t unchecked = 0;
  /// Of the checked steps, those with another function that did not.
  std::uint32_t partlyChecked = 0;
  std::uint64_t inputs = 0;
  std::string summary;
  /// What the verifier or the crash printed.
  std::string message;
  /// The most frequent first. They add up to `unchecked`.
  std::vector<Obstacle> obstacles;
  std::optional<check::Witness> witness;
  /// Whole sentences on what else bears on the verdict.
  std::vector<std::string> notes;
  /// False if the verdict rests on the recording alone.
  bool replayed = true;
  bool stopped = false;
  std::optional<Opinion> alive;
};

/// Such as "1 step" or "2 steps".
std::string counted(std::uint64_t count, std::string_view noun);

/// Such as "step 12 (licm) in sum".
std::string placeOf(const trace::Trace& trace, trace::StepNumber step,
                    std::optional<trace::UnitId> unit);

/// The first complaint of a verifier.
std::string headlineOf(std::string_view message);

/// Says which stored flags a replay left out; empty if none.
std::string noteOnWithheld(std::span<const std::string> flags);

/// For each value of a run, its line in the function, from 0.
std::vector<std::optional<std::uint32_t>> linesOf(const check::RunAccount& run,
                                                  const trace::Snapshot& function);

} // namespace irstep::hunt
