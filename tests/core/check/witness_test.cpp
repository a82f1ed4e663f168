#include "tests/core/check/step_fixture.h"

#include <gmock/gmock.h>

namespace irstep::check {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* summing = R"(@bias = global i32 0
  declare i32 @next()
  define i32 @f(ptr %src, i32 %n) {
  entry: br label %loop
  loop: %i = phi i32 [0, %entry], [%j, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %at = getelementptr i32, ptr %src, i32 %i
  %v = load i32, ptr %at
  %more = [[add|or]] i32 %sum, %v
  %j = add i32 %i, 1
  %again = icmp slt i32 %j, %n
  br i1 %again, label %loop, label %done
  done: %b = load i32, ptr @bias
  %c = call i32 @next()
  %d = add i32 %b, %c
  %r = add i32 %more, %d
  ret i32 %r })";

Witness runOn(llvm::StringRef input, llvm::StringRef text = summing) {
  return llvm::cantFail(MadeUpStep(text).run(input)).witness.value();
}

std::string errorOf(llvm::StringRef input) {
  return llvm::toString(MadeUpStep(summing).run(input).takeError());
}

const LineValue& marked(const RunAccount& account) {
  EXPECT_EQ(std::ranges::count_if(account.values, &LineValue::firstDifference), 1);
  return *std::ranges::find_if(account.values, &LineValue::firstDifference);
}

TEST(Witness, MarksTheRoundInWhichTheRunsPart) {
  const Witness witness = runOn("src=[1,2,3,8] n=4");
  EXPECT_EQ(witness.relation, Relation::Differs);
  EXPECT_EQ(witness.summary, "It returns 14 before the step and 11 after it.");
  EXPECT_EQ(witness.input, "%src=[i32 1, 2, 3, 8] %n=4 @bias=0 @next()=[0]");
  EXPECT_EQ(marked(witness.before).name, "%more");
  EXPECT_EQ(marked(witness.before).value, "6");
  EXPECT_EQ(marked(witness.after).value, "3");
  EXPECT_EQ(marked(witness.after).instruction, 5);
  EXPECT_EQ(marked(witness.after).count, 4);
  EXPECT_THAT(marked(witness.after).rounds, ElementsAre("1", "3", "3", "11"));
}

TEST(Witness, IsSimplifiedAndTheSameEachTime) {
  const std::string input = MadeUpStep(summing).find().witness.value().input;
  EXPECT_EQ(input, "%src=[i32 1, 1] %n=2 @bias=0 @next()=[0]");
  EXPECT_EQ(MadeUpStep(summing).find().witness.value().input, input);
}

TEST(Witness, PrefersAShortRunToAPlainNumber) {
  const char* text = R"(define i13 @f(i13 noundef %n) {
  entry:
    br label %loop
  loop:
    %i = phi i13 [0, %entry], [%next, %loop]
    %next = add i13 %i, 1
    %again = icmp ult i13 %next, %n
    br i1 %again, label %loop, label %end
  end:
    %last = and i13 %i, [[-1|1023]]
    ret i13 %last
  })";
  const Witness witness = MadeUpStep(text, {.effort = 0.2}).find().witness.value();
  const int count = std::stoi(witness.inputs.at(0).value);
  EXPECT_GT(count, 1024);
  EXPECT_LT(count, 1100);
}

TEST(Witness, SaysWhenAnInputProvesNothing) {
  const Witness witness = runOn("null, 1");
  EXPECT_EQ(witness.relation, Relation::ProvesNothing);
  EXPECT_EQ(witness.before.outcome, "undefined behaviour: an access through null");
  EXPECT_EQ(runOn("[1,2] 2").relation, Relation::Refines);
}

TEST(Input, TakesWhatPeopleType) {
  EXPECT_EQ(runOn("%src = [7], %n = 1, @bias=20, @next()=300").before.outcome, "returns 327");
  EXPECT_EQ(runOn("[i8 0, 1, 0, 0, 8: i32 5], 3").before.outcome, "returns 261");
  EXPECT_EQ(runOn("src=\"a\"").before.outcome, "returns 97");
}

TEST(Input, HoldsVectorsAggregatesAndAliases) {
  const char* text = R"(define float @f(<2 x i8> %v, {i1, float} %s, ptr %p, ptr %q) {
    %inner = load ptr, ptr %q
    %x = load float, ptr %inner
    ret float %x })";
  const std::string input =
      "%v=<4, poison> %s={true, -0.0} %p=[align 8, 8: ptr [float 1.5]] %q=%p+8";
  const Witness witness = runOn(input, text);
  EXPECT_EQ(witness.input, input);
  EXPECT_EQ(witness.before.outcome, "returns 1.5");
}

TEST(Input, ThatIsMalformedNamesItsFault) {
  EXPECT_THAT(errorOf("m=1"), HasSubstr("@f has no argument 'm'"));
  EXPECT_THAT(errorOf("n=one"), HasSubstr("'one'"));
  EXPECT_THAT(errorOf("src=[1,2"), HasSubstr("is not a pointer"));
  EXPECT_THAT(errorOf("null 1 2"), HasSubstr("more values than @f has arguments"));
  EXPECT_THAT(errorOf("@none=1"), HasSubstr("no global variable @none"));
  EXPECT_THAT(llvm::toString(MadeUpStep(summing, {.inputs = {"m=1"}}).check("").takeError()),
              HasSubstr("has no argument 'm'"));
}

TEST(StepChecker, LeavesUseListsAlone) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(R"(@g = global [2 x i8] zeroinitializer
    define ptr @f() { ret ptr getelementptr (i8, ptr @g, i64 1) })",
                                                error, context);
  StepChecker checker(*module, {});
  llvm::Function* function = module->getFunction("f");
  checker.accept({function, true});
  const llvm::GlobalVariable* global = module->getNamedGlobal("g");
  ASSERT_EQ(global->getNumUses(), 1);
  EXPECT_EQ(global->user_back()->getNumUses(), 1);
}

} // namespace
} // namespace irstep::check
