#pragma once

#include "core/trace/container.h"
#include "core/trace/decision.h"

#include <memory>
#include <span>

namespace irstep::trace {

enum class StringId : std::uint32_t { Empty = 0 };

/// One version of an item: a state is a list of these.
enum class ItemVersion : std::uint32_t { None = ~0U };

struct ItemContent {
  ItemId id = ItemId::None;
  ItemKind kind = ItemKind::Text;
  /// In IR, with the holes of holes.h.
  StringId text = StringId::Empty;
  /// With its sigil. Empty for an unnamed value, which the reader numbers.
  StringId name = StringId::Empty;
  /// What goes in the holes.
  std::span<const std::uint32_t> operands;
};

/// An item that joins a state, or takes the place of another.
struct Amendment {
  /// In the new state.
  std::uint32_t position = 0;
  ItemVersion item = ItemVersion::None;
  bool isInsertion = false;
};

struct StepContent {
  StringId pass = StringId::Empty;
  StringId parameters = StringId::Empty;
  StringId detail = StringId::Empty;
  Scope scope = Scope::Module;
  bool inserted = false;
  std::uint32_t microseconds = 0;
  /// The functions that the pass ran on.
  std::span<const UnitId> units;
  bool skipped = false;
  StringId doubt = StringId::Empty;
};

/// As in `Rewrite`.
struct RewriteContent {
  UnitId unit{};
  Language language = Language::Ir;
  StringId by = StringId::Empty;
  StringId stack = StringId::Empty;
  std::optional<bool> halfDone;
  StringId counter = StringId::Empty;
  std::uint64_t count = 0;
  std::uint32_t decision = 0;
  std::optional<std::uint32_t> restores;
  std::optional<Stage> stage;
  StringId block = StringId::Empty;
  ItemId irBlock = ItemId::None;
};

/// Turns steps into records. Strings, items and states gather until `writeStep` sends them on.
class Encoder {
public:
  explicit Encoder(Sink& sink);
  ~Encoder();
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  StringId intern(std::string_view text);
  ItemId newIdentity();
  UnitId addUnit(std::string_view name);
  void renameUnit(UnitId unit, std::string_view name);
  /// Stores the line that defines `#3` or `!7`.
  void define(std::string_view key, std::string_view text, bool debug);
  void addReplacement(ItemId item, ItemId by, std::string_view constant);
  /// The identities of `@0`, `@1` and so on. Items that are added from now on keep those that they
  /// mention.
  void setUnnamedGlobals(std::vector<ItemId> identities);

  /// Gives `previous` back if it has this content already.
  ItemVersion addItem(const ItemContent& content, ItemVersion previous = ItemVersion::None);

  /// The same, for a line of MIR or assembly.
  ItemVersion addMachineItem(ItemId id, ItemKind kind, std::string_view text, std::string_view name,
                             ItemVersion previous = ItemVersion::None);
  /// Frees those items, and the states of these units, which must be all that hold any. Call it
  /// only when there will be no more use for their versions.
  void forgetMachineCode(std::span<const UnitId> units);

  /// Stores the state, unless it is the unit's last. It counts as a change unless it reads the
  /// same as the last, or the caller knows that it was only `renumbered`.
  void setState(UnitId unit, Language language, std::span<const ItemVersion> items,
                bool renumbered = false);
  /// Like `setState`, in time that does not grow with what lies ahead of the amendments. They are
  /// sorted by position, and there may be none.
  void amendState(UnitId unit, std::span<const Amendment> amendments, bool renumbered = false);
  void deleteUnit(UnitId unit);

  /// Of both, the step and the stored parts are ignored.
  void addDecision(const Decision& decision, std::span<const Fact> facts);
  /// `result` is what our twin made of the unit, or empty if that reads as the unit's state does.
  void addExplanation(const Explanation& explanation, std::span<const ItemVersion> result);
  /// `previous` is what the unit's last rewrite in this step left, if there was one. With no
  /// `items`, it leaves the step's own state.
  void addRewrite(const RewriteContent& rewrite, std::span<const ItemVersion> previous,
                  std::span<const ItemVersion> items);
  /// It goes with the next rewrite.
  void addNodeLink(const NodeLink& link);
  /// Takes back the decisions and rewrites added since the last step.
  void dropDecisions();
  /// Whether these items and the unit's state are the same code, whatever their names.
  [[nodiscard]] bool matchesState(UnitId unit, std::span<const ItemVersion> items) const;

  /// Whether two states are the same code, whatever their identities.
  [[nodiscard]] bool readTheSame(std::span<const ItemVersion> before,
                                 std::span<const ItemVersion> after, bool withNames) const;
  /// The last that was stored.
  [[nodiscard]] std::span<const ItemVersion> stateOf(UnitId unit) const;
  /// Whether the last state is the unit's first, or its first in that language.
  [[nodiscard]] bool isNewInLanguage(UnitId unit) const;
  /// Holds until the next item is added.
  [[nodiscard]] ItemContent contentOf(ItemVersion version) const;

  /// Whether a state since the last step counts as a change.
  [[nodiscard]] bool hasChanges() const { return !changedUnits().empty(); }
  /// The units of those states. One that was stored twice is listed twice.
  [[nodiscard]] std::span<const UnitId> changedUnits() const;
  void writeStep(const StepContent& step);

private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
  Sink& sink_;
};

/// The records that use no tables, so that any process can write them.
void writeCommand(Sink& sink, const Command& command);
void writeInput(Sink& sink, const Input& input);
void writeSourceFile(Sink& sink, const SourceFile& file);
/// Of `step`, only the pass, the unit and `inserted` are stored.
void writeFailure(Sink& sink, const Step& step, const Failure& failure);
void writeEnding(Sink& sink, const Ending& ending);

} // namespace irstep::trace
