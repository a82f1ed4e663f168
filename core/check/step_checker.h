#pragma once

#include "core/report/finding.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <memory>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace irstep::check {

struct Settings {
  /// The user's inputs, as `--input` takes them. They are tried before our own.
  std::vector<std::string> inputs;
  /// How many steps will be checked, which sets how long each is searched. Effort is counted in
  /// instructions run and never in time, so that a check can be repeated.
  std::uint32_t expectedSteps = 1;
  /// Multiplies that effort.
  double effort = 1;
  std::uint64_t seed = 0;
};

/// The changes of one function take turns among so many strands. A search starts from the inputs
/// that earlier ones of its strand have left, and from nothing else, so strands can be judged apart
/// with the same findings. There are several only where each search is long.
unsigned strandsFor(std::uint32_t expectedSteps);

/// An input to try first. It need not fit.
struct Hint {
  std::string input;
  /// That a step has to change.
  std::string function;
  std::uint64_t fuel = 0;
};

/// Which functions of a change are judged.
using Choice = llvm::function_ref<bool(const llvm::Function& function, unsigned strand)>;

/// What a step did to the module.
struct Change {
  /// The functions with a body that it changed or created, and that still exist.
  llvm::ArrayRef<llvm::Function*> functions;
  /// It changed or deleted a global or a declaration, or deleted a function.
  bool globals = false;
  /// The pass ran on the module or an SCC, so it may rely on what it knows of callers.
  bool interprocedural = false;
  llvm::StringRef pass;
  /// It is one of the back end's, after which nothing is inlined.
  bool inBackEnd = false;
};

/// Keeps its own copy of a module as it was, and judges each change to the module against it.
/// It leaves the module, and what passes will do to it, as they are.
class StepChecker {
public:
  StepChecker(const llvm::Module& module, Settings settings, Hint hint = {});
  ~StepChecker();
  StepChecker(const StepChecker&) = delete;
  StepChecker& operator=(const StepChecker&) = delete;

  /// Searches for an input on which the module does not refine the copy, and then accepts the
  /// change. The module must verify. If `only` is set, the effort is all for that function. Fails
  /// if an input of the user's is malformed.
  llvm::Expected<std::vector<Finding>> check(const Change& change, llvm::StringRef only = {},
                                             Choice chooses = nullptr);
  /// Runs both versions of `function` on `input`, or on one of our choice if that is empty, and
  /// then accepts the change. The finding has a witness.
  llvm::Expected<Finding> run(const Change& change, llvm::StringRef function,
                              llvm::StringRef input);
  /// Brings the copy up to date without judging.
  void accept(const Change& change);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace irstep::check
