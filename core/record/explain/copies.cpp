#include "core/record/explain/copies.h"

#include "core/record/capture/private.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace irstep::record {

using ReservedRegisters = llvm::BitVector llvm::MachineRegisterInfo::*;
template struct Opened<ReservedRegisters, &llvm::MachineRegisterInfo::ReservedRegs>;

namespace {

using namespace llvm;
using BlockMap = DenseMap<MachineBasicBlock*, MachineBasicBlock*>;

void copyFrame(const MachineFrameInfo& from, MachineFrameInfo& to) {
  for (int index = -1; index >= from.getObjectIndexBegin(); --index)
    to.CreateFixedObject(1, 0, from.isImmutableObjectIndex(index),
                         from.isAliasedObjectIndex(index));
  for (int index = 0; index < from.getObjectIndexEnd(); ++index)
    to.CreateStackObject(1, Align(), from.isSpillSlotObjectIndex(index),
                         from.getObjectAllocation(index));
  for (int index = from.getObjectIndexBegin(); index < from.getObjectIndexEnd(); ++index) {
    if (from.isDeadObjectIndex(index)) {
      to.RemoveStackObject(index);
      continue;
    }
    to.setObjectSize(index, from.getObjectSize(index));
    to.setObjectOffset(index, from.getObjectOffset(index));
    to.setObjectAlignment(index, from.getObjectAlign(index));
    to.setStackID(index, from.getStackID(index));
  }
  to.setHasCalls(from.hasCalls());
  to.setAdjustsStack(from.adjustsStack());
}

void copyRegisters(const MachineRegisterInfo& from, MachineRegisterInfo& to) {
  for (unsigned index = 0; index < from.getNumVirtRegs(); ++index) {
    const Register reg = Register::index2VirtReg(index);
    to.createIncompleteVirtualRegister(from.getVRegName(reg));
    to.setRegClassOrRegBank(reg, from.getRegClassOrRegBank(reg));
    if (from.getType(reg).isValid())
      to.setType(reg, from.getType(reg));
  }
  for (const auto& [physical, copy] : from.liveins())
    to.addLiveIn(physical, copy);
}

BlockMap copyBlocks(MachineFunction& from, MachineFunction& to) {
  // A block is numbered when it is added, so they are added by number and put in order after.
  BlockMap blocks;
  for (unsigned number = 0; number < from.getNumBlockIDs(); ++number) {
    MachineBasicBlock* block = from.getBlockNumbered(number);
    to.push_back(to.CreateMachineBasicBlock(block ? block->getBasicBlock() : nullptr));
    if (block)
      blocks[block] = &to.back();
    else
      to.erase(&to.back());
  }
  for (MachineBasicBlock& block : from) {
    MachineBasicBlock& copy = *blocks[&block];
    to.splice(to.end(), &copy);
    copy.setAlignment(block.getAlignment());
    copy.setIsEHPad(block.isEHPad());
    for (const auto& liveIn : block.liveins_dbg())
      copy.addLiveIn(liveIn);
    for (auto successor = block.succ_begin(); successor != block.succ_end(); ++successor)
      if (block.hasSuccessorProbabilities())
        copy.addSuccessor(blocks[*successor], block.getSuccProbability(successor));
      else
        copy.addSuccessorWithoutProb(blocks[*successor]);
  }
  return blocks;
}

/// A pass meets the uses of a register in the order in which they were made, and that can decide
/// which of two folds wins. Setting an operand's register again moves it to the end of that list.
void copyUseOrder(const MachineRegisterInfo& from,
                  const DenseMap<const MachineInstr*, MachineInstr*>& copies) {
  for (unsigned index = 0; index < from.getNumVirtRegs(); ++index) {
    const Register reg = Register::index2VirtReg(index);
    if (!hasNItemsOrMore(from.use_operands(reg), 2))
      continue;
    for (const MachineOperand& use : from.use_operands(reg))
      if (MachineInstr* copy = copies.lookup(use.getParent())) {
        MachineOperand& operand = copy->getOperand(use.getOperandNo());
        operand.setReg(Register());
        operand.setReg(reg);
      }
  }
}

class Matcher {
public:
  Matcher(const MachineFunction& left, const MachineFunction& right)
      : left_(left.getRegInfo()), right_(right.getRegInfo()) {
    for (const auto& [first, second] : zip(left, right))
      blocks_[&first] = &second;
  }

  bool alike(const MachineBasicBlock& left, const MachineBasicBlock& right) {
    return std::equal(left.succ_begin(), left.succ_end(), right.succ_begin(), right.succ_end(),
                      [&](auto* first, auto* second) { return blocks_.lookup(first) == second; }) &&
           std::equal(left.instr_begin(), left.instr_end(), right.instr_begin(), right.instr_end(),
                      [&](auto& first, auto& second) { return alike(first, second); });
  }

private:
  bool alike(const MachineInstr& left, const MachineInstr& right) {
    const auto sameAccess = [](const MachineMemOperand* first, const MachineMemOperand* second) {
      return first->getMemoryType() == second->getMemoryType() &&
             first->getOffset() == second->getOffset() && first->getFlags() == second->getFlags() &&
             first->getAlign() == second->getAlign();
    };
    return left.getOpcode() == right.getOpcode() && left.getFlags() == right.getFlags() &&
           std::ranges::equal(left.memoperands(), right.memoperands(), sameAccess) &&
           std::ranges::equal(left.operands(), right.operands(),
                              [&](auto& first, auto& second) { return alike(first, second); });
  }

