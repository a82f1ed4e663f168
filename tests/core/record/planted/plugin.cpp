// Passes that edit code far from the unit that they are given, and report no change; one that does
// nothing; and one that never ends.

#include "tests/core/record/planted/edits.h"
#include "tests/core/record/planted/random_edits.h"

#include <llvm/Analysis/CGSCCPassManager.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

#include <unistd.h>

namespace {

using namespace llvm;

/// Deletes and replaces nothing, so no value handle hears of it.
PreservedAnalyses editQuietly(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (instruction.getOpcode() == Instruction::Sub)
        instruction.setHasNoSignedWrap();
  for (GlobalVariable& variable : module.globals())
    variable.setSection("planted");
  return PreservedAnalyses::all();
}

struct Quiet : PassInfoMixin<Quiet> {
  static StringRef name() { return "planted-quiet"; }

  static PreservedAnalyses run(LazyCallGraph::SCC& component, CGSCCAnalysisManager& /*analyses*/,
                               LazyCallGraph& /*graph*/, CGSCCUpdateResult& /*updates*/) {
    return editQuietly(*component.begin()->getFunction().getParent());
  }
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    return editQuietly(*function.getParent());
  }
  static PreservedAnalyses run(Loop& loop, LoopAnalysisManager& /*analyses*/,
                               LoopStandardAnalysisResults& /*results*/, LPMUpdater& /*updater*/) {
    return editQuietly(*loop.getHeader()->getModule());
  }
};

struct Idle : PassInfoMixin<Idle> {
  static StringRef name() { return "planted-idle"; }

  template <typename... Arguments>
  static PreservedAnalyses run(Arguments&... /*arguments*/) {
    return PreservedAnalyses::all();
  }
};

struct Hang : PassInfoMixin<Hang> {
  static StringRef name() { return "planted-hang"; }

  static PreservedAnalyses run(Function& /*function*/, FunctionAnalysisManager& /*analyses*/) {
    while (true)
      pause();
  }
};

/// By turns, erases a function's last value with its debug record, and makes both anew. The
/// allocator is likely to give them the addresses of the old ones.
struct Rebirth : PassInfoMixin<Rebirth> {
  static StringRef name() { return "planted-rebirth"; }

  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    static std::tuple<DILocalVariable*, DIExpression*, const DILocation*> subject;
    Instruction* end = function.front().getTerminator();
    if (Instruction* value = end->getPrevNode()) {
      auto& record = cast<DbgVariableRecord>(*end->getDbgRecordRange().begin());
      subject = {record.getVariable(), record.getExpression(), record.getDebugLoc().get()};
      record.eraseFromParent();
      value->eraseFromParent();
    } else {
      const auto [variable, expression, place] = subject;
      value = BinaryOperator::CreateNeg(function.getArg(0), "again", end->getIterator());
      function.front().insertDbgRecordBefore(
          DbgVariableRecord::createDbgVariableRecord(value, variable, expression, place),
          end->getIterator());
    }
    return PreservedAnalyses::none();
  }
};

template <typename Planted, typename Manager>
bool add(StringRef name, Manager& passes, ArrayRef<PassBuilder::PipelineElement> /*inner*/) {
  if (name == Planted::name())
    passes.addPass(Planted());
  return name == Planted::name();
}

template <typename Planted, typename... Managers>
void offer(PassBuilder& builder) {
  (builder.registerPipelineParsingCallback(add<Planted, Managers>), ...);
}

struct LegacyQuiet : MachineFunctionPass {
  LegacyQuiet() : MachineFunctionPass(ID) {}

  bool doInitialization(Module& module) override {
    for (GlobalVariable& variable : module.globals())
      variable.setAlignment(Align(64));
    return MachineFunctionPass::doInitialization(module);
  }
  bool runOnMachineFunction(MachineFunction& function) override {
    editQuietly(*function.getFunction().getParent());
    return false;
  }

  inline static char ID = 0;
};

const RegisterPass<LegacyQuiet> registration("planted-legacy", "Edits distant code");
const RegisterPass<irstep::test::MachineEdits> editing("planted-edit", "Makes the next edit");
const RegisterPass<irstep::test::RandomMachineEdits> shuffling("planted-random", "Edits at random");

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "quiet", "1", [](PassBuilder& builder) {
            offer<Quiet, CGSCCPassManager, FunctionPassManager, LoopPassManager>(builder);
            offer<irstep::test::IrEdits, FunctionPassManager>(builder);
            offer<irstep::test::RandomIrEdits, FunctionPassManager>(builder);
            offer<Rebirth, FunctionPassManager>(builder);
            offer<Hang, FunctionPassManager>(builder);
            offer<Idle, ModulePassManager, CGSCCPassManager, FunctionPassManager, LoopPassManager>(
                builder);
          }};
}
