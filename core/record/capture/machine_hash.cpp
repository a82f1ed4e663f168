#include "core/record/capture/code_hash.h"

#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>

namespace irstep::record {
namespace {

using namespace llvm;

struct Hasher {
  void addBlock(const MachineBasicBlock* block) {
    content.add(block);
    numbers.add(block ? block->getNumber() : 0);
  }
  [[nodiscard]] MachineHash result() const { return {content.value(), numbers.value()}; }

  Hash content;
  Hash numbers;
};

unsigned flagsOf(const MachineOperand& operand) {
  return unsigned(operand.isDef()) | operand.isImplicit() << 1 |
         (operand.isDead() || operand.isKill()) << 2 | operand.isUndef() << 3 |
         operand.isEarlyClobber() << 4 | operand.isTied() << 5 | operand.isInternalRead() << 6 |
         operand.isDebug() << 7 | (operand.getReg().isPhysical() && operand.isRenamable()) << 8 |
         operand.getSubReg() << 16;
}

/// `number` stands for the register.
[[gnu::always_inline]] inline void addRegister(Hash& hash, const MachineOperand& operand,
                                               std::uint64_t number,
                                               const MachineRegisterInfo& registers) {
  const Register reg = operand.getReg();
  hash.add(number << 32 | flagsOf(operand));
  if (!reg.isVirtual())
    return;
  if (const LLT type = registers.getType(reg); type.isValid())
    hash.add(type.getUniqueRAWLLTData());
  // The class or bank is printed where the register is defined, or at each use if it never is.
  if (operand.isDef() || registers.def_empty(reg))
    hash.add(registers.getRegClassOrRegBank(reg).getOpaqueValue());
}

void addOperand(Hasher& hasher, const MachineOperand& operand, const MachineFunction& function) {
  Hash& hash = hasher.content;
  switch (operand.getType()) {
  case MachineOperand::MO_Register:
    addRegister(hash, operand, operand.getReg().id(), function.getRegInfo());
    break;
  case MachineOperand::MO_Immediate:
    hash.add(operand.getTargetFlags(), operand.getImm());
    break;
  case MachineOperand::MO_MachineBasicBlock:
    hash.add(operand.getTargetFlags());
    hasher.addBlock(operand.getMBB());
    break;
  case MachineOperand::MO_FrameIndex:
    hash.add(operand.getType(), operand.getIndex(),
             operand.getIndex() < 0 ? function.getFrameInfo().getNumFixedObjects() : 0);
    break;
  case MachineOperand::MO_RegisterMask:
    hash.add(operand.getRegMask());
    break;
  case MachineOperand::MO_RegisterLiveOut:
    hash.add(operand.getRegLiveOut());
    break;
  default:
    hash.add(std::size_t(hash_value(operand)));
  }
}

void addAccess(Hash& hash, const MachineMemOperand& access) {
  const AAMDNodes aliasing = access.getAAInfo();
  hash.add(access.getOpaqueValue(), access.getOffset(),
           access.getMemoryType().getUniqueRAWLLTData(),
           access.getFlags() << 16 | Log2(access.getBaseAlign()) << 8 | access.getSyncScopeID(),
           access.getMergedOrdering(), access.getAddrSpace(), access.getRanges(), aliasing.TBAA,
           aliasing.Scope, aliasing.NoAlias, aliasing.NoAliasAddrSpace);
}

/// For any but a register. False if the text cannot be told from what the operand holds.
bool addToShape(Hash& hash, const MachineOperand& operand, const MachineRegisterInfo& registers) {
  switch (operand.getType()) {
  case MachineOperand::MO_Immediate:
    hash.add(operand.getImm());
    return true;
  case MachineOperand::MO_CImmediate:
  case MachineOperand::MO_FPImmediate:
  case MachineOperand::MO_IntrinsicID:
  case MachineOperand::MO_Predicate:
    hash.add(std::size_t(hash_value(operand)));
    return true;
  case MachineOperand::MO_MachineBasicBlock:
    hash.add(operand.getMBB()->getNumber());
    return true;
  case MachineOperand::MO_GlobalAddress: {
    const StringRef name = operand.getGlobal() ? operand.getGlobal()->getName() : "";
    hash.add(name, operand.getOffset());
    return !name.empty() && !name.contains('%');
  }
  case MachineOperand::MO_RegisterMask: {
    const unsigned words =
        MachineOperand::getRegMaskSize(registers.getTargetRegisterInfo()->getNumRegs());
    hash.add(StringRef(reinterpret_cast<const char*>(operand.getRegMask()),
                       words * sizeof(std::uint32_t)));
    return true;
  }
  default:
    return false;
  }
}

bool hasExtras(const MachineInstr& instruction) {
  return instruction.peekDebugInstrNum() || instruction.getPreInstrSymbol() ||
         instruction.getPostInstrSymbol() || instruction.getHeapAllocMarker() ||
         instruction.getPCSections() || instruction.getMMRAMetadata() || instruction.getCFIType() ||
         instruction.getDeactivationSymbol();
}

} // namespace

MachineHash hashOfHeader(const MachineFunction& function) {
  Hasher hasher;
  Hash& hash = hasher.content;
  using Property = MachineFunctionProperties::Property;
  std::uint64_t properties = 0;
  for (unsigned bit = 0; bit <= unsigned(Property::LastProperty); ++bit)
    properties |= std::uint64_t(function.getProperties().hasProperty(Property(bit))) << bit;
  hash.add(properties, function.getConstantPool()->getConstants().size());
  const MachineFrameInfo& frame = function.getFrameInfo();
  for (int index = frame.getObjectIndexBegin(); index < frame.getObjectIndexEnd(); ++index) {
    hash.add(frame.getObjectSize(index), frame.getObjectAlign(index).value(),
             frame.getStackID(index));
    if (!frame.isDeadObjectIndex(index))
      hash.add(frame.getObjectOffset(index));
  }
  for (const SaveRestorePoints* points : {&frame.getSavePoints(), &frame.getRestorePoints()})
    for (const auto& [block, registers] : *points)
      hasher.addBlock(block);
  if (const MachineJumpTableInfo* tables = function.getJumpTableInfo())
    for (const MachineJumpTableEntry& table : tables->getJumpTables())
      for (const MachineBasicBlock* block : table.MBBs)
        hasher.addBlock(block);
  for (const auto& [physical, copy] : function.getRegInfo().liveins())
    hash.add(physical.id(), copy.id());
  return hasher.result();
}

MachineHash hashOf(const MachineBasicBlock& block) {
  Hasher hasher;
  hasher.addBlock(&block);
  hasher.content.add(block.getBasicBlock(), block.getCallFrameSize(), block.getSectionID().Number,
                     block.getSectionID().Type << 16 | Log2(block.getAlignment()) << 8 |
                         block.hasAddressTaken() << 4 | block.isEHPad() << 3 |
                         block.isEHFuncletEntry() << 2 | block.isInlineAsmBrIndirectTarget() << 1 |
                         int(block.getParent()->getRegInfo().tracksLiveness()));
  for (const MachineBasicBlock* predecessor : block.predecessors())
    hasher.numbers.add(predecessor->getNumber());
  for (auto successor = block.succ_begin(); successor != block.succ_end(); ++successor) {
    hasher.addBlock(*successor);
    if (block.hasSuccessorProbabilities())
      hasher.content.add(block.getSuccProbability(successor).getNumerator());
  }
  for (const auto& liveIn : block.liveins_dbg())
    hasher.content.add(liveIn.PhysReg.id(), liveIn.LaneMask.getAsInteger());
  return hasher.result();
}

MachineHash hashOf(const MachineInstr& instruction, const MachineFunction& function) {
  Hasher hasher;
  hasher.content.add(&instruction, instruction.getDebugLoc().getAsMDNode(),
                     std::uint64_t(instruction.getOpcode()) << 32 | instruction.getFlags());
  for (const MachineOperand& operand : instruction.operands())
    addOperand(hasher, operand, function);
  for (const MachineMemOperand* access : instruction.memoperands())
    addAccess(hasher.content, *access);
  if (hasExtras(instruction))
    hasher.content.add(instruction.peekDebugInstrNum(), instruction.getPreInstrSymbol(),
                       instruction.getPostInstrSymbol(), instruction.getHeapAllocMarker(),
                       instruction.getPCSections(), instruction.getMMRAMetadata(),
                       instruction.getCFIType(), instruction.getDeactivationSymbol());
  return hasher.result();
}

std::optional<std::uint64_t> shapeOf(const MachineInstr& instruction) {
  if (!instruction.memoperands_empty() || hasExtras(instruction))
    return {};
  const MachineFunction& function = *instruction.getMF();
  const MachineRegisterInfo& registers = function.getRegInfo();
  Hash hash;
  hash.add(&function.getSubtarget(), instruction.getDebugLoc().getAsMDNode(),
           std::uint64_t(instruction.getOpcode()) << 32 | instruction.getFlags());
  for (const auto& [index, operand] : enumerate(instruction.operands())) {
    hash.add(operand.getType() << 16 | operand.getTargetFlags());
    if (!operand.isReg()) {
      if (!addToShape(hash, operand, registers))
        return {};
      continue;
    }
    const Register reg = operand.getReg();
    if (reg.isVirtual() && !registers.getVRegName(reg).empty())
      return {};
    addRegister(hash, operand, reg.isVirtual() ? ~0U - registers.def_empty(reg) : reg.id(),
                registers);
    if (operand.isTied())
      hash.add(instruction.findTiedOperandIdx(index));
  }
  return hash.value();
}

} // namespace irstep::record
