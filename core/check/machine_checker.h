#pragma once

#include "core/check/step_checker.h"
#include "core/report/walk.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace irstep::check {

/// What running one state of a machine function showed.
struct StateFinding {
  /// That made the state.
  std::uint32_t step = 0;
  Finding finding;
};

/// Keeps each state of AMDGPU machine functions, and holds them against the IR that entered
/// selection, or against the machine code that was given.
///
/// A state may be right only once a later pass has run, so a difference is a fault only if the last
/// state has it too. That is known when the function is done.
class MachineChecker {
public:
  MachineChecker(const llvm::Module& module, Settings settings);
  ~MachineChecker();
  MachineChecker(const MachineChecker&) = delete;
  MachineChecker& operator=(const MachineChecker&) = delete;

  static bool canRun(const llvm::MachineFunction& function);

  /// In place of `add`, once, for a function that another checker judges. Both then lay out the
  /// module alike.
  void follow(const llvm::Function& function);
  /// At step 0, the code is the input. To be walked, it has to be `named`.
  void add(const llvm::MachineFunction& function, std::uint32_t step, bool named = false);
  struct Scope {
    /// Earlier states only tell whether a later one is the first at fault.
    std::uint32_t firstStep = 0;
    /// The last finding has a witness, whatever it shows.
    bool shows = false;
    /// An input to try first. It need not fit.
    llvm::StringRef hint;
    /// Only a fault is of interest, and not which other states run.
    bool seeksFault = false;
    /// Later states get no finding.
    std::uint32_t lastStep = ~std::uint32_t{0};
    /// No pass is to come that could make a wrong state right.
    bool isFinal = true;
    /// The most that the hint may run, since a loop may have lost its exit.
    std::uint64_t hintFuel = ~std::uint64_t{0};
  };
  /// Gives a finding for each state in order, and keeps only the last, for callers. Fails if an
  /// input that is to be shown does not fit.
  llvm::Expected<std::vector<StateFinding>> conclude(const llvm::Function& function,
                                                     const Scope& scope);
  /// As that, with nothing judged.
  void close(const llvm::Function& function);

  /// Of the latest state, on one input.
  Relation relationOn(const llvm::Function& function, llvm::StringRef input);

  /// As in `hunt::WalkQuestion`.
  struct Route {
    llvm::StringRef input;
    bool compares = false;
    std::optional<std::uint64_t> first;
    std::uint64_t count = 0;
  };
  /// Runs the latest state. Fails if the input does not fit.
  llvm::Expected<report::Walks> walk(const llvm::Function& function, const Route& route);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace irstep::check
