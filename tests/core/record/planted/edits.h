#pragma once

// Passes that make the next edit of a list each time they run, until there is none left. No edit
// deletes or replaces a value, so only a look at the code can find it.

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/ValueSymbolTable.h>

namespace irstep::test {

using namespace llvm;

inline void makeNextEdit(ArrayRef<std::function<void()>> edits) {
  static std::size_t made = 0;
  if (made == edits.size())
    return;
  errs() << "edit " << made << '\n';
  edits[made++]();
}

/// For inputs/edited.ll.
struct IrEdits : PassInfoMixin<IrEdits> {
  static StringRef name() { return "planted-edit"; }

  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    IRBuilder<> builder(function.getContext());
    const auto value = [&](StringRef name) { return function.getValueSymbolTable()->lookup(name); };
    const auto at = [&](StringRef name) { return cast<Instruction>(value(name)); };
    const auto block = [&](StringRef name) { return cast<BasicBlock>(value(name)); };
    const auto record = [&](int index) {
      return cast<DbgVariableRecord>(&*std::next(at("less")->getDbgRecordRange().begin(), index));
    };
    auto* choice = cast<SwitchInst>(function.front().getTerminator());
    auto* call = cast<CallInst>(choice->getPrevNode());
    MDNode* empty = MDTuple::get(function.getContext(), {});
    makeNextEdit({
        [&] { at("sum")->setHasNoSignedWrap(); },
        [&] { at("sum")->setOperand(1, builder.getInt32(2)); },
        [&] { at("sum")->setDebugLoc({}); },
        [&] { at("product")->moveBefore(at("sum")->getIterator()); },
        [&] { cast<CmpInst>(at("less"))->setPredicate(CmpInst::ICMP_SGT); },
        [&] { cast<GetElementPtrInst>(at("address"))->setSourceElementType(builder.getInt16Ty()); },
        [&] { cast<LoadInst>(at("one"))->setAlignment(Align(8)); },
        [&] { cast<LoadInst>(at("two"))->setSyncScopeID(SyncScope::SingleThread); },
        [&] { at("one")->setMetadata("first", empty); },
        [&] { at("two")->setMetadata("second", empty); },
        [&] { at("two")->setMetadata("first", nullptr); },
        [&] { at("less")->setMetadata("first", empty); },
        [&] { cast<ShuffleVectorInst>(at("mixed"))->setShuffleMask({1, 2}); },
        [&] { at("one")->mutateType(builder.getFloatTy()); },
        [&] { call->addParamAttr(0, Attribute::NoUndef); },
        [&] { choice->case_begin()->setValue(builder.getInt32(2)); },
        [&] { choice->addCase(builder.getInt32(3), block("left")); },
        [&] { cast<PHINode>(at("merged"))->setIncomingBlock(0, block("entry")); },
        [&] { at("merged")->setOperand(1, value("x")); },
        [&] { block("right")->moveBefore(block("left")); },
        [&] {
          record(0)->setExpression(DIExpression::get(function.getContext(), {dwarf::DW_OP_deref}));
        },
        [&] { record(0)->replaceVariableLocationOp(0U, value("y")); },
        [&] { record(1)->replaceVariableLocationOp(1U, value("x")); },
        [&] { record(1)->eraseFromParent(); },
        [&] { at("sum")->clone()->insertInto(block("exit"), block("exit")->end()); },
        [&] { function.addFnAttr(Attribute::Cold); },
        [&] { function.setAlignment(Align(32)); },
        [&] { function.setLinkage(GlobalValue::WeakAnyLinkage); },
        [&] { function.setMetadata("first", MDTuple::get(function.getContext(), {empty})); },
        [&] { function.setMetadata("first", empty); },
        [&] { function.setPersonalityFn(call->getCalledFunction()); },
        [&] { function.setPersonalityFn(&function); },
        [&] { call->getCalledFunction()->setName("h"); },
        [&] { function.setSection("one"); },
        [&] { function.setSection("two"); },
        [&] { value("product")->setName("produce"); },
        [&] { value("left")->setName("lift"); },
        [&] { value("y")->setName("z"); },
        [&] {
          Value* one = value("one");
          Value* two = value("two");
          block("exit")->back().takeName(one);
          one->takeName(two);
          two->takeName(&block("exit")->back());
        },
    });
    return PreservedAnalyses::all();
  }
};

struct MachineEdits : MachineFunctionPass {
  MachineEdits() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction& function) override {
    MachineBasicBlock& entry = function.front();
    MachineInstr& test = *std::next(entry.begin(), 2);
    const Register reg = test.getOperand(0).getReg();
    MachineInstr& move = *function.getRegInfo().getVRegDef(reg);
    MachineInstr& load = *function.getRegInfo().getVRegDef(test.getOperand(1).getReg());
    const TargetRegisterInfo& target = *function.getSubtarget().getRegisterInfo();
    makeNextEdit({
        [&] { move.getOperand(1).setImm(2); },
        [&] { move.setFlag(MachineInstr::FrameSetup); },
        [&] { test.getOperand(0).setIsKill(); },
        [&] { function.getRegInfo().setRegClass(reg, target.getRegClass(0)); },
        [&] { load.memoperands().front()->setType(LLT::scalar(16)); },
        [&] { entry.splice(entry.begin(), &entry, load.getIterator()); },
        [&] { entry.back().getOperand(0).setMBB(entry.getNextNode()); },
        [&] { entry.addLiveIn(MCRegister(1)); },
        [&] { entry.setSuccProbability(entry.succ_begin(), BranchProbability(1, 4)); },
        [&] { function.back().setAlignment(Align(16)); },
        [&] { function.getFrameInfo().setObjectAlignment(0, Align(16)); },
        [&] { function.back().push_back(function.CloneMachineInstr(&entry.back())); },
    });
    return false;
  }

  inline static char ID = 0;
};

} // namespace irstep::test
