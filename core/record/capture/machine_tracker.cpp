#include "core/record/capture/machine_tracker.h"

#include <llvm/ADT/StringExtras.h>

namespace irstep::record {
namespace {

using namespace llvm;
using trace::ItemKind;
using trace::ItemVersion;

/// The highest of the flags for the assembly printer; targets use the low ones.
constexpr std::uint8_t seenMark = 0x80;

ItemKind kindOfAssembly(StringRef line, StringRef commentMark) {
  const StringRef code = line.split(commentMark).first.trim();
  if (code.starts_with(".loc\t") || code.starts_with(".loc ") || line.contains("DEBUG_VALUE"))
    return ItemKind::Debug;
  if (code.ends_with(":") || (code.empty() && line.contains(" %bb.")))
    return ItemKind::Block;
  return code.empty() || code.starts_with(".") ? ItemKind::Text : ItemKind::Instruction;
}

} // namespace

MachineTracker::MachineTracker(trace::UnitId unit, trace::Encoder& encoder,
                               MachineTextWriter& writer)
    : unit_(unit), encoder_(encoder), writer_(writer) {}

MachineTracker::MachineTracker(const MachineTracker& original, const MachineFunction& function,
                               MachineFunction& copy)
    : unit_(original.unit_), encoder_(original.encoder_), writer_(original.writer_),
      header_(original.header_), footer_(original.footer_) {
  instructions_.reserve(original.hashes_.size());
  for (auto [block, copiedBlock] : zip(function, copy)) {
    blocks_[&copiedBlock] = original.blocks_.lookup(&block);
    for (auto [instruction, copied] : zip(block.instrs(), copiedBlock.instrs())) {
      instructions_[&copied] = {original.instructions_.lookup(&instruction), {}, &copiedBlock};
      copied.setAsmPrinterFlag(seenMark);
    }
  }
}

std::vector<ItemVersion> MachineTracker::itemsOfCopy(MachineFunction& copy) {
  hashAll(copy);
  writeItems(copy);
  return items_;
}

bool MachineTracker::hasSeen(const MachineInstr& instruction) {
  return instruction.getAsmPrinterFlags() & seenMark;
}

trace::ItemId MachineTracker::identityOf(const MachineInstr* instruction) const {
  return instruction && hasSeen(*instruction) ? instructions_.lookup(instruction).id
                                              : trace::ItemId::None;
}

/// Tells whether every instruction has been seen before.
bool MachineTracker::hashAll(const MachineFunction& function) {
  std::swap(hashes_, lastHashes_);
  hashes_.assign({hashOfHeader(function)});
  bool allSeen = true;
  for (const MachineBasicBlock& block : function) {
    hashes_.push_back(hashOf(block));
    for (const MachineInstr& instruction : block.instrs()) {
      hashes_.push_back(hashOf(instruction, function));
      allSeen &= hasSeen(instruction);
    }
  }
  return allSeen;
}

void MachineTracker::write(Entry& entry, ItemKind kind, std::string_view text,
                           std::string_view name) {
  if (text.empty()) {
    entry.version = ItemVersion::None;
    return;
  }
  if (entry.id == trace::ItemId::None)
    entry.id = encoder_.newIdentity();
  entry.version = encoder_.addMachineItem(entry.id, kind, text, name, entry.version);
}

void MachineTracker::keep(const Entry& entry) {
  if (entry.version != ItemVersion::None)
    items_.push_back(entry.version);
}

MachineTracker::BlockEntry MachineTracker::follow(const MachineBasicBlock& block,
                                                  MachineHash hash) {
  BlockEntry entry = blocks_.lookup(&block);
  const auto stayed = [&](const MachineInstr& instruction) {
    return hasSeen(instruction) && instructions_.lookup(&instruction).block == &block;
  };
  if (entry.source != block.getBasicBlock() ||
      (entry.number != block.getNumber() && !block.empty() && none_of(block.instrs(), stayed)))
    entry = {};
  entry.source = block.getBasicBlock();
  entry.number = block.getNumber();
  if (std::exchange(entry.hash, hash) != hash) {
    write(entry.label, ItemKind::Block, labelText(block, writer_.numbering()),
          "%bb." + std::to_string(block.getNumber()));
    write(entry.successors, ItemKind::BlockInfo, successorsText(block));
    write(entry.liveIns, ItemKind::BlockInfo, liveInsText(block));
  }
  keep(entry.label);
  keep(entry.successors);
  keep(entry.liveIns);
  return entry;
}

void MachineTracker::follow(MachineInstr& instruction, MachineHash hash) {
  InstructionEntry& entry = instructions_[&instruction];
  if (!hasSeen(instruction))
    entry = {};
  instruction.setAsmPrinterFlag(seenMark);
  entry.block = instruction.getParent();
  if (std::exchange(entry.hash, hash) != hash)
    write(entry, instruction.isDebugInstr() ? ItemKind::Debug : ItemKind::Instruction,
          writer_.write(instruction));
  keep(entry);
}

bool MachineTracker::refresh(MachineFunction& function) {
  if (footprint_.holds(function))
    return false;
  const bool differs = !hashAll(function) || hashes_ != lastHashes_;
  if (lastHashes_.empty() || hashes_.front() != lastHashes_.front()) {
    write(header_, ItemKind::Header, headerText(function));
    write(footer_, ItemKind::Text, footerText(function));
  }
  if (differs)
    writeItems(function);
  footprint_.take(function);
  return differs;
}

void MachineTracker::update(MachineFunction& function) {
  const bool peeked = std::exchange(peeked_, false);
  if (!refresh(function) && !peeked)
    return;
  const bool renumbered =
      !peeked &&
      std::ranges::equal(hashes_, lastHashes_, {}, &MachineHash::content, &MachineHash::content);
  encoder_.setState(unit_, trace::Language::Mir, items_, renumbered);
}

std::span<const ItemVersion> MachineTracker::peek(MachineFunction& function) {
  peeked_ |= refresh(function);
  return items_;
}

void MachineTracker::writeItems(MachineFunction& function) {
  items_.clear();
  keep(header_);
  auto hash = hashes_.begin();
  decltype(blocks_) blocks;
  for (MachineBasicBlock& block : function) {
    blocks[&block] = follow(block, *++hash);
    for (MachineInstr& instruction : block.instrs())
      follow(instruction, *++hash);
  }
  keep(footer_);
  blocks_ = std::move(blocks);
}

void storeAssembly(trace::Encoder& encoder, trace::UnitId unit, StringRef text,
                   StringRef commentMark) {
  std::vector<ItemVersion> items;
  for (const StringRef line : split(text.trim('\n'), '\n'))
    items.push_back(encoder.addMachineItem(encoder.newIdentity(), kindOfAssembly(line, commentMark),
                                           line.empty() ? " " : line, {}));
  encoder.setState(unit, trace::Language::Assembly, items);
}

} // namespace irstep::record
