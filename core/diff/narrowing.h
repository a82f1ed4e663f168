#pragma once

#include "core/diff/diff.h"
#include "core/diff/outline.h"
#include "core/diff/sequences.h"

#include <functional>

/// A long function can have as many steps as blocks, and as many rewrites as lines. So a question
/// about all of them must not read all lines at each. This cuts two states down to what differs.
///
/// What is left out are gaps: whole blocks, globals or definitions that both states store alike and
/// in the same order, and for a rewrite also stretches within a block. Their lines differ in
/// nothing but the numbers of values, and outside IR not in those. In the place of each gap stand
/// items without lines: its first, its first with a number, and the values and labels in it that
/// other lines use. As long as no pair of items crosses a gap, the diff of the two excerpts is that
/// of the two states, less the gaps. Where one does cross, the gap is put back.
namespace irstep::diff {

struct Narrowed {
  struct Side {
    trace::Snapshot excerpt;
    /// For each of its items, the index in the whole state.
    std::vector<std::uint32_t> positions;
  };
  struct Gap {
    /// In the whole states.
    Run items;
    /// How many lines of each excerpt come before it.
    Pair at;
    std::uint32_t lines = 0;
    /// Those that `Options::hideDebugInfo` leaves out.
    std::uint32_t debugLines = 0;
  };

  Side before;
  Side after;
  std::vector<Gap> gaps;
  /// Of the excerpts. Only `Narrower::compare` makes it.
  Diff diff;
};

/// Goes through the states of one unit. It is quickest if each call has a step in common with the
/// last. It gives nothing unless both states have identities and most can be left out, and for
/// steps unless both are IR.
class Narrower {
public:
  struct Limits {
    std::size_t fewestItems = 100;
    /// Past this share, whole states cost less, since each serves two diffs.
    std::size_t mostPercentKept = 40;
  };
  struct Wishes {
    /// Items that must have their lines.
    std::vector<trace::ItemId> kept;
    /// Applied to each excerpt ahead of the diff. It must leave all items in place.
    std::function<void(trace::Snapshot&)> edit;
  };

  Narrower(const trace::Trace& trace, trace::UnitId unit, Limits limits)
      : trace_(trace), unit_(unit), limits_(limits) {}
  Narrower(const trace::Trace& trace, trace::UnitId unit) : Narrower(trace, unit, Limits()) {}

  [[nodiscard]] trace::UnitId unit() const { return unit_; }

  /// Of the unit after those steps.
  std::optional<Narrowed> cut(trace::StepNumber before, trace::StepNumber after,
                              std::span<const trace::ItemId> kept = {});
  std::optional<Narrowed> compare(trace::StepNumber before, trace::StepNumber after,
                                  const Options& options, const Wishes& wishes = {});
  /// Of the states around one of the unit's rewrites. Nothing for one that changes the language.
  std::optional<Narrowed> compare(const trace::Rewrite& rewrite, const Options& options,
                                  const Wishes& wishes = {});

  /// Of one of the two states of the last call, if that gave something.
  [[nodiscard]] const Outline& outline(Side side) const {
    return *states_.at(std::size_t(side)).outline;
  }

private:
  struct State {
    /// Its revision, or the rewrite that left it.
    const void* source = nullptr;
    trace::StepNumber step = 0;
    std::shared_ptr<const Outline> outline;
  };

  bool load(trace::StepNumber before, trace::StepNumber after);
  bool load(const trace::Rewrite& rewrite);
  [[nodiscard]] trace::Renderer renderer() const {
    return {trace_, unit_, outline(Side::After).language};
  }
  [[nodiscard]] std::optional<Narrowed> compare(std::vector<Run> gaps, const Options& options,
                                                const Wishes& wishes) const;
  [[nodiscard]] std::optional<Narrowed> render(std::span<const Run> gaps) const;

  const trace::Trace& trace_;
  trace::UnitId unit_;
  Limits limits_;
  std::array<State, 2> states_;
};

} // namespace irstep::diff
