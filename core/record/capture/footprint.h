#pragma once

#include <llvm/ADT/PointerUnion.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Function.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

/// Most passes change nothing, and to compare memory with a copy of it tells so several times
/// sooner than hashing does. A footprint covers all that the hashes of code_hash.h read. So while
/// it holds, they are as they were. When it does not, they may still be.
namespace irstep::record {

/// An argument, block, debug record or instruction, and its hash.
struct Sighting {
  llvm::PointerUnion<const llvm::Value*, const llvm::DbgRecord*> object;
  std::uint64_t hash;
  bool operator==(const Sighting&) const = default;
};

/// Words of memory, and what each held.
class Footprint {
public:
  /// Leaves it empty for one with a section, a partition or marks for a sanitizer.
  void takeGlobal(const llvm::GlobalValue& global);
  /// False if it is empty.
  [[nodiscard]] bool holds() const;

protected:
  struct Word {
    const void* address;
    std::uint64_t seen;
  };

  /// False if shortcuts are off, or LLVM keeps its attachments in a way unknown to us.
  bool startOver(const llvm::Value& value);
  [[nodiscard]] bool haveAttachmentsMoved() const;
  /// The number of words if none from `first` on differs.
  [[nodiscard]] std::size_t firstDifference(std::size_t first) const;
  void addWord(const void* address);
  void addBytes(const void* begin, std::size_t size);
  void addAttachmentsOf(const llvm::Value& value);
  void addName(const llvm::Value& value);

  /// A pointer comes before what it points to, so the first difference comes before freed memory.
  /// In a body that holds within each part, if its value is alive.
  llvm::SmallVector<Word, 0> words_;
  const void* symbols_ = nullptr;
  /// The context's table of attachments, and where its buckets were.
  const void* attachments_ = nullptr;
  const void* buckets_ = nullptr;
};

/// That of the body of an IR function. It has a part for each value, which also covers an
/// instruction's debug records, a block's predecessors, and the link to what comes before. So
/// values whose parts hold are as they were and still follow one another, and only the rest are
/// taken anew.
class BodyFootprint : Footprint {
public:
  /// Sightings that follow one another in two scans.
  struct Run {
    std::uint32_t before = 0;
    std::uint32_t after = 0;
    std::uint32_t size = 0;
  };

  /// Of a value that is deleted or has left the function. It must be told before `compare`.
  void drop(std::size_t position);
  /// Drops the parts that no longer hold. True if none has been dropped since it was taken.
  bool compare(const llvm::Function& function);
  /// The longest whose parts are not dropped, with no `after`.
  [[nodiscard]] std::vector<Run> intactRuns() const;
  /// `kept` are in order, and all other parts are dropped by now.
  void take(const llvm::Function& function, std::span<const Sighting> sightings,
            std::span<const Run> kept);

  [[nodiscard]] bool isEmpty() const { return partAt_.empty(); }
  [[nodiscard]] std::size_t bytes() const {
    return words_.capacity_in_bytes() + parts_.capacity() * sizeof(Part) +
           partAt_.capacity() * sizeof(std::uint32_t);
  }

private:
  struct Part {
    /// Of its words, which begin where those of the one before end.
    std::uint32_t end = 0;
    bool isDropped = false;
  };

  [[nodiscard]] bool haveTablesMoved(const llvm::Function& function) const;
  void dropPart(std::uint32_t part);
  void closeGaps();
  void add(const llvm::Value& value);
  void add(const llvm::BasicBlock& block);
  void add(const llvm::Instruction& instruction);
  void add(const llvm::DbgRecord& record);
  void addLocation(const llvm::Metadata* location);
  void addLinksAhead(const llvm::Function& function, llvm::Function::const_iterator block);

  const llvm::Function* function_ = nullptr;
  /// Where the symbol table's buckets were, and how many.
  std::pair<std::uint64_t, unsigned> symbolBuckets_;
  /// In the order of their taking. The last is that of the function's end.
  std::vector<Part> parts_;
  /// For each sighting.
  std::vector<std::uint32_t> partAt_;
  std::size_t droppedWords_ = 0;
  bool isWhole_ = false;
};

/// The hash of a global, which is taken anew only when its footprint no longer holds.
class GlobalHash {
public:
  std::uint64_t of(const llvm::GlobalValue& global);

private:
  const llvm::GlobalValue* global_ = nullptr;
  std::uint64_t hash_ = 0;
  Footprint footprint_;
};

} // namespace irstep::record
