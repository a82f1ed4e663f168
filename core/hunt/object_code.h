#pragma once

#include "core/hunt/judges/protocol.h"

/// A CPU's machine code is run only once it is an object file, which takes a compilation of its
/// own.
namespace irstep::hunt {

replay::Job asObject(replay::Job job);

/// Of a job that runs one pass on MIR, it is that of the back end from this pass on. Beside it then
/// lies a control, without the pass.
class ObjectCode {
public:
  explicit ObjectCode(const replay::Job& job);
  /// For `Request::object`. Empty if LLVM made none.
  [[nodiscard]] const std::string& path() const { return path_; }

private:
  replay::TemporaryFolder folder_;
  std::string path_;
};

/// Whether the run printed code for a CPU whose code can be run.
bool printsCpuCode(const trace::Trace& trace);
/// Whether it ran one pass on the MIR of such a CPU.
bool runsLoneCpuPass(const trace::Trace& trace);
/// The step that printed a function, if any did.
std::optional<trace::StepNumber> printingOf(const trace::Trace& trace, trace::UnitId unit);

/// Those that made or changed its machine code.
std::vector<trace::StepNumber> machineStepsOf(const trace::Trace& trace, trace::UnitId unit);
/// Those of all the functions that the witness of a fault runs.
std::vector<trace::StepNumber> stepsBehind(const trace::Trace& trace, const Fault& fault);
/// How the object code of the `other` job stands to the IR that the trace's own `job` selected.
report::Relation relationOfObject(const trace::Trace& trace, const replay::Job& job,
                                  const replay::Job& other, trace::UnitId unit,
                                  const Witness& witness);

/// The steps that may have made a function's object code wrong.
struct Suspects {
  /// In order, and at least one.
  std::vector<trace::StepNumber> steps;
  /// Whole sentences on what singles them out.
  std::string evidence;
};

/// Compiles in other ways, and runs the witness on each result.
Suspects suspectsOf(const trace::Trace& trace, const replay::Job& job, const Fault& fault,
                    const Witness& witness, const std::function<void()>& onTry);

} // namespace irstep::hunt
