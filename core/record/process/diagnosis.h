#pragma once

#include "core/trace/model.h"

namespace irstep::record {

/// How the process that ran LLVM ended.
struct Outcome {
  enum class Ended : std::uint8_t { ByItself, ByUser, ByTimeout, ByMemoryLimit };
  Ended ended = Ended::ByItself;
  int exitCode = 0;
  int signal = 0;
  /// The limit that was passed, in seconds or megabytes.
  double limit = 0;
  /// Empty if no pass was running.
  std::string pass;
  std::string function;
  std::string log;
};

struct Diagnosis {
  /// Set if a pass did not finish.
  std::optional<trace::Failure> failure;
  trace::Ending ending;
};

/// Puts an outcome into words, with LLVM's own where its log has any.
Diagnosis diagnose(const Outcome& outcome);

} // namespace irstep::record
