#include "core/record/capture/function_tracker.h"

#include "core/record/capture/code_hash.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfo.h>

namespace irstep::record {

using namespace llvm;
using trace::ItemId;
using trace::ItemKind;

namespace {

/// In printing order. Null after the last.
const Value* valueAfter(const Value& value) {
  if (const auto* instruction = dyn_cast<Instruction>(&value)) {
    const Value* next = instruction->getNextNode();
    return next ? next : instruction->getParent()->getNextNode();
  }
  if (const auto* block = dyn_cast<BasicBlock>(&value))
    return block->empty() ? block->getNextNode() : static_cast<const Value*>(&block->front());
  const auto& argument = cast<Argument>(value);
  const Function& function = *argument.getParent();
  if (argument.getArgNo() + 1 < function.arg_size())
    return function.getArg(argument.getArgNo() + 1);
  return function.empty() ? nullptr : &function.front();
}

/// With no copy, unless a small function would keep the memory of a large one.
template <typename Element>
void handOver(std::vector<Element>& from, std::vector<Element>& to) {
  if (from.size() > 1000 && from.capacity() <= 2 * from.size())
    std::swap(from, to);
  else
    to = from;
}

} // namespace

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
  if (!value.isUsedByMetadata())
    return;
  SmallVector<DbgVariableRecord*> records;
  findDbgUsers(const_cast<Value*>(&value), records);
  for (const DbgRecord* record : records)
    suspects_.insert(record);
  if (const auto* wrapped = LocalAsMetadata::getIfExists(const_cast<Value*>(&value)))
    if (const auto* operand =
            MetadataAsValue::getIfExists(value.getContext(), const_cast<LocalAsMetadata*>(wrapped)))
      suspects_.insert_range(operand->users());
}

/// Hashes all but the runs that the footprint vouches for.
void FunctionTracker::sight(const Body& body) {
  const Function& function = *body.function;
  sightings_.clear();
  kept_.clear();
  unmet_.clear();
  for (const Run& run : body.footprint.intactRuns()) {
    const Sighting* first = &body.sightings[run.before];
    while (!isa<const Value*>(first->object))
      ++first;
    unmet_[cast<const Value*>(first->object)] = run;
  }
  const Value* value = function.empty() ? nullptr : &function.front();
  for (value = function.arg_empty() ? value : function.getArg(0); value;
       value = valueAfter(*cast<const Value*>(sightings_.back().object))) {
    if (const auto found = unmet_.empty() ? unmet_.end() : unmet_.find(value);
        found != unmet_.end()) {
      Run& run = kept_.emplace_back(found->second);
      run.after = sightings_.size();
      unmet_.erase(found);
      append_range(sightings_, std::span(body.sightings).subspan(run.before, run.size));
    } else if (const auto* instruction = dyn_cast<Instruction>(value)) {
      if (instruction->DebugMarker)
        for (const DbgRecord& record : instruction->DebugMarker->StoredDbgRecords)
          sightings_.push_back({&record, hashOf(record)});
      sightings_.push_back({value, hashOf(*instruction)});
    } else {
      sightings_.push_back({value, hashOfName(*value)});
    }
  }
}

void FunctionTracker::forEachGap(
    function_ref<void(std::size_t, std::size_t, std::size_t)> visit) const {
  Run last;
  for (const Run& run : kept_) {
    visit(last.after + last.size, run.after, last.before + last.size);
    last = run;
  }
  visit(last.after + last.size, sightings_.size(), last.before + last.size);
}

