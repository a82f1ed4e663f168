#pragma once

#include "core/record/driver/llc_input.h"
#include "core/record/driver/session.h"

#include <llvm/Plugins/PassPlugin.h>

namespace irstep::record {

/// What outlasts one pipeline, so that `--opt` and code generation make one trace.
struct LlcRecording {
  Recorder::MachineFunctions machineCode;
  std::function<void()> printCode;
  std::optional<Plan> plan;
};

struct LlcJob {
  const LlcFlags& flags;
  LlcInput& input;
  llvm::ArrayRef<llvm::PassPlugin> plugins;
  const Session& session;
  /// Gathers the output, from which each function's assembly is cut as it arrives.
  llvm::raw_svector_ostream& output;
  llvm::raw_pwrite_stream* splitDwarf;
  /// Moves `output` to where the user wants it.
  std::function<void()> deliver;
  /// Nothing will take the place of what has been delivered, so it need not wait for the end.
  bool deliversEarly;
  LlcRecording& recording;

  /// Starts the recording, or hands it on to the next pipeline. `printCode` puts in `output` what
  /// `--stop-at` writes.
  Plan& record(Recorder::MachineFunctions machineCode, std::function<void()> printCode) const;
};

/// `--opt`, ahead of one of the others.
llvm::Error runOptPipeline(const LlcJob& job);
/// Code generation, or `-run-pass`. An empty error stands for one that has been reported.
llvm::Error runLegacyPipeline(const LlcJob& job);
/// `-passes` or `-enable-new-pm`.
llvm::Error runNewPipeline(const LlcJob& job);

} // namespace irstep::record