  bool alike(const MachineOperand& left, const MachineOperand& right) {
    if (left.getType() != right.getType())
      return false;
    if (left.isMBB())
      return blocks_.lookup(left.getMBB()) == right.getMBB();
    if (!left.isReg())
      return left.isIdenticalTo(right);
    return left.isDef() == right.isDef() && left.isDead() == right.isDead() &&
           left.isUndef() == right.isUndef() && left.isImplicit() == right.isImplicit() &&
           left.getSubReg() == right.getSubReg() && alike(left.getReg(), right.getReg());
  }

  bool alike(Register left, Register right) {
    if (!left.isVirtual() || !right.isVirtual())
      return left == right;
    return rightOf_.try_emplace(left, right).first->second == right &&
           leftOf_.try_emplace(right, left).first->second == left &&
           left_.getVRegAttrs(left).RCOrRB == right_.getVRegAttrs(right).RCOrRB &&
           left_.getType(left) == right_.getType(right);
  }

  const MachineRegisterInfo& left_;
  const MachineRegisterInfo& right_;
  DenseMap<const MachineBasicBlock*, const MachineBasicBlock*> blocks_;
  DenseMap<Register, Register> rightOf_, leftOf_;
};

} // namespace

std::unique_ptr<MachineFunction> copyOf(MachineFunction& original) {
  auto copy = std::make_unique<MachineFunction>(original.getFunction(), original.getTarget(),
                                                original.getSubtarget(), original.getContext(),
                                                original.getFunctionNumber());
  copyFrame(original.getFrameInfo(), copy->getFrameInfo());
  copyRegisters(original.getRegInfo(), copy->getRegInfo());
  BlockMap blocks = copyBlocks(original, *copy);
  DenseMap<const MachineInstr*, MachineInstr*> copies;
  for (MachineBasicBlock& block : original)
    for (const MachineInstr& instruction : block.instrs()) {
      MachineInstr* twin = copies[&instruction] = copy->CloneMachineInstr(&instruction);
      for (MachineOperand& operand : twin->operands())
        if (operand.isMBB())
          operand.setMBB(blocks[operand.getMBB()]);
      blocks[&block]->push_back(twin);
      if (instruction.isBundledWithPred())
        twin->bundleWithPred();
    }
  copyUseOrder(original.getRegInfo(), copies);
  copy->getProperties() = original.getProperties();
  copy->cloneInfoFrom(original, blocks);
  original.getTarget().registerMachineRegisterInfoCallback(*copy);
  // For AMDGPU, to work them out again would take longer than all the rest.
  const ReservedRegisters reserved = memberOf(Private<ReservedRegisters>());
  copy->getRegInfo().*reserved = original.getRegInfo().*reserved;
  return copy;
}

bool areAlike(const MachineFunction& left, const MachineFunction& right) {
  Matcher matcher(left, right);
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [&](auto& first, auto& second) { return matcher.alike(first, second); });
}

Function& copyOf(Function& original, ValueToValueMapTy& copies) {
  Function* copy = Function::Create(original.getFunctionType(), original.getLinkage(),
                                    original.getAddressSpace(), original.getName() + ".twin",
                                    original.getParent());
  copy->copyAttributesFrom(&original);
  copy->copyMetadata(&original, 0);
  for (auto [argument, twin] : zip(original.args(), copy->args())) {
    twin.setName(argument.getName());
    copies[&argument] = &twin;
  }
  SmallVector<BasicBlock*> blocks;
  for (const BasicBlock& block : original)
    copies[&block] = blocks.emplace_back(CloneBasicBlock(&block, copies, "", copy, nullptr, false));
  remapInstructionsInBlocks(blocks, copies);
  // The order of uses decides the order of a block's predecessors, and so of a new phi's operands.
  for (const auto& [value, copied] : copies) {
    if (!isa<Instruction, Argument, BasicBlock>(value) || !value->hasNUsesOrMore(2))
      continue;
    DenseMap<const Use*, std::size_t> ranks;
    for (const auto& [rank, use] : enumerate(value->uses()))
      if (isa<Instruction>(use.getUser()))
        ranks[&cast<User>(copies.lookup(use.getUser()))->getOperandUse(use.getOperandNo())] = rank;
    copied->sortUseList([&](const Use& one, const Use& other) {
      return ranks.lookup(&one) < ranks.lookup(&other);
    });
  }
  return *copy;
}

void eraseCopy(Function& copy) {
  Module& module = *copy.getParent();
  copy.dropAllReferences();
  module.getFunctionList().erase(copy.getIterator(), module.end());
}

} // namespace irstep::record
