#include "tests/core/check/step_fixture.h"

namespace irstep::check {
namespace {

TEST(Choices, UndefMayBecomeAnyValueButNotPoison) {
  EXPECT_EQ(verdictOn("define i8 @f() { %r = and i8 undef, 15  ret i8 [[%r|9]] }"), "clean");
  EXPECT_EQ(verdictOn("define i8 @f() { %r = and i8 undef, 15  ret i8 [[%r|16]] }"),
            "return-value");
  EXPECT_EQ(verdictOn("define i8 @f() { ret i8 [[undef|poison]] }"), "poison");
  EXPECT_EQ(verdictOn("define i8 @f() { ret i8 [[0|undef]] }"), "return-value");
}

TEST(Choices, ArgumentsMayBePoisonUnlessNoundef) {
  const std::string body = R"( %b) {
    %r = [[select i1 %a, i1 %b, i1 false|and i1 %a, %b]]
    ret i1 %r })";
  EXPECT_EQ(verdictOn("define i1 @f(i1 %a, i1" + body), "poison");
  EXPECT_EQ(verdictOn("define i1 @f(i1 %a, i1 noundef" + body), "clean");
}

TEST(Choices, ABranchOnAFrozenValueMayGoEitherWayAndNoOther) {
  const auto branching = [](const std::string& condition, const std::string& first) {
    return verdictOn("define i8 @f() { %c = freeze i1 poison  br i1 " + condition +
                     ", label %a, label %b  a: " + first + "  b: ret i8 2 }");
  };
  EXPECT_EQ(branching("[[%c|true]]", "ret i8 1"), "clean");
  EXPECT_EQ(branching("[[%c|false]]", "ret i8 1"), "clean");
  EXPECT_EQ(branching("%c", "ret i8 [[1|2]]"), "clean");
  EXPECT_EQ(branching("%c", "ret i8 [[1|3]]"), "return-value");
  EXPECT_EQ(branching("[[%c|true]]", "[[unreachable|ret i8 3]]"),
            "a dependence on undef or another free choice");
}

TEST(Choices, AnAttributeMayFreeTheSignOfZero) {
  EXPECT_EQ(verdictOn(R"(define float @f() "no-signed-zeros-fp-math"="true" {
    e: br label %x
    x: %r = phi [[|nsz]] float [0.0, %e]  ret float %r })"),
            "suspect: fast-math for a whole function");
}

TEST(Choices, UninitializedMemoryAndPaddingHoldAnything) {
  EXPECT_EQ(verdictOn("define i8 @f() { %p = alloca i8  %v = load i8, ptr %p  ret i8 [[%v|7]] }"),
            "clean");
  EXPECT_EQ(verdictOn(R"(define void @f(ptr %p) {
    [[store {i8, i32} {i8 1, i32 0}, ptr %p, align 4|store i64 65281, ptr %p, align 4]]
    ret void })"),
            "clean");
}

TEST(Memory, ALoadMayOnlyBeHoistedIfItIsDereferenceable) {
  const std::string body = R"( %p, i1 %c) {
    e: [[|%v = load i32, ptr %p, align 1]]
    br i1 %c, label %a, label %b
    a: [[%v = load i32, ptr %p, align 1|]]
    ret i32 %v
    b: ret i32 0 })";
  EXPECT_EQ(verdictOn("define i32 @f(ptr" + body), undefined);
  EXPECT_EQ(verdictOn("define i32 @f(ptr dereferenceable(3)" + body), undefined);
  EXPECT_EQ(verdictOn("define i32 @f(ptr dereferenceable(4)" + body), "clean");
}

TEST(Memory, AlignmentMayNotBeInvented) {
  const std::string load = "%v = load i32, ptr %p, align [[4|16]]  ret i32 %v }";
  EXPECT_EQ(verdictOn("define i32 @f(ptr %p) {" + load), undefined);
  EXPECT_EQ(verdictOn("define i32 @f(ptr align 16 %p) {" + load), "clean");
  EXPECT_EQ(verdictOn("define i32 @f() { %p = alloca i32, align 4 " + load), undefined);
  EXPECT_EQ(verdictOn("define i32 @f() { %p = alloca i32, align [[4|16]] " + load), "clean");
  EXPECT_EQ(verdictOn("@g = global i32 0, align 4 define i32 @f() { %p = freeze ptr @g " + load),
            undefined);
}

