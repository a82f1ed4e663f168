#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace irstep::report {

/// An argument, a global or a buffer, and what it holds when the run starts.
struct InputValue {
  /// Such as `%word` or `@table`.
  std::string name;
  std::string value;
};

/// What one instruction or argument gave in a run.
struct LineValue {
  /// The position among the function's instructions, from 0, debug records apart. None for an
  /// argument.
  std::optional<std::uint32_t> instruction;
  /// Such as `%sum`; empty if the instruction has no result.
  std::string name;
  /// The result, or what a store, a branch or a return did. At the first difference it is that of
  /// the round in which the runs part, and else that of the last round.
  std::string value;
  /// How often it ran.
  std::uint64_t count = 1;
  /// The values of its first few rounds, if it ran more than once.
  std::vector<std::string> rounds;
  /// Here the two runs first part.
  bool firstDifference = false;
  /// From 1, as `show` counts; an argument is on the `define` line. `locate` fills it in.
  std::optional<std::uint32_t> line;
};

/// One function, run on one input.
struct RunAccount {
  /// Such as "returns 24" or "undefined behaviour: branch on poison".
  std::string outcome;
  /// Of the function that the step changed, which need not be the one that was called.
  std::vector<LineValue> values;
};

enum class Relation : std::uint8_t {
  /// The code after the step does what the code before it allows.
  Refines,
  Differs,
  /// The original is undefined on this input, is free to do either, or could not be run.
  ProvesNothing,
  /// They differ, in something that rests on what is not modelled.
  Suspect,
};

/// The code before and after a step, run on the same input.
struct Witness {
  /// The function that was called.
  std::string entry;
  /// The whole input, as `--input` takes it.
  std::string input;
  std::vector<InputValue> inputs;
  Relation relation = Relation::ProvesNothing;
  /// One sentence: what differs, or why the input proves nothing.
  std::string summary;
  /// What kind of difference it is, in a fixed word: `return-value`, `poison`, `memory`, `call`,
  /// `undefined-behaviour` or `no-return`. Empty unless the runs differ.
  std::string kind;
  /// What a suspect difference rests on, such as "an intrinsic that is not modelled".
  std::string doubt;
  RunAccount before;
  RunAccount after;
};

/// What running one function before and after one step showed.
struct Finding {
  std::string function;
  std::uint32_t inputsTried = 0;
  /// Inputs on which both versions ran to the end. With none, the step is unchecked.
  std::uint32_t inputsCompared = 0;
  /// Why no input could be compared, in a few words that are the same for all steps with that
  /// cause, such as "inline assembly".
  std::string obstacle;
  /// Set if the step is at fault or suspect, or if a run was asked for.
  std::optional<Witness> witness;
};

} // namespace irstep::report

namespace irstep::check {
using report::Finding, report::InputValue, report::LineValue, report::Relation, report::RunAccount,
    report::Witness;
} // namespace irstep::check
