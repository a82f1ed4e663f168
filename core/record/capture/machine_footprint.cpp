#include "core/record/capture/machine_footprint.h"

#include "core/record/capture/hash.h"
#include "core/record/capture/private.h"
#include "core/record/capture/shortcuts.h"

#include <llvm/CodeGen/MachineRegisterInfo.h>

#include <cstring>

namespace irstep::record {

using namespace llvm;

using Arena = BumpPtrAllocator MachineFunction::*;
using Slabs = SmallVector<void*, 4> BumpPtrAllocator::*;
using LargeSlabs = SmallVector<std::pair<void*, std::size_t>, 0> BumpPtrAllocator::*;
using SlabSize = std::size_t (*)(unsigned);
template struct Opened<Arena, &MachineFunction::Allocator>;
template struct Opened<Slabs, &BumpPtrAllocator::Slabs>;
template struct Opened<LargeSlabs, &BumpPtrAllocator::CustomSizedSlabs>;
template struct Opened<SlabSize, &BumpPtrAllocator::computeSlabSize>;

namespace {

constexpr std::size_t lineSize = 64;
/// The lines of so much memory are compared one by one only if it differs.
constexpr std::size_t pageSize = 4096;

std::uintptr_t lineOf(const void* begin, std::size_t offset = 0) {
  return (reinterpret_cast<std::uintptr_t>(begin) + offset) / lineSize;
}

} // namespace

void MachineFootprint::mark(const void* begin, std::size_t size) {
  for (std::uintptr_t line = lineOf(begin); line <= lineOf(begin, size - 1); ++line)
    marks_[line % marks_.size()] = true;
  hasMarks_ = true;
}

[[gnu::always_inline]] inline bool MachineFootprint::isMarked(const void* begin,
                                                              std::size_t size) const {
  bool marked = false;
  for (std::uintptr_t line = lineOf(begin); size != 0 && line <= lineOf(begin, size - 1); ++line)
    marked |= marks_[line % marks_.size()];
  return marked;
}

void MachineFootprint::compareSlab(std::uint32_t index, const char* memory, std::size_t size) {
  const auto note = [&](std::size_t offset, std::size_t length) {
    differences_.push_back({index, std::uint32_t(offset), std::uint32_t(length)});
    mark(memory + offset, length);
  };
  Slab& slab = index < slabs_.size() ? slabs_[index] : slabs_.emplace_back();
  if (std::exchange(slab.memory, memory) != memory || slab.copy.size() != size) {
    slab.copy.resize(size);
    return note(0, size);
  }
  const auto differs = [&](std::size_t offset, std::size_t length) {
    return std::memcmp(memory + offset, slab.copy.data() + offset, length) != 0;
  };
  for (std::size_t page = 0; page < size; page += pageSize) {
    const std::size_t end = std::min(size, page + pageSize);
    if (!differs(page, end - page))
      continue;
    std::size_t line = page;
    for (; line + lineSize <= end; line += lineSize)
      if (differs(line, lineSize))
        note(line, lineSize);
    if (line < end)
      note(line, end - line);
  }
}

bool MachineFootprint::compare(const MachineFunction& function) {
  if (!takesShortcuts()) {
    marks_.set();
    return false;
  }
  if (std::exchange(hasMarks_, false))
    marks_.reset();
  differences_.clear();
  const BumpPtrAllocator& arena = function.*memberOf(Private<Arena>());
  std::uint32_t count = 0;
  for (const void* slab : arena.*memberOf(Private<Slabs>())) {
    compareSlab(count, static_cast<const char*>(slab), memberOf(Private<SlabSize>())(count));
    ++count;
  }
  for (const auto& [slab, size] : arena.*memberOf(Private<LargeSlabs>()))
    compareSlab(count++, static_cast<const char*>(slab), size);
  slabs_.resize(count);

  const MachineRegisterInfo& registers = function.getRegInfo();
  registers_.resize(registers.getNumVirtRegs());
  for (unsigned index = 0; index < registers_.size(); ++index) {
    const Register reg = Register::index2VirtReg(index);
    // The lowest bit tells whether it has no definition, which only a change in the arena alters.
    const std::uint64_t undefined =
        differences_.empty() ? registers_[index] & 1 : std::uint64_t(registers.def_empty(reg));
    const Hash traits = Hash().add(registers.getRegClassOrRegBank(reg).getOpaqueValue(),
                                   registers.getType(reg).getUniqueRAWLLTData());
    if (std::exchange(registers_[index], traits.value() << 1 | undefined) != registers_[index])
      for (const MachineOperand& operand : registers.reg_operands(reg))
        mark(&operand, 1);
  }
  return !hasMarks_;
}

bool MachineFootprint::mayDiffer(const MachineInstr& instruction) const {
  const ArrayRef<MachineMemOperand*> accesses = instruction.memoperands();
  return isMarked(&instruction, sizeof instruction) ||
         isMarked(instruction.operands_begin(),
                  instruction.getNumOperands() * sizeof(MachineOperand)) ||
         any_of(accesses, [&](const auto* access) { return isMarked(access, sizeof *access); });
}

void MachineFootprint::take() {
  for (const auto [index, offset, size] : differences_)
    std::memcpy(slabs_[index].copy.data() + offset, slabs_[index].memory + offset, size);
}

} // namespace irstep::record
