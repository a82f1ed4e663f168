#pragma once

#include "core/record/options.h"
#include "core/record/recorder.h"

namespace irstep::record {

/// Carries out `--insert` and `--stop-at`.
class Plan {
public:
  /// Runs a pass, or says why it cannot run there. `last` tells that the pipeline will not go on.
  using Insert = llvm::function_ref<llvm::Error(llvm::StringRef pass, bool last)>;

  /// `writeOutput` writes the code as it is when the run stops early.
  Plan(const Options& options, Recorder& recorder, std::function<void()> writeOutput)
      : options_(options), recorder_(recorder), writeOutput_(std::move(writeOutput)) {}

  /// Whether `carryOut` has anything to do after the last step.
  [[nodiscard]] bool isDue() const;
  /// Does not return if the run is to stop, or a pass is refused.
  void carryOut(const PassRun& lastRun, Insert insert);

private:
  [[nodiscard]] bool insertionIsDue() const;
  [[nodiscard]] bool stopsBy(trace::StepNumber step) const {
    return options_.stopAt && *options_.stopAt <= step;
  }

  const Options& options_;
  Recorder& recorder_;
  std::function<void()> writeOutput_;
  std::size_t inserted_ = 0;
  bool inserting_ = false;
};

/// Why a pipeline that is inside a loop or an SCC cannot take a pass and go on.
llvm::Error cannotResume();

} // namespace irstep::record
