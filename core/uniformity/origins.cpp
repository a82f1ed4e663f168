// Before instruction selection, LLVM's sources of divergence are operations that give each lane its
// own result. After it, LLVM also counts whatever reads a vector register, and misses some that
// read none. So a selected instruction is judged here by what it does, as its IR would be.

#include "core/uniformity/origins.h"

#include "core/uniformity/machine_uniformity.h"

#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include <fmt/format.h>

namespace irstep::uniformity {
namespace {

using namespace llvm;

constexpr const char* atomicClause =
    "it is the result of an atomic operation, which the lanes carry out one after another";
constexpr const char* callClause = "it is the result of a call, which may give each lane its own";
constexpr const char* assemblyClause =
    "it comes from inline assembly, which may give each lane its own";

/// Parts of the names of the opcodes whose result depends on the lane's place in the wave: those
/// that the intrinsics which are sources in IR become.
constexpr auto perLaneOpcodes = std::to_array<StringRef>(
    {"MBCNT", "WRITELANE", "PERMLANE", "_dpp", "_DPP", "SWIZZLE", "ADDTID", "INTERP", "PARAM_LOAD",
     "DIRECT_LOAD", "MFMA", "WMMA", "ORDERED_COUNT", "LOAD_TR", "_TR_B", "_TR16_B", "DS_BVH"});

/// The opcodes that give a lane mask whose bits differ of themselves.
constexpr auto maskSources =
    std::to_array<StringRef>({"SI_LIVE_MASK", "SI_PS_LIVE", "SI_INIT_WHOLE_WAVE",
                              "SI_WHOLE_WAVE_FUNC_SETUP", "S_INVERSE_BALLOT"});

/// The scalar opcodes that work on each bit alone, and so on each lane of a mask.
constexpr auto bitwiseOpcodes = std::to_array<StringRef>(
    {"S_AND", "S_OR", "S_XOR", "S_NAND", "S_NOR", "S_XNOR", "S_NOT", "S_CSELECT"});

/// The other opcodes that `si-fix-sgpr-copies` moves to the vector unit if an operand is there.
constexpr auto movableOpcodes = std::to_array<StringRef>(
    {"S_ADD",   "S_SUB",  "S_UADDO", "S_USUBO", "S_MUL",  "S_MIN",    "S_MAX",
     "S_ABS",   "S_LSH",  "S_ASHR",  "S_BFE",   "S_BREV", "S_BCNT1",  "S_FF1",
     "S_FLBIT", "S_SEXT", "S_PACK",  "S_CVT",   "WQM",    "SOFT_WQM", "STRICT_W"});

/// The opcodes whose last register is a lane mask.
constexpr auto maskReaders =
    std::to_array<StringRef>({"V_CNDMASK", "V_ADDC", "V_SUBB", "V_DIV_FMAS"});

bool startsWithAny(StringRef name, ArrayRef<StringRef> starts) {
  return any_of(starts, [&](StringRef start) { return name.starts_with(start); });
}

std::string operationClause(StringRef name) {
  if (name.contains("workitem.id") || name.contains("sreg.tid") || name.contains("read.tidig"))
    return fmt::format("it is a work-item id, from {}", name.str());
  if (name.contains_insensitive("atomic") || (name.starts_with("DS_") && name.contains("_RTN")))
    return atomicClause;
  return fmt::format("it is the result of {}, which can give each lane its own", name.str());
}

std::string loadClause(unsigned addressSpace) {
  return fmt::format("it is loaded from address space {}, where one address can mean different "
                     "memory in each lane",
                     addressSpace);
}

std::string sourceClause(const Instruction& source) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&source))
    return operationClause(Intrinsic::getBaseName(call->getIntrinsicID()));
  if (const auto* call = dyn_cast<CallBase>(&source))
    return call->isInlineAsm() ? assemblyClause : callClause;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(source))
    return atomicClause;
  if (const auto* load = dyn_cast<LoadInst>(&source); load && !load->isAtomic())
    return loadClause(load->getPointerAddressSpace());
  return fmt::format("the target takes this {} to differ between lanes", source.getOpcodeName());
}

