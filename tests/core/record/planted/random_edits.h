#pragma once

// Passes that make a few random edits each time they run, and report none. The code need not
// verify.

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassManager.h>

#include <random>

namespace irstep::test {

using namespace llvm;

inline std::size_t draw(std::size_t count) {
  static std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): each run must be alike.
  return random() % count;
}

auto& anyOf(auto&& range) {
  return *std::next(range.begin(), draw(std::distance(range.begin(), range.end())));
}

inline void makeRandomEdits(ArrayRef<std::function<void()>> edits) {
  for (std::size_t count = draw(4); count != 0; --count)
    anyOf(edits)();
}

/// For a function of `i32` arithmetic and branches.
struct RandomIrEdits : PassInfoMixin<RandomIrEdits> {
  static StringRef name() { return "planted-random"; }

  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    const auto anyValue = [&]() -> Instruction& {
      return anyOf(make_filter_range(instructions(function), IsaPred<BinaryOperator>));
    };
    const auto anyPlace = [&] { return anyOf(instructions(function)).getIterator(); };
    const auto anyName = [] { return draw(3) == 0 ? "" : "n" + std::to_string(draw(500)); };
    const auto replace = [](Instruction& old) {
      Instruction* copy = old.clone();
      copy->insertBefore(old.getIterator());
      copy->takeName(&old);
      old.replaceAllUsesWith(copy);
      old.eraseFromParent();
      return copy;
    };
    makeRandomEdits({
        [&] { anyValue().setName(anyName()); },
        [&] { anyOf(function).setName(anyName()); },
        [&] { anyOf(function.args()).setName(anyName()); },
        [&] { anyValue().setOperand(draw(2), function.getArg(0)); },
        [&] { anyValue().clone()->insertBefore(anyPlace()); },
        [&] {
          Instruction& moved = anyValue();
          if (const auto place = anyPlace(); &*place != &moved)
            moved.moveBefore(place);
        },
        [&] {
          Instruction& gone = anyValue();
          gone.replaceAllUsesWith(function.getArg(0));
          gone.eraseFromParent();
        },
        // The second copy is likely to take the first one's address.
        [&] { replace(*replace(anyValue())); },
        [&] {
          const auto place = anyPlace();
          place->getParent()->splitBasicBlock(place, anyName());
        },
        [&] {
          BasicBlock& moved = anyOf(function);
          if (BasicBlock& place = anyOf(function); &place != &moved)
            moved.moveBefore(&place);
        },
        [&] {
          if (auto* branch = dyn_cast<BranchInst>(anyOf(function).getTerminator()))
            branch->setSuccessor(0, &anyOf(function));
        },
        [&] { anyOf(function).reverseUseList(); },
        [&] {
          BasicBlock& gone = anyOf(function);
          if (BasicBlock& heir = anyOf(function); &heir != &gone && function.size() > 8) {
            gone.replaceAllUsesWith(&heir);
            gone.getTerminator()->eraseFromParent();
            heir.splice(heir.begin(), &gone);
            gone.eraseFromParent();
          }
        },
    });
    return PreservedAnalyses::all();
  }
};

/// For a function whose instructions each have virtual registers.
struct RandomMachineEdits : MachineFunctionPass {
  RandomMachineEdits() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(MachineFunction& function) override {
    MachineRegisterInfo& registers = function.getRegInfo();
    const TargetRegisterInfo& target = *function.getSubtarget().getRegisterInfo();
    const auto anyInstruction = [&]() -> MachineInstr& {
      return anyOf(anyOf(make_filter_range(function, [](auto& block) { return !block.empty(); })));
    };
    const auto anyRegister = [&] {
      return Register::index2VirtReg(draw(registers.getNumVirtRegs()));
    };
    makeRandomEdits({
        [&] { registers.setRegClass(anyRegister(), target.getRegClass(draw(8))); },
        [&] { anyInstruction().eraseFromParent(); },
        [&] { anyOf(function).push_back(function.CloneMachineInstr(&anyInstruction())); },
        [&] { anyOf(function).push_back(anyInstruction().removeFromParent()); },
        [&] {
          MachineOperand& operand = anyOf(anyInstruction().explicit_operands());
          if (operand.isReg())
            operand.setReg(anyRegister());
          else if (operand.isImm())
            operand.setImm(std::int64_t(draw(9)));
        },
        [&] {
          MachineBasicBlock& moved = anyOf(function);
          if (MachineBasicBlock& place = anyOf(function); &place != &moved)
            moved.moveBefore(&place);
        },
        [&] { function.RenumberBlocks(); },
    });
    return false;
  }

  inline static char ID = 0;
};

} // namespace irstep::test
