
#include "core/record/explain/own_passes.h"
#include "core/record/pipeline/hooks.h"
#include "core/record/pipeline/plan.h"
#include "core/record/stock/catalog.h"
#include "core/record/stock/managers.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/CodeGen/LibcallLoweringInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/CodeGen/VirtRegMap.h>
#include <llvm/PassInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

namespace irstep::record {
namespace {

using namespace llvm;
using trace::Language;
using trace::Scope;

/// A release build of LLVM does not check these, and the pass would crash or do harm.
Error checkProperties(const MachineFunctionPass& pass, const MachineFunction& function) {
  struct Access : MachineFunctionPass {
    static MachineFunctionProperties of(const MachineFunctionPass& pass) {
      return (pass.*&Access::getRequiredProperties)();
    }
  };
  using Property = MachineFunctionProperties::Property;
  constexpr std::pair<Property, const char*> needs[] = {
      {Property::IsSSA, "it needs SSA form, and the function is no longer in it"},
      {Property::NoPHIs, "the function still has PHIs. Run phi-node-elimination first"},
      {Property::TracksLiveness, "it needs liveness, which the function does not track"},
      {Property::NoVRegs, "the function still has virtual registers. It runs after allocation"},
      {Property::Legalized, "it needs generic instructions that have been through legalizer"},
      {Property::RegBankSelected, "it needs generic instructions that have register banks"},
      {Property::Selected, "it needs instructions that GlobalISel has selected"},
      {Property::TiedOpsRewritten, "operands are not yet tied. Run twoaddressinstruction first"}};
  const MachineFunctionProperties required = Access::of(pass);
  for (const auto& [property, reason] : needs)
    if (required.hasProperty(property) && !function.getProperties().hasProperty(property))
      return createStringError(reason);
  return Error::success();
}

/// Runs one pass on one function, after those that it requires and the pipeline lacks.
class Scheduler {
public:
  Scheduler(PMDataManager& manager, Recorder& recorder, Function& function)
      : manager_(manager), recorder_(recorder), function_(function) {}

  Expected<Pass*> run(AnalysisID id, bool required) {
    const PassInfo* info = Pass::lookupPassInfo(id);
    Pass* pass = info ? passes_.emplace_back(createPass(*info)).get() : nullptr;
    if (!pass)
      return createStringError("only the code generator can set it up");
    if (pass->getPassKind() != PT_Function && !pass->getAsImmutablePass())
      return createStringError(info->getPassArgument() + " does not run on single functions");
    if (Error error = checkFit(*pass))
      return error;
    if (Error error = provideRequirements(*pass))
      return error;
    pass->doInitialization(*function_.getParent());
    if (ImmutablePass* immutable = pass->getAsImmutablePass())
      immutable->initializePass();
    else
      record(static_cast<FunctionPass&>(*pass), required);
    return available_[id] = pass;
  }

  /// Brings the pipeline's own analyses of the function up to date.
  Error refresh(const AnalysisUsage& usage) {
    if (usage.getPreservesAll() || manager_.getPassManagerType() != PMT_FunctionPassManager)
      return Error::success();
    for (Pass* pass : passesOf(manager_)) {
      const AnalysisID id = pass->getPassID();
      if (manager_.findAnalysisPass(id, false) != pass || !pass->getResolver() ||
          pass->getAsPMDataManager() || is_contained(usage.getPreservedSet(), id))
        continue;
      if (id == &VirtRegMapWrapperLegacy::ID)
        return createStringError("register allocation is under way, and could not go on after it. "
                                 "Stop here with --stop-at");
      runAgain(*pass);
    }
    for (Pass* pass : revived_)
      pass->releaseMemory();
    return Error::success();
  }

private:
  /// An analysis can outlive those that it was computed from, which then have to come back first.
  void runAgain(Pass& pass) {
    for (const AnalysisID id :
         manager_.getTopLevelManager()->findAnalysisUsage(&pass)->getRequiredSet())
      if (Pass* required = pass.getResolver()->findImplPass(id);
          is_contained(passesOf(manager_), required) &&
          manager_.findAnalysisPass(id, false) != required && revived_.insert(required).second)
        runAgain(*required);
    pass.releaseMemory();
    record(static_cast<FunctionPass&>(pass), true);
  }

