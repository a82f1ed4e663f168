#pragma once

#include "core/report/finding.h"
#include "core/trace/model.h"

#include <limits>

/// What `check` and `reduce` ask of a replay, and what the replay tells them while it runs.
namespace irstep::hunt {

enum class Verdict : std::uint8_t { Miscompile, Invalid, Crash, Hang, NoFaultFound, Unchecked };

std::string_view nameOf(Verdict verdict);
inline bool isFault(Verdict verdict) {
  return verdict < Verdict::NoFaultFound;
}

enum class Task : std::uint8_t {
  /// Verify each step, and search for an input that shows it wrong.
  Search,
  /// The same for one step, with a witness whatever it shows.
  Show,
  /// Only verify.
  Verify,
  /// Tell which steps LLVM could leave out, and judge nothing.
  ListOptional,
  /// Judge nothing.
  Pass,
};

struct Request {
  Task task = Task::Search;
  /// The steps to judge. The replay ends after the last, or at the first fault.
  trace::StepNumber first = 1;
  trace::StepNumber last = std::numeric_limits<trace::StepNumber>::max();
  /// Whether to verify the code that the first of them is given.
  bool verifyStart = true;
  std::optional<trace::UnitId> unit;
  /// If set, steps of other passes are only verified.
  std::string onlyPass;
  std::vector<std::string> inputs;
  /// An input to try first on `hintFunction`. It need not fit.
  std::string hint;
  std::string hintFunction;
  /// The replay dies if the hint takes more CPU time, as in a loop that lost its exit. 0 for none.
  std::uint32_t hintMilliseconds = 0;
  std::uint32_t expectedSteps = 1;
  double effort = 1;
  /// If set, the IR after the last step goes there.
  std::string irFile;
  std::string eventFile;
};

enum class Status : std::uint8_t { Ran, Verified, Unchecked, Fault };

std::string_view nameOf(Status status);

/// What came of one function in one step.
struct Row {
  trace::StepNumber step = 0;
  trace::UnitId unit{};
  Status status = Status::Unchecked;
  std::uint32_t inputs = 0;
  /// Why it was not run.
  std::string obstacle;
};

struct Fault {
  Verdict verdict = Verdict::Unchecked;
  trace::StepNumber step = 0;
  std::optional<trace::UnitId> unit;
  /// The verifier's.
  std::string message;
};

/// Sent when the replay is done with a step.
struct Event {
  trace::StepNumber step = 0;
  std::vector<Row> rows;
  /// With the verdict `Unchecked`, the code was invalid before the first step.
  std::optional<Fault> fault;
  std::optional<check::Witness> witness;
  /// The user's input is malformed.
  std::string error;
  /// How often the step asked whether it may run, which is what `-opt-bisect-limit` counts.
  std::uint32_t optionalRuns = 0;
};

/// What makes two faults the same, for a reduction.
struct Signature {
  Verdict verdict = Verdict::Unchecked;
  std::string pass;
  /// The kind of difference, or the message less the names in it.
  std::string kind;
  /// Of a crash. Empty if any will do.
  std::string site;
};

/// What `llvm-reduce`'s test is to do with each candidate.
struct Probe {
  std::string tool;
  std::vector<std::string> flags;
  std::vector<std::string> options;
  std::vector<trace::RuleFile> bankRules;
  std::string directory;
  bool isMir = false;
  double passTimeoutSeconds = 60;
  Signature signature;
  /// The last witness.
  std::string hint;
  std::string hintFunction;
  std::uint32_t hintMilliseconds = 0;
  /// Of the last candidate that had the fault, which is kept in `bestFile`.
  std::uint32_t instructions = 0;
  std::string bestFile;
};

/// Each is one line of text. Reading throws if the line is not what `encode` wrote.
std::string encode(const Request& request);
std::string encode(const Event& event);
std::string encode(const Probe& probe);
Request decodeRequest(std::string_view line);
Event decodeEvent(std::string_view line);
Probe decodeProbe(std::string_view line);

} // namespace irstep::hunt
