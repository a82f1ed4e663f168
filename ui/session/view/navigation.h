#pragma once

#include "ui/session/view/interest.h"

/// Where to go in a trace.
namespace irstep::ui {

struct Position {
  trace::UnitId unit = trace::UnitId::Globals;
  trace::StepNumber step = 0;

  bool operator==(const Position&) const = default;
};

/// A step in terms that carry over to another function or another run: the third `instcombine`.
struct Landmark {
  std::string pass;
  std::size_t earlierRuns = 0;
};

/// The revision that the step made, if it changed, created or deleted the unit.
const trace::Revision* changeAt(const trace::Trace& trace, Position position);

/// The decisions of a step in one unit.
struct Tally {
  std::uint32_t applied = 0;
  std::uint32_t refused = 0;
  std::uint32_t noted = 0;
  /// Of those refused.
  std::uint32_t routine = 0;
  /// LLVM's, which the other counts leave out.
  std::uint32_t remarks = 0;
  /// Our twin differs from LLVM, or failed.
  bool disagrees = false;

  [[nodiscard]] std::uint32_t ours() const { return applied + refused + noted; }
  [[nodiscard]] std::uint32_t notable() const { return ours() - routine; }
};

Tally tallyOf(const trace::Trace& trace, Position position);

/// The first of our weightiest decisions in `unit`, or else outside the library. Routine ones do
/// not count, and functions go before the globals.
std::optional<Position> bestDecided(const trace::Trace& trace, const Library& library,
                                    std::optional<trace::UnitId> unit);

/// Whether a step has something to show for the unit: it changed it, failed, was added, or has
/// decisions of ours that are not routine.
bool isNotable(const trace::Trace& trace, Position position);

enum class Direction { Back, Forward };
enum class Stride { AnyPass, Change };

/// The unit's next step in that direction; none at the end.
std::optional<trace::StepNumber> neighbour(const trace::Trace& trace, Position from,
                                           Direction direction, Stride stride);

/// The unit's first notable step after the input, or else the input.
trace::StepNumber firstChange(const trace::Trace& trace, trace::UnitId unit);

/// The user's function with the most changes. One that lasts to the end goes before any that does
/// not.
trace::UnitId interestingUnit(const trace::Trace& trace, const Library& library);

Landmark landmarkOf(const trace::Trace& trace, Position position);
std::optional<trace::StepNumber> findLandmark(const trace::Trace& trace, trace::UnitId unit,
                                              const Landmark& landmark);

/// The step to show on turning to another unit: where it failed, or the same pass if that changed
/// it too, or else its first change.
trace::StepNumber stepForUnit(const trace::Trace& trace, Position from, trace::UnitId unit);

/// A unit to show a step in, `preferred` if the step has to do with it.
trace::UnitId unitForStep(const trace::Trace& trace, trace::StepNumber step,
                          trace::UnitId preferred);

} // namespace irstep::ui
