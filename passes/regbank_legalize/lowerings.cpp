// Lowerings of arithmetic and booleans.

#include "passes/regbank_legalize/lowerings.h"

#include "passes/regbank_legalize/operands.h"
#include "passes/regbank_legalize/rules.h"

#include <llvm/CodeGen/GlobalISel/GenericMachineInstrs.h>
#include <llvm/CodeGen/GlobalISel/Utils.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace irstep::passes::regbank_legalize {
namespace {

using namespace llvm;
using namespace TargetOpcode;

bool isExtension(const MachineInstr& instruction) {
  return isOneOf(instruction, {G_ANYEXT, G_ZEXT, G_SEXT});
}

Register signOf(Emitter& emit, Register word) {
  const Emitter::Attributes same{emit.bankOf(word), s32};
  return emit.buildAShr(same, word, emit.buildConstant(same, 31)).getReg(0);
}

void splitHalves(Emitter& emit, MachineInstr& instruction) {
  const LLT half = typeAt(instruction, 0).getScalarType() == s16 ? v2s16 : s32;
  std::array<SmallVector<SrcOp>, 2> operands;
  for (const MachineOperand& use : instruction.explicit_uses()) {
    const Register value = use.getReg();
    const bool isCondition = emit.typeOf(value).getSizeInBits() != 64;
    const Halves parts = isCondition ? Halves{value, value} : halvesOf(emit, value, half);
    operands[0].emplace_back(parts[0]);
    operands[1].emplace_back(parts[1]);
  }
  const Emitter::Attributes result{emit.bankOf(regAt(instruction, 0)), half};
  const auto build = [&](ArrayRef<SrcOp> sources) {
    return emit.buildInstr(instruction.getOpcode(), {result}, sources, instruction.getFlags());
  };
  emit.buildMergeLikeInstr(regAt(instruction, 0), {build(operands[0]), build(operands[1])});
}

void splitSextInReg(Emitter& emit, MachineInstr& instruction) {
  auto [low, high] = halvesOf(emit, regAt(instruction, 1));
  const std::int64_t width = instruction.getOperand(2).getImm();
  if (width > 32) {
    high = emit.buildSExtInReg(emit.vgpr(), high, width - 32).getReg(0);
  } else {
    // Both halves come from it, and they must agree even if it is undefined.
    low = emit.buildFreeze(emit.vgpr(), low).getReg(0);
    if (width < 32)
      low = emit.buildSExtInReg(emit.vgpr(), low, width).getReg(0);
    high = emit.buildAShr(emit.vgpr(), low, emit.buildConstant(emit.sgpr(), 31)).getReg(0);
  }
  emit.buildMergeLikeInstr(regAt(instruction, 0), {low, high});
}

void splitMultiply(Emitter& emit, MachineInstr& instruction) {
  const Halves left = halvesOf(emit, regAt(instruction, 1));
  const Halves right = halvesOf(emit, regAt(instruction, 2));
  const auto low = emit.buildMul(emit.vgpr(), left[0], right[0]);
  auto high = emit.buildUMulH(emit.vgpr(), left[0], right[0]);
  for (const unsigned side : {0, 1})
    high =
        emit.buildAdd(emit.vgpr(), high, emit.buildMul(emit.vgpr(), left[side], right[1 - side]));
  emit.buildMergeLikeInstr(regAt(instruction, 0), {low, high});
}

void splitBitCount(Emitter& emit, MachineInstr& instruction) {
  Halves halves = halvesOf(emit, regAt(instruction, 1));
  if (instruction.getOpcode() == G_CTPOP) {
    const auto low = emit.buildCTPOP(emit.vgpr(), halves[0]);
    emit.buildAdd(regAt(instruction, 0), low, emit.buildCTPOP(emit.vgpr(), halves[1]));
    return;
  }
  const bool fromTop =
      instruction.getOpcode() == G_CTLZ_ZERO_UNDEF || isNamed(instruction, "G_AMDGPU_FFBH");
  if (fromTop)
    std::swap(halves[0], halves[1]);
  // The search gives all ones for a half without a set bit, so the minimum passes over that half.
  const unsigned search = emit.names.opcode(fromTop ? "G_AMDGPU_FFBH_U32" : "G_AMDGPU_FFBL_B32");
  const auto near = emit.buildInstr(search, {emit.vgpr()}, {halves[0]});
  const auto far = emit.buildInstr(search, {emit.vgpr()}, {halves[1]});
  // 32 is or-ed in, not added, which leaves all ones as it is.
  emit.buildUMin(regAt(instruction, 0), near,
                 emit.buildOr(emit.vgpr(), far, emit.buildConstant(emit.vgpr(), 32)));
}

void extendTo64(Emitter& emit, MachineInstr& instruction) {
  const Register low = regAt(instruction, 1);
  const Emitter::Attributes word{emit.bankOf(regAt(instruction, 0)), s32};
  Register high;
  if (instruction.getOpcode() == G_SEXT)
    high = signOf(emit, low);
  else if (instruction.getOpcode() == G_ZEXT)
    high = emit.buildConstant(word, 0).getReg(0);
  else
    high = emit.buildUndef(word).getReg(0);
  emit.buildMergeLikeInstr(regAt(instruction, 0), {low, high});
}

void selectConstant(Emitter& emit, MachineInstr& instruction) {
  const auto [result, condition] = instruction.getFirst2Regs();
  const bool inHalves = emit.typeOf(result) == s64 && !emit.isUniform(result);
  const Emitter::Attributes value{emit.bankOf(result), inHalves ? s32 : emit.typeOf(result)};
  const auto ifSet = emit.buildConstant(value, instruction.getOpcode() == G_SEXT ? -1 : 1);
  const auto zero = emit.buildConstant(value, 0);
  if (!inHalves) {
    emit.buildSelect(result, condition, ifSet, zero);
    return;
  }
  const auto low = emit.buildSelect(value, condition, ifSet, zero);
  auto high = instruction.getOpcode() == G_SEXT ? low : zero;
  if (instruction.getOpcode() == G_ANYEXT)
    high = emit.buildUndef(value);
  emit.buildMergeLikeInstr(result, {low, high});
}

void testLowBit(Emitter& emit, MachineInstr& instruction) {
  const auto [result, source] = instruction.getFirst2Regs();
  const LLT type = emit.typeOf(source);
  const Register bit = emit.registers.createVirtualRegister(emit.vgpr(type));
  if (type == s64) {
    const Halves halves = halvesOf(emit, source);
    const auto masked = [&](Register half, int mask) {
      return emit.buildAnd(emit.vgpr(), half, emit.buildConstant(emit.vgpr(), mask));
    };
    emit.buildMergeLikeInstr(bit, {masked(halves[0], 1), masked(halves[1], 0)});
  } else {
    emit.buildAnd(bit, source, emit.buildConstant(emit.vgpr(type), 1));
  }
  emit.buildICmp(CmpInst::ICMP_NE, result, bit, emit.buildConstant(emit.vgpr(type), 0));
}

void widenConstant(Emitter& emit, MachineInstr& instruction) {
  emit.buildConstant(regAt(instruction, 0), instruction.getOperand(1).getCImm()->isOne() ? 1 : 0);
}

struct BitField {
  explicit BitField(const MachineInstr& instruction) : result(regAt(instruction, 0)) {
    const auto* call = dyn_cast<GIntrinsic>(&instruction);
    isSigned = call ? call->is(Intrinsic::amdgcn_sbfe) : instruction.getOpcode() == G_SBFX;
    const unsigned first = call ? 2 : 1;
    source = regAt(instruction, first);
    offset = regAt(instruction, first + 1);
    width = regAt(instruction, first + 2);
  }

