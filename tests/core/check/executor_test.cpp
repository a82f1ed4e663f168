#include "core/check/ir/interpreter.h"
#include "core/check/judge/witness.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

#include <gtest/gtest.h>

namespace irstep::check {
namespace {

/// Code that is no IR: it stores its second argument through its first, and returns that argument.
struct Compiled : Executor {
  void run(const Symbol& entry, World& world, const Request&, Observation& seen) override {
    const auto argument = [&](unsigned index) {
      return world.draw(Place::ofArgument(index), *entry.after->function->getArg(index)->getType(),
                        nullptr, true);
    };
    const Lane pointer = argument(0);
    const std::uint8_t byte = wordOf(argument(1));
    Object& buffer = *seen.memory.objectOf(pointer);
    seen.memory.write(buffer, buffer.offsetOf(pointer), Byte{std::uint8_t(byte & stored)});
    seen.value = {Lane(llvm::APInt(8, byte & returned))};
  }

  std::uint8_t stored = 0xff;
  std::uint8_t returned = 0xff;
};

std::string faultOf(Compiled compiled) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(
      "define i8 @f(ptr %p, i8 noundef %x) { store i8 %x, ptr %p  ret i8 %x }", error, context);
  Program program(*module);
  Interpreter interpreter(program);
  Trial trial(program, interpreter, compiled);
  const Symbol* entry = program.find("f");
  Search search(trial, *entry, *entry, 0, 1);
  std::vector<Input> corpus;
  search.run(corpus, 100'000);
  if (!search.fault())
    return search.tried() > 100 ? "none" : "too few inputs";
  const Search::Fault fault = simplify(trial, *entry, *search.fault());
  return describe(trial, *entry, *entry, fault.input, fault.fuel, fault.verdict).summary;
}

TEST(Executors, NeedNotRunIrToBeJudged) {
  Compiled compiled;
  EXPECT_EQ(faultOf(compiled), "none");
  compiled.stored = 0xfe;
  EXPECT_EQ(faultOf(compiled), "On return, the i8 at %p+0 is 1 before the step and 0 after it.");
  compiled.returned = 0x7f;
  compiled.stored = 0xff;
  EXPECT_EQ(faultOf(compiled), "It returns -1 before the step and 127 after it.");
}

TEST(Search, KeepsAnInputThatNeededMoreFuelThoughItTookNoEdge) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(R"(define void @f() { %p = alloca [100000 x i8]
    call void @llvm.memset(ptr %p, i8 0, i32 100000, i1 false)  ret void })",
                                                error, context);
  Program program(*module);
  Interpreter interpreter(program);
  Trial trial(program, interpreter, interpreter);
  const Symbol* entry = program.find("f");
  std::vector<Input> corpus;
  Search(trial, *entry, *entry, 0, 1).run(corpus, 1000);
  EXPECT_EQ(corpus.size(), 1U);
}

} // namespace
} // namespace irstep::check