TEST(Memory, ArgumentsMayAliasUnlessAPromiseForbidsIt) {
  const auto forwarding = [](const std::string& attribute, const std::string& first,
                             const std::string& second) {
    return verdictOn("define i32 @f(ptr " + attribute + " %p, ptr %q) { store i32 1, ptr %p" +
                     first + " store i32 2, ptr %q" + second + " %v = load i32, ptr %p" + first +
                     R"(
      ret i32 [[%v|1]] }
      !0 = !{!"root"}  !1 = !{!"a", !0, i64 0}  !2 = !{!"b", !0, i64 0}
      !3 = !{!1, !1, i64 0}  !4 = !{!2, !2, i64 0}
      !5 = !{!"domain"}  !6 = !{!"scope", !5}  !7 = !{!6})");
  };
  EXPECT_EQ(forwarding("", "", ""), "return-value");
  EXPECT_EQ(forwarding("noalias", "", ""), "clean");
  EXPECT_EQ(forwarding("", ", !tbaa !3", ", !tbaa !4"), "clean");
  EXPECT_EQ(forwarding("", ", !tbaa !3", ", !tbaa !3"), "return-value");
  EXPECT_EQ(forwarding("", ", !alias.scope !7", ", !noalias !7"), "clean");
  EXPECT_EQ(forwarding("", ", !alias.scope !7", ", !alias.scope !7"), "return-value");
}

TEST(Memory, TheFieldsOfACopyHaveTheirTypes) {
  const auto splitting = [](const std::string& fields) {
    return verdictOn(R"(define i32 @f(ptr %to, ptr %from) {
      [[call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 4, i1 false))" +
                     fields +
                     R"(|%v = load <4 x i8>, ptr %from  store <4 x i8> %v, ptr %to, !tbaa !3]]
      %next = getelementptr i8, ptr %from, i64 4
      %r = load i32, ptr %next, !tbaa !4
      ret i32 %r }
      !0 = !{!"root"}  !1 = !{!"float", !0, i64 0}  !2 = !{!"int", !0, i64 0}
      !3 = !{!1, !1, i64 0}  !4 = !{!2, !2, i64 0}  !5 = !{i64 0, i64 4, !3}
      !6 = !{!0, !0, i64 0}  !7 = !{i64 0, i64 4, !6})");
  };
  EXPECT_EQ(splitting(", !tbaa.struct !5"), "clean");
  EXPECT_NE(splitting(""), "clean");
  // The field may alias anything, and the copy as a whole may not.
  EXPECT_EQ(splitting(", !tbaa !3, !tbaa.struct !7"), "clean");
}

TEST(Memory, PointersInTheInputLeadToBuffersEvenThroughACopy) {
  EXPECT_EQ(verdictOn(R"(define i32 @f(ptr %p) {
    %t = alloca ptr
    call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %p, i64 8, i1 false)
    %q = load ptr, ptr %t
    %v = load i32, ptr %q
    %c = icmp [[sgt|sge]] i32 %v, 81234
    %r = zext i1 %c to i32
    ret i32 %r })"),
            "return-value");
}

TEST(Memory, InboundsNeedsAnObjectThatIsLargeEnough) {
  const std::string offset = "%q = getelementptr [[|inbounds]] i8, ptr %p, i64 8 ";
  EXPECT_EQ(verdictOn("define ptr @f(ptr %p) {" + offset + "ret ptr %q }"), "poison");
  EXPECT_EQ(verdictOn("define ptr @f(ptr dereferenceable(8) %p) {" + offset + "ret ptr %q }"),
            "clean");
}

TEST(Memory, AStoreOutsideTheLifetimeIsUndefined) {
  EXPECT_EQ(verdictOn(R"(define void @f() {
    %p = alloca i8
    call void @llvm.lifetime.start.p0(ptr %p)
    [[store i8 1, ptr %p|]]
    call void @llvm.lifetime.end.p0(ptr %p)
    [[|store i8 1, ptr %p]]
    ret void })"),
            undefined);
}

TEST(Memory, OverlapIsForMemmoveOnly) {
  EXPECT_EQ(verdictOn(R"(define void @f(ptr %p, ptr %q) {
    call void @llvm.[[memmove|memcpy]].p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
    ret void })"),
            undefined);
}