const TargetRegisterClass* classOf(Register reg, const MachineRegisterInfo& registers) {
  return reg.isVirtual() ? registers.getRegClassOrNull(reg) : nullptr;
}

/// Before `si-i1-copies`, a boolean for each lane has a class of its own.
bool isInBooleanClass(Register reg, const MachineRegisterInfo& registers) {
  const TargetRegisterClass* inClass = classOf(reg, registers);
  return inClass && registers.getTargetRegisterInfo()->getRegSizeInBits(*inClass) == 1;
}

Origin originOfCopyFromPhysical(const MachineInstr& copy) {
  const MachineRegisterInfo& registers = copy.getMF()->getRegInfo();
  const Register from = copy.getOperand(1).getReg();
  const std::string name = nameOf(from, registers);
  const MachineBasicBlock& block = *copy.getParent();
  const auto writer =
      std::find_if(copy.getReverseIterator(), block.instr_rend(), [&](const MachineInstr& earlier) {
        return earlier.modifiesRegister(from, registers.getTargetRegisterInfo());
      });
  const bool isWritten = writer != block.instr_rend();
  if (isWritten && (writer->isCall() || writer->isInlineAsm()))
    return {Ground::Source, writer->isCall() ? callClause : assemblyClause};
  if (isWritten || !block.isEntryBlock())
    return {Ground::Doubt,
            fmt::format("it is read from {}, and physical registers are not followed", name)};
  if (copy.getMF()->getFunction().getCallingConv() == CallingConv::AMDGPU_KERNEL)
    return {Ground::Source, fmt::format("it is a work-item id, which a kernel gets in {}", name)};
  return {Ground::Source,
          fmt::format("it is an argument in {}, which has a value for each lane", name)};
}

std::optional<Origin> originOfLoad(const MachineInstr& load) {
  if (load.memoperands_empty())
    return {{Ground::Doubt, "it is loaded from unknown memory, which may be private to each lane"}};
  // A memory operand with no pointer names the flat address space too.
  const bool canBeFlat = load.isPreISelOpcode() || operationOf(load).starts_with("FLAT_");
  for (const MachineMemOperand* memory : load.memoperands())
    if (memory->getAddrSpace() == AMDGPUAS::PRIVATE_ADDRESS ||
        (canBeFlat && memory->getAddrSpace() == AMDGPUAS::FLAT_ADDRESS))
      return {{Ground::Source, loadClause(memory->getAddrSpace())}};
  return std::nullopt;
}

Origin originOfGeneric(const MachineInstr& source, StringRef operation) {
  if (operation.starts_with("llvm.") || operation.contains("ATOMIC"))
    return {Ground::Source, operationClause(operation)};
  if (std::optional<Origin> origin = source.mayLoad() ? originOfLoad(source) : std::nullopt)
    return *origin;
  return {Ground::Source,
          fmt::format("the target takes this {} to differ between lanes", operation.str())};
}

Origin cautionAbout(const MachineInstr& instruction, const std::string& operation) {
  const MachineRegisterInfo& registers = instruction.getMF()->getRegInfo();
  for (const MachineOperand& use : instruction.all_uses())
    if (const TargetRegisterClass* inClass = classOf(use.getReg(), registers);
        inClass && registers.getTargetRegisterInfo()->isDivergentRegClass(inClass))
      return {Ground::Caution,
              fmt::format("LLVM assumes that this {} differs between lanes only because it reads "
                          "the vector register {}",
                          operation, nameOf(use.getReg(), registers))};
  return {Ground::Caution, fmt::format("LLVM assumes that this {} differs between lanes, though no "
                                       "source of divergence reaches it",
                                       operation)};
}

} // namespace

