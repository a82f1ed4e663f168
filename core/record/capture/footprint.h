#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace llvm {
class DbgMarker;
class Function;
class GlobalValue;
class Instruction;
class MachineFunction;
class Metadata;
class Value;
} // namespace llvm

/// Most passes change nothing, and to compare memory with a copy of it tells so several times
/// sooner than hashing does. A footprint covers all that the hashes of code_hash.h read. So while
/// it holds, they are as they were. When it does not, they may still be.
namespace irstep::record {

/// The words of memory that make up the body of an IR function, or a global, and what each held.
class Footprint {
public:
  /// Leaves it empty if shortcuts are off, or LLVM keeps its attachments in a way unknown to us.
  void takeBody(const llvm::Function& function);
  /// Also empty for one with a section, a partition or marks for a sanitizer.
  void takeGlobal(const llvm::GlobalValue& global);
  /// False if it is empty. No block or instruction may have been deleted since it was taken.
  [[nodiscard]] bool holds() const;
  [[nodiscard]] std::size_t bytes() const { return words_.capacity() * sizeof(Word); }

private:
  struct Word {
    const void* address;
    std::uint64_t seen;
  };

  bool startOver(const llvm::Value& value);
  void addWord(const void* address);
  void addBytes(const void* begin, std::size_t size);
  void add(const llvm::Instruction& instruction);
  void add(const llvm::DbgMarker& marker);
  void addLocation(const llvm::Metadata* location);
  void addAttachmentsOf(const llvm::Value& value);
  void addName(const auto& symbol);

  /// A pointer comes before what it points to, so the first difference comes before freed memory.
  llvm::SmallVector<Word, 0> words_;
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
