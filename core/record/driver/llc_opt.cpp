/// The `opt` half of `llc --opt`. The module stays in memory, where its use lists have the order
/// that the bitcode in a pipe would keep.

#include "core/record/driver/llc_pipelines.h"
#include "core/record/explain/own_passes.h"
#include "core/record/pipeline/hooks.h"
#include "core/record/stock/managers.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/StandardInstrumentations.h>

// Such as Polly: plugins that are built into LLVM, and that opt and clang load unasked.
#define HANDLE_EXTENSION(name) llvm::PassPluginLibraryInfo get##name##PluginInfo();
#include <llvm/Support/Extension.def>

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

std::optional<OptimizationLevel> levelOf(StringRef pipeline) {
  return StringSwitch<std::optional<OptimizationLevel>>(pipeline)
      .Case("O0", OptimizationLevel::O0)
      .Case("O1", OptimizationLevel::O1)
      .Case("O2", OptimizationLevel::O2)
      .Case("O3", OptimizationLevel::O3)
      .Case("Os", OptimizationLevel::Os)
      .Case("Oz", OptimizationLevel::Oz)
      .Default(std::nullopt);
}

/// As in opt, where the level alone chooses the vectorizers. clang lets its flags choose.
PipelineTuningOptions tuningOf(const LlcFlags& flags, std::optional<OptimizationLevel> level) {
  PipelineTuningOptions tuning;
  tuning.LoopUnrolling = !flags.noUnrolling;
  tuning.LoopFusion = flags.loopFusion;
  if (!level)
    return tuning;
  const bool vectorizes = level->getSpeedupLevel() > 1 && level != OptimizationLevel::Oz;
  tuning.LoopVectorization = vectorizes || is_contained(flags.vectorizers, "loop");
  // opt keeps the pass when it is switched off, and it does nothing.
  const auto& slp = static_cast<const cl::opt<bool>&>(*cl::getRegisteredOptions()["vectorize-slp"]);
  tuning.SLPVectorization = slp && (vectorizes || is_contained(flags.vectorizers, "slp"));
  return tuning;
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
  const std::string& text = job.flags.optPipeline;
  const std::optional<OptimizationLevel> level = levelOf(text);
  PassBuilder builder(machine, tuningOf(job.flags, level), std::nullopt, &callbacks);
  for (const PassPlugin& plugin : job.plugins)
    plugin.registerPassBuilderCallbacks(builder);
#define HANDLE_EXTENSION(name) get##name##PluginInfo().RegisterPassBuilderCallbacks(builder);
#include <llvm/Support/Extension.def>
  registerWrappers(builder);
  if (job.session.recorder) {
    if (!job.plugins.empty()) {
      learnNamesOfPluginPasses(builder, level ? "default<" + text + ">" : text);
      for (const Insertion& insertion : job.session.options.insertions)
        learnNamesOfPluginPasses(builder, insertion.pass);
    }
    Plan& plan = job.record({}, [&] { job.output << module; });
    recordPipelinesOf(builder, *job.session.recorder, &plan, &job.session.own, Sequel::Follows);
  }
  analyses.registerAll(builder);

  ModulePassManager passes;
  if (level)
    passes = builder.buildPerModuleDefaultPipeline(*level);
  else if (Error error = builder.parsePassPipeline(passes, text))
    return createStringError("--opt: " + toString(std::move(error)));
  if (PrintPipelinePasses) {
    printPipeline(builder, passes);
    return Error::success();
  }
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
  for (const std::string& name : job.flags.vectorizers)
    if (name != "loop" && name != "slp")
      return createStringError("--vectorizers takes loop and slp, not '" + name + "'");
  // Like opt, it has a machine of its own, and none for a module that names no target.
  std::unique_ptr<TargetMachine> machine;
  if (const Triple& triple = job.input.module->getTargetTriple(); triple.getArch() != 0)
    if (Error error = codegen::createTargetMachineForTriple(triple.str(), CodeGenOptLevel::None)
                          .moveInto(machine))
      return error;
  if (Error error = optimize(job, machine.get()); error || PrintPipelinePasses) {
    // No pipeline follows to end the recording, whose handles must not outlive the module.
    if (job.session.recorder)
      job.session.recorder->finish();
    return error;
  }
  makeFresh(*job.input.module, *job.input.machine);
  return Error::success();
}

} // namespace irstep::record
