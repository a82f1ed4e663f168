#pragma once

#include "core/check/step_checker.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBufferRef.h>
#include <llvm/Support/SourceMgr.h>

#include <gtest/gtest.h>

namespace irstep::check {

/// A module that a made-up step turns from one text into another.
class MadeUpStep {
public:
  /// In `text`, `[[old|new]]` marks what the step changes.
  explicit MadeUpStep(llvm::StringRef text, Settings settings = {.effort = 0.02}) {
    load(sideOf(text, false));
    checker_ = std::make_unique<StepChecker>(module_, std::move(settings));
    module_.dropAllReferences();
    for (llvm::GlobalValue& global : llvm::make_early_inc_range(module_.global_values())) {
      global.removeDeadConstantUsers();
      global.eraseFromParent();
    }
    load(sideOf(text, true));
    for (llvm::Function& function : module_)
      if (!function.isDeclaration())
        functions_.push_back(&function);
  }

  /// A step with a pass is interprocedural.
  llvm::Expected<std::vector<Finding>> check(llvm::StringRef only, llvm::StringRef pass = "") {
    return checker_->check({functions_, true, !pass.empty(), pass}, only);
  }
  Finding find(llvm::StringRef function = "f", llvm::StringRef pass = "") {
    return llvm::cantFail(check(function, pass)).at(0);
  }
  llvm::Expected<Finding> run(llvm::StringRef input) {
    return checker_->run({functions_, true}, "f", input);
  }

private:
  static std::string sideOf(llvm::StringRef text, bool after) {
    std::string side;
    while (!text.empty()) {
      const auto [same, rest] = text.split("[[");
      const auto [choice, next] = rest.split("]]");
      side += same;
      side += after ? choice.split('|').second : choice.split('|').first;
      text = next;
    }
    return side;
  }

  void load(const std::string& text) {
    llvm::SMDiagnostic error;
    if (llvm::parseAssemblyInto(llvm::MemoryBufferRef(text, "test"), &module_, nullptr, error))
      throw std::invalid_argument(error.getMessage().str() + ": " + error.getLineContents().str());
    if (llvm::verifyModule(module_, &llvm::errs()))
      throw std::invalid_argument("the module does not verify");
  }

  llvm::LLVMContext context_;
  llvm::Module module_{"test", context_};
  std::unique_ptr<StepChecker> checker_;
  std::vector<llvm::Function*> functions_;
};

/// The kind of fault that the step has, or "clean", or its doubt, or why it was not checked. The
/// input of a fault must show the same fault when it is read back.
inline std::string verdictOn(llvm::StringRef text, llvm::StringRef pass = "") {
  const Finding finding = MadeUpStep(text).find("f", pass);
  if (!finding.witness)
    return finding.inputsCompared != 0 ? "clean" : finding.obstacle;
  const Finding again =
      MadeUpStep(text, {.inputs = {finding.witness->input}, .effort = 0}).find("f", pass);
  EXPECT_EQ(again.witness.value_or(Witness()).summary, finding.witness->summary)
      << finding.witness->input;
  return finding.witness->relation == Relation::Suspect ? "suspect: " + finding.witness->doubt
                                                        : finding.witness->kind;
}

constexpr const char* undefined = "undefined-behaviour";

} // namespace irstep::check
