#pragma once

#include "core/hunt/check.h"
#include "core/trace/scrub.h"

namespace irstep::hunt {

struct Specimen;

struct Reduced {
  Verdict verdict = Verdict::Unchecked;
  std::string pass;
  /// The command of the test's RUN line.
  std::string run;
  /// The texts of the lit test and of the bug report.
  std::string test;
  std::string report;
  std::uint32_t instructionsBefore = 0;
  std::uint32_t instructionsAfter = 0;
  bool stopped = false;
  /// The stock tool, run on the test, showed the fault.
  bool confirmed = false;
  std::vector<std::string> notes;
};

/// Finds the trace's first fault, and shrinks the pipeline and the input that show it. If the user
/// stops it, it gives the best so far, or no test if it had found no fault yet. `testName` is the
/// name of the test's file; with `.ll`, IR is not turned into MIR. Unless `withSource`, the test
/// and the report have no source text and no folder of the user's. Throws if there is no fault.
Reduced reduce(const trace::Trace& trace, const CheckOptions& options, const std::string& testName,
               bool withSource, const Listener& listener);

/// Runs the stock tool on the specimen, and fills in the command, the test and the report. With
/// `hidden`, they have none of those folders and no source text, and it is that test which is run.
void writeUp(const std::string& program, const Specimen& specimen, const std::string& testName,
             const std::optional<trace::Folders>& hidden, Reduced& result);

} // namespace irstep::hunt
