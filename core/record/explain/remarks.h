#pragma once

#include "core/record/recorder.h"

namespace irstep::record {

/// Has the passes in this context make their optimization remarks, and records them. LLVM prints
/// only those that it would have printed anyway.
void recordRemarks(llvm::LLVMContext& context, Recorder& recorder);

} // namespace irstep::record