  Error checkFit(const Pass& pass) {
    const auto* machinePass = dynamic_cast<const MachineFunctionPass*>(&pass);
    if (!machinePass)
      return Error::success();
    const auto* info = static_cast<MachineModuleInfoWrapperPass*>(
        manager_.findAnalysisPass(&MachineModuleInfoWrapperPass::ID, true));
    const MachineFunction* code = info ? info->getMMI().getMachineFunction(function_) : nullptr;
    if (!code || recorder_.languageOf(function_) == Language::Ir)
      return createStringError("it is a pass on machine code, and the function is still IR");
    if (pass.getPassID() == &LiveVariablesID && !code->getRegInfo().isSSA())
      return createStringError("it needs SSA form, and the function is no longer in it");
    return checkProperties(*machinePass, *code);
  }

  Error provideRequirements(Pass& pass) {
    auto* resolver = new AnalysisResolver(manager_);
    pass.setResolver(resolver);
    AnalysisUsage usage;
    pass.getAnalysisUsage(usage);
    for (const AnalysisID id : usage.getRequiredSet()) {
      Expected<Pass*> provider = available_.lookup(id);
      if (provider && !*provider)
        provider = manager_.findAnalysisPass(id, true);
      if (provider && !*provider)
        provider = run(id, true);
      if (!provider)
        return provider.takeError();
      resolver->addAnalysisImplsPair(id, *provider);
    }
    return Error::success();
  }

  void record(FunctionPass& pass, bool onlyIfChanged) {
    const std::string name = nameOf(pass);
    const PassRun run{.pass = name,
                      .detail = recorder_.intern(pass.getPassName()),
                      .scope = dynamic_cast<MachineFunctionPass*>(&pass) ? Scope::MachineFunction
                                                                         : Scope::Function,
                      .functions = {&function_},
                      .reachesModule = isForeign(pass),
                      .onlyIfChanged = onlyIfChanged};
    recorder_.begin(run);
    pass.runOnFunction(function_);
    recorder_.end(run);
  }

