#pragma once

#include "core/record/explain/own_passes.h"
#include "core/record/pipeline/plan.h"

namespace llvm {
class PassBuilder;
}

namespace irstep::record {

/// Records the passes that run under a builder's instrumentation, for as long as that lives.
/// With a plan, it also carries that out, from step 0 on; with `own`, also `--own`.
void recordPipelinesOf(llvm::PassBuilder& builder, Recorder& recorder, Plan* plan, OwnPasses* own);

} // namespace irstep::record
