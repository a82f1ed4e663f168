#pragma once

#include <llvm/CodeGen/MachineFunction.h>

#include <bitset>
#include <vector>

namespace irstep::record {

/// A machine function keeps its instructions, operands and accesses in an arena. This is a copy of
/// that, and a hash of what its instructions show of each virtual register.
class MachineFootprint {
public:
  /// Finds what differs from the last take, and tells whether nothing does.
  bool compare(const llvm::MachineFunction& function);
  /// By the last comparison. It can err, but only towards true.
  [[nodiscard]] bool mayDiffer(const llvm::MachineInstr& instruction) const;
  /// Copies what the last comparison found, as it is now.
  void take();

private:
  struct Slab {
    const char* memory = nullptr;
    std::vector<char> copy;
  };
  struct Difference {
    std::uint32_t slab;
    std::uint32_t offset;
    std::uint32_t size;
  };

  void compareSlab(std::uint32_t index, const char* memory, std::size_t size);
  void mark(const void* begin, std::size_t size);
  [[nodiscard]] bool isMarked(const void* begin, std::size_t size) const;

  std::vector<Slab> slabs_;
  std::vector<std::uint64_t> registers_;
  std::vector<Difference> differences_;
  /// A bit for each line of memory, modulo its size.
  std::bitset<8192> marks_;
  bool hasMarks_ = false;
};

} // namespace irstep::record
