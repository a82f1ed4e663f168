
#include "passes/regbank_legalize/emitter.h"
#include "passes/regbank_legalize/rules.h"

#include <llvm/CodeGen/GlobalISel/GenericMachineInstrs.h>
#include <llvm/CodeGen/GlobalISel/Utils.h>

#include <fmt/format.h>

namespace irstep::passes::regbank_legalize {
namespace {

using namespace llvm;
using namespace TargetOpcode;

class CleanUp {
public:
  CleanUp(Emitter& emit, decision::Log& log)
      : emit_(emit), log_(log), registers_(emit.registers),
        readAnyLane_(emit.names.opcode("G_AMDGPU_READANYLANE")),
        vgprs_(emit.names.registerClass("VGPR_32")) {}

  void visit(MachineInstr& instruction) {
    if (!instruction.isCopy())
      foldBoolean(instruction);
    else if (!skipReadBack(instruction))
      spreadBoolean(instruction);
  }

private:
  /// The operand of the instruction that defines `reg`, if that has this opcode.
  [[nodiscard]] Register behind(Register reg, unsigned opcode) const {
    const MachineInstr* definition = reg.isVirtual() ? registers_.getVRegDef(reg) : nullptr;
    return definition && definition->getOpcode() == opcode ? definition->getOperand(1).getReg()
                                                           : Register();
  }

  [[nodiscard]] bool isVgpr(Register reg) const {
    if (reg.isVirtual())
      return registers_.getRegBankOrNull(reg) == emit_.banks.vgpr;
    return any_of(registers_.getTargetRegisterInfo()->subregs_inclusive(reg),
                  [&](MCRegister part) { return vgprs_->contains(part); }) ||
           any_of(registers_.getTargetRegisterInfo()->superregs(reg),
                  [&](MCRegister whole) { return vgprs_->contains(whole); });
  }

  /// The VGPR values that a merge's pieces were read back from, or the one that those were cut
  /// from.
  [[nodiscard]] SmallVector<Register> originsOfPieces(const GMergeLikeInstr& merge) const {
    SmallVector<Register> origins;
    for (const MachineOperand& piece : merge.uses())
      if (!origins.emplace_back(behind(piece.getReg(), readAnyLane_)))
        return {};
    const auto* cut = getOpcodeDef<GUnmerge>(origins.front(), registers_);
    if (cut && std::ranges::equal(origins, cut->defs(), {}, {}, &MachineOperand::getReg) &&
        emit_.typeOf(cut->getSourceReg()) == emit_.typeOf(merge.getReg(0)))
      return {cut->getSourceReg()};
    return origins;
  }

  /// The VGPR values that together are `value`; none if it was not read back.
  [[nodiscard]] SmallVector<Register> originsOf(Register value) const {
    // A 16-bit value is read back inside 32 bits, and may be wanted at either width.
    for (const Register origin : {behind(value, readAnyLane_),
                                  behind(behind(behind(value, G_ANYEXT), G_TRUNC), readAnyLane_),
                                  behind(behind(behind(value, G_TRUNC), readAnyLane_), G_ANYEXT)})
      if (origin && emit_.typeOf(origin) == emit_.typeOf(value))
        return {origin};
    if (const auto* merge = getOpcodeDef<GMergeLikeInstr>(value, registers_))
      return originsOfPieces(*merge);
    const auto* cut = getOpcodeDef<GUnmerge>(value, registers_);
    const auto* merge =
        cut ? getOpcodeDef<GMergeLikeInstr>(cut->getSourceReg(), registers_) : nullptr;
    if (!merge || merge->getNumSources() != cut->getNumDefs())
      return {};
    const int position = cut->findRegisterDefOperandIdx(value, nullptr);
    const Register origin =
        position < 0 ? Register() : behind(merge->getSourceReg(position), readAnyLane_);
    if (origin && emit_.typeOf(origin) == emit_.typeOf(value))
      return {origin};
    return {};
  }

  bool skipReadBack(MachineInstr& copy) {
    const auto [result, source] = copy.getFirst2Regs();
    if (!source.isVirtual() || registers_.getRegClassOrNull(source) ||
        !registers_.getVRegDef(source) || !isVgpr(result))
      return false;
    const Register uncast = behind(source, G_BITCAST);
    const Register value = uncast ? uncast : source;
    const SmallVector<Register> origins = originsOf(value);
    if (origins.empty() ||
        !log_.apply(rules::skipReadBack, &copy,
                    fmt::format("{} was read back from the vector unit, and {} needs it there "
                                "again, so it is taken straight from {}{}.",
                                emit_.nameOf(source), emit_.nameOf(result),
                                emit_.nameOf(origins[0]),
                                origins.size() > 1 ? " and the other pieces" : "")))
      return false;
    emit_.setInstrAndDebugLoc(copy);
    Register direct = origins[0];
    if (origins.size() > 1)
      direct = emit_.buildMergeLikeInstr(emit_.vgpr(emit_.typeOf(value)), origins).getReg(0);
    if (uncast)
      direct = emit_.buildBitcast(emit_.vgpr(emit_.typeOf(source)), direct).getReg(0);
    if (result.isVirtual())
      registers_.replaceRegWith(result, direct);
    else
      emit_.buildCopy(result, direct);
    eraseInstr(copy, registers_);
    return true;
  }

