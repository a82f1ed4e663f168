#pragma once

#include "core/decision/pass.h"
#include "core/record/recorder.h"

namespace irstep::record {

/// Has the passes in this context make their optimization remarks, and records them. LLVM prints
/// only those that it would have printed anyway.
void recordRemarks(llvm::LLVMContext& context, Recorder& recorder);

/// Hands a decision of ours to LLVM as a remark, if the flags ask for that pass's remarks.
/// `function` is null for a module pass.
void emitAsRemark(const decision::PassDefinition& pass, const decision::Report& report,
                  const llvm::Module& module, const llvm::Function* function);

} // namespace irstep::record
