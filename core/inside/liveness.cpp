// A part of a register is live where some path has written it and some path will read it. The
// first condition keeps the unwritten lanes of a tuple from counting. Kill and dead flags are not
// trusted, and lists of live-ins only where control comes from outside the function.

#include "core/inside/liveness.h"

#include "core/inside/register_files.h"

#include <llvm/ADT/SparseBitVector.h>

namespace irstep::inside {
namespace {

using namespace llvm;
using Part = RegisterFiles::Part;
using Parts = RegisterFiles::Parts;
using Set = SparseBitVector<>;

struct Effect {
  const MachineInstr* instruction = nullptr;
  Parts reads;
  Parts writes;
  /// Written before the reads are over.
  Parts early;
  /// What has no value afterwards unless it is written: all of `%0` in `undef %0.sub0 = …`.
  Parts drops;
};

struct Block {
  std::vector<Effect> effects;
  /// Read before any write, dropped, and left with a value.
  Set exposed, dropped, written;
  Set wantedIn, wantedOut;
  Set liveIn, liveOut;
};

class Liveness {
public:
  explicit Liveness(const MachineFunction& function)
      : function_(function), files_(function), blocks_(function.getNumBlockIDs()),
        partsLive_(files_.cells().size()), counts_(files_.files().size()),
        named_(files_.cells().size()) {
    for (const RegisterFiles::File& file : files_.files())
      peaks_.push_back({file.name});
  }

  std::vector<Peak> run() {
    for (const MachineBasicBlock& block : function_)
      summarize(block);
    spreadReads();
    spreadWrites();
    for (const MachineBasicBlock& block : function_)
      walk(of(&block));
    countUsed();
    erase_if(peaks_, [](const Peak& peak) { return peak.live == 0 && peak.used.value_or(0) == 0; });
    return std::move(peaks_);
  }

private:
  Block& of(const MachineBasicBlock* block) { return blocks_[block->getNumber()]; }

  void addOperand(const MachineOperand& operand, Effect& effect) {
    const Parts parts = files_.partsOf(operand.getReg(), operand.getSubReg());
    for (const Part part : parts)
      named_.set(files_.cellOf(part));
    if (operand.isDef()) {
      effect.writes.append(parts);
      effect.drops.append(operand.isUndef() ? files_.partsOf(operand.getReg()) : parts);
      if (operand.isEarlyClobber())
        effect.early.append(parts);
      if (operand.readsReg() && !files_.tracksLanes())
        effect.reads.append(parts);
    } else if (!operand.isUndef() && effect.instruction->isPHI()) {
      Block& from = of(effect.instruction->getOperand(operand.getOperandNo() + 1).getMBB());
      for (const Part part : parts)
        from.wantedOut.set(part);
    } else if (!operand.isUndef()) {
      effect.reads.append(parts);
    }
  }

  void summarize(const MachineBasicBlock& code) {
    Block& block = of(&code);
    for (const MachineInstr& instruction : code.instrs()) {
      if (instruction.isDebugOrPseudoInstr() || instruction.isBundle())
        continue;
      Effect& effect = block.effects.emplace_back(Effect{&instruction});
      for (const MachineOperand& operand : instruction.operands())
        if (operand.isReg())
          addOperand(operand, effect);
      for (const Part part : effect.reads)
        if (!block.dropped.test(part))
          block.exposed.set(part);
      for (const Part part : effect.drops) {
        block.dropped.set(part);
        block.written.reset(part);
      }
      for (const Part part : effect.writes)
        block.written.set(part);
    }
  }

  void spreadReads() {
    for (bool grew = true; std::exchange(grew, false);)
      for (const MachineBasicBlock& code : reverse(function_)) {
        Block& block = of(&code);
        for (const MachineBasicBlock* next : code.successors())
          block.wantedOut |= of(next).wantedIn;
        grew |= block.wantedIn |= block.exposed | (block.wantedOut - block.dropped);
      }
  }

  void spreadWrites() {
    for (const MachineBasicBlock& code : function_)
      if (code.isEntryBlock() || code.isEHPad())
        for (const auto& given : code.liveins_dbg())
          for (const Part part : files_.partsOf(given.PhysReg))
            of(&code).liveIn.set(part);
    for (bool grew = true; std::exchange(grew, false);)
      for (const MachineBasicBlock& code : function_) {
        Block& block = of(&code);
        for (const MachineBasicBlock* previous : code.predecessors())
          block.liveIn |= of(previous).liveOut;
        block.liveIn &= block.wantedIn;
        grew |= block.liveOut |= ((block.liveIn - block.dropped) | block.written) & block.wantedOut;
      }
  }

  void setLive(Part part, bool live) {
    if (live_.test(part) == live)
      return;
    live ? live_.set(part) : live_.reset(part);
    unsigned& parts = partsLive_[files_.cellOf(part)];
    const RegisterFiles::Cell& cell = files_.cells()[files_.cellOf(part)];
    if (live && parts++ == 0)
      counts_[cell.file] += cell.weight;
    else if (!live && --parts == 0)
      counts_[cell.file] -= cell.weight;
  }

  void setLive(const auto& parts, bool live) {
    for (const Part part : parts)
      setLive(part, live);
  }

  void notePeaks(const MachineInstr* instruction) {
    for (auto [peak, count] : zip(peaks_, counts_))
      if (count > peak.live) {
        peak.live = count;
        peak.instruction = instruction;
      }
  }

  void walk(const Block& block) {
    std::vector<Parts> unwanted(block.effects.size());
    Set wanted = block.wantedOut;
    for (auto [effect, after] : zip(reverse(block.effects), reverse(unwanted))) {
      for (const Part part : concat<const Part>(effect.reads, effect.writes))
        if (!wanted.test(part))
          after.push_back(part);
      for (const Part part : effect.drops)
        wanted.reset(part);
      for (const Part part : effect.reads)
        wanted.set(part);
    }
    setLive(Set(live_), false);
    setLive(block.liveIn, true);
    for (auto [effect, after] : zip(block.effects, unwanted)) {
      setLive(effect.early, true);
      notePeaks(effect.instruction);
      setLive(after, false);
      setLive(effect.drops, false);
      setLive(effect.writes, true);
      notePeaks(effect.instruction);
      setLive(after, false);
    }
  }

  /// A wave is given all registers up to its highest; a CPU's code takes only those it names.
  void countUsed() {
    std::vector<unsigned> used(peaks_.size());
    BitVector isVirtual(peaks_.size());
    for (const unsigned index : named_.set_bits()) {
      const RegisterFiles::Cell& cell = files_.cells()[index];
      if (cell.index)
        used[cell.file] = 1 + (files_.tracksLanes() ? *cell.index : used[cell.file]);
      else
        isVirtual.set(cell.file);
    }
    for (std::size_t file = 0; file < peaks_.size(); ++file)
      if (!isVirtual[file] && !isVirtual.back())
        peaks_[file].used = used[file];
  }

  const MachineFunction& function_;
  RegisterFiles files_;
  std::vector<Block> blocks_;
  Set live_;
  /// By cell, and by file.
  std::vector<unsigned> partsLive_, counts_;
  BitVector named_;
  std::vector<Peak> peaks_;
};

} // namespace

std::vector<Peak> findPeaks(const MachineFunction& function) {
  return Liveness(function).run();
}

} // namespace irstep::inside
