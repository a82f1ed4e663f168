#include "core/record/capture/code_hash.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GlobalAlias.h>
#include <llvm/IR/GlobalVariable.h>

namespace irstep::record {
namespace {

using namespace llvm;

/// Alignment, volatility, ordering, predicate and calling convention share one protected word.
struct SubclassData : Value {
  static unsigned of(const Value& value) {
    return (value.*&SubclassData::getSubclassDataFromValue)();
  }
};

void addName(Hash& hash, const Value& value) {
  if (value.hasName())
    hash.add(value.getName());
}

void addAttachments(Hash& hash, const Value& value) {
  // The one way to visit attachments that neither copies nor sorts them. It erases none.
  struct Attachments : Value {
    static void visit(const Value& value, function_ref<bool(unsigned, MDNode*)> visitor) {
      (const_cast<Value&>(value).*&Attachments::eraseMetadataIf)(visitor);
    }
  };
  Hash all;
  Attachments::visit(value, [&](unsigned kind, MDNode* node) {
    all.add(kind, node);
    return false;
  });
  hash.add(all.value());
}

void addLocation(Hash& hash, const Metadata* location) {
  hash.add(location);
  if (const auto* value = dyn_cast_or_null<ValueAsMetadata>(location))
    hash.add(value->getValue());
  else if (const auto* list = dyn_cast_or_null<DIArgList>(location))
    for (const ValueAsMetadata* argument : list->getArgs())
      hash.add(argument->getValue());
}

// Inlined, so that the running hash stays in a register.
[[gnu::always_inline]] inline void addOwnTraits(Hash& hash, const Instruction& instruction) {
  hash.add(instruction.getType(), std::uint64_t(instruction.getOpcode()) << 32 |
                                      instruction.getRawSubclassOptionalData() << 16 |
                                      SubclassData::of(instruction));
  switch (instruction.getOpcode()) {
  case Instruction::Alloca:
    hash.add(cast<AllocaInst>(instruction).getAllocatedType());
    break;
  case Instruction::GetElementPtr:
    hash.add(cast<GetElementPtrInst>(instruction).getSourceElementType());
    break;
  case Instruction::Load:
  case Instruction::Store:
  case Instruction::Fence:
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
    if (const auto scope = getAtomicSyncScopeID(&instruction))
      hash.add(*scope);
    break;
  case Instruction::Call:
  case Instruction::Invoke:
  case Instruction::CallBr: {
    const auto& call = cast<CallBase>(instruction);
    hash.add(call.getFunctionType(), call.getAttributes().getRawPointer());
    for (const CallBase::BundleOpInfo& bundle : call.bundle_op_infos())
      hash.add(bundle.Tag, bundle.Begin, bundle.End);
    break;
  }
  case Instruction::Switch:
    for (const auto& entry : cast<SwitchInst>(instruction).cases())
      hash.add(entry.getCaseValue());
    break;
  case Instruction::ShuffleVector:
    for (const int lane : cast<ShuffleVectorInst>(instruction).getShuffleMask())
      hash.add(lane);
    break;
  case Instruction::ExtractValue:
    for (const unsigned index : cast<ExtractValueInst>(instruction).indices())
      hash.add(index);
    break;
  case Instruction::InsertValue:
    for (const unsigned index : cast<InsertValueInst>(instruction).indices())
      hash.add(index);
    break;
  default:
    break;
  }
}

} // namespace

void addTraits(Hash& hash, const Instruction& instruction) {
  addOwnTraits(hash, instruction);
}

[[gnu::flatten]] std::uint64_t hashOf(const Instruction& instruction) {
  Hash hash;
  hash.add(&instruction, instruction.getDebugLoc().getAsMDNode());
  addOwnTraits(hash, instruction);
  for (const Value* operand : instruction.operand_values())
    hash.add(operand);
  if (const auto* phi = dyn_cast<PHINode>(&instruction))
    for (const BasicBlock* block : phi->blocks())
      hash.add(block);
  if (instruction.hasMetadataOtherThanDebugLoc())
    addAttachments(hash, instruction);
  addName(hash, instruction);
  return hash.value();
}

const DILocation* locationOf(const DbgRecord& record) {
  struct Location : DbgRecord {
    static const DebugLoc& of(const DbgRecord& record) { return record.*&Location::DbgLoc; }
  };
  return cast_or_null<DILocation>(Location::of(record).getAsMDNode());
}

std::uint64_t hashOf(const DbgRecord& record) {
  Hash hash;
  hash.add(&record, locationOf(record));
  const auto* variable = dyn_cast<DbgVariableRecord>(&record);
  if (!variable)
    return hash.add(cast<DbgLabelRecord>(record).getRawLabel()).value();
  hash.add(variable->getType(), variable->getRawVariable(), variable->getRawExpression());
  addLocation(hash, variable->getRawLocation());
  if (variable->isDbgAssign()) {
    hash.add(variable->getRawAssignID(), variable->getRawAddressExpression());
    addLocation(hash, variable->getRawAddress());
  }
  return hash.value();
}

void addTraits(Hash& hash, const GlobalValue& global) {
  hash.add(global.getType(), global.getValueType(), global.getLinkage(), global.getVisibility(),
           global.getDLLStorageClass(), global.getUnnamedAddr(), global.getThreadLocalMode(),
           global.isDSOLocal(), global.isDeclaration());
  if (global.hasPartition())
    hash.add(global.getPartition());
  if (global.hasSanitizerMetadata()) {
    const GlobalValue::SanitizerMetadata& marks = global.getSanitizerMetadata();
    hash.add(marks.NoAddress, marks.NoHWAddress, marks.Memtag, marks.IsDynInit);
  }
  if (const auto* object = dyn_cast<GlobalObject>(&global))
    hash.add(object->getComdat(), object->getSection());
  if (const auto* function = dyn_cast<Function>(&global))
    hash.add(function->getAttributes().getRawPointer(), function->getCallingConv(),
             encode(function->getAlign()), function->hasGC());
  if (const auto* variable = dyn_cast<GlobalVariable>(&global))
    hash.add(variable->isConstant(), variable->isExternallyInitialized(),
             encode(variable->getAlign()), variable->getCodeModelRaw(),
             variable->getAttributes().begin());
}

std::uint64_t hashOf(const GlobalValue& global) {
  Hash hash;
  addTraits(hash.add(&global), global);
  addName(hash, global);
  for (const Value* operand : global.operand_values())
    hash.add(operand);
  if (const auto* object = dyn_cast<GlobalObject>(&global); object && object->hasMetadata())
    addAttachments(hash, *object);
  return hash.value();
}

std::uint64_t hashOfName(const Value& value) {
  Hash hash;
  addName(hash.add(&value), value);
  return hash.value();
}

} // namespace irstep::record
