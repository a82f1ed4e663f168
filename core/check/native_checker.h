#pragma once

#include "core/check/step_checker.h"

namespace llvm {
class MachineFunction;
class Triple;
} // namespace llvm

namespace irstep::check {

/// Holds the functions of an object file for x86-64 or AArch64 against the IR that entered
/// selection.
class NativeChecker {
public:
  /// `object` has all of the module's code. `folder` has the programs that run it.
  NativeChecker(const llvm::Module& module, llvm::StringRef object, std::string folder,
                Settings settings);
  ~NativeChecker();
  NativeChecker(const NativeChecker&) = delete;
  NativeChecker& operator=(const NativeChecker&) = delete;

  static bool canRun(const llvm::Triple& target);

  /// Takes the IR of a function that has just become machine code.
  void enter(const llvm::MachineFunction& function);
  /// Searches for an input on which the object's code is wrong. `hint` is tried first, if it fits.
  Finding check(const llvm::Function& function, llvm::StringRef hint);
  /// Runs one input, or one of our choice if that is empty. The finding has a witness. With
  /// `origins`, the code has marks, and the witness is as `findFirstValue` leaves it.
  llvm::Expected<Finding> run(const llvm::Function& function, llvm::StringRef input,
                              llvm::ArrayRef<std::vector<std::uint32_t>> origins);
  /// Those whose bodies the latest witness runs.
  [[nodiscard]] std::vector<llvm::StringRef> functionsRun() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace irstep::check
