#include "core/record/driver/llc_pipelines.h"

#include "core/record/explain/own_passes.h"
#include "core/record/pipeline/hooks.h"
#include "core/record/stock/managers.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/LibcallLoweringInfo.h>
#include <llvm/CodeGen/MIRPrinter.h>
#include <llvm/CodeGen/MachineFunctionAnalysis.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/MachinePassManager.h>
#include <llvm/CodeGen/MachineVerifier.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/PassInfo.h>
#include <llvm/Passes/CodeGenPassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Target/TargetLoweringObjectFile.h>

namespace irstep::record {
namespace {

using namespace llvm;

class ManagerWithOwnPasses : public legacy::PassManager {
public:
  explicit ManagerWithOwnPasses(OwnPasses& own) : own_(own) {}
  void add(Pass* pass) override {
    own_.schedule(pass, [this](Pass* chosen) { legacy::PassManager::add(chosen); });
  }

private:
  OwnPasses& own_;
};

TargetLibraryInfoImpl libraryInfo(const LlcJob& job) {
  TargetLibraryInfoImpl info(job.input.module->getTargetTriple(),
                             job.input.machine->Options.VecLib);
  if (job.flags.noLibraryCalls)
    info.disableAllFunctions();
  return info;
}

/// The same facts make the analysis of either pass manager.
template <typename Analysis>
Analysis* runtimeLibrary(const TargetMachine& machine) {
  const TargetOptions& options = machine.Options;
  return new Analysis(machine.getTargetTriple(), options.ExceptionModel, options.FloatABIType,
                      options.EABIVersion, options.MCOptions.ABIName, options.VecLib);
}

/// What `--stop-at` writes in place of the output so far: the code as a .mir file.
std::function<void()> mirPrinter(const LlcJob& job,
                                 std::function<void(Function&)> printMachineCode) {
  return [&job, print = std::move(printMachineCode)] {
    printMIR(job.output, *job.input.module);
    for (Function& function : *job.input.module)
      print(function);
  };
}

Error addNamedPasses(const LlcJob& job, legacy::PassManager& manager,
                     MachineModuleInfoWrapperPass* machineInfo) {
  if (!job.input.mir)
    return createStringError(
        "-run-pass takes a .mir file. On IR, use -start-before and -stop-after");
  TargetPassConfig* config = job.input.machine->createPassConfig(manager);
  if (config->hasLimitedCodeGenPipeline())
    return createStringError("-run-pass cannot go with " +
                             config->getLimitedCodeGenPipelineReason());
  config->setDisableVerify(job.flags.noVerify);
  manager.add(config);
  manager.add(machineInfo);
  config->printAndVerify("");
  for (const std::string& name : job.flags.namedPasses()) {
    if (name == "none")
      continue;
    const PassInfo* info = Pass::lookupPassInfo(name);
    if (!info || !info->getNormalCtor())
      return createStringError("-run-pass knows no pass '" + name + "' that can run by itself");
    Pass* pass = info->createPass();
    const std::string banner = "After " + pass->getPassName().str();
    config->addMachinePrePasses();
    manager.add(pass);
    config->addMachinePostPasses(banner);
  }
  config->setInitialized();
  manager.add(createPrintMIRPass(job.output));
  return Error::success();
}

Error buildLegacyPipeline(const LlcJob& job, legacy::PassManager& manager,
                          MachineModuleInfoWrapperPass* machineInfo) {
  TargetMachine& machine = *job.input.machine;
  manager.add(new TargetLibraryInfoWrapperPass(libraryInfo(job)));
  manager.add(runtimeLibrary<RuntimeLibraryInfoWrapper>(machine));
  const bool named = !job.flags.namedPasses().empty();
  if (named) {
    if (Error error = addNamedPasses(job, manager, machineInfo))
      return error;
  } else if (machine.addPassesToEmitFile(manager, job.output, job.splitDwarf,
                                         codegen::getFileType(), job.flags.noVerify, machineInfo)) {
    return createStringError("the target cannot write this type of file");
  }
  if (job.flags.printVocabulary)
    manager.add(createMIR2VecVocabPrinterLegacyPass(errs()));
  if (job.flags.printEmbeddings)
    manager.add(createMIR2VecPrinterLegacyPass(errs()));
  if (named)
    manager.add(createFreeMachineFunctionPass());
  return Error::success();
}

Error buildNewPipeline(const LlcJob& job, PassBuilder& builder, ModulePassManager& passes) {
  CGPassBuilderOption options = getCGPassBuilderOption();
  options.DisableVerify = !job.flags.verifyEach && job.flags.noVerify;
  options.DebugPM = job.flags.printManager;
  options.RegAlloc = job.flags.newAllocator;
  if (job.flags.passes.empty())
    return job.input.machine->buildCodeGenPipeline(passes, job.output, job.splitDwarf,
                                                   codegen::getFileType(), options,
                                                   builder.getPassInstrumentationCallbacks());
  if (!job.input.mir)
    return createStringError("-passes takes a .mir file. For passes on IR, use opt");
  if (Error error = builder.parsePassPipeline(passes, job.flags.passes))
    return error;
  MachineFunctionPassManager ending;
  if (!job.flags.noVerify && !job.flags.verifyEach)
    ending.addPass(MachineVerifierPass());
  ending.addPass(PrintMIRPass(job.output));
  passes.addPass(PrintMIRPreparePass(job.output));
  passes.addPass(createModuleToFunctionPassAdaptor(
      createFunctionToMachineFunctionPassAdaptor(std::move(ending))));
  return Error::success();
}

} // namespace

Plan& LlcJob::record(Recorder::MachineFunctions machineCode,
                     std::function<void()> printCode) const {
  recording.machineCode = std::move(machineCode);
  recording.printCode = std::move(printCode);
  if (recording.plan)
    return *recording.plan;
  session.startRecording(*input.module, [this](Function& function) {
    return recording.machineCode ? recording.machineCode(function) : nullptr;
  });
  return recording.plan.emplace(session.options, *session.recorder, [this] {
    output.buffer().clear();
    recording.printCode();
    deliver();
  });
}

Error runLegacyPipeline(const LlcJob& job) {
  Module& module = *job.input.module;
  TargetMachine& machine = *job.input.machine;
  ManagerWithOwnPasses manager(job.session.own);
  auto* machineInfo = new MachineModuleInfoWrapperPass(&machine);
  MachineModuleInfo& code = machineInfo->getMMI();
  bool assemblerFailed = false;
  code.getContext().setDiagnosticHandler(
      [&](const SMDiagnostic& problem, bool, const SourceMgr&, std::vector<const MDNode*>&) {
        assemblerFailed |= problem.getKind() == SourceMgr::DK_Error;
        problem.print("llc", errs());
      });
  if (Error error = buildLegacyPipeline(job, manager, machineInfo))
    return error;
  machine.getObjFileLowering()->Initialize(code.getContext(), machine);
  if (job.input.mir && job.input.mir->parseMachineFunctions(module, code))
    return createStringError("");
  cl::PrintOptionValues();

  const auto run = [&] { manager.run(module); };
  if (job.session.recorder) {
    const auto print = mirPrinter(job, [&](Function& function) {
      if (const MachineFunction* machineCode = code.getMachineFunction(function))
        printMIR(job.output, code, *machineCode);
    });
    Plan& plan =
        job.record([&](Function& function) { return code.getMachineFunction(function); }, print);
    const bool writesText = codegen::getFileType() == CodeGenFileType::AssemblyFile;
    recordPipeline({manager, run, writesText ? &job.output.buffer() : nullptr,
                    job.deliversEarly ? job.deliver : nullptr},
                   *job.session.recorder, plan);
  } else {
    run();
  }
  return assemblerFailed ? createStringError("") : Error::success();
}

Error runNewPipeline(const LlcJob& job) {
  if (!job.flags.passes.empty() && TargetPassConfig::hasLimitedCodeGenPipeline())
    return createStringError("-passes cannot go with " +
                             TargetPassConfig::getLimitedCodeGenPipelineReason());
  Module& module = *job.input.module;
  TargetMachine& machine = *job.input.machine;
  MachineModuleInfo code(&machine);
  PassInstrumentationCallbacks callbacks;
  StandardInstrumentations standard(module.getContext(), job.flags.printManager,
                                    job.flags.verifyEach);
  registerCodeGenCallback(callbacks, machine);
  AnalysisManagers analyses;
  analyses.functions.registerPass([&] { return TargetLibraryAnalysis(libraryInfo(job)); });
  analyses.modules.registerPass([&] {
    return *std::unique_ptr<RuntimeLibraryAnalysis>(
        runtimeLibrary<RuntimeLibraryAnalysis>(machine));
  });
  analyses.modules.registerPass([&] { return MachineModuleAnalysis(code); });
  PassBuilder builder(&machine, PipelineTuningOptions(), std::nullopt, &callbacks);
  for (const PassPlugin& plugin : job.plugins)
    plugin.registerPassBuilderCallbacks(builder);
  registerWrappers(builder);
  analyses.registerAll(builder);
  standard.registerCallbacks(callbacks, &analyses.modules);

  ModulePassManager passes;
  if (Error error = buildNewPipeline(job, builder, passes))
    return error;
  if (PrintPipelinePasses) {
    printPipeline(builder, passes);
    return Error::success();
  }
  if (job.input.mir && job.input.mir->parseMachineFunctions(module, analyses.modules))
    return createStringError("");
  if (job.session.recorder) {
    const auto machineCode = [&](Function& function) -> MachineFunction* {
      auto* result = analyses.functions.getCachedResult<MachineFunctionAnalysis>(function);
      return result ? &result->getMF() : nullptr;
    };
    const auto print = mirPrinter(job, [&, machineCode](Function& function) {
      if (const MachineFunction* found = machineCode(function))
        printMIR(job.output, analyses.functions, *found);
    });
    recordPipelinesOf(builder, *job.session.recorder, &job.record(machineCode, print),
                      &job.session.own);
  }
  passes.run(module, analyses.modules);
  return Error::success();
}

} // namespace irstep::record
