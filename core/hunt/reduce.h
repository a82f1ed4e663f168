#pragma once

#include "core/hunt/check.h"
#include "core/trace/scrub.h"

namespace irstep::hunt {

struct Specimen;

using report::Reduced;

/// Finds the trace's first fault, and shrinks the pipeline and the input that show it. If the user
/// stops it, it gives the best so far, or no test if it had found no fault yet. `testName` is the
/// name of the test's file; with `.ll`, IR is not turned into MIR. Unless `withSource`, the test
/// and the report have no source text and no folder of the user's. Throws if there is no fault.
Reduced reduce(const trace::Trace& trace, const CheckOptions& options, const std::string& testName,
               bool withSource, const Watcher& watcher);

/// Runs the stock tool on the specimen, and fills in the command, the test and the report. With
/// `hidden`, they have none of those folders and no source text, and it is that test which is run.
void writeUp(const Specimen& specimen, const std::string& testName,
             const std::optional<trace::Folders>& hidden, Reduced& result);

} // namespace irstep::hunt
