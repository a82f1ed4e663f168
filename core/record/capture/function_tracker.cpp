#include "core/record/capture/function_tracker.h"

#include "core/record/capture/ir_hash.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace irstep::record {

using namespace llvm;
using trace::ItemId;
using trace::ItemKind;

void FunctionTracker::Handle::deleted() {
  tracker_.values_.erase(getValPtr());
  tracker_.dead_[std::size_t(entry.id)] = true;
  tracker_.markDirty(*entry.body);
  tracker_.spareHandles_.push_back(this);
  setValPtr(nullptr);
}

void FunctionTracker::Handle::allUsesReplacedWith(Value* replacement) {
  tracker_.markDirty(*entry.body);
  if (isa<Instruction>(getValPtr()))
    tracker_.replacements_.emplace_back(entry.id, replacement);
}

void FunctionTracker::markDirty(Body& body) {
  if (!std::exchange(body.dirty, true))
    dirty_.push_back(&body);
}

ItemId FunctionTracker::identityOf(const Value* value) const {
  const Handle* handle = values_.lookup(value);
  return handle ? handle->entry.id : ItemId::None;
}

ItemId FunctionTracker::newIdentity() {
  const ItemId id = encoder_.newIdentity();
  dead_.resize(std::size_t(id) + 1);
  return id;
}

FunctionTracker::Entry& FunctionTracker::entryOf(const Value& value) {
  Handle*& handle = values_[&value];
  if (!handle) {
    if (spareHandles_.empty())
      spareHandles_.push_back(&handles_.emplace_back(*this));
    handle = spareHandles_.back();
    spareHandles_.pop_back();
    handle->watch(value);
    handle->entry = {.id = newIdentity()};
  }
  return handle->entry;
}

/// A debug record is no value and takes no handle. It counts as the same while the record at its
/// address, in the same function, is about the same variable or label.
FunctionTracker::Entry& FunctionTracker::entryOf(const DbgRecord& record, const Body& body) {
  const auto* variable = dyn_cast<DbgVariableRecord>(&record);
  const DILocation* location = locationOf(record);
  const std::pair<const MDNode*, const MDNode*> subject{
      variable ? variable->getRawVariable() : cast<DbgLabelRecord>(record).getRawLabel(),
      location ? location->getInlinedAt() : nullptr};
  RecordEntry*& entry = records_[&record];
  if (!entry)
    entry = &recordEntries_.emplace_back();
  if (entry->body != &body || entry->subject != subject)
    *entry = {{.id = newIdentity()}, subject};
  return *entry;
}

void FunctionTracker::hashAll(const Function& function) {
  hashes_.clear();
  hashes_.push_back(hashOf(function));
  for (const Argument& argument : function.args())
    hashes_.push_back(hashOfName(argument));
  for (const BasicBlock& block : function) {
    hashes_.push_back(hashOfName(block));
    for (const Instruction& instruction : block) {
      if (instruction.DebugMarker)
        for (const DbgRecord& record : instruction.DebugMarker->StoredDbgRecords)
          hashes_.push_back(hashOf(record));
      hashes_.push_back(hashOf(instruction));
    }
  }
}

void FunctionTracker::identifyAll(Body& body) {
  sightings_.clear();
  for (const Argument& argument : body.function->args())
    sightings_.push_back({&argument, nullptr, &entryOf(argument)});
  for (const BasicBlock& block : *body.function) {
    sightings_.push_back({&block, nullptr, &entryOf(block)});
    for (const Instruction& instruction : block) {
      if (instruction.DebugMarker)
        for (const DbgRecord& record : instruction.DebugMarker->StoredDbgRecords)
          sightings_.push_back({nullptr, &record, &entryOf(record, body)});
      sightings_.push_back({&instruction, nullptr, &entryOf(instruction)});
    }
  }
}

bool FunctionTracker::mentionsDeadValue(const Entry& entry) const {
  return any_of(entry.mentions, [&](ItemId id) { return dead_[std::size_t(id)]; });
}

