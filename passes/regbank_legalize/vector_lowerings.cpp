// Lowerings that work on the elements of a vector.

#include "passes/regbank_legalize/lowerings.h"
#include "passes/regbank_legalize/operands.h"
#include "passes/regbank_legalize/rules.h"

namespace irstep::passes::regbank_legalize {
namespace {

using namespace llvm;
using namespace TargetOpcode;

/// `extension` is how each element is widened to 32 bits, or G_TRUNC to keep it at 16.
Halves elementsOf(Emitter& emit, Register pair, unsigned extension) {
  const Register word =
      emit.typeOf(pair) == s32 ? pair : emit.buildBitcast(emit.sgpr(), pair).getReg(0);
  Register low = word;
  if (extension == G_ZEXT)
    low = emit.buildAnd(emit.sgpr(), word, emit.buildConstant(emit.sgpr(), 0xffff)).getReg(0);
  if (extension == G_SEXT)
    low = emit.buildSExtInReg(emit.sgpr(), word, 16).getReg(0);
  const Register high = emit.buildInstr(extension == G_SEXT ? G_ASHR : G_LSHR, {emit.sgpr()},
                                        {word, emit.buildConstant(emit.sgpr(), 16)})
                            .getReg(0);
  if (extension != G_TRUNC)
    return {low, high};
  return {emit.buildTrunc(emit.sgpr(s16), low).getReg(0),
          emit.buildTrunc(emit.sgpr(s16), high).getReg(0)};
}

template <unsigned extension>
void unpack(Emitter& emit, MachineInstr& instruction) {
  std::array<SmallVector<SrcOp>, 2> operands;
  for (const MachineOperand& use : instruction.explicit_uses()) {
    const Halves elements = elementsOf(emit, use.getReg(), extension);
    operands[0].emplace_back(elements[0]);
    operands[1].emplace_back(elements[1]);
  }
  // What a flag promises of 16 bits, such as nsw, need not hold of 32.
  constexpr bool keepsWidth = extension == G_TRUNC;
  const auto flags = keepsWidth ? std::optional(instruction.getFlags()) : std::nullopt;
  const auto build = [&](ArrayRef<SrcOp> sources) {
    return emit.buildInstr(instruction.getOpcode(), {emit.sgpr(keepsWidth ? s16 : s32)}, sources,
                           flags);
  };
  emit.buildInstr(keepsWidth ? G_BUILD_VECTOR : G_BUILD_VECTOR_TRUNC, {regAt(instruction, 0)},
                  {build(operands[0]), build(operands[1])});
}

void shiftOutHalves(Emitter& emit, MachineInstr& instruction) {
  const unsigned count = instruction.getNumExplicitDefs();
  SmallVector<Register> pairs{regAt(instruction, count)};
  if (count > 2) {
    const LLT pair = emit.typeOf(pairs[0]).isVector() ? v2s16 : s32;
    const auto cut = emit.buildUnmerge(emit.sgpr(pair), pairs.pop_back_val());
    for (const MachineOperand& each : cut->defs())
      pairs.push_back(each.getReg());
  }
  for (const auto [index, pair] : enumerate(pairs))
    for (const auto [side, element] : enumerate(elementsOf(emit, pair, G_ANYEXT)))
      emit.buildTrunc(regAt(instruction, 2 * index + side), element);
}

bool isPacked(const MachineInstr& instruction) {
  return instruction.getNumExplicitDefs() == 1 && instruction.getNumOperands() > 1 &&
         !isOneOf(instruction, {G_BITCAST}) &&
         all_of(instruction.operands(), [&](const MachineOperand& operand) {
           return operand.isReg() && typeAt(instruction, operand.getOperandNo()) == v2s16;
         });
}

/// Works on 32-bit words, as V_CNDMASK does.
void selectElement(Emitter& emit, MachineInstr& instruction) {
  const auto wordsOf = [&](Register value) {
    SmallVector<Register> words;
    const auto addWords = [&](Register scalar) {
      if (emit.typeOf(scalar).getSizeInBits() == 64)
        append_range(words, halvesOf(emit, scalar));
      else
        words.push_back(scalar);
    };
    if (const LLT type = emit.typeOf(value); type.isVector())
      for (const auto& element : emit.buildUnmerge(emit.vgpr(type.getElementType()), value)->defs())
        addWords(element.getReg());
    else
      addWords(value);
    return words;
  };
  const auto [result, vector] = instruction.getFirst2Regs();
  const bool inserts = instruction.getOpcode() == G_INSERT_VECTOR_ELT;
  const Register index = regAt(instruction, inserts ? 3 : 2);
  const LLT type = emit.typeOf(vector);
  const SmallVector<Register> words = wordsOf(vector);
  const unsigned stride = type.getScalarSizeInBits() / 32;
  SmallVector<Register> element =
      inserts ? wordsOf(regAt(instruction, 2)) : to_vector(ArrayRef(words).take_front(stride));
  const auto join = [&](ArrayRef<Register> parts) {
    return stride == 1
               ? parts[0]
               : emit.buildMergeLikeInstr(emit.vgpr(type.getElementType()), parts).getReg(0);
  };
  SmallVector<Register> elements;
  for (unsigned position = inserts ? 0 : 1; position < type.getNumElements(); ++position) {
    const auto isHere = emit.buildICmp(CmpInst::ICMP_EQ, emit.vcc(), index,
                                       emit.buildConstant(emit.vgpr(emit.typeOf(index)), position));
    SmallVector<Register> chosen;
    for (const auto [carried, stored] : zip(element, ArrayRef(words).slice(position * stride)))
      chosen.push_back(emit.buildSelect(emit.vgpr(emit.typeOf(stored)), isHere,
                                        inserts ? carried : stored, inserts ? stored : carried)
                           .getReg(0));
    if (inserts)
      elements.push_back(join(chosen));
    else
      element = chosen;
  }
  if (inserts)
    emit.buildBuildVector(result, elements);
  else
    emit.buildCopy(result, join(element));
}

using In = const MachineInstr&;

constexpr Lowering ofVectors[] = {
    {"unpack-anyext", &rules::unpack, "each element is computed by itself, in 32 bits", isPacked,
     unpack<G_ANYEXT>},
    {"unpack-zext", &rules::unpack, "each element is computed by itself, zero-extended to 32 bits",
     isPacked, unpack<G_ZEXT>},
    {"unpack-sext", &rules::unpack, "each element is computed by itself, sign-extended to 32 bits",
     isPacked, unpack<G_SEXT>},
    {"unpack-halves", &rules::unpack, "each 16-bit element is computed by itself", isPacked,
     unpack<G_TRUNC>},
    {"shift-out-halves", &rules::unpack, "each upper half is shifted down",
     [](In in) {
       return isOneOf(in, {G_UNMERGE_VALUES}) && typeAt(in, 0) == s16 &&
              in.getNumExplicitDefs() % 2 == 0;
     },
     shiftOutHalves},
    {"select-element", &rules::expand, "each lane compares its index with every position",
     [](In in) {
       return isOneOf(in, {G_EXTRACT_VECTOR_ELT, G_INSERT_VECTOR_ELT}) &&
              is_contained({32U, 64U}, typeAt(in, 1).getScalarSizeInBits());
     },
     selectElement},
};

} // namespace

std::span<const Lowering> vectorLowerings() {
  return ofVectors;
}

} // namespace irstep::passes::regbank_legalize
