#include "core/record/capture/function_tracker.h"

#include "core/record/capture/code_hash.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace irstep::record {

using namespace llvm;
using trace::ItemId;
using trace::ItemKind;

/// Beyond this, only a function that is scanned again and again has a footprint.
constexpr std::size_t footprintBudget = std::size_t(12) << 20;

void FunctionTracker::Handle::deleted() {
  tracker_.values_.erase(getValPtr());
  tracker_.freed_.try_emplace(getValPtr(), entry.id, tracker_.deletions());
  tracker_.dead_[std::size_t(entry.id)] = true;
  tracker_.markDirty(*entry.body);
  tracker_.spareHandles_.push_back(this);
  setValPtr(nullptr);
}

void FunctionTracker::Handle::allUsesReplacedWith(Value* replacement) {
  tracker_.markDirty(*entry.body);
  // Passes give dead instructions over to poison before they erase them, even with no uses left.
  if (isa<Instruction>(getValPtr()) && !(getValPtr()->use_empty() && isa<UndefValue>(replacement)))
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

ItemId FunctionTracker::identityOf(const Value* value, unsigned deletions) const {
  const auto freed = freed_.find(value);
  return freed != freed_.end() && freed->second.second >= deletions ? freed->second.first
                                                                    : identityOf(value);
}

void FunctionTracker::release(Body& body) {
  for (const Sighting& sighting : body.sightings)
    if (const auto found = values_.find(dyn_cast<const Value*>(sighting.object));
        found != values_.end() && found->second->entry.body == &body) {
      found->second->watch(nullptr);
      spareHandles_.push_back(found->second);
      values_.erase(found);
    }
  body.sightings = std::vector<Sighting>();
  body.stored = std::vector<Body::Stored>();
  dropFootprint(body);
}

void FunctionTracker::dropFootprint(Body& body) {
  // An assignment would keep the memory.
  footprintBytes_ -= std::exchange(body.footprint, {}).bytes();
}

void FunctionTracker::adopt(const Value& copy, Body& body, const FunctionTracker& originals,
                            const Value& original) {
  if (const Handle* known = originals.values_.lookup(&original))
    entryOf(copy) = {.id = known->entry.id, .version = known->entry.version, .body = &body};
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
    handle->watch(&value);
    handle->entry = {.id = newIdentity()};
    if (freed_.contains(&value))
      noteReusedAddress(value);
  }
  return handle->entry;
}

