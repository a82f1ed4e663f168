#pragma once

#include <llvm/ADT/PointerUnion.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Value.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace llvm {
class Function;
class GlobalValue;
class Instruction;
class MachineFunction;
class Metadata;
} // namespace llvm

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

/// The words of memory that make up the body of an IR function, or a global, and what each held.
class Footprint {
public:
  /// Also lists the function's objects in printing order. One whose words still hold has its hash
  /// from `lastSightings`, which came with the footprint that this was. Does nothing and gives
  /// false if shortcuts are off, or LLVM keeps its attachments in a way unknown to us.
  bool takeBody(const llvm::Function& function, std::span<const Sighting> lastSightings,
                std::vector<Sighting>& sightings);
  /// The instruction at that position has got a value handle, which shows in its first word.
  void noteHandle(std::size_t position);
  /// Leaves it empty for one with a section, a partition or marks for a sanitizer.
  void takeGlobal(const llvm::GlobalValue& global);
  /// False if it is empty. No block or instruction may have been deleted since it was taken.
  [[nodiscard]] bool holds() const;
  [[nodiscard]] std::size_t bytes() const {
    return words_.capacity() * sizeof(Word) + parts_.capacity() * sizeof(Part);
  }

private:
  struct Word {
    const void* address;
    std::uint64_t seen;
  };
  /// The words that an object's hash depends on.
  struct Part {
    std::uint32_t begin;
    std::uint32_t end;
  };

  static bool allHold(std::span<const Word> words);
  bool startOver(const llvm::Value& value);
  void addWord(const void* address);
  void addBytes(const void* begin, std::size_t size);
  void add(const llvm::Instruction& instruction);
  void add(const llvm::DbgRecord& record);
  void addLocation(const llvm::Metadata* location);
  void addAttachmentsOf(const llvm::Value& value);
  void addName(const llvm::Value& value);

  /// A pointer comes before what it points to, so the first difference comes before freed memory.
  llvm::SmallVector<Word, 0> words_;
  /// One for each sighting.
  std::vector<Part> parts_;
  /// The symbol table, and where its buckets were and how many.
  const void* symbols_ = nullptr;
  std::pair<std::uint64_t, unsigned> symbolBuckets_;
  /// The context's table of attachments, and where its buckets were.
  const void* attachments_ = nullptr;
  const void* buckets_ = nullptr;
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

/// A machine function keeps its instructions, operands and accesses in an arena. This is a copy of
/// that, and a hash of the little that lies outside it.
class MachineFootprint {
public:
  void take(const llvm::MachineFunction& function);
  [[nodiscard]] bool holds(const llvm::MachineFunction& function) const;

private:
  std::vector<char> arena_;
  std::uint64_t outside_ = 0;
};

} // namespace irstep::record
