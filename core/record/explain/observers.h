#pragma once

#include "core/decision/observer.h"
#include "core/record/process/options.h"
#include "core/record/recorder.h"

namespace irstep::record {

/// Keeps a copy of a machine function from before a pass, and shows both sides to the observer of
/// that pass.
class Observers : public Listener {
public:
  Observers(decision::ObserverTable table, const Options& options, Recorder& recorder,
            Activity& activity);

  void beforePass(const PassRun& run) override;
  void afterPass(const PassRun& run) override;

private:
  void report(const llvm::MachineFunction& after);

  const Options& options_;
  Recorder& recorder_;
  Activity& activity_;
  llvm::StringMap<const decision::Observer*> byPass_;
  std::uint32_t trial_;

  const decision::Observer* current_ = nullptr;
  std::unique_ptr<llvm::MachineFunction> before_;
  /// Of the instructions in `before_`.
  llvm::DenseMap<const llvm::MachineInstr*, trace::ItemId> identities_;
};

} // namespace irstep::record
