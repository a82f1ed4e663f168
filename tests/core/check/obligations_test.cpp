// What a step must keep even though no value shows it. Each wrong rewrite has a right neighbour.

#include "tests/core/check/step_fixture.h"

namespace irstep::check {
namespace {

TEST(Obligations, UndefinedBehaviourStaysBelowACallThatMayNotReturn) {
  const auto hoisted = [](const std::string& attributes) {
    return verdictOn("declare void @g(i8) " + attributes + R"( define i8 @f(i8 noundef %x) {
      [[call void @g(i8 %x)|]]  %d = udiv i8 100, %x  [[|call void @g(i8 %x)]]  ret i8 %d })");
  };
  EXPECT_EQ(hoisted(""), undefined);
  EXPECT_EQ(hoisted("willreturn nounwind"), "clean");
}

TEST(Obligations, OnlyASpeculatableCallLeavesItsGuard) {
  const auto hoisted = [](const std::string& attributes) {
    return verdictOn("declare i8 @g(i8) memory(none) " + attributes + R"(
      define i8 @f(i8 noundef %x, i1 noundef %c) {
      [[|%v = call i8 @g(i8 %x)]]  br i1 %c, label %a, label %b
      a: ret i8 0
      b: [[%v = call i8 @g(i8 %x)|]]  ret i8 %v })");
  };
  EXPECT_EQ(hoisted(""), undefined);
  EXPECT_EQ(hoisted("speculatable"), "clean");
}

TEST(Obligations, NewAttributesHoldForAllThatACalleeMayDo) {
  const auto promising = [](const std::string& promise, const std::string& declared) {
    return verdictOn("declare void @g(ptr " + declared + ") define void @f(ptr [[|" + promise +
                     "]] %p) { call void @g(ptr %p)  ret void }");
  };
  for (const char* promise : {"readonly", "captures(none)"}) {
    EXPECT_EQ(promising(promise, ""), undefined) << promise;
    EXPECT_EQ(promising(promise, promise), "clean") << promise;
  }
}

TEST(Obligations, AFunctionThatExitsIsNotWillreturn) {
  const auto stopping = [](const std::string& attributes) {
    return verdictOn("declare void @stop() noreturn " + attributes +
                     " define void @f() [[|willreturn]] { call void @stop()  unreachable }");
  };
  EXPECT_EQ(stopping("nounwind"), undefined);
  EXPECT_EQ(stopping(""), "clean");
}

TEST(Obligations, ANewNoaliasMustHold) {
  const auto accessing = [](const std::string& access) {
    return verdictOn("define i8 @f(ptr [[|noalias]] %p, ptr %q) { " + access +
                     ", ptr %p  %v = load i8, ptr %q  ret i8 %v }");
  };
  EXPECT_EQ(accessing("store i8 1"), undefined);
  EXPECT_EQ(accessing("load i8"), "clean");
}

TEST(Obligations, ACallPassesItsArgumentsAsItDid) {
  const auto calling = [](const std::string& call) {
    return verdictOn("declare void @g(i8) define void @f(i8 %x) { call " + call + " ret void }");
  };
  EXPECT_EQ(calling("void @g(i8 [[signext|zeroext]] %x)"), "call");
  EXPECT_EQ(calling("[[|fastcc]] void @g(i8 %x)"), "call");
  EXPECT_EQ(calling(R"(void asm sideeffect "nop", "[[{ax}|{cx}]]"(i8 %x))"), "call");
  EXPECT_EQ(calling("void @g(i8 [[|signext]] %x)"), "clean");
}

TEST(Obligations, ATailCallIsNotGivenTheStack) {
  const auto passing = [](const std::string& pointer) {
    return verdictOn("declare void @g(ptr) define void @f(ptr %p) { %a = alloca i8  [[|tail]] call "
                     "void @g(ptr " +
                     pointer + ")  ret void }");
  };
  EXPECT_EQ(passing("%a"), undefined);
  EXPECT_EQ(passing("%p"), "clean");
}

TEST(Obligations, MemoryThatWasOnlyReadIsNotWritten) {
  const auto rewriting = [](const std::string& attributes) {
    return verdictOn("define void @f(ptr " + attributes +
                     " %p) { %v = load i8, ptr %p  [[|store i8 %v, ptr %p]]  ret void }");
  };
  EXPECT_EQ(rewriting(""), "memory");
  EXPECT_EQ(rewriting("noalias writable dereferenceable(1)"), "clean");
}

TEST(Obligations, VolatileAccessesReachDevices) {
  const auto storing = [](const std::string& value) {
    return verdictOn("define void @f() { store volatile i32 " + value +
                     ", ptr inttoptr (i64 4096 to ptr)  ret void }");
  };
  EXPECT_EQ(storing("[[1|2]]"), "call");
  EXPECT_EQ(storing("[[undef|2]]"), "clean");
  EXPECT_EQ(verdictOn(R"(define i8 @f() { %p = inttoptr i64 4096 to ptr
    %a = load volatile i8, ptr %p  %b = load volatile i8, ptr %p  ret i8 [[%b|%a]] })"),
            "return-value");
}

TEST(Obligations, ANobuiltinCallIsNotTheLibrarys) {
  const auto replacing = [](const std::string& attribute) {
    return verdictOn("declare i32 @abs(i32) define i32 @f(i32 %x) { %v = call i32 [[@abs(i32 %x) " +
                     attribute + "|@llvm.abs.i32(i32 %x, i1 true)]]  ret i32 %v }");
  };
  EXPECT_EQ(replacing("nobuiltin"), "call");
  EXPECT_EQ(replacing(""), "clean");
}

TEST(Obligations, AnAtomicSumOfFloatsIsComputed) {
  const auto updating = [](const std::string& operand) {
    return verdictOn("define void @f(ptr %p) { atomicrmw [[fadd|fsub]] ptr %p, float [[1.0|" +
                     operand + "]] monotonic  ret void }");
  };
  EXPECT_EQ(updating("1.0"), "memory");
  EXPECT_EQ(updating("-1.0"), "clean");
}

TEST(Obligations, CanonicalizeQuietsANan) {
  EXPECT_EQ(verdictOn(R"(define i1 @f(float %x) { %c = call float @llvm.canonicalize.f32(float %x)
    %s = call i1 @llvm.is.fpclass.f32(float [[%c|%x]], i32 1)  ret i1 %s })"),
            "return-value");
}

} // namespace
} // namespace irstep::check
