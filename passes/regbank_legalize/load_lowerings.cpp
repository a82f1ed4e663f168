// Lowerings of loads.

#include "passes/regbank_legalize/emitter.h"
#include "passes/regbank_legalize/lowerings.h"
#include "passes/regbank_legalize/rules.h"

#include <llvm/CodeGen/GlobalISel/GenericMachineInstrs.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

namespace irstep::passes::regbank_legalize {
namespace {

using namespace llvm;

constexpr unsigned widestVectorLoad = 128;

LLT resultTypeOf(const MachineInstr& load) {
  return load.getMF()->getRegInfo().getType(load.getOperand(0).getReg());
}

/// A type of `bits` bits, with the same elements if `type` has any.
LLT resized(LLT type, unsigned bits) {
  if (!type.isVector())
    return LLT::scalar(bits);
  return LLT::scalarOrVector(ElementCount::getFixed(bits / type.getScalarSizeInBits()),
                             type.getElementType());
}

bool isCutIntoWords(const MachineInstr& load) {
  const LLT type = resultTypeOf(load);
  return type.getSizeInBits() == 96 && (!type.isVector() || 32 % type.getScalarSizeInBits() == 0);
}

bool isCutEvenly(const MachineInstr& load) {
  const LLT type = resultTypeOf(load);
  return type.getSizeInBits() > widestVectorLoad && type.getSizeInBits() % widestVectorLoad == 0 &&
         (!type.isVector() || widestVectorLoad % type.getScalarSizeInBits() == 0);
}

/// Defines `result` from the first 96 bits of the pieces.
void joinThreeWords(Emitter& emit, Register result, ArrayRef<Register> pieces) {
  const LLT word = resized(emit.typeOf(result), 32);
  SmallVector<Register> words;
  for (const Register piece : pieces)
    if (emit.typeOf(piece) == word)
      words.push_back(piece);
    else
      for (const auto& each : emit.buildUnmerge({emit.bankOf(result), word}, piece)->defs())
        words.push_back(each.getReg());
  emit.buildMergeLikeInstr(result, ArrayRef(words).take_front(3));
}

Register loadPiece(Emitter& emit, const GAnyLoad& load, unsigned firstBit, unsigned bits) {
  Register address = load.getPointerReg();
  if (firstBit != 0) {
    const RegisterBank* bank = emit.bankOf(address);
    const LLT pointer = emit.typeOf(address);
    const auto offset =
        emit.buildConstant({bank, LLT::scalar(pointer.getSizeInBits())}, firstBit / 8);
    address = emit.buildObjectPtrOffset({bank, pointer}, address, offset).getReg(0);
  }
  const LLT type = resized(emit.typeOf(load.getDstReg()), bits);
  MachineMemOperand* access = emit.getMF().getMachineMemOperand(&load.getMMO(), firstBit / 8, type);
  return emit.buildLoad({emit.bankOf(load.getDstReg()), type}, address, *access).getReg(0);
}

void splitLoad(Emitter& emit, MachineInstr& instruction) {
  const auto& load = cast<GAnyLoad>(instruction);
  if (isCutIntoWords(load)) {
    joinThreeWords(emit, load.getDstReg(),
                   {loadPiece(emit, load, 0, 64), loadPiece(emit, load, 64, 32)});
    return;
  }
  SmallVector<Register> pieces;
  for (unsigned bit = 0; bit < resultTypeOf(load).getSizeInBits(); bit += widestVectorLoad)
    pieces.push_back(loadPiece(emit, load, bit, widestVectorLoad));
  emit.buildMergeLikeInstr(load.getDstReg(), pieces);
}

void widenLoad(Emitter& emit, MachineInstr& instruction) {
  const auto& load = cast<GAnyLoad>(instruction);
  const Register wide = loadPiece(emit, load, 0, 128);
  if (resultTypeOf(load).isVector())
    joinThreeWords(emit, load.getDstReg(), wide);
  else
    emit.buildTrunc(load.getDstReg(), wide);
}

void loadWord(Emitter& emit, MachineInstr& instruction) {
  const auto& load = cast<GAnyLoad>(instruction);
  MachineMemOperand& access = *emit.getMF().getMachineMemOperand(&load.getMMO(), 0, s32);
  const Register result = load.getDstReg();
  if (isa<GLoad>(load)) {
    emit.buildLoad(result, load.getPointerReg(), access);
    return;
  }
  const Emitter::Attributes same{emit.bankOf(result), s32};
  const auto word = emit.buildLoad(same, load.getPointerReg(), access);
  const unsigned bits = 8 * load.getMemSize().getValue();
  if (isa<GSExtLoad>(load))
    emit.buildSExtInReg(result, word, bits);
  else
    emit.buildAnd(result, word, emit.buildConstant(same, APInt::getLowBitsSet(32, bits)));
}

constexpr StringLiteral scalarBufferLoad = "G_AMDGPU_S_BUFFER_LOAD";

StringRef opcodeNameOf(const MachineInstr& instruction) {
  return instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
}

void vectorBufferLoad(Emitter& emit, MachineInstr& load) {
  const auto [result, descriptor, offset] = load.getFirst3Regs();
  const unsigned opcode = emit.names.opcode(
      ("G_AMDGPU_BUFFER_LOAD" + opcodeNameOf(load).drop_front(scalarBufferLoad.size())).str());
  const auto noIndex = emit.buildConstant(emit.vgpr(), 0);
  const auto noScalarOffset = emit.buildConstant(emit.sgpr(), 0);
  const auto loadAt = [&](const DstOp& piece, unsigned byte, MachineMemOperand* access) {
    return emit.buildInstr(opcode, {piece}, {descriptor, noIndex, offset, noScalarOffset})
        .addImm(byte)
        .addImm(0) // The cache policy
        .addImm(0) // Whether the index is used
        .addMemOperand(access)
        .getReg(0);
  };
  MachineMemOperand* whole = load.memoperands()[0];
  if (!isCutEvenly(load)) {
    loadAt(result, 0, whole);
    return;
  }
  const LLT piece = resized(resultTypeOf(load), widestVectorLoad);
  SmallVector<Register> pieces;
  for (unsigned byte = 0; byte < resultTypeOf(load).getSizeInBytes(); byte += widestVectorLoad / 8)
    pieces.push_back(
        loadAt(emit.vgpr(piece), byte, emit.getMF().getMachineMemOperand(whole, byte, piece)));
  emit.buildMergeLikeInstr(result, pieces);
}

using In = const MachineInstr&;

constexpr Lowering ofLoads[] = {
    {"split-load", &rules::splitLoad, "it becomes several smaller loads",
     [](In in) { return isa<GLoad>(in) && (isCutIntoWords(in) || isCutEvenly(in)); }, splitLoad},
    {"widen-load", &rules::widenLoad, "it loads 128 bits and keeps 96",
     [](In in) { return isa<GLoad>(in) && isCutIntoWords(in); }, widenLoad},
    {"load-word", &rules::widenLoad, "it loads the whole 32-bit word",
     [](In in) {
       return isa<GAnyLoad>(in) && resultTypeOf(in).getSizeInBits() <= 32 &&
              cast<GAnyLoad>(in).getMemSize().hasValue() &&
              cast<GAnyLoad>(in).getMemSize().getValue() < 4;
     },
     loadWord},
    {"vector-buffer-load", &rules::expand, "the vector unit loads from the buffer instead",
     [](In in) { return opcodeNameOf(in).starts_with(scalarBufferLoad) && in.hasOneMemOperand(); },
     vectorBufferLoad},
    {"drop-hint", &rules::expand, "it is left out, being only a hint",
     [](In in) { return in.getOpcode() == TargetOpcode::G_PREFETCH; },
     [](Emitter&, MachineInstr&) {}},
};

} // namespace

std::span<const Lowering> loadLowerings() {
  return ofLoads;
}

} // namespace irstep::passes::regbank_legalize
