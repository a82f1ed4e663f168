#pragma once

#include "core/record/process/options.h"
#include "core/replay/channel.h"
#include "core/replay/subprocess.h"
#include "core/trace/trace.h"

namespace irstep::record {
class Listener;
struct Session;
} // namespace irstep::record

/// Runs a trace again with a listener, which sends back typed answers.
namespace irstep::replay {

using record::Extent;

/// What a replay can be asked about. `topicOf` makes one.
struct Topic {
  std::string_view name;
  record::Listener* (*makeListener)(const record::Session& session);
};

/// In the replay: attaches the listener of the topic that `--answer` names.
void listen(const record::Session& session, std::span<const Topic* const> topics);

/// A run of `opt` or `llc` that holds all that it reads.
struct Job {
  std::string tool;
  /// The stock tool's, without the input, its language and the output.
  std::vector<std::string> flags;
  /// Ours, without those that name files, and without the time limit.
  std::vector<std::string> options;
  std::string input;
  /// The module's name, which some passes put in the code; empty for that of standard input.
  std::string inputName;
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
  /// Added to ours.
  std::vector<std::pair<std::string, std::string>> environment;
  /// Settings for glibc's allocator, to give LLVM's objects other addresses; empty for none.
  std::string allocator;
};

/// Empty if the trace can be replayed.
std::string whyNoReplay(const trace::Trace& trace);

/// The trace's command on the trace's own copy of the input. Unless the user `trusts` the trace,
/// flags that `trace::vet` withholds are left out, as is what inline assembly includes. The time
/// limit is such that each step that finished will do so again. Throws if the trace cannot be
/// replayed.
Job jobOf(const trace::Trace& trace, bool trusts = false);

struct Replayed {
  trace::Trace trace;
  /// Whether the listener came to its end, and if it refused, why.
  bool concluded = false;
  std::string error;
};

/// The entry of `opt` or `llc`, given the words after the tool's name.
using Tool = std::function<int(std::span<char* const>)>;

/// From now on, a job of that tool runs in a copy of this process, which saves loading LLVM again.
/// This process must have only one thread, and must not have run the tool itself.
void runInCopies(std::string name, Tool tool);

/// Runs a job with the running program, which is `irstep-cli`, in a temporary folder.
class Replay {
public:
  explicit Replay(const Job& job);

  [[nodiscard]] const TemporaryFolder& folder() const { return folder_; }
  /// Called many times a second during `ask`. What it throws ends the replay.
  std::function<void()> watch = [] {};

  /// `flags` go ahead of the job's. What the tool writes goes to the file `output`.
  Exit run(std::span<const std::string> flags, const std::string& output);
  /// Hands each answer to `take` while the replay runs. Throws `Stopped` if the user stopped it.
  template <typename Question, typename Take>
  Replayed ask(const Extent& extent, const Question& question, Take take,
               std::vector<std::string> flags = {}) {
    Json asked;
    if constexpr (!std::is_empty_v<Question>)
      asked = question;
    return exchange(extent, Question::topic, asked, std::move(flags),
                    [&](const Json& answer) { take(answer.get<typename Question::Answer>()); });
  }

private:
  Replayed exchange(const Extent& extent, std::string_view topic, const Json& question,
                    std::vector<std::string> flags, const std::function<void(const Json&)>& take);
  Exit run(std::span<const std::string> flags, Launch launch);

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

/// Whether both show the same code for a unit after a step. Assembly is not compared.
bool haveSameText(const trace::Trace& left, const trace::Trace& right, trace::UnitId unit,
                  trace::StepNumber step);

/// Whether both finished the same passes, up to `last`.
bool tookSameSteps(const trace::Trace& left, const trace::Trace& right, trace::StepNumber last);

/// The first step up to `last` after which the code differs, of two that took the same steps.
std::optional<trace::StepNumber> partingOf(const trace::Trace& left, const trace::Trace& right,
                                           trace::StepNumber last);

/// The function as a replay has it after a step, with the identities that its answers use. Throws
/// an error that names the cause, unless its text is as the trace has it.
trace::Snapshot requireSameState(const trace::Trace& trace, const Replayed& replayed,
                                 trace::UnitId unit, trace::StepNumber step);

template <typename Answer>
struct Answers {
  std::vector<Answer> rows;
  Replayed replayed;
  /// As `requireSameState` gives it.
  trace::Snapshot state;
};

/// Asks about a function as it is after `step`, where it must exist. Throws if there is no answer.
template <typename Question, typename Answer = typename Question::Answer>
Answers<Answer> query(const trace::Trace& trace, trace::StepNumber step, trace::UnitId unit,
                      const Question& question, bool trusts = false) {
  catchStopSignals();
  Answers<Answer> answers;
  // The first step with this state is the soonest reached, and LLVM still has the function there.
  answers.replayed = Replay(jobOf(trace, trusts))
                         .ask({trace.revisionAt(unit, step)->step, unit}, question,
                              [&](Answer row) { answers.rows.push_back(std::move(row)); });
  answers.state = requireSameState(trace, answers.replayed, unit, step);
  if (!answers.replayed.error.empty())
    throw std::runtime_error(answers.replayed.error);
  return answers;
}

} // namespace irstep::replay
