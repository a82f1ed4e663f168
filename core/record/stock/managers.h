#pragma once

#include <llvm/IR/LegacyPassManagers.h>
#include <llvm/Passes/PassBuilder.h>

/// What LLVM's two pass managers know of their passes, and do not offer.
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

/// The passes of a manager, in the order in which they run.
llvm::SmallVectorImpl<llvm::Pass*>& passesOf(llvm::PMDataManager& manager);
llvm::ArrayRef<llvm::PMDataManager*> managersOf(llvm::PMTopLevelManager& top);

/// The name that `llc` accepts. A pass that has none is named after its description.
std::string nameOf(const llvm::Pass& pass);

/// Whether a pass is neither LLVM's nor ours. Nothing says that such a one keeps to its unit.
/// `className` must be the very text that the new pass manager hands to its callbacks.
bool isForeign(llvm::StringRef className);
bool isForeign(const llvm::Pass& pass);

/// Whether a pass has code of its own for before the first function, or for after the last.
bool hasSetUp(const llvm::Pass& pass);
bool hasWindDown(const llvm::Pass& pass);

/// The parameters of the pass that is about to run. Instrumentation is told only its class, but
/// the entry that a crash would print has the whole text of the pass, or of its loop adaptor.
std::string parametersOfRunningPass(llvm::StringRef pass, unsigned occurrence);

/// Few plugins tell LLVM which name stands for their pass's class, so their steps would bear a name
/// that no pipeline accepts. This finds it out for the passes that `pipeline` names.
void learnNamesOfPluginPasses(llvm::PassBuilder& builder, llvm::StringRef pipeline);

/// Whether the text names passes on a function or a loop. If so, they are all that `manager` has.
bool parseForFunctions(llvm::PassBuilder& builder, llvm::FunctionPassManager& manager,
                       llvm::StringRef pass);
/// Whether `-passes=` takes this text, as passes on IR.
bool isIrPass(llvm::PassBuilder& builder, llvm::StringRef pass);

/// For `-print-pipeline-passes`.
void printPipeline(llvm::PassBuilder& builder, llvm::ModulePassManager& passes);

} // namespace irstep::record
