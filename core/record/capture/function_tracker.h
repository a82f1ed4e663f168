#pragma once

#include "core/record/capture/ir_text.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ValueHandle.h>

#include <deque>

namespace irstep::record {

/// What was last seen of the body of one IR function.
struct Body {
  trace::UnitId unit{};
  /// Null once the function is deleted.
  llvm::Function* function = nullptr;
  std::vector<std::uint64_t> hashes;
  std::vector<trace::ItemVersion> items;
  trace::ItemId headerId = trace::ItemId::None;
  trace::ItemVersion header = trace::ItemVersion::None;
  trace::ItemVersion closingBrace = trace::ItemVersion::None;
  /// It is known to have changed, whatever its hashes say.
  bool dirty = false;
  /// Some text in it may be out of date although its hash is not.
  bool stale = false;
  /// It has become machine code, and its IR no longer matters.
  bool lowered = false;
};

/// Follows the instructions, blocks and arguments of IR functions. A value handle on each one
/// keeps its identity from passing to another value at the same address.
class FunctionTracker {
public:
  FunctionTracker(trace::Encoder& encoder, IrTextWriter& writer)
      : encoder_(encoder), writer_(writer) {}

  enum class Change : std::uint8_t { None, OnlyText, Content };
  /// Brings `body.items` up to date, and calls `mention` for the globals in the text it writes.
  Change scan(Body& body, llvm::function_ref<void(const llvm::GlobalValue&)> mention);

  void markDirty(Body& body);
  /// The bodies that were marked, or lost a value, since the last call.
  std::vector<Body*> takeDirty() { return std::exchange(dirty_, {}); }

  /// Stores which values took over the uses of others since the last call.
  void flushReplacements();

  /// `None` for a value that no scan has seen.
  [[nodiscard]] trace::ItemId identityOf(const llvm::Value* value) const;

private:
  struct Entry {
    trace::ItemId id = trace::ItemId::None;
    trace::ItemVersion version = trace::ItemVersion::None;
    std::uint64_t hash = 0;
    Body* body = nullptr;
    /// The local values in its text. One may die, and another take its address and its uses.
    llvm::SmallVector<trace::ItemId, 4> mentions;
  };
  struct RecordEntry : Entry {
    std::pair<const llvm::MDNode*, const llvm::MDNode*> subject;
  };
  class Handle final : public llvm::CallbackVH {
  public:
    explicit Handle(FunctionTracker& tracker) : tracker_(tracker) {}
    void watch(const llvm::Value& value) { setValPtr(const_cast<llvm::Value*>(&value)); }
    void deleted() override;
    void allUsesReplacedWith(llvm::Value* replacement) override;

    Entry entry;

  private:
    FunctionTracker& tracker_;
  };
  /// An object of the function, in printing order: a value, or else a debug record.
  struct Sighting {
    const llvm::Value* value;
    const llvm::DbgRecord* record;
    Entry* entry;
  };

  void hashAll(const llvm::Function& function);
  void identifyAll(Body& body);
  Entry& entryOf(const llvm::Value& value);
  Entry& entryOf(const llvm::DbgRecord& record, const Body& body);
  trace::ItemId newIdentity();
  [[nodiscard]] bool mentionsDeadValue(const Entry& entry) const;
  void rewrite(Entry& entry, trace::ItemKind kind, const IrText& text, trace::StringId name);
  void rewrite(const Sighting& sighting,
               llvm::function_ref<void(const llvm::GlobalValue&)> mention);
  void rewriteFrame(Body& body, bool headerChanged);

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
  std::vector<std::uint64_t> hashes_;
  std::vector<Sighting> sightings_;
};

} // namespace irstep::record
