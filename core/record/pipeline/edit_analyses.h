#pragma once

#include "core/record/pipeline/edit.h"

#include <llvm/IR/PassManager.h>

namespace irstep::record {

/// Where a pipeline of the new pass manager stands.
struct PipelinePoint {
  bool betweenModulePasses = false;
  bool inCallGraph = false;
  /// The function that a loop adaptor is running on.
  llvm::Function* inLoopsOf = nullptr;
  /// That adaptor has yet to put the loops in LCSSA form.
  bool lcssaFollows = false;
};

/// Applies an edit. Analyses that the running adaptors refer to are brought up to date in place,
/// and the others are dropped.
llvm::Error editUnderAnalyses(const trace::Edit& edit, Recorder& recorder,
                              llvm::ModuleAnalysisManager& modules,
                              llvm::FunctionAnalysisManager& functions, const PipelinePoint& point);

} // namespace irstep::record
