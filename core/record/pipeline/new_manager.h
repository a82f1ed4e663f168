#pragma once

#include "core/record/explain/own_passes.h"
#include "core/record/pipeline/plan.h"

namespace llvm {
class PassBuilder;
}

namespace irstep::record {

/// Whether another pipeline goes on with the same recorder and plan.
enum class Sequel : std::uint8_t { None, Follows };

/// Records the passes that run under a builder's instrumentation, for as long as that lives.
/// With a plan, it also carries that out, from step 0 on; with `own`, also `--own`.
void recordPipelinesOf(llvm::PassBuilder& builder, Recorder& recorder, Plan* plan, OwnPasses* own,
                       Sequel sequel = Sequel::None);

} // namespace irstep::record
