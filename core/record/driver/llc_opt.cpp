/// The `opt` half of `llc --opt`. The module stays in memory, where its use lists have the order
/// that the bitcode in a pipe would keep.

#include "core/record/driver/llc_pipelines.h"
#include "core/record/explain/pass_wrappers.h"
#include "core/record/pipeline/analysis_managers.h"
#include "core/record/pipeline/new_manager.h"
#include "core/record/pipeline/plugin_names.h"
#include "core/trace/opt_stage.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/StandardInstrumentations.h>

namespace irstep::record {

using namespace llvm;

/// The count from which a clashing name gets its number. LLVM has no way to reset it, but an
/// explicit instantiation may name a private member.
std::uint32_t& lastSuffixOf(ValueSymbolTable& table);
template <auto Member>
struct SuffixAccess {
  friend std::uint32_t& lastSuffixOf(ValueSymbolTable& table) { return table.*Member; }
};
template struct SuffixAccess<&ValueSymbolTable::LastUnique>;

namespace {

std::string passesOf(StringRef pipeline) {
  return trace::optFlagOf(pipeline).starts_with("-O") ? "default<" + pipeline.str() + ">"
                                                      : pipeline.str();
}

/// Drops what a module remembers only until it is written and read again.
void makeFresh(Module& module, const TargetMachine& machine) {
  module.setDataLayout(machine.createDataLayout());
  lastSuffixOf(module.getValueSymbolTable()) = 0;
  for (const GlobalValue& global : module.global_values())
    global.removeDeadConstantUsers();
  for (Function& function : module)
    if (ValueSymbolTable* names = function.getValueSymbolTable())
      lastSuffixOf(*names) = 0;
}

Error optimize(const LlcJob& job, TargetMachine* machine) {
  Module& module = *job.input.module;
  const Triple& triple = module.getTargetTriple();
  const TargetOptions& options = job.input.machine->Options;
  TargetLibraryInfoImpl library(triple, options.VecLib);
  if (job.flags.noLibraryCalls)
    library.disableAllFunctions();

  PassInstrumentationCallbacks callbacks;
  StandardInstrumentations standard(module.getContext(), job.flags.printManager,
                                    job.flags.verifyEach);
  AnalysisManagers analyses;
  standard.registerCallbacks(callbacks, &analyses.modules);
  analyses.functions.registerPass([&] { return TargetLibraryAnalysis(library); });
  analyses.modules.registerPass([&] {
    return RuntimeLibraryAnalysis(triple, options.ExceptionModel, options.FloatABIType,
                                  options.EABIVersion, options.MCOptions.ABIName, options.VecLib);
  });
  PassBuilder builder(machine, PipelineTuningOptions(), std::nullopt, &callbacks);
  for (const PassPlugin& plugin : job.plugins)
    plugin.registerPassBuilderCallbacks(builder);
  registerWrappers(builder);
  const std::string text = passesOf(job.flags.optPipeline);
  if (job.session.recorder) {
    if (!job.plugins.empty()) {
      learnNamesOfPluginPasses(builder, text);
      for (const Insertion& insertion : job.session.options.insertions)
        learnNamesOfPluginPasses(builder, insertion.pass);
    }
    Plan& plan = job.record({}, [&] { job.output << module; });
    recordPipelinesOf(builder, *job.session.recorder, &plan, &job.session.own, Sequel::Follows);
  }
  analyses.registerAll(builder);

  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, text))
    return createStringError("--opt: " + toString(std::move(error)));
  if (!job.flags.noVerify)
    passes.addPass(VerifierPass());
  passes.run(module, analyses.modules);
  return module.getContext().getDiagHandlerPtr()->HasErrors ? createStringError("")
                                                            : Error::success();
}

} // namespace

Error runOptPipeline(const LlcJob& job) {
  if (job.input.mir)
    return createStringError("--opt takes IR, and this is MIR");
  // Like opt, it has a machine of its own, and none for a module that names no target.
  std::unique_ptr<TargetMachine> machine;
  if (const Triple& triple = job.input.module->getTargetTriple(); triple.getArch() != 0)
    if (Error error = codegen::createTargetMachineForTriple(triple.str(), CodeGenOptLevel::None)
                          .moveInto(machine))
      return error;
  if (Error error = optimize(job, machine.get()))
    return error;
  makeFresh(*job.input.module, *job.input.machine);
  return Error::success();
}

} // namespace irstep::record
