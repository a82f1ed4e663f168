#pragma once

#include "core/record/recorder.h"

namespace llvm {
class PassBuilder;
}

namespace irstep::record {

/// Whether `-passes=` takes this text, as passes on IR.
bool isIrPass(llvm::PassBuilder& builder, llvm::StringRef pass);

/// Runs a pass, with fresh analyses, on the functions of the last step, or on all of them after a
/// step on the module. The builder's instrumentation records it.
llvm::Error runIrPass(llvm::PassBuilder& builder, llvm::StringRef pass, Recorder& recorder,
                      const PassRun& lastRun, bool last);

} // namespace irstep::record