/// A debug record is no value and takes no handle. It counts as the same while the record at its
/// address, in the same function, is about the same variable or label.
FunctionTracker::RecordEntry& FunctionTracker::entryOf(const DbgRecord& record, const Body& body) {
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

void FunctionTracker::noteReusedAddress(const Value& value) {
  suspects_.insert_range(value.users());
  if (const auto* block = dyn_cast<BasicBlock>(&value))
    for (const BasicBlock* successor : successors(block)) {
      suspects_.insert(successor);
      suspects_.insert_range(make_pointer_range(successor->phis()));
    }
  if (const auto* wrapped = LocalAsMetadata::getIfExists(const_cast<Value*>(&value)))
    if (const auto* operand =
            MetadataAsValue::getIfExists(value.getContext(), const_cast<LocalAsMetadata*>(wrapped)))
      suspects_.insert_range(operand->users());
}

/// Tells whether anything differs from the last scan, and only then fills `sightings_`.
bool FunctionTracker::hashAll(const Body& body) {
  auto old = body.sightings.begin();
  bool differs = false;
  const auto see = [&](const Sighting& sighting) {
    if (!differs && old != body.sightings.end() && *old == sighting) {
      ++old;
      return;
    }
    if (!std::exchange(differs, true))
      sightings_.assign(body.sightings.begin(), old);
    sightings_.push_back(sighting);
  };
  for (const Argument& argument : body.function->args())
    see({&argument, hashOfName(argument)});
  for (const BasicBlock& block : *body.function) {
    see({&block, hashOfName(block)});
    for (const Instruction& instruction : block) {
      if (instruction.DebugMarker)
        for (const DbgRecord& record : instruction.DebugMarker->StoredDbgRecords)
          see({&record, hashOf(record)});
      see({&instruction, hashOf(instruction)});
    }
  }
  if (differs || (old == body.sightings.end() && !body.dirty))
    return differs;
  sightings_.assign(body.sightings.begin(), old);
  return old != body.sightings.end();
}

/// Walks the old and the new sightings together, since most of a function stays as it was and
/// looking each value up costs as much as hashing it. Tells whether there is a new object.
bool FunctionTracker::identifyAll(Body& body) {
  constexpr std::size_t lookAhead = 64;
  stored_.resize(sightings_.size());
  entries_.assign(sightings_.size(), nullptr);
  suspects_.clear();
  const std::size_t oldSize = body.sightings.size();
  bool anyNew = false;
  for (std::size_t position = 0, old = 0; position < sightings_.size(); ++position) {
    const Sighting& sighting = sightings_[position];
    const auto* value = dyn_cast<const Value*>(sighting.object);
    while (old < oldSize && isDead(body.stored[old].id))
      ++old;
    if (value && old < oldSize && body.sightings[old] == sighting) {
      stored_[position] = body.stored[old++];
      continue;
    }
    Entry& entry =
        value ? entryOf(*value) : entryOf(*cast<const DbgRecord*>(sighting.object), body);
    entries_[position] = &entry;
    stored_[position] = {entry.id, entry.version, 0};
    // A value may change its type in place, which its users print and do not hash.
    if (const Type* type = value ? std::exchange(entry.type, value->getType()) : nullptr)
      body.stale |= type != entry.type;
    Body* former = std::exchange(entry.body, &body);
    anyNew |= !former;
    if (former && former != &body)
      markDirty(*former);
    for (std::size_t ahead = old; former && ahead < std::min(oldSize, old + lookAhead); ++ahead)
      if (body.stored[ahead].id == entry.id) {
        old = ahead + 1;
        break;
      }
  }
  return anyNew;
}

void FunctionTracker::rewrite(Entry& entry, ItemKind kind, const IrText& text,
                              trace::StringId name) {
  SmallVector<std::uint32_t, 16> operands;
  for (const IrText::Operand& operand : text.operands)
    operands.push_back(operand.value ? std::uint32_t(identityOf(operand.value)) : operand.metadata);
  entry.version = encoder_.addItem({entry.id, kind, text.text, name, operands}, entry.version);
}

void FunctionTracker::rewrite(Entry& entry, const Value& value, Mention mention) {
  const trace::StringId name = writer_.nameOf(value);
  if (isa<Argument>(value))
    return rewrite(entry, ItemKind::Argument, {}, name);
  if (const auto* block = dyn_cast<BasicBlock>(&value))
    return rewrite(entry, ItemKind::Block, writer_.write(*block), name);
  const IrText& text = writer_.write(cast<Instruction>(value));
  rewrite(entry, ItemKind::Instruction, text, name);
  for (const GlobalValue* global : text.globals)
    mention(*global);
}

void FunctionTracker::rewrite(RecordEntry& entry, const DbgRecord& record) {
  const IrText& text = writer_.write(record);
  rewrite(entry, ItemKind::Debug, text, {});
  entry.mentions.clear();
  for (const IrText::Operand& operand : text.operands)
    if (operand.value)
      entry.mentions.push_back(identityOf(operand.value));
}

/// Rewrites the object at a position if its stored text may be out of date.
void FunctionTracker::refresh(std::size_t position, bool stale, Mention mention) {
  const auto& [object, hash] = sightings_[position];
  Body::Stored& stored = stored_[position];
  Entry* entry = entries_[position];
  stale |= entry && std::exchange(entry->hash, hash) != hash;
  if (const auto* record = dyn_cast<const DbgRecord*>(object)) {
    auto& recordEntry = static_cast<RecordEntry&>(*entry);
    if (stale || any_of(recordEntry.mentions, [&](ItemId id) { return isDead(id); }))
      rewrite(recordEntry, *record);
    stored.version = entry->version;
    return;
  }
  const Value& value = *cast<const Value*>(object);
  if (const auto* block = dyn_cast<BasicBlock>(&value)) {
    Hash sources;
    sources.add(block->isEntryBlock());
    for (const BasicBlock* predecessor : predecessors(block))
      sources.add(predecessor);
    stale |= std::exchange(stored.predecessors, sources.value()) != sources.value();
  }
  if (stale || suspects_.contains(&value)) {
    entry = entry ? entry : &entryOf(value);
    rewrite(*entry, value, mention);
    stored.version = entry->version;
  }
}

void FunctionTracker::rewriteHeader(Body& body) {
  if (body.headerId == ItemId::None) {
    body.headerId = newIdentity();
    body.closingBrace = encoder_.addItem({newIdentity(), ItemKind::Text, encoder_.intern("}")});
  }
  Entry header{.id = body.headerId, .version = body.header};
  rewrite(header, ItemKind::Header, writer_.write(*body.function), {});
  body.header = header.version;
}

/// What has not changed was printed before, and needs no look.
bool FunctionTracker::areChangesPrintable(const Body& body) const {
  const auto isThere = [&](const Value* value) {
    if (const auto* instruction = dyn_cast_or_null<Instruction>(value))
      value = instruction->getParent();
    if (const auto* block = dyn_cast_or_null<BasicBlock>(value))
      return block->getParent() == body.function;
    const auto* argument = dyn_cast_or_null<Argument>(value);
    return argument ? argument->getParent() == body.function : value != nullptr;
  };
  const auto first = std::ranges::mismatch(sightings_, body.sightings).in1;
  const auto last = std::ranges::mismatch(reverse(sightings_), reverse(body.sightings)).in1.base();
  return std::all_of(first, std::max(first, last), [&](const Sighting& sighting) {
    if (const auto* record = dyn_cast<const DbgRecord*>(sighting.object))
      return !isa<DbgVariableRecord>(record) ||
             all_of(cast<DbgVariableRecord>(record)->location_ops(), isThere);
    const auto* instruction = dyn_cast<Instruction>(cast<const Value*>(sighting.object));
    const auto* phi = dyn_cast_or_null<PHINode>(instruction);
    return !instruction || (all_of(instruction->operand_values(), isThere) &&
                            (!phi || all_of(phi->blocks(), isThere)));
  });
}

FunctionTracker::Change FunctionTracker::scan(Body& body, Mention mention, bool midPass) {
  const std::uint64_t headerHash = body.currentHeader.of(*body.function);
  const bool sameHeader = headerHash == body.headerHash;
  body.dirty |= !sameHeader;
  Body* last = std::exchange(lastScanned_, &body);
  if (last && last != &body && footprintBytes_ > footprintBudget)
    dropFootprint(*last);
  if (!body.dirty && body.footprint.holds())
    return Change::None;
  const bool wanted = !midPass && (last == &body || footprintBytes_ <= footprintBudget);
  if (!wanted)
    dropFootprint(body);
  footprintBytes_ -= body.footprint.bytes();
  const bool taken = wanted && body.footprint.takeBody(*body.function, body.sightings, sightings_);
  footprintBytes_ += body.footprint.bytes();
  const bool differs = taken ? sightings_ != body.sightings : hashAll(body);
  const Change change = rescan(body, sameHeader, differs, mention, midPass);
  if (change != Change::Unprintable)
    body.headerHash = headerHash;
  if (taken && change != Change::None)
    for (const auto& [position, entry] : enumerate(entries_))
      if (entry &&
          isa_and_present<Instruction>(dyn_cast<const Value*>(sightings_[position].object)))
        body.footprint.noteHandle(position);
  return change;
}

FunctionTracker::Change FunctionTracker::rescan(Body& body, bool sameHeader, bool differs,
                                                Mention mention, bool midPass) {
  const bool sameHashes = !differs && sameHeader;
  if (sameHashes && !body.dirty)
    return Change::None;
  if (midPass && !areChangesPrintable(body))
    return Change::Unprintable;

  const bool anyNew = identifyAll(body);
  const bool stale = std::exchange(body.stale, false);
  const auto arguments = ArrayRef(entries_).take_front(body.function->arg_size());
  if (stale || !sameHeader || any_of(arguments, [](const Entry* entry) { return entry; }))
    rewriteHeader(body);
  body.items.assign({body.header});
  for (std::size_t position = 0; position < sightings_.size(); ++position) {
    const auto* value = dyn_cast<const Value*>(sightings_[position].object);
    if (stale || entries_[position] || !suspects_.empty() || !isa_and_present<Instruction>(value))
      refresh(position, stale, mention);
    body.items.push_back(stored_[position].version);
  }
  body.items.push_back(body.closingBrace);
  body.sightings = sightings_;
  body.stored = stored_;
  body.dirty = false;
  return sameHashes && !anyNew ? Change::OnlyText : Change::Content;
}

void FunctionTracker::endStep() {
  for (const auto& [id, value] : replacements_) {
    if (const auto* constant = dyn_cast_or_null<Constant>(value))
      encoder_.addReplacement(id, ItemId::None, writer_.textOf(*constant));
    else if (const ItemId by = identityOf(value); by != id)
      encoder_.addReplacement(id, by, {});
  }
  replacements_.clear();
  freed_.clear();
}

} // namespace irstep::record
