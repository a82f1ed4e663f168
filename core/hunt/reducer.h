#pragma once

#include "core/hunt/specimen.h"

namespace irstep::hunt {

/// Runs `llvm-reduce` on inputs for one job, and judges its candidates.
class Reducer {
public:
  explicit Reducer(unsigned jobs) : jobs_(jobs) {}

  struct Round {
    /// The smallest input that had the fault.
    std::string input;
    /// It was not stopped, and `llvm-reduce` did not fail.
    bool isWhole = false;
  };
  /// Goes once through its passes, with a further flag. The result follows from the job
  /// and the probe alone. `watch` is given the size of a candidate with the fault, if one has come.
  Round run(const replay::Job& job, const Probe& probe, const std::string& flag,
            const std::function<void(std::optional<std::uint32_t>)>& watch);

private:
  unsigned jobs_;
  /// It keeps the verdicts, since later rounds have many candidates again.
  replay::TemporaryFolder folder_;
};

/// For the entry of `opt` and `llc`: runs the tool, unless the words are those with which a
/// `Reducer` starts it to judge candidates.
int runToolOrJudge(std::string name, std::span<char* const> words, const replay::Tool& tool);

} // namespace irstep::hunt