  /// Instruction selection does not handle a 1-bit SGPR, so a function that keeps one because of
  /// the decision limit must not reach it.
  bool mayFold(MachineInstr& instruction, const std::string& reason) {
    if (log_.apply(rules::foldBoolean, &instruction, reason))
      return true;
    if (log_.isOn(rules::foldBoolean))
      emit_.getMF().getProperties().setFailedISel();
    return false;
  }

  void spreadBoolean(MachineInstr& copy) {
    const auto [mask, bit] = copy.getFirst2Regs();
    const Register whole = behind(bit, G_TRUNC);
    if (!whole || !mask.isVirtual() || emit_.bankOf(mask) != emit_.banks.vcc ||
        registers_.getRegBankOrNull(bit) != emit_.banks.sgpr ||
        !mayFold(copy, fmt::format("The lane mask {} is a copy of a uniform boolean, so it is set "
                                   "from the lowest bit of {}.",
                                   emit_.nameOf(mask), emit_.nameOf(whole))))
      return;
    emit_.setInstr(copy);
    const Register word = emit_.typeOf(whole) == s32
                              ? whole
                              : emit_.buildAnyExtOrTrunc(emit_.sgpr(), whole).getReg(0);
    emit_.buildInstr(emit_.names.opcode("G_AMDGPU_COPY_VCC_SCC"), {mask},
                     {emit_.buildAnd(emit_.sgpr(), word, emit_.buildConstant(emit_.sgpr(), 1))});
    eraseInstr(copy, registers_);
  }

  void foldBoolean(MachineInstr& extension) {
    const auto [result, bit] = extension.getFirst2Regs();
    const Register whole = emit_.typeOf(bit) == s1 ? behind(bit, G_TRUNC) : Register();
    if (!whole ||
        !mayFold(extension,
                 fmt::format("{} is {} cut to 1 bit and widened again, so {} is used in its place.",
                             emit_.nameOf(result), emit_.nameOf(whole), emit_.nameOf(whole))))
      return;
    const LLT from = emit_.typeOf(whole);
    const LLT to = emit_.typeOf(result);
    emit_.setInstr(extension);
    if (from == to)
      registers_.replaceRegWith(result, whole);
    else if (from == s64 && to == s32)
      registers_.replaceRegWith(result, emit_.buildUnmerge(emit_.sgpr(), whole).getReg(0));
    else if (from == s32 && to == s64)
      emit_.buildMergeLikeInstr(result, {whole, emit_.buildUndef(emit_.sgpr())});
    else
      emit_.buildAnyExtOrTrunc(result, whole);
    eraseInstr(extension, registers_);
  }

  Emitter& emit_;
  decision::Log& log_;
  MachineRegisterInfo& registers_;
  unsigned readAnyLane_;
  const TargetRegisterClass* vgprs_;
};

/// Erasing an instruction also erases those that only it used, wherever they are.
struct Erased : GISelChangeObserver {
  void erasingInstr(MachineInstr& instruction) override { all.insert(&instruction); }
  void createdInstr(MachineInstr& /*instruction*/) override {}
  void changingInstr(MachineInstr& /*instruction*/) override {}
  void changedInstr(MachineInstr& /*instruction*/) override {}

  DenseSet<const MachineInstr*> all;
};

} // namespace

void cleanUp(Emitter& emit, decision::Log& log) {
  std::vector<MachineInstr*> candidates;
  for (MachineBasicBlock& block : emit.getMF())
    for (MachineInstr& instruction : block)
      if (instruction.isCopy() || instruction.getOpcode() == G_ANYEXT)
        candidates.push_back(&instruction);
  Erased erased;
  const RAIITemporaryObserverInstaller watching(emit.observers(), erased);
  CleanUp cleaner(emit, log);
  for (MachineInstr* instruction : candidates)
    if (!erased.all.contains(instruction))
      cleaner.visit(*instruction);
}

} // namespace irstep::passes::regbank_legalize
