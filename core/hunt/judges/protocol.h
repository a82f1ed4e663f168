#pragma once

#include "core/replay/replay.h"

/// What `check` and `reduce` ask of a replay, and what the replay tells them while it runs.
namespace irstep::hunt {

using report::counted, report::headlineOf, report::placeOf;
using report::Report, report::Row, report::Status, report::Verdict, report::Witness;

enum class Task : std::uint8_t {
  /// Verify each step, and search for an input that shows it wrong.
  Search,
  /// The same for one step, with a witness whatever it shows.
  Show,
  /// Only verify.
  Verify,
};

struct Fault {
  Verdict verdict = Verdict::Unchecked;
  trace::StepNumber step = 0;
  std::optional<trace::UnitId> unit;
  /// The verifier's.
  std::string message;
  /// Of those that several shares send with one step, the lowest is the first.
  std::uint32_t rank = 0;
  /// Of a fault in object code: the other functions that the witness runs, any of which may have
  /// it.
  std::vector<trace::UnitId> callees;
};

/// A difference that cannot be decided. The replay goes on after it.
struct Suspicion {
  trace::StepNumber step = 0;
  std::optional<trace::UnitId> unit;
  Witness witness;
  /// As in `Fault`.
  std::uint32_t rank = 0;
};

struct JudgedRow {
  Row row;
  /// Its fault shows only in a caller, so it may be that of another function which the caller runs.
  bool showsInCaller = false;
};

/// Sent when the replay is done with a step.
struct Event {
  trace::StepNumber step = 0;
  /// Those of machine code that is run come when its function is done.
  std::vector<JudgedRow> rows;
  bool defers = false;
  /// How many functions are done, and their last machine code ran to its end.
  std::uint32_t finalCodeRun = 0;
  /// With the verdict `Unchecked`, the code was invalid before the first step.
  std::optional<Fault> fault;
  std::optional<Witness> witness;
  /// Only the first of a replay is sent.
  std::optional<Suspicion> suspicion;
};

/// Makes of `Request::object` the path of its control, which it has if its MIR was given.
constexpr const char* controlSuffix = ".control";

/// Replays that run side by side all follow every step, and each judges some of the functions.
struct Share {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
  /// For each unit, a guess at the work that it takes.
  std::vector<std::uint32_t> weights;
  /// Functions that may call each other go to one share.
  bool keepsCallsTogether = false;
};

struct Request {
  static constexpr std::string_view topic = "check";
  using Answer = Event;

  Task task = Task::Search;
  /// The first step to judge. The replay ends at the first fault, unless it `goesOn`.
  trace::StepNumber first = 1;
  /// The last one. A replay goes further to learn what becomes of machine code.
  trace::StepNumber last = ~trace::StepNumber{0};
  /// Machine code that differs where the replay ends is wrong, though it is not yet printed.
  bool takesLastForFinal = false;
  /// After a fault in machine code, the other functions are still judged.
  bool goesOn = false;
  /// Whether to verify the code that it is given.
  bool verifyStart = true;
  /// Whether code is invalid that lacks a `dso_local` which its linkage or visibility implies.
  /// Every reader of IR adds that, so it matters only if it stops LLVM's own verifier.
  bool wantsStatedLocality = false;
  /// If set, steps of other passes are only verified.
  std::string onlyPass;
  std::vector<std::string> inputs;
  /// An input to try first on `hintFunction`. It need not fit.
  std::string hint;
  std::string hintFunction;
  /// How many instructions it may run, since a loop may have lost its exit.
  std::uint64_t hintFuel = 0;
  std::uint32_t expectedSteps = 1;
  double effort = 1;
  /// The path of the run's object file, if its code is to be run on a CPU.
  std::string object;
  /// If that has marks: for each, the positions of the IR instructions behind it.
  std::vector<std::vector<std::uint32_t>> origins;
  Share share;
};

IRSTEP_JSON(Fault, verdict, step, unit, message, rank, callees)
IRSTEP_JSON(Suspicion, step, unit, witness, rank)
IRSTEP_JSON(JudgedRow, row, showsInCaller)
IRSTEP_JSON(Share, index, count, weights, keepsCallsTogether)
IRSTEP_JSON(Event, step, rows, defers, finalCodeRun, fault, witness, suspicion)
IRSTEP_JSON(Request, task, first, last, takesLastForFinal, goesOn, verifyStart, wantsStatedLocality,
            onlyPass, inputs, hint, hintFunction, hintFuel, expectedSteps, effort, object, origins,
            share)

extern const replay::Topic checkTopic;

} // namespace irstep::hunt