TEST(Memory, MaskedLanesAreNotTouched) {
  const std::string start = R"(define void @f(ptr %p) { [[store i8 1, ptr %p|
    call void @llvm.masked.store.v2i8.p0(<2 x i8> splat (i8 1), ptr %p, <2 x i1> <i1 1, i1 )";
  EXPECT_EQ(verdictOn(start + "0>)]] ret void }"), "clean");
  EXPECT_EQ(verdictOn(start + "1>)]] ret void }"), undefined);
}

TEST(Memory, AtomicsUpdateMemory) {
  const std::string start =
      "define i8 @f(ptr %p) { %v = atomicrmw [[add ptr %p, i8 1|sub ptr %p, i8 ";
  EXPECT_EQ(verdictOn(start + "-1]] seq_cst  ret i8 %v }"), "clean");
  EXPECT_EQ(verdictOn(start + "1]] seq_cst  ret i8 %v }"), "memory");
}

TEST(Memory, VolatileAccessesStay) {
  EXPECT_EQ(verdictOn("define void @f(ptr %p) { [[load volatile i8, ptr %p|]] ret void }"), "call");
}

TEST(Memory, TheLayoutGivesByteOrderAndPointerSizes) {
  const std::string body = R"(-p3:32:32"
    define i8 @f(ptr addrspace(3) %p) {
    store i16 258, ptr addrspace(3) %p
    %flat = addrspacecast ptr addrspace(3) %p to ptr
    %v = load i8, ptr %flat
    ret i8 [[%v|1]] })";
  EXPECT_EQ(verdictOn("target datalayout = \"E" + body), "clean");
  EXPECT_EQ(verdictOn("target datalayout = \"e" + body), "return-value");
}

TEST(Addresses, WhereAnAllocationLiesIsFree) {
  EXPECT_EQ(verdictOn(R"(define i64 @f() {
    [[%unused = alloca i64|]]
    %p = alloca i8
    %a = ptrtoint ptr %p to i64
    ret i64 %a })"),
            "a dependence on where allocations lie");
  EXPECT_EQ(verdictOn(R"(define i1 @f() {
    [[%p = alloca i8  %q = alloca i8|%q = alloca i8  %p = alloca i8]]
    %c = icmp ult ptr %p, %q
    ret i1 %c })"),
            "a dependence on where allocations lie");
}

TEST(Addresses, DistancesWithinAnAllocationAreNot) {
  EXPECT_EQ(verdictOn(R"(define i64 @f() {
    %p = alloca i64
    %q = getelementptr i8, ptr %p, i64 4
    %a = ptrtoint ptr %p to i64
    %b = ptrtoint ptr %q to i64
    %d = sub i64 %b, %a
    ret i64 [[%d|5]] })"),
            "return-value");
}

TEST(Addresses, UnnamedConstantsMayBeMerged) {
  const auto returning = [](const std::string& second) {
    return verdictOn(
        "@a = private unnamed_addr constant i8 1  @b = private unnamed_addr constant i8 " + second +
        " define ptr @f() { ret ptr [[@a|@b]] }");
  };
  EXPECT_EQ(returning("1"), "clean");
  EXPECT_EQ(returning("2"), "memory");
}

TEST(Loops, ATripCountThatWrapsIsFound) {
  EXPECT_EQ(verdictOn(R"(define i32 @f(i8 noundef %n) {
    e: br label %l
    l: %i = phi i8 [0, %e], [%j, %l]
    %count = phi i32 [0, %e], [%more, %l]
    %j = add i8 %i, 1
    %more = add i32 %count, 1
    %c = icmp ne i8 %j, %n
    br i1 %c, label %l, label %x
    x: %wide = zext i8 %n to i32
    ret i32 [[%more|%wide]] })"),
            "return-value");
}

TEST(Loops, OnlyTheResultMustEnd) {
  EXPECT_EQ(verdictOn("define void @f() { e: br label %l  l: [[br label %l|ret void]] }"),
            "too long a run");
  EXPECT_EQ(verdictOn("define void @f() { e: br label %l  l: [[ret void|br label %l]] }"),
            "no-return");
}

TEST(Loops, PhisReadBeforeTheyWrite) {
  EXPECT_EQ(verdictOn(R"(define i8 @f() {
    e: br label %l
    l: %a = phi i8 [1, %e], [%b, %l]
    %b = phi i8 [2, %e], [%a, %l]
    %first = phi i1 [true, %e], [false, %l]
    br i1 %first, label %l, label %x
    x: ret i8 [[%b|1]] })"),
            "clean");
}

} // namespace
} // namespace irstep::check
