#pragma once

#include "core/record/explain/own_passes.h"
#include "core/record/pipeline/plan.h"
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
};

/// Runs a finished legacy pipeline and records it. `Recorder::start` comes first.
///
/// A probe goes between each two passes after LLVM has scheduled them. So the passes that it
/// scheduled as requirements are recorded too, and the schedule is the one that stock tools run.
void recordPipeline(const LegacyPipeline& pipeline, Recorder& recorder, Plan& plan);

} // namespace irstep::record
