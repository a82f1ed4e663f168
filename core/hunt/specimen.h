#pragma once

#include "core/hunt/judges/protocol.h"

namespace irstep::trace {
IRSTEP_JSON(RuleFile, path, text)
} // namespace irstep::trace

namespace irstep::replay {
IRSTEP_JSON(Job, tool, flags, options, format, bankRules, passTimeoutSeconds, directory)
} // namespace irstep::replay

namespace irstep::hunt {

/// What makes two faults the same, for a reduction.
struct Signature {
  Verdict verdict = Verdict::Unchecked;
  std::string pass;
  /// The kind of difference, or the message less the names in it.
  std::string kind;
  /// Of a crash. Empty if any will do.
  std::string site;
  /// It shows in a CPU's object code, and `pass` is the printer.
  bool inObject = false;
};

/// What a candidate has to show, and how to look for it.
struct Probe {
  Signature signature;
  /// The last witness, as in `Request`.
  std::string hint;
  std::string hintFunction;
  std::uint64_t hintFuel = 0;
  /// If not 0, machine code of that function has to be wrong by this step of the pass.
  trace::StepNumber step = 0;
};

IRSTEP_JSON(Signature, verdict, pass, kind, site, inObject)
IRSTEP_JSON(Probe, signature, hint, hintFunction, hintFuel, step)

/// A command and an input that show a fault.
struct Specimen {
  replay::Job job;
  /// Of that job, at least as far as the fault.
  trace::Trace trace;
  Fault fault;
  std::optional<report::Witness> witness;

  [[nodiscard]] const trace::Step& step() const { return trace.steps()[fault.step]; }
  /// Empty if the fault is in no one function.
  [[nodiscard]] std::string function() const;
  [[nodiscard]] bool isInMachineCode() const;
  /// The fault shows in a CPU's object code, so its step is the printer's, whichever made it.
  [[nodiscard]] bool isInObject() const;
  /// In the input.
  [[nodiscard]] std::uint32_t instructions() const;
  [[nodiscard]] Signature signature() const;
};

/// Runs the job, and gives it back if its first fault has the probe's signature. Only the passes
/// of that name are interpreted.
std::optional<Specimen> reproduce(replay::Job job, const Probe& probe);

/// A message without the names and numbers that change as the code shrinks.
std::string gistOf(std::string_view message);

/// The innermost frame of LLVM's stack dump that is no part of raising the signal, as its file and
/// its place in the page, which address randomization leaves alone. Empty if there is none.
std::string crashSiteIn(std::string_view log);

} // namespace irstep::hunt
