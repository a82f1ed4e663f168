#include "core/record/capture/footprint.h"

#include "core/record/capture/code_hash.h"
#include "core/record/capture/private.h"
#include "core/record/capture/shortcuts.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>

#include <malloc.h>

#include <bit>
#include <cstring>

namespace irstep::record {

using namespace llvm;

using Symbols = StringMap<Value*> ValueSymbolTable::*;
using WrappedValue = Value* ValueAsMetadata::*;
using CaseValues = ConstantInt* const* (SwitchInst::*)() const;
template struct Opened<Symbols, &ValueSymbolTable::vmap>;
template struct Opened<WrappedValue, &ValueAsMetadata::V>;
template struct Opened<CaseValues, &SwitchInst::case_values>;

namespace {

/// What a dropped word watches.
constexpr std::uint64_t nothing = 0;
/// Dropped words are cleared out once one in so many is.
constexpr std::size_t wordsPerDropped = 6;
/// Of one sighting.
constexpr std::size_t usualWords = 12;

/// As a context keeps them. The header that says so is not installed.
using AttachmentTable = DenseMap<const Value*, SmallVector<std::pair<unsigned, MDNode*>, 1>>;

const AttachmentTable* tableAt(const LLVMContext& context, std::size_t offset) {
  return reinterpret_cast<const AttachmentTable*>(reinterpret_cast<char*>(context.pImpl) + offset);
}

/// Attaches a node in a new context, and sees what that changes. None unless it reads back.
std::optional<std::size_t> findAttachmentTable() {
  LLVMContext context;
  MDNode* node = MDTuple::get(context, {});
  const unique_value probe(new FreezeInst(ConstantInt::getTrue(context)));
  const std::span now(reinterpret_cast<const char*>(context.pImpl),
                      malloc_usable_size(context.pImpl));
  const std::vector before(now.begin(), now.end());
  cast<Instruction>(*probe).setMetadata(LLVMContext::MD_range, node);
  const std::size_t offset =
      alignDown(std::ranges::mismatch(now, before).in1 - now.begin(), sizeof(void*));
  if (offset + sizeof(AttachmentTable) > now.size() || tableAt(context, offset)->size() != 1)
    return {};
  const AttachmentTable::mapped_type expected{{LLVMContext::MD_range, node}};
  return tableAt(context, offset)->lookup(probe.get()) == expected ? std::optional(offset)
                                                                   : std::nullopt;
}

constexpr auto instructionSizes = [] {
  std::array<std::uint8_t, Instruction::OtherOpsEnd> sizes{};
#define HANDLE_INST(number, opcode, Class) sizes[number] = sizeof(Class);
#include <llvm/IR/Instruction.def>
  return sizes;
}();

std::uint64_t wordAt(const void* address) {
  std::uint64_t word = 0;
  std::memcpy(&word, address, sizeof word);
  return word;
}

const StringMap<Value*>* symbolsOf(const Function& function) {
  const ValueSymbolTable* table = function.getValueSymbolTable();
  return table ? &(table->*memberOf(Private<Symbols>())) : nullptr;
}

std::pair<std::uint64_t, unsigned> bucketsOf(const StringMap<Value*>* symbols) {
  return symbols ? std::pair(wordAt(symbols), symbols->getNumBuckets()) : std::pair(0UL, 0U);
}

} // namespace

bool Footprint::startOver(const Value& value) {
  words_.clear();
  static const std::optional<std::size_t> offset = findAttachmentTable();
  if (!offset || !takesShortcuts())
    return false;
  const AttachmentTable* table = tableAt(value.getContext(), *offset);
  attachments_ = table;
  buckets_ = table->getPointerIntoBucketsArray();
  return true;
}

[[gnu::always_inline]] inline void Footprint::addWord(const void* address) {
  words_.push_back({address, wordAt(address)});
}

/// If the size is no multiple of a word's, the last word reaches back.
[[gnu::always_inline]] inline void Footprint::addBytes(const void* begin, std::size_t size) {
  for (std::size_t end = sizeof(Word::seen); end < size + sizeof(Word::seen);
       end += sizeof(Word::seen))
    addWord(static_cast<const char*>(begin) + std::min(end, size) - sizeof(Word::seen));
}

void Footprint::addAttachmentsOf(const Value& value) {
  const auto& entry = *static_cast<const AttachmentTable*>(attachments_)->find(&value);
  addBytes(&entry, sizeof(Value*) + sizeof(SmallVectorImpl<char*>));
  addBytes(entry.second.data(), entry.second.size_in_bytes());
}

void Footprint::addName(const Value& value) {
  if (!value.hasName())
    return;
  const auto symbol = static_cast<const StringMap<Value*>*>(symbols_)->find(value.getName());
  addWord(std::bit_cast<const void*>(symbol)); // Its bucket.
  // The value, and after it the text with its terminator.
  addBytes(static_cast<const void*>(&symbol->second), sizeof(Value*) + symbol->getKeyLength() + 1);
}

void Footprint::takeGlobal(const GlobalValue& global) {
  if (!startOver(global) || !isa<Function, GlobalVariable>(global) || global.hasSection() ||
      global.hasPartition() || global.hasSanitizerMetadata() || !global.getParent())
    return;
  const auto* bytes = reinterpret_cast<const char*>(&global);
  const bool isFunction = isa<Function>(global);
  words_.reserve(sizeof(Function) / sizeof(Word::seen) + 8);
  addBytes(bytes, sizeof(Value) - sizeof(Use*));
  addBytes(bytes + sizeof(Value),
           (isFunction ? sizeof(Function) : sizeof(GlobalVariable)) - sizeof(Value));
  if (isFunction)
    addWord(bytes - sizeof(Use*));
  for (const Use& use : global.operands())
    addWord(&use);
  if (cast<GlobalObject>(global).hasMetadata())
    addAttachmentsOf(global);
  if (global.hasName()) {
    symbols_ = &(global.getParent()->getValueSymbolTable().*memberOf(Private<Symbols>()));
    addWord(symbols_); // Where its buckets are.
    addName(global);
  }
}

[[gnu::always_inline]] inline std::size_t Footprint::firstDifference(std::size_t first) const {
  const Word* word = words_.begin() + first;
#pragma unroll 4
  for (const Word* end = words_.end(); word != end; ++word)
    if (wordAt(word->address) != word->seen)
      break;
  return word - words_.begin();
}

bool Footprint::haveAttachmentsMoved() const {
  return static_cast<const AttachmentTable*>(attachments_)->getPointerIntoBucketsArray() !=
         buckets_;
}

bool Footprint::holds() const {
  return !words_.empty() && !haveAttachmentsMoved() && firstDifference(0) == words_.size();
}

std::uint64_t GlobalHash::of(const GlobalValue& global) {
  if (std::exchange(global_, &global) != &global || !footprint_.holds()) {
    hash_ = hashOf(global);
    footprint_.takeGlobal(global);
  }
  return hash_;
}

void BodyFootprint::addLocation(const Metadata* location) {
  if (const auto* value = dyn_cast_or_null<ValueAsMetadata>(location)) {
    addWord(static_cast<const void*>(&(value->*memberOf(Private<WrappedValue>()))));
  } else if (const auto* list = dyn_cast_or_null<DIArgList>(location)) {
    for (ValueAsMetadata* const& argument : list->getArgs()) {
      addWord(static_cast<const void*>(&argument));
      addLocation(argument);
    }
  }
}

void BodyFootprint::add(const DbgRecord& record) {
  const auto* variable = dyn_cast<DbgVariableRecord>(&record);
  addBytes(&record, variable ? sizeof(DbgVariableRecord) : sizeof(DbgLabelRecord));
  if (variable)
    addLocation(variable->getRawLocation());
  if (variable && variable->isDbgAssign())
    addLocation(variable->getRawAddress());
}

/// Leaves out the lists of uses and the cached order, which shift with no change to the code.
void BodyFootprint::add(const Instruction& instruction) {
  const auto* bytes = reinterpret_cast<const char*>(&instruction);
  addBytes(bytes, sizeof(Value) - sizeof(Use*));
  addWord(instruction.getIterator().getNodePtr()); // The link back is enough to fix a list.
  addWord(&instruction.getDebugLoc());
  addWord(static_cast<const void*>(&instruction.DebugMarker));
  if (const DbgMarker* marker = instruction.DebugMarker) {
    addBytes(&marker->StoredDbgRecords, sizeof marker->StoredDbgRecords);
    for (const DbgRecord& record : marker->StoredDbgRecords)
      add(record);
  }
  addBytes(bytes + sizeof(Instruction),
           instructionSizes[instruction.getOpcode()] - sizeof(Instruction));
  // These have their operands apart, and a pointer to them just ahead of themselves.
  if (isa<PHINode, SwitchInst, IndirectBrInst, LandingPadInst, CatchSwitchInst>(instruction))
    addWord(bytes - sizeof(Use*));
  for (const Use& use : instruction.operands())
    addWord(&use);
  if (const auto* phi = dyn_cast<PHINode>(&instruction))
    addBytes(static_cast<const void*>(phi->block_begin()), phi->getNumOperands() * sizeof(void*));
  else if (const auto* choice = dyn_cast<SwitchInst>(&instruction))
    addBytes(static_cast<const void*>((choice->*memberOf(Private<CaseValues>()))()),
             choice->getNumCases() * sizeof(void*));
  else if (const auto* call = dyn_cast<CallBase>(&instruction))
    for (const CallBase::BundleOpInfo& bundle : call->bundle_op_infos())
      addBytes(&bundle, sizeof bundle);
  if (instruction.hasMetadataOtherThanDebugLoc())
    addAttachmentsOf(instruction);
}

/// To the block before that one, and from there to its last instruction.
void BodyFootprint::addLinksAhead(const Function& function, Function::const_iterator block) {
  addWord(block.getNodePtr());
  if (block != function.begin())
    addWord(std::prev(block)->end().getNodePtr());
}

void BodyFootprint::add(const BasicBlock& block) {
  addLinksAhead(*block.getParent(), block.getIterator());
  const auto addLastWord = [&](const auto* object, std::size_t skipped = 0) {
    addWord(reinterpret_cast<const char*>(object + 1) - (skipped + 1) * sizeof(void*));
  };
  addLastWord(static_cast<const Value*>(&block)); // Its first use.
  for (const Use& use : block.uses()) {
    addLastWord(&use, 2); // The next.
    addLastWord(&use);    // The user.
    if (const auto* user = dyn_cast<Instruction>(use.getUser()))
      addLastWord(user->getIterator().getNodePtr()); // Its block.
  }
}

void BodyFootprint::add(const Value& value) {
  if (const auto* instruction = dyn_cast<Instruction>(&value))
    add(*instruction);
  else // This word tells whether it has a name. The bytes ahead shift with no change to the code.
    addWord(reinterpret_cast<const char*>(&value) + sizeof(std::uint32_t));
  if (const auto* block = dyn_cast<BasicBlock>(&value))
    add(*block);
  addName(value);
}

/// Words that lie in such a table cannot be read.
bool BodyFootprint::haveTablesMoved(const Function& function) const {
  const StringMap<Value*>* symbols = symbolsOf(function);
  return function_ != &function || symbols != symbols_ || bucketsOf(symbols) != symbolBuckets_ ||
         haveAttachmentsMoved();
}

void BodyFootprint::dropPart(std::uint32_t part) {
  if (std::exchange(parts_[part].isDropped, true))
    return;
  const std::uint32_t begin = part == 0 ? 0 : parts_[part - 1].end;
  std::fill(words_.begin() + begin, words_.begin() + parts_[part].end, Word{&nothing, nothing});
  droppedWords_ += parts_[part].end - begin;
  isWhole_ = false;
}

void BodyFootprint::drop(std::size_t position) {
  dropPart(partAt_[position]);
}

bool BodyFootprint::compare(const Function& function) {
  if (isEmpty() || haveTablesMoved(function)) {
    partAt_.clear();
    return false;
  }
  for (std::size_t at = firstDifference(0); at != words_.size(); at = firstDifference(at))
    dropPart(std::ranges::upper_bound(parts_, at, {}, &Part::end) - parts_.begin());
  return isWhole_;
}

std::vector<BodyFootprint::Run> BodyFootprint::intactRuns() const {
  const auto isDropped = [&](std::uint32_t part) { return parts_[part].isDropped; };
  std::vector<Run> runs;
  for (auto end = partAt_.begin(); end != partAt_.end();) {
    const auto begin = std::find_if_not(end, partAt_.end(), isDropped);
    end = std::find_if(begin, partAt_.end(), isDropped);
    if (begin != end)
      runs.push_back(
          {.before = std::uint32_t(begin - partAt_.begin()), .size = std::uint32_t(end - begin)});
  }
  return runs;
}

void BodyFootprint::closeGaps() {
  std::vector<std::uint32_t> renumbered(parts_.size());
  std::uint32_t count = 0;
  Word* out = words_.begin();
  for (std::uint32_t index = 0, begin = 0; index < parts_.size(); ++index) {
    const Part part = parts_[index];
    renumbered[index] = count;
    if (!part.isDropped) {
      for (const Word& word : std::span(words_).subspan(begin, part.end - begin))
        *out++ = word;
      parts_[count++] = {std::uint32_t(out - words_.begin())};
    }
    begin = part.end;
  }
  words_.truncate(out - words_.begin());
  parts_.resize(count);
  for (std::uint32_t& part : partAt_)
    part = renumbered[part];
  droppedWords_ = 0;
}

void BodyFootprint::take(const Function& function, std::span<const Sighting> sightings,
                         std::span<const Run> kept) {
  if (kept.empty() || haveTablesMoved(function)) {
    kept = {};
    parts_.clear();
    partAt_.clear();
    droppedWords_ = 0;
    if (!startOver(function))
      return;
    function_ = &function;
    symbols_ = symbolsOf(function);
    symbolBuckets_ = bucketsOf(symbolsOf(function));
    words_.reserve(sightings.size() * usualWords);
  } else {
    dropPart(parts_.size() - 1);
    if (droppedWords_ * wordsPerDropped > words_.size())
      closeGaps();
  }
  const std::vector<std::uint32_t> last = std::exchange(partAt_, {});
  partAt_.reserve(sightings.size());
  const auto takeUntil = [&](std::size_t end) {
    while (partAt_.size() < end) {
      const auto* value = dyn_cast<const Value*>(sightings[partAt_.size()].object);
      partAt_.push_back(parts_.size());
      if (value) {
        add(*value);
        parts_.push_back({std::uint32_t(words_.size())});
      }
    }
  };
  for (const Run& run : kept) {
    takeUntil(run.after);
    append_range(partAt_, std::span(last).subspan(run.before, run.size));
  }
  takeUntil(sightings.size());
  addLinksAhead(function, function.end());
  parts_.push_back({std::uint32_t(words_.size())});
  isWhole_ = true;
}

} // namespace irstep::record
