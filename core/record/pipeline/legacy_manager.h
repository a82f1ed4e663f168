#pragma once

#include "core/record/pipeline/plan.h"

#include <llvm/IR/LegacyPassManager.h>

namespace irstep::record {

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
