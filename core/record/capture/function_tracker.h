#pragma once

#include "core/record/capture/footprint.h"
#include "core/record/capture/ir_text.h"

#include <llvm/ADT/PointerUnion.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ValueHandle.h>

#include <deque>

namespace irstep::record {

/// What was last seen of the body of one IR function.
struct Body {
  struct Stored {
    trace::ItemId id;
    trace::ItemVersion version;
    /// Of a block's predecessors. Its own hash leaves them out, since their order shifts with no
    /// change to the code.
    std::uint64_t predecessors;
  };

  trace::UnitId unit{};
  /// Null once the function is deleted.
  llvm::Function* function = nullptr;
  std::uint64_t headerHash = 0;
  GlobalHash currentHeader;
  /// From the last scan, or empty.
  BodyFootprint footprint;
  /// In printing order.
  std::vector<Sighting> sightings;
  /// One for each sighting.
  std::vector<Stored> stored;
  std::vector<trace::ItemVersion> items;
  trace::ItemId headerId = trace::ItemId::None;
  trace::ItemVersion header = trace::ItemVersion::None;
  trace::ItemVersion closingBrace = trace::ItemVersion::None;
  /// It is known to have changed, whatever its hashes say.
  bool dirty = false;
  /// Some text in it may be out of date although its hash is not.
  bool stale = false;
  /// The order of some block's predecessors may have shifted, in a scan that found no change.
  bool reordered = false;
  /// It has become machine code, and its IR no longer matters.
  bool lowered = false;
};

/// Follows the instructions, blocks and arguments of IR functions. A value handle on each one
/// keeps its identity from passing to another value at the same address.
class FunctionTracker {
public:
  /// Past `footprintBudget` bytes, only a function that is scanned again and again has a footprint.
  FunctionTracker(trace::Encoder& encoder, IrTextWriter& writer, std::size_t footprintBudget)
      : encoder_(encoder), writer_(writer), footprintBudget_(footprintBudget) {}

  enum class Change : std::uint8_t { None, OnlyText, Content, Unprintable };
  /// Brings `body.items` up to date, and calls `mention` for the globals in the text it writes.
  /// `midPass` is for a function that has likely changed, and may have loose ends.
  Change scan(Body& body, llvm::function_ref<void(const llvm::GlobalValue&)> mention,
              bool midPass = false);

  /// Has a value in a copy of a function go on with the identity of the one it was copied from.
  void adopt(const llvm::Value& copy, Body& body, const FunctionTracker& originals,
             const llvm::Value& original);

  /// Frees what is kept of a body that will not be scanned again. Its values lose their identities.
  void release(Body& body);

  void markDirty(Body& body);
  /// The bodies that were marked, or lost a value, since the last call.
  std::vector<Body*> takeDirty() { return std::exchange(dirty_, {}); }

  /// Ends a step: stores which values took over the uses of others in it.
  void endStep();

  /// `None` for a value that no scan has seen.
  [[nodiscard]] trace::ItemId identityOf(const llvm::Value* value) const;
  /// How many values have been deleted in this step.
  [[nodiscard]] unsigned deletions() const { return freed_.size(); }
  /// Of the value that was at an address after so many deletions. It may be gone by now.
  [[nodiscard]] trace::ItemId identityOf(const llvm::Value* value, unsigned deletions) const;

private:
  struct Entry {
    trace::ItemId id = trace::ItemId::None;
    trace::ItemVersion version = trace::ItemVersion::None;
    std::uint64_t hash = 0;
    Body* body = nullptr;
    const llvm::Type* type = nullptr;
  };
  struct RecordEntry : Entry {
    std::pair<const llvm::MDNode*, const llvm::MDNode*> subject;
  };
  class Handle final : public llvm::CallbackVH {
  public:
    explicit Handle(FunctionTracker& tracker) : tracker_(tracker) {}
    void watch(const llvm::Value* value) { setValPtr(const_cast<llvm::Value*>(value)); }
    void deleted() override;
    void allUsesReplacedWith(llvm::Value* replacement) override;

    Entry entry;

  private:
    FunctionTracker& tracker_;
  };

  using Mention = llvm::function_ref<void(const llvm::GlobalValue&)>;

  using Run = BodyFootprint::Run;

  void dropFootprint(Body& body);
  void takeFootprint(Body& body);
  void sight(const Body& body);
  /// Gives each stretch of positions between the kept runs, and where the run before it ended in
  /// the last scan.
  void forEachGap(llvm::function_ref<void(std::size_t, std::size_t, std::size_t)> visit) const;
  bool areChangesPrintable(const Body& body) const;
  bool identify(Body& body, std::size_t begin, std::size_t end, std::size_t old);
  /// Tells whether there is a new object.
  bool store(Body& body, bool sameHeader, Mention mention);
  Entry& entryOf(const llvm::Value& value);
  RecordEntry& entryOf(const llvm::DbgRecord& record, const Body& body);
  void noteReusedAddress(const llvm::Value& value);
  trace::ItemId newIdentity();
  [[nodiscard]] bool isDead(trace::ItemId id) const { return dead_[std::size_t(id)]; }
  void rewrite(Entry& entry, trace::ItemKind kind, const IrText& text, trace::StringId name);
  void rewrite(Entry& entry, const llvm::Value& value, Mention mention);
  void refresh(const Body& body, std::size_t position, bool stale, Mention mention);
  void rewriteHeader(Body& body);

  trace::Encoder& encoder_;
  IrTextWriter& writer_;
  std::deque<Handle> handles_;
  std::vector<Handle*> spareHandles_;
  llvm::DenseMap<const llvm::Value*, Handle*> values_;
  std::deque<RecordEntry> recordEntries_;
  llvm::DenseMap<const llvm::DbgRecord*, RecordEntry*> records_;
  /// By identity.
  std::vector<bool> dead_;
  std::vector<Body*> dirty_;
  std::deque<std::pair<trace::ItemId, llvm::WeakTrackingVH>> replacements_;
  /// The values deleted in this step, by address: the identity, and how many went before it.
  llvm::DenseMap<const llvm::Value*, std::pair<trace::ItemId, unsigned>> freed_;
  std::size_t footprintBudget_;
  std::size_t footprintBytes_ = 0;
  Body* lastScanned_ = nullptr;

  // Of the scan that is under way, by position. An object that is as it was has no entry here.
  std::vector<Sighting> sightings_;
  std::vector<Body::Stored> stored_;
  std::vector<Entry*> entries_;
  /// The runs that the footprint vouches for: those that the function still has, and by their first
  /// values those that it has not.
  std::vector<Run> kept_;
  llvm::SmallDenseMap<const llvm::Value*, Run, 8> unmet_;
  /// Their operand is a new value at an old one's address, which their hash cannot show.
  llvm::SmallPtrSet<decltype(Sighting::object), 16> suspects_;
};

} // namespace irstep::record