/// Walks the old and the new sightings together, since most of a function stays as it was and
/// looking each value up costs as much as hashing it. Tells whether there is a new object.
bool FunctionTracker::identify(Body& body, std::size_t begin, std::size_t end, std::size_t old) {
  constexpr std::size_t lookAhead = 64;
  const std::size_t oldSize = body.sightings.size();
  bool anyNew = false;
  for (std::size_t position = begin; position < end; ++position) {
    const Sighting& sighting = sightings_[position];
    const auto* value = dyn_cast<const Value*>(sighting.object);
    while (old < oldSize && isDead(body.stored[old].id))
      ++old;
    if (old < oldSize && body.sightings[old] == sighting) {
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

/// Rewrites the object at a position if its stored text may be out of date.
void FunctionTracker::refresh(const Body& body, std::size_t position, bool stale, Mention mention) {
  const auto& [object, hash] = sightings_[position];
  Body::Stored& stored = stored_[position];
  Entry* entry = entries_[position];
  stale |= entry && std::exchange(entry->hash, hash) != hash;
  stale |= !suspects_.empty() && suspects_.erase(object);
  const auto* value = dyn_cast<const Value*>(object);
  // With no handle, a record's entry may be that of one which died in an earlier step.
  stale |= entry && !value;
  if (const auto* block = dyn_cast_or_null<BasicBlock>(value)) {
    Hash sources;
    sources.add(block->isEntryBlock());
    for (const BasicBlock* predecessor : predecessors(block))
      sources.add(predecessor);
    stale |= std::exchange(stored.predecessors, sources.value()) != sources.value();
  }
  if (!stale)
    return;
  if (value) {
    entry = entry ? entry : &entryOf(*value);
    rewrite(*entry, *value, mention);
  } else {
    const DbgRecord& record = *cast<const DbgRecord*>(object);
    entry = entry ? entry : &entryOf(record, body);
    rewrite(*entry, ItemKind::Debug, writer_.write(record), {});
  }
  stored.version = entry->version;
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
  const auto isPrintable = [&](const Sighting& sighting) {
    if (const auto* record = dyn_cast<const DbgRecord*>(sighting.object))
      return !isa<DbgVariableRecord>(record) ||
             all_of(cast<DbgVariableRecord>(record)->location_ops(), isThere);
    const auto* instruction = dyn_cast<Instruction>(cast<const Value*>(sighting.object));
    const auto* phi = dyn_cast_or_null<PHINode>(instruction);
    return !instruction || (all_of(instruction->operand_values(), isThere) &&
                            (!phi || all_of(phi->blocks(), isThere)));
  };
  bool printable = true;
  forEachGap([&](std::size_t begin, std::size_t end, std::size_t /*old*/) {
    for (const Sighting& sighting : std::span(sightings_).subspan(begin, end - begin))
      printable = printable && (isPrintable(sighting) || is_contained(body.sightings, sighting));
  });
  return printable;
}

bool FunctionTracker::store(Body& body, bool sameHeader, Mention mention) {
  writer_.forgetLabels();
  stored_.resize(sightings_.size());
  for (const Run& run : kept_)
    std::copy_n(&body.stored[run.before], run.size, &stored_[run.after]);
  entries_.assign(sightings_.size(), nullptr);
  suspects_.clear();
  bool anyNew = false;
  forEachGap([&](auto begin, auto end, auto old) { anyNew |= identify(body, begin, end, old); });

  const bool stale = std::exchange(body.stale, false);
  const auto arguments = ArrayRef(entries_).take_front(body.function->arg_size());
  if (stale || !sameHeader || any_of(arguments, [](const Entry* entry) { return entry; }))
    rewriteHeader(body);
  const auto refreshAll = [&](std::size_t begin, std::size_t end, std::size_t /*old*/) {
    for (std::size_t position = begin; position < end; ++position)
      refresh(body, position, stale, mention);
  };
  const bool isWidespread = std::exchange(body.reordered, false) || stale;
  if (!isWidespread)
    forEachGap(refreshAll);
  if (isWidespread || !suspects_.empty())
    refreshAll(0, sightings_.size(), 0);

  body.items.resize(stored_.size() + 2);
  body.items.front() = body.header;
  std::ranges::transform(stored_, body.items.begin() + 1, &Body::Stored::version);
  body.items.back() = body.closingBrace;
  handOver(sightings_, body.sightings);
  handOver(stored_, body.stored);
  body.dirty = false;
  return anyNew;
}

void FunctionTracker::takeFootprint(Body& body) {
  for (const Run& run : unmet_.values())
    for (std::size_t offset = 0; offset < run.size; ++offset)
      body.footprint.drop(run.before + offset);
  footprintBytes_ -= body.footprint.bytes();
  body.footprint.take(*body.function, body.sightings, kept_);
  footprintBytes_ += body.footprint.bytes();
}

FunctionTracker::Change FunctionTracker::scan(Body& body, Mention mention, bool midPass) {
  const std::uint64_t headerHash = body.currentHeader.of(*body.function);
  const bool sameHeader = headerHash == body.headerHash;
  body.dirty |= !sameHeader;
  Body* last = std::exchange(lastScanned_, &body);
  if (last && last != &body && footprintBytes_ >= footprintBudget_)
    dropFootprint(*last);
  if (body.dirty && !body.footprint.isEmpty())
    for (std::size_t position = 0; position < body.stored.size(); ++position)
      if (isDead(body.stored[position].id))
        body.footprint.drop(position);
  if (body.footprint.compare(*body.function) && !body.dirty)
    return Change::None;

  sight(body);
  const bool sameHashes = sameHeader && sightings_ == body.sightings;
  Change change = Change::None;
  if (!sameHashes || body.dirty) {
    if (midPass && !areChangesPrintable(body))
      return Change::Unprintable;
    change = store(body, sameHeader, mention) || !sameHashes ? Change::Content : Change::OnlyText;
  }
  body.reordered |= change == Change::None;
  body.headerHash = headerHash;
  // Only now, since a value's handle shows in its first word.
  if (last == &body || footprintBytes_ < footprintBudget_)
    takeFootprint(body);
  else
    dropFootprint(body);
  return change;
}

void FunctionTracker::endStep() {
  writer_.forgetLabels();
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
