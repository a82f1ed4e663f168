#pragma once

#include "core/record/capture/code_hash.h"
#include "core/record/capture/machine_footprint.h"
#include "core/record/capture/machine_text.h"

namespace irstep::record {

/// Follows one machine function.
///
/// LLVM hands the memory of a deleted instruction to the next new one, and passes displace the
/// delegate that would tell. So each instruction that has been seen carries a mark, which a new
/// one lacks. A block has no room for a mark: it is the same if it has the same address and IR
/// block, and has kept its number or one of its instructions.
class MachineTracker {
public:
  MachineTracker(trace::UnitId unit, trace::Encoder& encoder, MachineTextWriter& writer);

  /// Follows a fresh copy of the function that `original` follows, with the same identities.
  MachineTracker(const MachineTracker& original, const llvm::MachineFunction& function,
                 llvm::MachineFunction& copy);
  /// The state of such a copy, which is not stored.
  std::vector<trace::ItemVersion> itemsOfCopy(llvm::MachineFunction& copy);

  /// Stores the state if it differs from the last one.
  void update(llvm::MachineFunction& function);
  /// The state, which only the next update stores.
  std::span<const trace::ItemVersion> peek(llvm::MachineFunction& function);

  /// Whether some tracker knows it.
  static bool hasSeen(const llvm::MachineInstr& instruction);
  /// `None` for an instruction that no update has seen.
  [[nodiscard]] trace::ItemId identityOf(const llvm::MachineInstr* instruction) const;
  /// That of the block that the last update saw at this address.
  [[nodiscard]] trace::ItemId labelOf(const llvm::MachineBasicBlock* block) const {
    return blocks_.lookup(block).label.id;
  }
  /// The instructions whose lines the last look wrote anew. They hold until LLVM goes on.
  [[nodiscard]] llvm::ArrayRef<const llvm::MachineInstr*> rewritten() const { return rewritten_; }

private:
  struct Entry {
    trace::ItemId id = trace::ItemId::None;
    trace::ItemVersion version = trace::ItemVersion::None;
  };
  struct InstructionEntry : Entry {
    MachineHash hash;
    const llvm::MachineBasicBlock* block = nullptr;
  };
  struct BlockEntry {
    Entry label, successors, liveIns;
    MachineHash hash;
    const llvm::BasicBlock* source = nullptr;
    int number = -1;
    /// The last walk that met it.
    std::uint32_t walk = 0;
  };
  struct Line {
    const llvm::MachineInstr* instruction = nullptr;
    MachineHash hash;
    trace::ItemVersion version = trace::ItemVersion::None;
    bool namesBlocks = false;
  };
  /// What instructions may show anew although their own memory is as it was.
  enum class Reach : std::uint8_t { Nothing, Blocks, Everything };

  Reach outline(const llvm::MachineFunction& function);
  /// False if nothing can differ.
  bool refresh(llvm::MachineFunction& function);
  void write(Entry& entry, trace::ItemKind kind, std::string_view text, std::string_view name = {});
  void writeItems(llvm::MachineFunction& function, Reach reach);
  void keep(trace::ItemVersion version);
  void follow(const llvm::MachineBasicBlock& block, MachineHash hash);
  Line follow(llvm::MachineInstr& instruction, const llvm::MachineFunction& function);

  trace::UnitId unit_;
  trace::Encoder& encoder_;
  MachineTextWriter& writer_;
  MachineFootprint footprint_;
  Entry header_, footer_;
  llvm::DenseMap<const llvm::MachineBasicBlock*, BlockEntry> blocks_;
  /// Entries outlive their instruction's place in the function: debug instructions come back.
  llvm::DenseMap<const llvm::MachineInstr*, InstructionEntry> instructions_;
  /// The hashes of the header and of each block.
  std::vector<MachineHash> outline_, lastOutline_;
  std::vector<Line> lines_, lastLines_;
  std::vector<const llvm::MachineInstr*> rewritten_;
  std::vector<trace::ItemVersion> items_;
  /// Of all that the items show but the numbers of blocks, and of that in the last stored state.
  std::uint64_t content_ = 0;
  std::uint64_t storedContent_ = 0;
  std::uint32_t walks_ = 0;
  bool peeked_ = false;
};

/// Stores what the assembly printer wrote for a unit.
void storeAssembly(trace::Encoder& encoder, trace::UnitId unit, llvm::StringRef text,
                   llvm::StringRef commentMark);

} // namespace irstep::record
