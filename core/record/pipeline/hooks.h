#pragma once

#include "core/record/explain/own_passes.h"
#include "core/record/pipeline/plan.h"
#include "core/record/recorder.h"
#include "core/record/stock/managers.h"

#include <llvm/IR/LegacyPassManager.h>

namespace irstep::record {

/// Whether another pipeline goes on with the same recorder and plan.
enum class Sequel : std::uint8_t { None, Follows };

/// Records the passes that run under a builder's instrumentation, for as long as that lives.
/// With a plan, it also carries that out, from step 0 on; with `own`, also `--own`.
void recordPipelinesOf(llvm::PassBuilder& builder, Recorder& recorder, Plan* plan, OwnPasses* own,
                       Sequel sequel = Sequel::None);

struct LegacyPipeline {
  llvm::legacy::PassManager& manager;
  /// Calls the manager's `run`.
  llvm::function_ref<void()> run;
  /// Where the assembly printer writes, unbuffered; null if no text is written.
  const llvm::SmallVectorImpl<char>* assembly = nullptr;
  /// Empties that after each function. Null if all must stay.
  std::function<void()> drain;
};

/// Runs a finished legacy pipeline and records it. `Recorder::start` comes first.
///
/// A probe goes between each two passes after LLVM has scheduled them. So the passes that it
/// scheduled as requirements are recorded too, and the schedule is the one that stock tools run.
void recordPipeline(const LegacyPipeline& pipeline, Recorder& recorder, Plan& plan);

/// Runs a pass, with fresh analyses, on the functions of the last step, or on all of them after a
/// step on the module. The builder's instrumentation records it.
llvm::Error runIrPass(llvm::PassBuilder& builder, llvm::StringRef pass, Recorder& recorder,
                      const PassRun& lastRun, bool last);

/// Runs and records a pass in the midst of a legacy pipeline, on the function of the last step, or
/// on all after a step on the module. It uses the analyses that the pipeline has at that point, and
/// unless it is the `last` to run, computes again those that it did not preserve.
llvm::Error runInLegacyPipeline(llvm::PMDataManager& manager, llvm::StringRef pass,
                                Recorder& recorder, const PassRun& lastRun, bool last);

/// Applies an edit where the pipeline stands, and runs its analyses of the function again.
llvm::Error editInLegacyPipeline(llvm::PMDataManager& manager, const trace::Edit& edit,
                                 Recorder& recorder, const PassRun& lastRun, bool last);

} // namespace irstep::record
