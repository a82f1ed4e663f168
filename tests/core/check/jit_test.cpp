#include "core/check/step_checker.h"
#include "tests/core/check/jit_programs.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

#include <gtest/gtest.h>

#include <cstdlib>

namespace irstep::check {
namespace {

class Jit : public testing::Test {
protected:
  void SetUp() override {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    auto machine = llvm::cantFail(llvm::orc::JITTargetMachineBuilder::detectHost());
    machine.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
    jit_ = llvm::cantFail(llvm::orc::LLJITBuilder().setJITTargetMachineBuilder(machine).create());
  }

  std::unique_ptr<llvm::Module> parse(const std::string& text, llvm::LLVMContext& context) const {
    llvm::SMDiagnostic error;
    auto module = llvm::parseAssemblyString(text, error, context);
    if (!module || llvm::verifyModule(*module, &llvm::errs()))
      throw std::runtime_error(error.getMessage().str() + "\n" + text);
    module->setDataLayout(jit_->getDataLayout());
    return module;
  }

  std::string compiled(const std::string& text) {
    auto context = std::make_unique<llvm::LLVMContext>();
    auto module = parse(text, *context);
    const auto tracker = jit_->getMainJITDylib().createResourceTracker();
    llvm::cantFail(jit_->addIRModule(tracker, {std::move(module), std::move(context)}));
    const std::int64_t result = llvm::cantFail(jit_->lookup("entry")).toPtr<std::int64_t()>()();
    llvm::cantFail(tracker->remove());
    return "returns " + std::to_string(result);
  }

  /// The outcomes of the covering run and of the concrete one.
  std::pair<std::string, std::string> interpreted(const std::string& text) const {
    llvm::LLVMContext context;
    const auto module = parse(text, context);
    llvm::Function* entry = module->getFunction("entry");
    StepChecker checker(*module, {});
    const Finding finding = llvm::cantFail(checker.run({.functions = entry}, "entry", ""));
    return {finding.witness->before.outcome, finding.witness->after.outcome};
  }

private:
  std::unique_ptr<llvm::orc::LLJIT> jit_;
};

TEST_F(Jit, AgreesWithTheInterpreter) {
  const char* wanted = std::getenv("IRSTEP_JIT_PROGRAMS");
  const std::uint64_t programs = wanted ? std::stoull(wanted) : 25;
  for (std::uint64_t seed = 0; seed < programs; ++seed) {
    const std::string text = wellDefinedProgram(seed);
    const std::string expected = compiled(text);
    EXPECT_EQ(interpreted(text), std::pair(expected, expected)) << "seed " << seed << "\n" << text;
  }
}

TEST_F(Jit, DisagreesAboutAPlantedDifference) {
  for (const auto& [right, wrong] :
       {std::pair{"= fsub ", "= fadd "}, {"= sext ", "= zext "}, {"@llvm.ctlz", "@llvm.cttz"}}) {
    bool noticed = false;
    for (std::uint64_t seed = 0; seed < 100 && !noticed; ++seed) {
      std::string text = wellDefinedProgram(seed);
      const std::size_t at = text.find(right);
      if (at == std::string::npos)
        continue;
      const std::string expected = compiled(text);
      ASSERT_EQ(interpreted(text).first, expected);
      noticed = interpreted(text.replace(at, std::strlen(right), wrong)).first != expected;
    }
    EXPECT_TRUE(noticed) << wrong << "in place of " << right;
  }
}

} // namespace
} // namespace irstep::check