std::optional<Origin> originOf(const Instruction& instruction, const TargetTransformInfo& target) {
  if (target.getInstructionUniformity(&instruction) != InstructionUniformity::NeverUniform)
    return std::nullopt;
  return {{Ground::Source, sourceClause(instruction)}};
}

std::optional<Origin> originOf(const MachineInstr& instruction) {
  const MachineFunction& function = *instruction.getMF();
  const bool isAssumed = function.getSubtarget().getInstrInfo()->getInstructionUniformity(
                             instruction) == InstructionUniformity::NeverUniform;
  const std::string operation = operationOf(instruction);
  const StringRef name = operation;
  if (instruction.isPreISelOpcode())
    return isAssumed ? std::optional(originOfGeneric(instruction, name)) : std::nullopt;
  if (isAssumed && instruction.isCopy())
    return originOfCopyFromPhysical(instruction);
  if (instruction.isInlineAsm())
    return {{Ground::Source, assemblyClause}};
  if (is_contained<StringRef>({"SI_IF", "SI_ELSE", "SI_LOOP"}, name) || name.contains("ATOMIC") ||
      (name.starts_with("DS_") && name.contains("_RTN")) || startsWithAny(name, maskSources) ||
      any_of(perLaneOpcodes, [&](StringRef part) { return name.contains(part); }))
    return {{Ground::Source, operationClause(name)}};
  if (std::optional<Origin> origin =
          instruction.mayLoad() ? originOfLoad(instruction) : std::nullopt)
    return origin;
  if (name == "SI_WATERFALL_LOOP")
    return {{Ground::Doubt, "lanes may leave a waterfall loop in different iterations"}};
  if (const Register mask = laneMaskReadBy(instruction))
    return {{Ground::Doubt, fmt::format("each lane reads its own bit of the mask {}, and the bits "
                                        "are not known to be equal",
                                        nameOf(mask, function.getRegInfo()))}};
  return isAssumed ? std::optional(cautionAbout(instruction, operation)) : std::nullopt;
}

Register laneMaskReadBy(const MachineInstr& instruction) {
  const MachineRegisterInfo& registers = instruction.getMF()->getRegInfo();
  if (instruction.isCopy()) {
    const Register from = instruction.getOperand(1).getReg();
    return isInBooleanClass(instruction.getOperand(0).getReg(), registers) &&
                   !isInBooleanClass(from, registers)
               ? from
               : Register();
  }
  if (!startsWithAny(operationOf(instruction), maskReaders))
    return {};
  for (const MachineOperand& use : reverse(instruction.uses()))
    if (use.isReg() && use.isUse() &&
        (!use.isImplicit() || nameOf(use.getReg(), registers).starts_with("$vcc")))
      return use.getReg();
  return {};
}

bool makesLaneMask(const MachineInstr& instruction) {
  const MachineRegisterInfo& registers = instruction.getMF()->getRegInfo();
  const std::string operation = operationOf(instruction);
  return operation.starts_with("V_") || startsWithAny(operation, maskSources) ||
         any_of(instruction.all_uses(), [&](const MachineOperand& use) {
           return isInBooleanClass(use.getReg(), registers) ||
                  registers.getType(use.getReg()) == LLT::scalar(1);
         });
}

bool combinesMasks(const MachineInstr& instruction) {
  const std::string operation = operationOf(instruction);
  return instruction.isCopy() || instruction.isPHI() || startsWithAny(operation, bitwiseOpcodes) ||
         operation.starts_with("S_WQM");
}

bool followsOperandsToVectorUnit(const MachineInstr& instruction) {
  const std::string operation = operationOf(instruction);
  return instruction.isCopy() || instruction.isPHI() || instruction.isRegSequence() ||
         instruction.isInsertSubreg() || startsWithAny(operation, bitwiseOpcodes) ||
         startsWithAny(operation, movableOpcodes);
}

} // namespace irstep::uniformity
