#pragma once

#include "core/record/explain/own_passes.h"
#include "core/record/recorder.h"

namespace irstep::record {

/// Explains stock steps: runs our twin on a copy of the function before the stock pass runs, and
/// compares the two results after.
class Explainer : public Listener {
public:
  Explainer(OwnPasses& passes, const Options& options, Recorder& recorder, Activity& activity);
  ~Explainer() override;
  Explainer(const Explainer&) = delete;
  Explainer& operator=(const Explainer&) = delete;

  void beforePass(const PassRun& run) override;
  void afterPass(const PassRun& run) override;

private:
  struct Trial;

  [[nodiscard]] std::string earlierFailure() const;
  void tryOnIr(llvm::Function& function, llvm::StringRef stockPass);
  void tryOnMachineCode(llvm::Function& function);
  void judgeIr();
  void judgeMachineCode();

  OwnPasses& passes_;
  const Options& options_;
  Recorder& recorder_;
  Activity& activity_;
  std::uint32_t trials_ = 0;
  std::unique_ptr<Trial> trial_;
};

} // namespace irstep::record
