#include "core/record/capture/footprint.h"

#include "core/record/capture/code_hash.h"
#include "core/record/capture/private.h"
#include "core/record/capture/shortcuts.h"

#include <llvm/CodeGen/MachineRegisterInfo.h>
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
using Arena = BumpPtrAllocator MachineFunction::*;
using Slabs = SmallVector<void*, 4> BumpPtrAllocator::*;
using LargeSlabs = SmallVector<std::pair<void*, std::size_t>, 0> BumpPtrAllocator::*;
using SlabSize = std::size_t (*)(unsigned);
template struct Opened<Symbols, &ValueSymbolTable::vmap>;
template struct Opened<WrappedValue, &ValueAsMetadata::V>;
template struct Opened<CaseValues, &SwitchInst::case_values>;
template struct Opened<Arena, &MachineFunction::Allocator>;
template struct Opened<Slabs, &BumpPtrAllocator::Slabs>;
template struct Opened<LargeSlabs, &BumpPtrAllocator::CustomSizedSlabs>;
template struct Opened<SlabSize, &BumpPtrAllocator::computeSlabSize>;

namespace {

/// For an object's old part. One that has moved further is hashed anew.
constexpr std::size_t partsLookedAhead = 128;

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

/// Stops at the first for which `visit` gives false, and tells whether there was none.
bool forEachSlab(const MachineFunction& function, auto visit) {
  const BumpPtrAllocator& arena = function.*memberOf(Private<Arena>());
  for (unsigned index = 0; const void* slab : arena.*memberOf(Private<Slabs>()))
    if (!visit(static_cast<const char*>(slab), memberOf(Private<SlabSize>())(index++)))
      return false;
  return all_of(arena.*memberOf(Private<LargeSlabs>()), [&](const auto& slab) {
    return visit(static_cast<const char*>(slab.first), slab.second);
  });
}

std::uint64_t hashOutsideArena(const MachineFunction& function) {
  Hash hash;
  const auto add = [&](MachineHash part) { hash.add(part.content, part.blockNumbers); };
  add(hashOfHeader(function));
  for (const MachineBasicBlock& block : function)
    add(hashOf(block));
  const MachineRegisterInfo& registers = function.getRegInfo();
  std::uint64_t classes = 0; // A sum, whose terms need not wait for each other.
  for (unsigned index = 0; index < registers.getNumVirtRegs(); ++index) {
    const Register reg = Register::index2VirtReg(index);
    classes += Hash()
                   .add(index, registers.getRegClassOrRegBank(reg).getOpaqueValue(),
                        registers.getType(reg).getUniqueRAWLLTData())
                   .value();
  }
  return hash.add(classes).value();
}

} // namespace

/// Tells whether a footprint can be taken.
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

void Footprint::addLocation(const Metadata* location) {
  if (const auto* value = dyn_cast_or_null<ValueAsMetadata>(location)) {
    addWord(static_cast<const void*>(&(value->*memberOf(Private<WrappedValue>()))));
  } else if (const auto* list = dyn_cast_or_null<DIArgList>(location)) {
    for (ValueAsMetadata* const& argument : list->getArgs()) {
      addWord(static_cast<const void*>(&argument));
      addLocation(argument);
    }
  }
}

void Footprint::add(const DbgRecord& record) {
  const auto* variable = dyn_cast<DbgVariableRecord>(&record);
  addBytes(&record, variable ? sizeof(DbgVariableRecord) : sizeof(DbgLabelRecord));
  if (variable)
    addLocation(variable->getRawLocation());
  if (variable && variable->isDbgAssign())
    addLocation(variable->getRawAddress());
}

/// Leaves out the lists of uses and the cached order, which shift with no change to the code.
void Footprint::add(const Instruction& instruction) {
  const auto* bytes = reinterpret_cast<const char*>(&instruction);
  addBytes(bytes, sizeof(Value) - sizeof(Use*));
  addWord(instruction.getIterator().getNodePtr()); // The link back is enough to fix a list.
  addWord(&instruction.getDebugLoc());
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
  addName(instruction);
}

