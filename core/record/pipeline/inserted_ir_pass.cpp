#include "core/record/pipeline/inserted_passes.h"
#include "core/record/pipeline/plan.h"
#include "core/record/stock/managers.h"

#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/CodeGen/LibcallLoweringInfo.h>

namespace irstep::record {

using namespace llvm;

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
