#include "passes/dxil_prepare/pointer_types.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace irstep::passes::dxil {

using namespace llvm;

namespace {

Type* declaredPointee(const Value& pointer) {
  if (const auto* global = dyn_cast<GlobalVariable>(&pointer))
    return global->getValueType();
  if (const auto* slot = dyn_cast<AllocaInst>(&pointer))
    return slot->getAllocatedType();
  const auto* gep = dyn_cast<GEPOperator>(&pointer);
  return gep && !gep->getResultElementType()->isPointerTy() ? gep->getResultElementType() : nullptr;
}

SmallVector<Witness> accessesThrough(const Value& pointer) {
  SmallVector<Witness> witnesses;
  if (!pointer.hasUseList())
    return witnesses;
  for (const User* user : pointer.users()) {
    const std::optional<Access> access = accessOf(*user);
    // Constants that earlier passes left unused linger in use lists, and are in no printed module.
    const auto* constant = dyn_cast<Constant>(user);
    if (!access || (constant && !constant->isConstantUsed()))
      continue;
    // A stored `ptr` does not say which typed pointer it is.
    if (!isa<StoreInst>(user) || !access->type->isPointerTy())
      witnesses.push_back({user, access->type});
  }
  // Use lists run from the newest use to the oldest.
  std::ranges::reverse(witnesses);
  return witnesses;
}

Pointee infer(const Value& pointer) {
  using enum Pointee::Basis;
  if (isa<llvm::Function>(pointer))
    return {Function};
  SmallVector<Witness> witnesses = accessesThrough(pointer);
  for (const Witness& witness : witnesses)
    if (witness.type->isPointerTy())
      return {Pointer, nullptr, {witness}};
  if (Type* declared = declaredPointee(pointer))
    witnesses.insert(witnesses.begin(), {&pointer, declared});

  Type* byte = Type::getInt8Ty(pointer.getContext());
  if (witnesses.empty())
    return {Unknown, byte};
  const Witness& first = witnesses.front();
  for (const Witness& witness : witnesses)
    if (witness.type != first.type)
      return {Conflict, byte, {first, witness}};
  return {Agreed, first.type, {first}};
}

} // namespace

std::optional<Access> accessOf(const Value& value) {
  if (const auto* load = dyn_cast<LoadInst>(&value))
    return Access{LoadInst::getPointerOperandIndex(), load->getType()};
  if (const auto* store = dyn_cast<StoreInst>(&value))
    return Access{StoreInst::getPointerOperandIndex(), store->getValueOperand()->getType()};
  if (const auto* gep = dyn_cast<GEPOperator>(&value))
    return Access{GEPOperator::getPointerOperandIndex(), gep->getSourceElementType()};
  return std::nullopt;
}

Pointees inferPointees(const Module& module) {
  Pointees pointees;
  for (const Function& function : module)
    for (const Instruction& instruction : instructions(function))
      if (const std::optional<Access> access = accessOf(instruction)) {
        const Value* pointer = instruction.getOperand(access->pointerOperand);
        if (!pointees.contains(pointer))
          pointees[pointer] = infer(*pointer);
      }
  return pointees;
}

} // namespace irstep::passes::dxil
