#include "core/record/capture/machine_tracker.h"

#include <llvm/ADT/StringExtras.h>

namespace irstep::record {
namespace {

using namespace llvm;
using trace::ItemKind;
using trace::ItemVersion;

/// The highest of the flags for the assembly printer; targets use the low ones.
constexpr std::uint8_t seenMark = 0x80;
/// For an instruction's old line. One that has moved further is hashed anew.
constexpr std::ptrdiff_t linesLookedAhead = 64;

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
  instructions_.reserve(original.lines_.size());
  for (auto [block, copiedBlock] : zip(function, copy)) {
    blocks_[&copiedBlock] = original.blocks_.lookup(&block);
    for (auto [instruction, copied] : zip(block.instrs(), copiedBlock.instrs())) {
      instructions_[&copied] = {original.instructions_.lookup(&instruction), {}, &copiedBlock};
      copied.setAsmPrinterFlag(seenMark);
    }
  }
}

std::vector<ItemVersion> MachineTracker::itemsOfCopy(MachineFunction& copy) {
  writeItems(copy, outline(copy));
  return items_;
}

bool MachineTracker::hasSeen(const MachineInstr& instruction) {
  return instruction.getAsmPrinterFlags() & seenMark;
}

trace::ItemId MachineTracker::identityOf(const MachineInstr* instruction) const {
  return instruction && hasSeen(*instruction) ? instructions_.lookup(instruction).id
                                              : trace::ItemId::None;
}

MachineTracker::Reach MachineTracker::outline(const MachineFunction& function) {
  std::swap(outline_, lastOutline_);
  outline_.assign({hashOfHeader(function)});
  for (const MachineBasicBlock& block : function)
    outline_.push_back(hashOf(block));
  if (lastOutline_.empty() || outline_.front() != lastOutline_.front())
    return Reach::Everything;
  return outline_ == lastOutline_ ? Reach::Nothing : Reach::Blocks;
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

void MachineTracker::keep(ItemVersion version) {
  if (version != ItemVersion::None)
    items_.push_back(version);
}

void MachineTracker::follow(const MachineBasicBlock& block, MachineHash hash) {
  BlockEntry& entry = blocks_[&block];
  const auto stayed = [&](const MachineInstr& instruction) {
    return hasSeen(instruction) && instructions_.lookup(&instruction).block == &block;
  };
  if (entry.source != block.getBasicBlock() ||
      (entry.number != block.getNumber() && !block.empty() && none_of(block.instrs(), stayed)))
    entry = {};
  entry.source = block.getBasicBlock();
  entry.number = block.getNumber();
  entry.walk = walks_;
  if (std::exchange(entry.hash, hash) != hash) {
    write(entry.label, ItemKind::Block, labelText(block, writer_.numbering()),
          "%bb." + std::to_string(block.getNumber()));
    write(entry.successors, ItemKind::BlockInfo, successorsText(block));
    write(entry.liveIns, ItemKind::BlockInfo, liveInsText(block));
  }
  keep(entry.label.version);
  keep(entry.successors.version);
  keep(entry.liveIns.version);
}

MachineTracker::Line MachineTracker::follow(MachineInstr& instruction,
                                            const MachineFunction& function) {
  const MachineHash hash = hashOf(instruction, function);
  InstructionEntry& entry = instructions_[&instruction];
  if (!hasSeen(instruction))
    entry = {};
  instruction.setAsmPrinterFlag(seenMark);
  entry.block = instruction.getParent();
  if (std::exchange(entry.hash, hash) != hash) {
    write(entry, instruction.isDebugInstr() ? ItemKind::Debug : ItemKind::Instruction,
          writer_.write(instruction));
    rewritten_.push_back(&instruction);
  }
  return {&instruction, hash, entry.version, hash.blockNumbers != Hash().value()};
}

void MachineTracker::writeItems(MachineFunction& function, Reach reach) {
  ++walks_;
  items_.clear();
  keep(header_.version);
  std::swap(lines_, lastLines_);
  lines_.clear();
  auto hash = outline_.begin();
  auto old = lastLines_.begin();
  Hash content = Hash().add(hash->content);
  for (MachineBasicBlock& block : function) {
    follow(block, *++hash);
    content.add(hash->content);
    for (MachineInstr& instruction : block.instrs()) {
      const auto limit = old + std::min(linesLookedAhead, lastLines_.end() - old);
      const auto same = hasSeen(instruction)
                            ? std::ranges::find(old, limit, &instruction, &Line::instruction)
                            : limit;
      old = same != limit ? same + 1 : old;
      const bool holds = same != limit && reach != Reach::Everything &&
                         (reach == Reach::Nothing || !same->namesBlocks) &&
                         !footprint_.mayDiffer(instruction);
      const Line& line = lines_.emplace_back(holds ? *same : follow(instruction, function));
      content.add(line.hash.content);
      keep(line.version);
    }
  }
  keep(footer_.version);
  content_ = content.value();
  if (blocks_.size() >= outline_.size())
    for (auto entry = blocks_.begin(); entry != blocks_.end(); ++entry)
      if (entry->second.walk != walks_)
        blocks_.erase(entry);
}

bool MachineTracker::refresh(MachineFunction& function) {
  rewritten_.clear();
  const Reach reach = outline(function);
  if (footprint_.compare(function) && reach == Reach::Nothing)
    return false;
  if (reach == Reach::Everything) {
    write(header_, ItemKind::Header, headerText(function));
    write(footer_, ItemKind::Text, footerText(function));
  }
  writeItems(function, reach);
  footprint_.take();
  return true;
}

void MachineTracker::update(MachineFunction& function) {
  const bool peeked = std::exchange(peeked_, false);
  if (refresh(function) || peeked)
    encoder_.setState(unit_, trace::Language::Mir, items_,
                      std::exchange(storedContent_, content_) == content_);
}

std::span<const ItemVersion> MachineTracker::peek(MachineFunction& function) {
  peeked_ |= refresh(function);
  return items_;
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