void FunctionTracker::rewrite(Entry& entry, ItemKind kind, const IrText& text,
                              trace::StringId name) {
  SmallVector<std::uint32_t, 16> operands;
  entry.mentions.clear();
  for (const IrText::Operand& operand : text.operands) {
    if (operand.value)
      entry.mentions.push_back(identityOf(operand.value));
    operands.push_back(operand.value ? std::uint32_t(entry.mentions.back()) : operand.metadata);
  }
  entry.version = encoder_.addItem({entry.id, kind, text.text, name, operands}, entry.version);
}

void FunctionTracker::rewrite(const Sighting& sighting,
                              function_ref<void(const GlobalValue&)> mention) {
  if (sighting.record)
    return rewrite(*sighting.entry, ItemKind::Debug, writer_.write(*sighting.record), {});
  const trace::StringId name = writer_.nameOf(*sighting.value);
  if (isa<Argument>(sighting.value))
    return rewrite(*sighting.entry, ItemKind::Argument, {}, name);
  if (const auto* block = dyn_cast<BasicBlock>(sighting.value))
    return rewrite(*sighting.entry, ItemKind::Block, writer_.write(*block), name);
  const IrText& text = writer_.write(*cast<Instruction>(sighting.value));
  rewrite(*sighting.entry, ItemKind::Instruction, text, name);
  for (const GlobalValue* global : text.globals)
    mention(*global);
}

void FunctionTracker::rewriteFrame(Body& body, bool headerChanged) {
  if (body.headerId == ItemId::None) {
    body.headerId = newIdentity();
    body.closingBrace = encoder_.addItem({newIdentity(), ItemKind::Text, encoder_.intern("}")});
  }
  if (headerChanged) {
    Entry header{.id = body.headerId, .version = body.header};
    rewrite(header, ItemKind::Header, writer_.write(*body.function), {});
    body.header = header.version;
  }
}

FunctionTracker::Change FunctionTracker::scan(Body& body,
                                              function_ref<void(const GlobalValue&)> mention) {
  hashAll(*body.function);
  const bool sameHashes = hashes_ == body.hashes;
  if (sameHashes && !body.dirty)
    return Change::None;

  identifyAll(body);
  const bool stale = std::exchange(body.stale, false);
  const bool newArguments = any_of(ArrayRef(sightings_).take_front(body.function->arg_size()),
                                   [](const Sighting& argument) { return !argument.entry->body; });
  rewriteFrame(body, stale || newArguments || body.hashes.empty() || body.hashes[0] != hashes_[0]);
  body.items.assign({body.header});
  bool replacedValue = false;
  for (std::size_t index = 0; index < sightings_.size(); ++index) {
    const Sighting& sighting = sightings_[index];
    Entry& entry = *sighting.entry;
    replacedValue |= !entry.body;
    if (Body* former = std::exchange(entry.body, &body); former && former != &body)
      markDirty(*former);
    // A block's hash leaves out its predecessors, since their order shifts with no change.
    if (std::exchange(entry.hash, hashes_[index + 1]) != entry.hash || stale ||
        isa_and_nonnull<BasicBlock>(sighting.value) || mentionsDeadValue(entry))
      rewrite(sighting, mention);
    body.items.push_back(entry.version);
  }
  body.items.push_back(body.closingBrace);
  body.hashes = hashes_;
  body.dirty = false;
  return sameHashes && !replacedValue ? Change::OnlyText : Change::Content;
}

void FunctionTracker::flushReplacements() {
  for (const auto& [id, value] : replacements_) {
    if (const auto* constant = dyn_cast_or_null<Constant>(value))
      encoder_.addReplacement(id, ItemId::None, writer_.textOf(*constant));
    else if (const ItemId by = identityOf(value); by != ItemId::None && by != id)
      encoder_.addReplacement(id, by, {});
  }
  replacements_.clear();
}

} // namespace irstep::record