  PMDataManager& manager_;
  Recorder& recorder_;
  Function& function_;
  DenseMap<AnalysisID, Pass*> available_;
  SmallPtrSet<Pass*, 4> revived_;
  /// A pass was made before its requirements and goes before them, as it may refer to them.
  std::deque<std::unique_ptr<Pass>> passes_;
};

Error runLegacyPass(PMDataManager& manager, const PassInfo& info, Recorder& recorder,
                    Function& function, bool last) {
  Scheduler scheduler(manager, recorder, function);
  Expected<Pass*> pass = scheduler.run(info.getTypeInfo(), false);
  if (!pass)
    return pass.takeError();
  AnalysisUsage usage;
  (*pass)->getAnalysisUsage(usage);
  return last ? Error::success() : scheduler.refresh(usage);
}

} // namespace

Error runInLegacyPipeline(PMDataManager& manager, StringRef pass, Recorder& recorder,
                          const PassRun& lastRun, bool last) {
  if (!last && lastRun.scope != Scope::Module &&
      manager.getPassManagerType() != PMT_FunctionPassManager)
    return cannotResume();
  auto functions = lastRun.functions;
  if (lastRun.scope == Scope::Module)
    for (Function& function : recorder.module())
      if (!function.isDeclaration())
        functions.push_back(&function);
  const auto anyIn = [&](Language language) {
    return any_of(functions,
                  [&](Function* each) { return recorder.languageOf(*each) == language; });
  };
  if (anyIn(Language::Assembly))
    return createStringError("the function is already assembly");

  const auto* config =
      static_cast<TargetPassConfig*>(manager.findAnalysisPass(&TargetPassConfig::ID, true));
  TargetMachine* machine = config ? &config->getTM<TargetMachine>() : nullptr;
  const PassInfo* info = Pass::lookupPassInfo(pass);
  if (const StringRef owner = targetOfPass(pass);
      !owner.empty() && isMachinePass(*info) &&
      (!machine || owner != backEndOf(machine->getTarget())))
    return createStringError("it belongs to the " + owner + " back end");

  PassInstrumentationCallbacks callbacks;
  PassBuilder builder(machine, PipelineTuningOptions(), std::nullopt, &callbacks);
  registerWrappers(builder);
  if (!(info && isMachinePass(*info)) && (isIrPass(builder, pass) || info) && anyIn(Language::Mir))
    return createStringError("it is a pass on IR, and the function is already machine code");
  if (info && (isMachinePass(*info) || !isIrPass(builder, pass))) {
    for (Function* function : functions)
      if (Error error = runLegacyPass(manager, *info, recorder, *function, last))
        return error;
    return Error::success();
  }
  recordPipelinesOf(builder, recorder, nullptr, nullptr);
  if (Error error = runIrPass(builder, pass, recorder, lastRun, last))
    return error;
  if (last || lastRun.scope == Scope::Module)
    return Error::success();
  return Scheduler(manager, recorder, *functions.front()).refresh(AnalysisUsage());
}

Error editInLegacyPipeline(PMDataManager& manager, const trace::Edit& edit, Recorder& recorder,
                           const PassRun& lastRun, bool last) {
  const PassManagerType type = manager.getPassManagerType();
  const auto isKept = [&](AnalysisID id) { return manager.findAnalysisPass(id, false) != nullptr; };
  Function* current = type == PMT_FunctionPassManager && lastRun.functions.size() == 1
                          ? lastRun.functions.front()
                          : nullptr;
  if (!last) {
    if (!current && type != PMT_ModulePassManager)
      return editError(edit,
                       "the code generator is partway through a loop, a region or the call graph, "
                       "and could not go on from other code. Edit at a step on a whole function");
    const MachineFunction* code = current ? recorder.machineCodeOf(*current) : nullptr;
    if (isKept(&VirtRegMapWrapperLegacy::ID) ||
        (code && isKept(&LiveVariablesID) && !code->getRegInfo().isSSA()))
      return editError(edit, "register allocation is under way, and could not go on from other "
                             "code. Edit before phi-node-elimination or after virtregrewriter");
  }
  Expected<Edited> edited =
      applyEdit(edit, recorder, {.betweenModulePasses = type == PMT_ModulePassManager});
  if (!edited || last)
    return edited.takeError();
  if (auto* assumptions = static_cast<AssumptionCacheTracker*>(
          manager.findAnalysisPass(&AssumptionCacheTracker::ID, true)))
    for (Function* function : edited->functions)
      if (AssumptionCache* cache = assumptions->lookupAssumptionCache(*function))
        cache->clear();
  if (current && is_contained(edited->functions, current))
    return Scheduler(manager, recorder, *current).refresh(AnalysisUsage());
  if (Pass* calls = manager.findAnalysisPass(&CallGraphWrapperPass::ID, false))
    static_cast<CallGraphWrapperPass*>(calls)->runOnModule(recorder.module());
  return Error::success();
}

Error runIrPass(PassBuilder& builder, StringRef pass, Recorder& recorder, const PassRun& lastRun,
                bool last) {
  Module& module = recorder.module();
  AnalysisManagers analyses;
  analyses.registerAll(builder);
  // A function pass can use an analysis of the module only if that has been computed.
  analyses.modules.getResult<FunctionAnalysisManagerModuleProxy>(module);
  analyses.modules.getResult<ProfileSummaryAnalysis>(module);
  analyses.modules.getResult<LibcallLoweringModuleAnalysis>(module);

  FunctionPassManager functionPasses;
  if (lastRun.scope != trace::Scope::Module && parseForFunctions(builder, functionPasses, pass)) {
    for (Function& function : module)
      if (is_contained(lastRun.functions, &function) && !function.isDeclaration())
        functionPasses.run(function, analyses.functions);
    return Error::success();
  }
  ModulePassManager modulePasses;
  if (Error unknown = builder.parsePassPipeline(modulePasses, pass))
    return unknown;
  if (!isIrPass(builder, pass))
    return createStringError("it is a pass on machine code, and this is IR");
  if (lastRun.scope != trace::Scope::Module && !last)
    return cannotResume();
  modulePasses.run(module, analyses.modules);
  return Error::success();
}

} // namespace irstep::record
