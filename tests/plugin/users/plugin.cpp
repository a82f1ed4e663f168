#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

namespace {

using namespace llvm;

/// Wrong on purpose: it claims that no addition overflows.
struct NeverWraps : PassInfoMixin<NeverWraps> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& /*analyses*/) {
    for (Instruction& instruction : instructions(function))
      if (instruction.getOpcode() == Instruction::Add)
        instruction.setHasNoSignedWrap();
    return PreservedAnalyses::none();
  }
};

struct Crashes : PassInfoMixin<Crashes> {
  static PreservedAnalyses run(Function& /*function*/, FunctionAnalysisManager& /*analyses*/) {
    std::abort();
  }
};

bool parse(StringRef name, FunctionPassManager& manager, ArrayRef<PassBuilder::PipelineElement>) {
  if (name == "never-wraps")
    manager.addPass(NeverWraps());
  else if (name == "crashes")
    manager.addPass(Crashes());
  else
    return false;
  return true;
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "users", "1",
          [](PassBuilder& builder) { builder.registerPipelineParsingCallback(parse); }};
}
