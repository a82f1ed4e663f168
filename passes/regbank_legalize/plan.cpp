// Holds a row against an instruction, and moves the registers as it says.

#include "passes/regbank_legalize/plan.h"

#include "passes/regbank_legalize/lowerings.h"
#include "passes/regbank_legalize/rules.h"

#include <fmt/format.h>

namespace irstep::passes::regbank_legalize {
namespace {

using namespace llvm;
using Bank = Place::Bank;
using Kind = Move::Kind;
using Via = Place::Via;

const RegisterBank* bankOf(const Place& place, const Emitter& emit) {
  switch (place.bank) {
  case Bank::Sgpr:
    return emit.banks.sgpr;
  case Bank::Vgpr:
    return emit.banks.vgpr;
  case Bank::Agpr:
    return emit.banks.agpr;
  case Bank::Vcc:
    return emit.banks.vcc;
  case Bank::Any:
    break;
  }
  return nullptr;
}

/// Empty if the row's patterns and conditions hold.
std::string failedTest(const Row& row, const Signature& signature, const Emitter& emit) {
  if (row.registers.size() > signature.registers.size())
    return fmt::format("the row describes {} registers, and the instruction has {}",
                       row.registers.size(), signature.registers.size());
  for (const auto [pattern, operand] : zip(row.registers, signature.registers)) {
    const Register reg = operand->getReg();
    if (pattern.uniform && *pattern.uniform != emit.isUniform(reg))
      return emit.nameOf(reg) + (*pattern.uniform ? " is divergent" : " is uniform");
    if (none_of(pattern.types, [&](auto& type) { return type.matches(emit.typeOf(reg)); }))
      return fmt::format("{} is {}, not {}", emit.nameOf(reg), spell(emit.typeOf(reg)),
                         pattern.typesText);
  }
  for (const Condition& condition : row.conditions) {
    if (const Property* property = condition.property) {
      if (property->holds(signature.instruction) != condition.wanted)
        return std::string(condition.wanted ? property->whenFalse : property->whenTrue);
    } else if (emit.getMF().getSubtarget().hasFeature(condition.featureBit) != condition.wanted) {
      return fmt::format("the subtarget {} {}", condition.wanted ? "lacks" : "has",
                         condition.feature);
    }
  }
  return {};
}

/// Why a register of this type and bank can never be put in that place; empty if it can.
std::string_view obstacle(const MachineOperand& operand, const Place& place, const Emitter& emit) {
  const LLT type = emit.typeOf(operand.getReg());
  const bool isUniform = emit.isUniform(operand.getReg());
  const bool readsLane = place.via == Via::FirstLane || place.via == Via::Waterfall;
  const bool resizes = place.via != Via::Plain && !readsLane;
  if ((place.bank == Bank::Vcc || place.via == Via::Bool) && type != s1)
    return "it is no boolean";
  if (resizes && (!type.isScalar() || type.getSizeInBits() >= 32))
    return "it is no scalar of under 32 bits";
  if (type == s1 && place.bank != Bank::Vcc &&
      !(place.bank == Bank::Sgpr && is_contained({Via::Trunc, Via::AnyExt, Via::Bool}, place.via)))
    return "a boolean needs vcc, sgpr.trunc, sgpr.anyext or sgpr.bool";
  if (place.bank == Bank::Sgpr && !isUniform && !readsLane && (operand.isUse() || resizes))
    return "it is divergent";
  const bool readsBack = operand.isDef() && isUniform && place.bank != Bank::Sgpr && type != s1;
  if ((readsBack || (readsLane && !isUniform)) && !Emitter::canReadLane(type))
    return "its type cannot be read from a lane";
  return {};
}

std::optional<Kind> moveFor(const MachineOperand& operand, const Place& place,
                            const Emitter& emit) {
  const Register reg = operand.getReg();
  if (place.via == Via::Trunc)
    return Kind::Truncate;
  if (is_contained({Via::AnyExt, Via::ZExt, Via::SExt, Via::Bool}, place.via))
    return Kind::Extend;
  if (emit.bankOf(reg) == bankOf(place, emit))
    return std::nullopt;
  if (place.via != Via::Plain)
    return place.via == Via::FirstLane ? Kind::FirstLane : Kind::Waterfall;
  if (!emit.isUniform(reg))
    return Kind::Copy;
  if (place.bank == Bank::Vcc)
    return operand.isDef() ? Kind::FromLaneMask : Kind::ToLaneMask;
  return operand.isDef() ? Kind::ReadBack : Kind::Copy;
}

Register inVgpr(Register reg, Emitter& emit) {
  return emit.bankOf(reg) == emit.banks.vgpr
             ? reg
             : emit.buildCopy(emit.vgpr(emit.typeOf(reg)), reg).getReg(0);
}

void moveResult(const Move& move, Emitter& emit) {
  const Register result = move.operand->getReg();
  const Register computed = emit.registers.createVirtualRegister(
      {bankOf(move.place, emit), move.kind == Kind::Truncate ? s32 : emit.typeOf(result)});
  move.operand->setReg(computed);
  if (move.kind == Kind::ReadBack)
    emit.readLane(Emitter::Lane::Any, result, inVgpr(computed, emit));
  else if (move.kind == Kind::Copy)
    emit.buildCopy(result, computed);
  else if (move.kind == Kind::FromLaneMask)
    emit.buildTrunc(result, emit.buildInstr(emit.names.opcode("G_AMDGPU_COPY_SCC_VCC"),
                                            {emit.sgpr()}, {computed}));
  else if (!emit.registers.use_empty(result) || move.operand->getParent()->isPHI())
    emit.buildTrunc(result, computed);
}

Register extend(Register value, const Place& place, Emitter& emit) {
  const Emitter::Attributes word{bankOf(place, emit), s32};
  if (place.bank == Bank::Vgpr)
    value = inVgpr(value, emit);
  if (place.via == Via::ZExt)
    return emit.buildZExt(word, value).getReg(0);
  if (place.via == Via::SExt)
    return emit.buildSExt(word, value).getReg(0);
  const Register wide = emit.buildAnyExt(word, value).getReg(0);
  return place.via == Via::Bool ? emit.buildAnd(word, wide, emit.buildConstant(word, 1)).getReg(0)
                                : wide;
}

Register movedOperand(const Move& move, Emitter& emit) {
  const Register value = move.operand->getReg();
  switch (move.kind) {
  case Kind::Extend:
    return extend(value, move.place, emit);
  case Kind::ToLaneMask:
    return emit
        .buildInstr(emit.names.opcode("G_AMDGPU_COPY_VCC_SCC"), {emit.vcc()},
                    {emit.buildAnyExt(emit.sgpr(), value)})
        .getReg(0);
  case Kind::FirstLane:
    return emit.readLane(Emitter::Lane::First, emit.sgpr(emit.typeOf(value)), inVgpr(value, emit));
  case Kind::Waterfall:
    return inVgpr(value, emit);
  default:
    return emit.buildCopy({bankOf(move.place, emit), emit.typeOf(value)}, value).getReg(0);
  }
}

void placeAfter(MachineInstr& instruction, Emitter& emit) {
  MachineBasicBlock& block = *instruction.getParent();
  emit.setInsertPt(block, block.SkipPHIsAndLabels(std::next(instruction.getIterator())));
}

} // namespace

Signature::Signature(MachineInstr& instruction) : instruction(instruction) {
  for (MachineOperand& operand : instruction.explicit_operands())
    if (operand.isReg() && operand.getReg().isVirtual()) {
      registers.push_back(&operand);
      resultCount += operand.isDef() ? 1 : 0;
    }
}

std::variant<Plan, std::string> tryRow(const Row& row, const Signature& signature,
                                       const Emitter& emit) {
  if (std::string failure = failedTest(row, signature, emit); !failure.empty())
    return failure;
  const std::size_t results = signature.resultCount;
  const std::size_t operands = signature.registers.size() - results;
  if (!row.results.canCover(results) || !row.operands.canCover(operands))
    return fmt::format("the row has banks for {} = {} registers, and the instruction has {} = {}",
                       row.results.list.size(), row.operands.list.size(), results, operands);
  if (row.lowering && !row.lowering->fits(signature.instruction))
    return fmt::format("{} does not apply to this instruction", row.lowering->name);
  Plan plan{&row};
  for (const auto [index, operand] : enumerate(signature.registers)) {
    const Place& place = index < results ? row.results.at(index, results)
                                         : row.operands.at(index - results, operands);
    if (place.bank == Bank::Any)
      continue;
    if (const std::string_view why = obstacle(*operand, place, emit); !why.empty())
      return fmt::format("{} cannot be {}: {}", emit.nameOf(operand->getReg()), place.name, why);
    const std::optional<Kind> kind = moveFor(*operand, place, emit);
    if (kind == Kind::Waterfall &&
        (signature.instruction.isPHI() || signature.instruction.isTerminator()))
      return "a phi or a branch cannot be put in a waterfall loop";
    if (kind)
      plan.moves.push_back({*kind, operand, place});
  }
  return plan;
}

void carryOut(const Plan& plan, MachineInstr& instruction, Emitter& emit) {
  placeAfter(instruction, emit);
  for (const Move& move : plan.moves)
    if (move.operand->isDef())
      moveResult(move, emit);
  SmallVector<MachineOperand*> looped;
  emit.setInstr(instruction);
  for (const Move& move : plan.moves) {
    if (move.operand->isDef())
      continue;
    // Nothing may stand ahead of a phi, so its inputs are converted where they are defined.
    if (instruction.isPHI())
      placeAfter(*emit.registers.getVRegDef(move.operand->getReg()), emit);
    move.operand->setReg(movedOperand(move, emit));
    if (move.kind == Kind::Waterfall)
      looped.push_back(move.operand);
  }
  if (!looped.empty()) {
    emit.wrapInWaterfall(instruction, looped);
    emit.setInstr(instruction);
  }
  if (plan.row->lowering) {
    plan.row->lowering->build(emit, instruction);
    instruction.eraseFromParent();
  }
}

const decision::Rule& ruleOf(const Move& move, const Emitter& emit) {
  switch (move.kind) {
  case Kind::Copy:
    return rules::copy;
  case Kind::ReadBack:
    return rules::readBack;
  case Kind::FirstLane:
    return rules::firstLane;
  case Kind::Waterfall:
    return rules::waterfall;
  default:
    return emit.typeOf(move.operand->getReg()) == s1 ? rules::boolean : rules::widen;
  }
}

std::pair<std::string_view, std::string> describe(const Move& move, const Emitter& emit) {
  const std::string name = emit.nameOf(move.operand->getReg());
  const std::string_view from = emit.bankOf(move.operand->getReg())->getName();
  const std::string_view to = bankOf(move.place, emit)->getName();
  switch (move.kind) {
  case Kind::Copy:
    return {"copy",
            move.operand->isDef()
                ? fmt::format("{} is computed in the {} bank and copied to {}", name, to, from)
                : fmt::format("{} is copied from {} to {}", name, from, to)};
  case Kind::ReadBack:
    return {"read-back",
            name + " is uniform, but the vector unit computes it, so it is read back to an SGPR"};
  case Kind::FromLaneMask:
    return {"lane mask to SGPR",
            name + " is uniform, but is computed as a lane mask, and converted"};
  case Kind::ToLaneMask:
    return {"SGPR to lane mask", name + " is a uniform boolean, and is spread into a lane mask"};
  case Kind::Truncate:
    return {"truncation", name + " is computed in 32 bits"};
  case Kind::Extend:
    return {"extension", name + (move.place.via == Via::Bool   ? " is widened to a 32-bit 0 or 1"
                                 : move.place.via == Via::ZExt ? " is zero-extended to 32 bits"
                                 : move.place.via == Via::SExt ? " is sign-extended to 32 bits"
                                                               : " is widened to 32 bits")};
  case Kind::FirstLane:
    return {"readfirstlane",
            name +
                " must be scalar but may differ between lanes, so it is read from the first lane"};
  case Kind::Waterfall:
    break;
  }
  return {"waterfall loop", name + " must be scalar but may differ between lanes, so a loop runs "
                                   "the instruction once for each of its values"};
}

std::string spell(LLT type) {
  if (type.isVector())
    return fmt::format("v{}{}", type.getNumElements(), spell(type.getElementType()));
  return type.isPointer() ? fmt::format("p{}", type.getAddressSpace())
                          : fmt::format("s{}", type.getScalarSizeInBits());
}

} // namespace irstep::passes::regbank_legalize