bool Footprint::takeBody(const Function& function, std::span<const Sighting> lastSightings,
                         std::vector<Sighting>& sightings) {
  const Footprint last = std::exchange(*this, {});
  if (!startOver(function))
    return false;
  words_.reserve(last.words_.size() + last.words_.size() / 8);
  parts_.reserve(last.parts_.size() + last.parts_.size() / 8);
  if (const ValueSymbolTable* table = function.getValueSymbolTable()) {
    const StringMap<Value*>& symbols = table->*memberOf(Private<Symbols>());
    symbols_ = &symbols;
    symbolBuckets_ = {wordAt(symbols_), symbols.getNumBuckets()};
    addBytes(symbols_, sizeof symbols);
  }
  // Parts that lie in a table that has moved cannot be read.
  const bool isReadable = last.buckets_ == buckets_ && last.symbolBuckets_ == symbolBuckets_;
  const std::size_t lastSize = isReadable ? last.parts_.size() : 0;
  std::size_t next = 0;
  const auto see = [&](const auto* address, bool isWhole, auto takeAnew) {
    const decltype(Sighting::object) object = address;
    const std::size_t limit = std::min(lastSize, next + partsLookedAhead);
    std::size_t old = next;
    while (old < limit && lastSightings[old].object != object)
      ++old;
    std::span<const Word> kept;
    if (old < limit) {
      next = old + 1;
      kept = {last.words_.begin() + last.parts_[old].begin,
              last.words_.begin() + last.parts_[old].end};
    }
    const std::uint32_t begin = words_.size();
    // An instruction may have taken both the address and the name of a block.
    const bool isSame =
        !kept.empty() && allHold(kept) && isWhole == (kept.front().address == address);
    if (isSame)
      words_.append(kept.begin(), kept.end());
    sightings.push_back({object, isSame ? lastSightings[old].hash : takeAnew()});
    parts_.push_back({begin, std::uint32_t(words_.size())});
  };
  const auto seeName = [&](const Value& value) {
    see(&value, false, [&] {
      addName(value);
      return hashOfName(value);
    });
  };
  const auto seeWhole = [&](const auto& object) {
    see(&object, true, [&] {
      add(object);
      return hashOf(object);
    });
  };
  sightings.clear();
  addWord(function.end().getNodePtr());
  for (const Argument& argument : function.args())
    seeName(argument);
  for (const BasicBlock& block : function) {
    addWord(block.getIterator().getNodePtr());
    addWord(block.end().getNodePtr());
    seeName(block);
    for (const Instruction& instruction : block) {
      addWord(static_cast<const void*>(&instruction.DebugMarker));
      if (const DbgMarker* marker = instruction.DebugMarker) {
        addBytes(&marker->StoredDbgRecords, sizeof marker->StoredDbgRecords);
        for (const DbgRecord& record : marker->StoredDbgRecords)
          seeWhole(record);
      }
      seeWhole(instruction);
    }
  }
  return true;
}

void Footprint::noteHandle(std::size_t position) {
  Word& first = words_[parts_[position].begin];
  first.seen = wordAt(first.address);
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

[[gnu::always_inline]] inline bool Footprint::allHold(std::span<const Word> words) {
#pragma unroll 4
  for (const Word& word : words)
    if (wordAt(word.address) != word.seen)
      return false;
  return true;
}

bool Footprint::holds() const {
  return !words_.empty() &&
         static_cast<const AttachmentTable*>(attachments_)->getPointerIntoBucketsArray() ==
             buckets_ &&
         allHold(words_);
}

std::uint64_t GlobalHash::of(const GlobalValue& global) {
  if (std::exchange(global_, &global) != &global || !footprint_.holds()) {
    hash_ = hashOf(global);
    footprint_.takeGlobal(global);
  }
  return hash_;
}

void MachineFootprint::take(const MachineFunction& function) {
  arena_.clear();
  if (!takesShortcuts())
    return;
  forEachSlab(function, [&](const char* slab, std::size_t size) {
    arena_.insert(arena_.end(), slab, slab + size);
    return true;
  });
  outside_ = hashOutsideArena(function);
}

bool MachineFootprint::holds(const MachineFunction& function) const {
  std::string_view rest(arena_.data(), arena_.size());
  const auto isNext = [&](const char* slab, std::size_t size) {
    const bool same = rest.starts_with(std::string_view(slab, size));
    rest.remove_prefix(same ? size : 0);
    return same;
  };
  return !rest.empty() && forEachSlab(function, isNext) && rest.empty() &&
         hashOutsideArena(function) == outside_;
}

} // namespace irstep::record
