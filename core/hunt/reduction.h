#pragma once

#include "core/hunt/check.h"
#include "core/hunt/reducer.h"

namespace irstep::hunt {

/// The smallest specimen so far. It is replaced only by one that has shown the same fault, so the
/// work can stop at any time. Each method throws `replay::Stopped` if the user stops it.
class Reduction {
public:
  Reduction(Specimen specimen, unsigned jobs, const Watcher& watcher);

  [[nodiscard]] const Specimen& best() const { return best_; }

  /// Takes the job if it shows the fault.
  bool attempt(replay::Job job);
  void tell(const std::string& activity) const;

  /// Learns where a crash is. Throws if a crash does not happen again.
  void findCrashSite();
  /// Leaves out the other functions, which is much quicker than `llvm-reduce` finding them.
  void extractFunction();
  /// Runs `llvm-reduce`, and tells whether it ran to its end.
  bool shrinkInput();

private:
  void makeText();
  /// None if what `llvm-reduce` left has lost the fault under the full time limit, and else whether
  /// it ran to its end.
  std::optional<bool> runReducer(const std::string& flag, double passTimeoutSeconds);
  void pinArguments();
  void takeHint();

  Specimen best_;
  const Watcher& watcher_;
  Reducer reducer_;
  Probe probe_;
  std::uint32_t instructionsBefore_;
  std::uint32_t instructions_;
};

/// Turns `llc --opt` into the one stock tool that has the fault. Throws if neither has it alone.
void chooseHalf(Reduction& reduction);
/// Tries the guilty pass alone, on the code that it was given.
bool isolatePass(Reduction& reduction);
/// Leaves out passes, and runs the first ones ahead of time. What stays matters through more than
/// the code that it leaves, as a stale analysis does.
void dropPasses(Reduction& reduction);
void dropFlags(Reduction& reduction);

} // namespace irstep::hunt
