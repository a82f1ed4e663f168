#pragma once

#include "core/record/pipeline/edit.h"
#include "core/record/process/options.h"

namespace irstep::record {

/// Carries out `--insert`, `--skip`, `--replace` and `--stop-at`.
class Plan : Listener {
public:
  /// Runs a pass, or says why it cannot run there. `last` tells that the pipeline will not go on.
  using Insert = llvm::function_ref<llvm::Error(llvm::StringRef pass, bool last)>;
  /// Applies an edit and brings the pipeline's analyses up to date, or says why it cannot.
  using Replace = llvm::function_ref<llvm::Error(const trace::Edit& edit, bool last)>;

  /// `writeOutput` writes the code as it is when the run stops early.
  Plan(const Options& options, Recorder& recorder, std::function<void()> writeOutput);
  ~Plan() override { recorder_.forget(*this); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// Whether `carryOut` has anything to do after the last step.
  [[nodiscard]] bool isDue() const;
  /// Does not return if the run is to stop, or a pass is refused.
  void carryOut(const PassRun& lastRun, Insert insert, Replace replace = {});
  /// Only the edits, of all that `carryOut` does.
  void applyEdits(const PassRun& lastRun, Replace replace);

  [[nodiscard]] bool skipsAny() const { return !options_.skips.empty(); }
  [[nodiscard]] bool skipsNextStep() const;
  [[noreturn]] void refuseToSkip(const PassRun& run, llvm::StringRef why) const;
  /// The pipeline is through. Does not return if it never came to a step that a flag names.
  void finish() const;

private:
  void afterPass(const PassRun& run) override;
  [[nodiscard]] bool insertionIsDue() const;
  [[nodiscard]] bool editIsDue() const;
  [[nodiscard]] bool stopsBy(trace::StepNumber step) const {
    return options_.stopAt && *options_.stopAt <= step;
  }

  const Options& options_;
  Recorder& recorder_;
  std::function<void()> writeOutput_;
  std::size_t inserted_ = 0;
  std::size_t edited_ = 0;
  bool busy_ = false;
};

/// Why a pipeline that is inside a loop or an SCC cannot take a pass and go on.
llvm::Error cannotResume();

} // namespace irstep::record
