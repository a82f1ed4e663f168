#pragma once

#include "core/trace/decision.h"
#include "core/trace/model.h"

#include <memory>
#include <span>
#include <unordered_map>

namespace irstep::trace {

/// A state of a unit that is not rendered yet. Equal numbers are the same version of an item.
struct State {
  Language language = Language::Ir;
  std::vector<std::uint32_t> items;
};

/// Items from `start` on that gave way to others. The two lists may have some in common.
struct Splice {
  std::uint32_t start = 0;
  std::vector<std::uint32_t> before;
  std::vector<std::uint32_t> after;
};

struct ItemText {
  ItemId id = ItemId::None;
  ItemKind kind = ItemKind::Text;
  /// Its lines.
  std::string text;
};

/// A recording, or as much of one as has been read. It never changes, so threads can share it.
/// The string views that it gives out live as long as it does.
class Trace {
public:
  [[nodiscard]] const Command& command() const { return command_; }
  [[nodiscard]] const Input& input() const { return input_; }
  /// Empty unless whoever saved the trace asked for them.
  [[nodiscard]] std::span<const SourceFile> sources() const { return sources_; }

  /// Roughly how many bytes of memory it takes.
  [[nodiscard]] std::size_t footprint() const;

  /// Indexed by step number. Empty if the input could not be loaded.
  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  /// The units that a step changed, created or deleted; for step 0, all of the input.
  [[nodiscard]] std::span<const UnitId> changedUnits(StepNumber step) const;

  /// Indexed by `UnitId`.
  [[nodiscard]] std::span<const Unit> units() const { return units_; }
  [[nodiscard]] const Unit& unit(UnitId id) const { return units_.at(std::size_t(id)); }
  /// By its present name, or else by a former one.
  [[nodiscard]] std::optional<UnitId> findUnit(std::string_view name) const;
  /// In order: the steps that changed the unit or ran on it, and those that ran on the whole
  /// module while it existed.
  [[nodiscard]] std::vector<StepNumber> stepsOf(UnitId id) const;

  /// The revision that holds after `step`; null before the unit's first.
  [[nodiscard]] const Revision* revisionAt(UnitId id, StepNumber step) const;
  [[nodiscard]] Snapshot snapshot(UnitId id, StepNumber step) const;

  /// The line that defines `#3` or `!7`; empty if it is not stored.
  [[nodiscard]] std::string_view definition(std::string_view key) const;
  /// The last value that took over the uses of an instruction.
  [[nodiscard]] std::optional<Replacement> replacement(ItemId item) const;

  /// In the order in which they were taken.
  [[nodiscard]] std::span<const Decision> decisions() const { return decisions_; }
  [[nodiscard]] std::span<const Decision> decisions(StepNumber step) const;
  [[nodiscard]] std::vector<Fact> factsOf(const Decision& decision) const;
  /// Null unless a twin of ours explains that step in that unit.
  [[nodiscard]] const Explanation* explanation(StepNumber step, UnitId id) const;
  /// The unit as our twin left it.
  [[nodiscard]] Snapshot resultOf(const Explanation& explanation) const;

  /// By step, then by unit, then in order.
  [[nodiscard]] std::span<const Rewrite> rewrites() const { return rewrites_; }
  [[nodiscard]] std::span<const Rewrite> rewrites(StepNumber step, UnitId id) const;
  /// The first starts from the state before its step, and the last ends with the step's own.
  [[nodiscard]] Snapshot snapshotBefore(const Rewrite& rewrite) const;
  [[nodiscard]] Snapshot snapshotAfter(const Rewrite& rewrite) const;

  /// For reading a few lines of many states. `before` spares the work of finding that one.
  [[nodiscard]] State state(UnitId id, StepNumber step) const;
  [[nodiscard]] State stateAfter(const Rewrite& rewrite, const State* before = nullptr) const;
  /// Turns the unit's items after step `from` into those after a later step, without reading those
  /// at either end that stay. Before its first revision, a unit has none.
  Splice advance(UnitId id, std::optional<StepNumber> from, StepNumber to,
                 std::vector<std::uint32_t>& items) const;
  /// The `positions` must be in order.
  [[nodiscard]] std::vector<ItemText> textsOf(const State& state,
                                              std::span<const std::uint32_t> positions) const;

  /// Why the last step did not finish.
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  /// Whether SelectionDAG gave up in that step. A replay can then show the DAG at that moment.
  [[nodiscard]] bool failedInSelector(StepNumber step) const;
  /// None while the trace is being written, or if it was cut short.
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }

private:
  friend class Decoder;
  friend class Renderer;

  struct StoredItem {
    ItemId id;
    ItemKind kind;
    /// In IR, it takes a number if it has no name.
    bool isValue;
    std::uint32_t text;
    std::uint32_t name;
    std::uint32_t operandCount;
    const std::uint32_t* operands;
  };
  struct StoredState {
    /// Pairs of words, as `format::Run`.
    std::span<const std::uint32_t> runs;
    std::uint32_t size;
    bool standsAlone;
  };
  struct StoredUnit {
    std::vector<StoredState> states;
    /// For each revision, its state: the last of those that its step stored.
    std::vector<std::uint32_t> revisionStates;
    std::vector<StepNumber> visits;
  };

  [[nodiscard]] std::vector<std::uint32_t> itemsOf(UnitId id, std::size_t revision) const;
  [[nodiscard]] bool endsItsStep(const Rewrite& rewrite) const;
  [[nodiscard]] bool mayRenumberGlobals(StepNumber step) const;

  std::vector<std::shared_ptr<const std::string>> frames_;
  Command command_;
  Input input_;
  std::vector<SourceFile> sources_;
  std::vector<Step> steps_;
  std::vector<StepNumber> moduleSteps_;
  std::vector<UnitId> changes_;
  /// For each step, where its changes end in `changes_`.
  std::vector<std::uint32_t> changeEnds_;
  std::vector<Unit> units_;
  std::vector<StoredUnit> storedUnits_;
  /// The units that have or had each name.
  std::unordered_multimap<std::string_view, UnitId> bearers_;
  std::vector<std::string_view> strings_{""};
  std::vector<StoredItem> items_;
  std::unordered_map<std::string_view, std::string_view> definitions_;
  /// The definitions of debug metadata, which are many and seldom wanted, as key and text.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> debugDefinitions_;
  /// Null before the first record.
  std::shared_ptr<const Replacements> replacements_;
  std::vector<Decision> decisions_;
  std::vector<Explanation> explanations_;
  std::vector<Rewrite> rewrites_;
  std::optional<Failure> failure_;
  std::optional<Ending> ending_;
};

} // namespace irstep::trace
