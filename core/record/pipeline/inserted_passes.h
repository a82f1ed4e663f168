#pragma once

#include "core/record/recorder.h"
#include "core/record/stock/managers.h"

namespace irstep::record {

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
