#include "passes/dxil_prepare/rewrites.h"
#include "passes/dxil_prepare/rules.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include <fmt/format.h>

namespace irstep::passes::dxil {

using namespace llvm;
using decision::Facts;
using decision::Log;

namespace {

/// A named struct is given by its name alone.
std::string spell(const Type& type) {
  std::string text;
  raw_string_ostream out(text);
  type.print(out, false, true);
  return text;
}

/// An array that a pointer is known to lead into, and the rule that knows it.
struct Array {
  const Rule* rule;
  const Value* object;
  const ArrayType* type;
};

std::optional<Array> arrayBehind(const Value& pointer) {
  const Value* object = &pointer;
  while (isa<ConstantExpr>(object) && isa<GEPOperator>(object))
    object = cast<GEPOperator>(object)->getPointerOperand();
  if (const auto* global = dyn_cast<GlobalVariable>(object))
    if (const auto* type = dyn_cast<ArrayType>(global->getValueType()))
      return Array{object == &pointer ? &globalArray : &constantGeps, object, type};
  if (const auto* slot = dyn_cast<AllocaInst>(object))
    if (const auto* type = dyn_cast<ArrayType>(slot->getAllocatedType()))
      return Array{&arrayAlloca, object, type};
  return std::nullopt;
}

std::string describe(const Array& array, const Log& log) {
  return fmt::format("{}{} is {} of {}",
                     array.rule == &constantGeps ? "constant GEPs lead down to " : "",
                     log.nameOf(*array.object) + (array.rule == &constantGeps ? ", which" : ""),
                     array.rule == &arrayAlloca ? "an array alloca" : "a global array",
                     spell(*array.type->getElementType()));
}

/// What follows the pointer's name in a reason.
std::string describe(const Pointee& pointee) {
  switch (pointee.basis) {
  case Pointee::Basis::Unknown:
    return "counts as pointing to i8, since nothing gives it a type";
  case Pointee::Basis::Agreed:
    return "points to " + spell(*pointee.type);
  case Pointee::Basis::Conflict:
    return fmt::format("counts as pointing to i8, since it is treated both as {} and as {}",
                       spell(*pointee.witnesses[0].type), spell(*pointee.witnesses[1].type));
  case Pointee::Basis::Pointer:
    return "points to a typed pointer";
  case Pointee::Basis::Function:
    return "points to a function";
  case Pointee::Basis::Recast:
    return "was loaded through a bitcast, which leaves it without a type";
  }
  llvm_unreachable("every basis is described");
}

std::string_view kindOf(const Value& access) {
  return isa<LoadInst>(access) ? "load" : isa<StoreInst>(access) ? "store" : "GEP";
}

Facts factsOf(const Instruction& instruction, const Access& access, const Pointee& pointee,
              const Log& log) {
  const Value* pointer = instruction.getOperand(access.pointerOperand);
  Facts facts{{"Accessed as", spell(*access.type)},
              {"Inferred element type", pointee.type ? spell(*pointee.type) : "none that matches"}};
  for (const Witness& witness : pointee.witnesses) {
    const auto* source = dyn_cast<Instruction>(witness.value);
    const bool isElsewhere = source && source->getFunction() != instruction.getFunction();
    std::string name = witness.value == pointer ? "Its definition"
                                                : fmt::format("A {}{}", source ? "" : "constant ",
                                                              kindOf(*witness.value));
    if (isElsewhere)
      name += " in " + log.nameOf(*source->getFunction());
    facts.push_back({name, spell(*witness.type), "Inferred from", isElsewhere ? nullptr : source});
  }
  return facts;
}

void insertCast(Instruction& instruction, unsigned operand) {
  Value* pointer = instruction.getOperand(operand);
  auto* cast = new BitCastInst(pointer, pointer->getType(), "", instruction.getIterator());
  cast->setDebugLoc(instruction.getDebugLoc());
  instruction.setOperand(operand, cast);
}

} // namespace

bool castPointerOf(Instruction& instruction, Pointees& pointees, Log& log) {
  const std::optional<Access> access = accessOf(instruction);
  if (!access)
    return false;
  const Value& pointer = *instruction.getOperand(access->pointerOperand);
  const decision::Subject subject(&instruction, int(access->pointerOperand));
  if (pointer.getType()->isVectorTy() || pointer.isSwiftError()) {
    log.note(insertBitcast, subject,
             fmt::format("Left alone: {} is {}, which DXIL does not have.", log.nameOf(pointer),
                         pointer.isSwiftError() ? "a swifterror slot" : "a vector of pointers"));
    return false;
  }

  const Pointee& pointee = pointees.at(&pointer);
  const Facts facts = factsOf(instruction, *access, pointee, log);
  const std::string name =
      isa<ConstantExpr>(pointer) ? "the constant address" : log.nameOf(pointer);
  const std::string use = fmt::format("the {} uses {}", kindOf(instruction), spell(*access->type));
  const std::optional<Array> array = arrayBehind(pointer);
  const bool isElement = array && array->type->getElementType() == access->type;
  const Rule* exemption = isElement                      ? array->rule
                          : pointee.type == access->type ? &typeAgrees
                                                         : nullptr;
  const std::string target = isElement ? describe(*array, log) : name + " " + describe(pointee);
  if (exemption && log.isOn(*exemption)) {
    log.refuse(*exemption, subject, fmt::format("No bitcast: {}, and {}.", use, target), facts);
    return false;
  }

  const std::string reason =
      exemption ? fmt::format("Bitcast inserted only because {} is switched off: {}, and {}.",
                              exemption->id, use, target)
                : fmt::format("Bitcast inserted: {}, but {}.", use, target);
  if (!log.apply(insertBitcast, subject, reason, facts))
    return false;
  insertCast(instruction, access->pointerOperand);
  // LLVM's pass builds a new load, for which it has inferred nothing.
  if (isa<LoadInst>(instruction) && instruction.getType()->isPointerTy())
    pointees[&instruction] = {Pointee::Basis::Recast};
  return true;
}

} // namespace irstep::passes::dxil
