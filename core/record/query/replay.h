#pragma once

#include "core/record/process/subprocess.h"
#include "core/trace/trace.h"

namespace irstep::record {

/// A run of `opt` or `llc` that holds all that it reads.
struct Job {
  std::string tool;
  /// The stock tool's, without the input, its language and the output.
  std::vector<std::string> flags;
  /// Ours, without those that name files, and without the time limit.
  std::vector<std::string> options;
  std::string input;
  trace::InputFormat format = trace::InputFormat::Ir;
  std::vector<trace::RuleFile> bankRules;
  std::vector<trace::Edit> edits;
  double passTimeoutSeconds = 60;
  /// Where it runs; empty for here.
  std::string directory;
  /// The stored flags that were left out.
  std::vector<std::string> withheld;
  /// Whether inline assembly gets the files that it includes.
  bool readsIncludes = false;
};

/// Empty if the trace can be replayed.
std::string whyNoReplay(const trace::Trace& trace);

/// The trace's command on the trace's own copy of the input. Unless the user `trusts` the trace,
/// flags that `trace::vet` withholds are left out, as is what inline assembly includes. The time
/// limit is such that each step that finished will do so again. Throws if the trace cannot be
/// replayed.
Job jobOf(const trace::Trace& trace, bool trusts = false);

/// Runs a job with `program`, which is `irstep-cli`, in a temporary folder.
class Replay {
public:
  Replay(std::string program, const Job& job);

  [[nodiscard]] const TemporaryFolder& folder() const { return folder_; }

  /// `flags` go ahead of the job's. What the tool writes goes to the file `output`.
  Exit run(std::span<const std::string> flags, const std::string& output);
  /// The same, for its trace. Throws `Stopped` if the user stopped it.
  trace::Trace record(std::vector<std::string> flags, std::function<void()> watch = {});

private:
  Exit run(std::span<const std::string> flags, Launch launch);

  std::string program_;
  const Job& job_;
  TemporaryFolder folder_;
  std::string input_;
  std::vector<std::string> files_;
};

class Stopped : public std::runtime_error {
public:
  Stopped() : std::runtime_error("stopped") {}
};

/// Empty if the replay took the trace's steps up to `last`, each changed the same functions, and
/// the code is then the same. Else what went otherwise, and the likely cause.
std::string differenceOf(const trace::Trace& trace, const trace::Trace& replay,
                         trace::StepNumber last, const Job& job);

/// The answer to a query: a last step, added to a replay, whose decisions hold the data.
struct Answer {
  trace::Trace replay;
  /// The same text as the original trace has, with the identities that the decisions use.
  trace::Snapshot state;

  [[nodiscard]] std::span<const trace::Decision> rows() const {
    return replay.decisions(replay.steps().size() - 1);
  }
};

/// Replays the trace for an answer, which counts only if the replay gives the function just as the
/// trace has it after `step`, where it must exist. Throws an error that names the cause.
Answer ask(const std::string& program, const trace::Trace& trace, trace::StepNumber step,
           trace::UnitId unit, std::string_view topic);

} // namespace irstep::record
