#pragma once

#include "core/record/recorder.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

namespace irstep::record {

/// Reads a file, or standard input for `-`, and puts it in the trace if there is a recorder.
/// Text loses its byte order mark and the CR of each CRLF. Null, with `problem` set, on failure.
std::unique_ptr<llvm::MemoryBuffer> readInput(llvm::StringRef path, bool isMir, Recorder* recorder,
                                              llvm::SMDiagnostic& problem);

} // namespace irstep::record