  Register result, source, offset, width;
  bool isSigned;
};

bool isBitField(const MachineInstr& instruction) {
  const auto* call = dyn_cast<GIntrinsic>(&instruction);
  return (call ? call->is(Intrinsic::amdgcn_sbfe) || call->is(Intrinsic::amdgcn_ubfe)
               : isOneOf(instruction, {G_SBFX, G_UBFX})) &&
         is_contained({s32, s64}, typeAt(instruction, 0));
}

void scalarBitField(Emitter& emit, MachineInstr& instruction) {
  const BitField field(instruction);
  const LLT type = emit.typeOf(field.result);
  // S_BFE takes the offset in bits 0 to 5 of one operand, and the width from bit 16.
  const auto offset = emit.buildAnd(emit.sgpr(), field.offset, emit.buildConstant(emit.sgpr(), 63));
  const auto width = emit.buildShl(emit.sgpr(), field.width, emit.buildConstant(emit.sgpr(), 16));
  const auto both = emit.buildOr(emit.sgpr(), offset, width);
  const std::string name =
      std::string(field.isSigned ? "S_BFE_I" : "S_BFE_U") + (type == s32 ? "32" : "64");
  // A selected instruction gives its registers classes, so it gets copies of its own.
  const auto selected =
      emit.buildInstr(emit.names.opcode(name), {emit.sgpr(type)},
                      {emit.buildCopy(type, field.source), emit.buildCopy(s32, both)});
  const TargetSubtargetInfo& subtarget = emit.getMF().getSubtarget();
  constrainSelectedInstRegOperands(*selected, *subtarget.getInstrInfo(),
                                   *subtarget.getRegisterInfo(), *subtarget.getRegBankInfo());
  emit.buildCopy(field.result, selected.getReg(0));
}

void vectorBitField(Emitter& emit, MachineInstr& instruction) {
  const BitField field(instruction);
  const unsigned shiftDown = field.isSigned ? G_ASHR : G_LSHR;
  const auto atBottom = emit.buildInstr(shiftDown, {emit.vgpr(s64)}, {field.source, field.offset});
  const auto known = getIConstantVRegValWithLookThrough(field.width, emit.registers);
  if (!known) {
    const auto excess =
        emit.buildSub(emit.vgpr(), emit.buildConstant(emit.sgpr(), 64), field.width);
    emit.buildInstr(shiftDown, {field.result},
                    {emit.buildShl(emit.vgpr(s64), atBottom, excess), excess});
    return;
  }
  auto [low, high] = halvesOf(emit, atBottom.getReg(0));
  const Register zero = emit.buildConstant(emit.vgpr(), 0).getReg(0);
  const auto lowBitsOf = [&](Register word, Register count) {
    return emit.buildInstr(field.isSigned ? G_SBFX : G_UBFX, {emit.vgpr()}, {word, zero, count})
        .getReg(0);
  };
  if (const std::int64_t width = known->Value.getZExtValue(); width > 32) {
    high = lowBitsOf(high, emit.buildConstant(emit.vgpr(), width - 32).getReg(0));
  } else {
    low = lowBitsOf(low, field.width);
    high = field.isSigned ? signOf(emit, low) : zero;
  }
  emit.buildMergeLikeInstr(field.result, {low, high});
}

void negateAndMax(Emitter& emit, MachineInstr& instruction) {
  const auto [result, source] = instruction.getFirst2Regs();
  const LLT type = emit.typeOf(result);
  auto zero = emit.buildConstant(emit.vgpr(type.getScalarType()), 0);
  if (type.isVector())
    zero = emit.buildSplatBuildVector(emit.vgpr(type), zero);
  emit.buildSMax(result, source, emit.buildSub(emit.vgpr(type), zero, source));
}

void plainMultiply(Emitter& emit, MachineInstr& instruction) {
  emit.buildMul(regAt(instruction, 0), regAt(instruction, 1), regAt(instruction, 2));
}

bool isWideMultiply(const MachineInstr& instruction) {
  return (instruction.getOpcode() == G_MUL || isNamed(instruction, "G_AMDGPU_S_MUL_")) &&
         typeAt(instruction, 0) == s64;
}

using In = const MachineInstr&;

constexpr Lowering arithmetic[] = {
    {"split-halves", &rules::split, "it is done on two 32-bit halves",
     [](In in) {
       return isOneOf(in, {G_AND, G_OR, G_XOR, G_SELECT}) && typeAt(in, 0).getSizeInBits() == 64 &&
              typeAt(in, 0).getScalarSizeInBits() >= 16;
     },
     splitHalves},
    {"split-sext-inreg", &rules::split, "the sign is extended in two 32-bit halves",
     [](In in) { return isOneOf(in, {G_SEXT_INREG}) && typeAt(in, 0) == s64; }, splitSextInReg},
    {"split-multiply", &rules::split, "the product is summed from those of the 32-bit halves",
     isWideMultiply, splitMultiply},
    {"split-bit-count", &rules::split, "the bits are counted in two 32-bit halves",
     [](In in) {
       return (isOneOf(in, {G_CTPOP, G_CTLZ_ZERO_UNDEF, G_CTTZ_ZERO_UNDEF}) ||
               isNamed(in, "G_AMDGPU_FFB")) &&
              typeAt(in, 0) == s32 && typeAt(in, 1) == s64;
     },
     splitBitCount},
    {"extend-to-64", &rules::split, "the upper 32 bits are computed by themselves",
     [](In in) { return isExtension(in) && typeAt(in, 0) == s64 && typeAt(in, 1) != s1; },
     extendTo64},
    {"select-constant", &rules::boolean, "the boolean selects one of two constants",
     [](In in) { return isExtension(in) && typeAt(in, 1) == s1; }, selectConstant},
    {"test-low-bit", &rules::boolean, "a comparison turns each lane's lowest bit into a lane mask",
     [](In in) { return isOneOf(in, {G_TRUNC}) && typeAt(in, 0) == s1; }, testLowBit},
    {"widen-constant", &rules::boolean, "the constant becomes a 32-bit 0 or 1",
     [](In in) { return isOneOf(in, {G_CONSTANT}) && typeAt(in, 0) == s1; }, widenConstant},
    {"scalar-bit-field", &rules::bitField, "offset and width are packed into one operand of S_BFE",
     isBitField, scalarBitField},
    {"vector-bit-field", &rules::bitField, "the 64-bit field is extracted with shifts",
     [](In in) { return isBitField(in) && typeAt(in, 0) == s64; }, vectorBitField},
    {"negate-and-max", &rules::expand, "it becomes the greater of the value and its negation",
     [](In in) { return isOneOf(in, {G_ABS}); }, negateAndMax},
    {"plain-multiply", &rules::expand, "it becomes a 64-bit G_MUL",
     [](In in) { return isNamed(in, "G_AMDGPU_S_MUL_"); }, plainMultiply},
};

} // namespace

std::span<const Lowering> lowerings() {
  static const auto all =
      to_vector(concat<const Lowering>(arithmetic, vectorLowerings(), loadLowerings()));
  return all;
}

} // namespace irstep::passes::regbank_legalize
