#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace irstep::record {

/// The analysis managers of one pipeline. They refer to each other, so their order matters.
struct AnalysisManagers {
  /// Adds every analysis that has not been registered by hand.
  void registerAll(llvm::PassBuilder& builder) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.registerMachineFunctionAnalyses(machineFunctions);
    builder.crossRegisterProxies(loops, functions, components, modules, &machineFunctions);
  }

  llvm::MachineFunctionAnalysisManager machineFunctions;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
};

} // namespace irstep::record
