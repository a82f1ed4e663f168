#pragma once

#include "core/decision/observer.h"
#include "core/record/explain/own_passes.h"
#include "core/record/pipeline/plan.h"

namespace irstep::record {

/// What a driver is given besides the stock flags.
struct Session {
  const Options& options;
  OwnPasses& own;
  /// Null if the command has none of our flags.
  Recorder* recorder;

  /// Writes step 0, and from then on records remarks if they are wanted.
  void startRecording(llvm::Module& module, Recorder::MachineFunctions machineFunctions = {}) const;
};

/// The part of a tool that runs LLVM, with `main`'s arguments less our flags.
using Driver = std::function<int(int argc, char** argv, const Session& session)>;

/// Attaches the listener that `--answer` names.
using Listen = void (*)(const Session& session);

/// Runs `opt` or `llc`: bare if `words` has none of our flags, and else under a supervisor.
int runTool(std::string_view tool, std::span<char* const> words, decision::PassTable passes,
            const Driver& driver, decision::ObserverTable observers = {}, Listen listen = nullptr);

} // namespace irstep::record
