#include "core/check/step_checker.h"

#include <llvm/IR/Function.h>

namespace irstep::check {

struct StepChecker::State {};

StepChecker::StepChecker(const llvm::Module& /*module*/, Settings /*settings*/) {}
StepChecker::~StepChecker() = default;

llvm::Expected<std::vector<Finding>> StepChecker::check(const Change& change,
                                                        llvm::StringRef only) {
  std::vector<Finding> findings;
  for (const llvm::Function* function : change.functions)
    if (only.empty() || function->getName() == only)
      findings.push_back({.function = function->getName().str(), .obstacle = "no interpreter"});
  return findings;
}

llvm::Expected<Finding> StepChecker::run(const Change& /*change*/, llvm::StringRef function,
                                         llvm::StringRef /*input*/) {
  return Finding{.function = function.str(),
                 .obstacle = "no interpreter",
                 .witness =
                     Witness{.entry = function.str(), .summary = "There is no interpreter."}};
}

void StepChecker::accept(const Change& /*change*/) {}

} // namespace irstep::check
