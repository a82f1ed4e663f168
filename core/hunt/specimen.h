#pragma once

#include "core/hunt/protocol.h"
#include "core/record/query/replay.h"

namespace irstep::hunt {

/// A command and an input that show a fault.
struct Specimen {
  record::Job job;
  /// Of that job, at least as far as the fault.
  trace::Trace trace;
  Fault fault;
  std::optional<check::Witness> witness;

  [[nodiscard]] const trace::Step& step() const { return trace.steps()[fault.step]; }
  /// Empty if the fault is in no one function.
  [[nodiscard]] std::string function() const;
  [[nodiscard]] bool isInMachineCode() const;
  /// In the input.
  [[nodiscard]] std::uint32_t instructions() const;
  [[nodiscard]] Signature signature() const;
};

/// Runs the job, and gives it back if its first fault has the probe's signature. Only the passes
/// of that name are interpreted. Of the probe, only the signature and the hint are used.
std::optional<Specimen> reproduce(const std::string& program, record::Job job, const Probe& probe);

/// The test that `llvm-reduce` runs: whether the candidate has the fault that the `Probe` in
/// `probeFile` describes. If so, it is kept as the best so far, and the probe gets its witness.
bool isInteresting(const std::string& program, const std::string& probeFile,
                   const std::string& candidate);

/// A message without the names and numbers that change as the code shrinks.
std::string gistOf(std::string_view message);

/// The innermost frame of LLVM's stack dump that is no part of raising the signal, as its file and
/// its place in the page, which address randomization leaves alone. Empty if there is none.
std::string crashSiteIn(std::string_view log);

} // namespace irstep::hunt
