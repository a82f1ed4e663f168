#pragma once

#include "core/diff/genealogy.h"
#include "core/diff/listing.h"
#include "core/diff/narrowing.h"

namespace irstep::diff {

/// What a step did to the items of a unit. A pairing by content that a link contradicts is gone.
struct Passage {
  struct Item {
    /// Its partner in the revision before.
    std::uint32_t earlier = absent;
    /// The line that says most: a label and not the blank line above it, `define` and not a
    /// comment.
    std::uint32_t line = 0;
    bool changed = false;
    bool moved = false;
    bool byContent = false;
    /// It is another instruction than its partner.
    bool isRebuilt = false;
  };

  trace::UnitId unit{};
  trace::StepNumber step = 0;
  /// The step of the revision before.
  std::optional<trace::StepNumber> previous;
  bool translates = false;
  std::vector<Item> items;
  /// For each item of the revision before, its partner.
  std::vector<std::uint32_t> later;
  std::span<const trace::Descent> links;
};

/// What joins an item to one of an earlier revision.
struct Tie {
  trace::Place origin;
  /// None if it is the same item, or was paired with it by content.
  std::optional<trace::Kinship> kinship;
  bool inferred = false;
};

/// The path with one more tie at its earlier end, or at its later one. None where that would make
/// an origin of an operand: what absorbs a reload does not come from the value that was spilled.
std::optional<Path> extendedBack(Path path, const Tie& tie);
std::optional<Path> extendedOn(Path path, const Tie& tie);

/// One revision of a unit, read once for the diffs on both of its sides.
struct ListedState {
  ListedState(const trace::Trace& trace, trace::UnitId unit, trace::StepNumber step)
      : unit(unit), step(step), snapshot(trace.snapshot(unit, step)), listing(snapshot) {}
  ListedState(const ListedState&) = delete;
  ListedState& operator=(const ListedState&) = delete;

  trace::UnitId unit;
  trace::StepNumber step;
  trace::Snapshot snapshot;
  Listing listing;
};

/// The moves of one question through a genealogy. Each step here is that of a revision.
class Walk {
public:
  Walk(const Genealogy& genealogy, const Options& options)
      : genealogy_(genealogy), trace_(genealogy.trace()), options_(options) {}

  /// It lasts as long as the walk.
  const Passage& into(trace::UnitId unit, trace::StepNumber step);
  /// Null after the unit's last revision.
  const Passage* outOf(trace::UnitId unit, trace::StepNumber step);

  /// Fills `ties`, which spares an allocation for each item of each step.
  static void findTies(const Passage& passage, std::uint32_t item, std::vector<Tie>& ties);
  /// The items of later revisions that have a tie to that one.
  std::vector<trace::Place> heirsOf(const trace::Place& place);

private:
  std::shared_ptr<const ListedState> load(trace::UnitId unit, trace::StepNumber step);
  Passage make(trace::UnitId unit, trace::StepNumber step);
  /// Each fills in the items, and the size of `Passage::later`.
  bool pairNarrowly(Passage& passage, bool isChange);
  void pairWholly(Passage& passage, bool isChange);

  const Genealogy& genealogy_;
  const trace::Trace& trace_;
  Options options_;
  std::map<std::pair<trace::UnitId, trace::StepNumber>, std::shared_ptr<const Passage>> passages_;
  /// The sides of the last passage that was made.
  std::array<std::shared_ptr<const ListedState>, 2> states_;
  std::map<trace::UnitId, Narrower> narrowers_;
};

/// One for each step. A step can store a unit twice: renumbered as it found it, then as it left it.
std::vector<trace::Revision> revisionsOf(const trace::Trace& trace, trace::UnitId unit);

} // namespace irstep::diff
