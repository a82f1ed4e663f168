#include "tests/core/hunt/hunt_fixture.h"

#include <fmt/format.h>

namespace irstep::hunt {
namespace {

/// Arguments in both kinds of register and on the stack, a constant, memory, a division by the
/// runtime, and a call that is not seen.
constexpr const char* mixture = R"(@table = internal constant [4 x i16] [i16 3, i16 1, i16 4, i16 9]
declare i32 @ask(i8 signext, double)
define i64 @mix(i8 signext %a, ptr %p, double %x, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g,
                i64 %h) {
  %index = and i64 %h, 3
  %at = getelementptr i16, ptr @table, i64 %index
  %entry = load i16, ptr %at
  store i16 %entry, ptr %p
  %told = call i32 @ask(i8 signext %a, double %x)
  %wide = sext i32 %told to i64
  %sum = add i64 %wide, %g
  ret i64 %sum
}
define i128 @share(i128 %a, i128 %b) {
  %q = udiv i128 %a, %b
  ret i128 %q
}
define half @bump(ptr %p, half %x) {
  %old = atomicrmw fadd ptr %p, half %x seq_cst, align 2
  ret half %old
}
)";

class CpuCode : public HuntTest {
protected:
  json check(const std::string& target, std::string_view input, const std::string& flag = "-O2") {
    record({"llc", "-mtriple=" + target, flag, "-o=-"}, input);
    return ask("check", {"--effort=0.02"});
  }
};

TEST_F(CpuCode, RightCodeRunsAndAgrees) {
  for (const auto& [target, run] :
       {std::pair{"x86_64-linux-gnu", 3}, {"x86_64-apple-macosx", 2}, {"aarch64-linux-gnu", 3}}) {
    const json report = check(target, mixture);
    EXPECT_EQ(verdictOf(report), "no-fault-found") << report;
    EXPECT_EQ(report["final_code_run"], run) << report;
  }
}

TEST_F(CpuCode, ThreadLocalVariablesAreReached) {
  for (const auto& [target, model] : {std::pair{"x86_64-linux-gnu", "static"},
                                      {"x86_64-linux-gnu", "pic"},
                                      {"aarch64-linux-gnu", "static"},
                                      {"aarch64-linux-gnu", "pic"}}) {
    const json report =
        check(target, R"(@far = dso_local thread_local global [3000 x i32] zeroinitializer
@own = internal thread_local global i32 7
@theirs = external thread_local global i32
define ptr @move(i32 %x) {
  %far = call ptr @llvm.threadlocal.address(ptr @far)
  %own = call ptr @llvm.threadlocal.address(ptr @own)
  %theirs = call ptr @llvm.threadlocal.address(ptr @theirs)
  %old = load i32, ptr %own
  %last = getelementptr i32, ptr %far, i64 2999
  store i32 %old, ptr %theirs
  store i32 %x, ptr %last
  ret ptr %own
}
)",
              fmt::format("-relocation-model={}", model));
    EXPECT_EQ(verdictOf(report), "no-fault-found") << report;
    EXPECT_EQ(report["final_code_run"], 1) << report;
  }
}

/// `@outer` ends only by way of an exception, which has passed a cleanup and a plain frame.
constexpr const char* handlers = R"(@Small = external constant ptr
@Large = external constant ptr
declare void @raise(i32, i32, i32, i32, i32, i32, i32, i32, i32) noreturn
declare void @note(i32) nounwind
declare i32 @__gxx_personality_v0(...)
define void @plain(i32 %x) noinline {
  call void @note(i32 %x)
  call void @cleans(i32 %x)
  call void @note(i32 %x)
  ret void
}
define void @cleans(i32 %x) noinline personality ptr @__gxx_personality_v0 {
  invoke void @raise(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 %x)
      to label %never unwind label %pad
never:
  unreachable
pad:
  %caught = landingpad { ptr, i32 } cleanup
  call void @note(i32 %x)
  resume { ptr, i32 } %caught
}
define i32 @outer(i32 %x, i32 %y) personality ptr @__gxx_personality_v0 {
  invoke void @plain(i32 %x) to label %never unwind label %pad
never:
  unreachable
pad:
  %caught = landingpad { ptr, i32 } catch ptr @Small catch ptr @Large catch ptr null
  %kind = extractvalue { ptr, i32 } %caught, 1
  %large = call i32 @llvm.eh.typeid.for(ptr @Large)
  %is = icmp eq i32 %kind, %large
  %result = select i1 %is, i32 %y, i32 %kind
  ret i32 %result
}
)";

TEST_F(CpuCode, ExceptionsFollowTheTablesOfTheObject) {
  for (const char* target : {"x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu"}) {
    for (const char* flag : {"-O0", "-relocation-model=pic"}) {
      const json report = check(target, handlers, flag);
      EXPECT_EQ(verdictOf(report), "no-fault-found") << report;
      EXPECT_EQ(report["final_code_run"], 3) << target << flag << report;
    }
  }
}

TEST_F(CpuCode, AValueThatIsLostOnTheWayToAHandlerIsFound) {
  if (!test::llvmHasFault("spill-after-invoke"))
    return;
  recordRunLine(test::faultInput("spill-after-invoke.ll"));
  const json report = ask("check");
  EXPECT_EQ(verdictOf(report), "miscompile in regallocfast") << report;
  EXPECT_THAT(text(report["summary"]), HasSubstr("call 2 of @attempt throws"));
}

TEST_F(CpuCode, APassOnMirIsBlamedOnlyIfTheCodeIsRightWithoutIt) {
  // The last return hides that it reads a register, so the pass sinks the copy past it.
  constexpr const char* input = R"(--- |
  target triple = "x86_64-linux-gnu"
  define i32 @pick(i32 %a, i32 %b) {{
    %none = icmp eq i32 %b, 0
    %sum = add i32 %a, %b
    %result = select i1 %none, i32 {}, i32 %sum
    ret i32 %result
  }}
...
---
name: pick
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi, $esi
    renamable $eax = COPY $edi
    TEST32rr $esi, $esi, implicit-def $eflags
    JCC_1 %bb.2, 4, implicit $eflags
  bb.1:
    liveins: $eax, $esi
    $eax = ADD32rr $eax, $esi, implicit-def dead $eflags
    RET 0, $eax
  bb.2:
    RET 0
...
)";
  const Words command = {"llc", "-x=mir", "-run-pass=postra-machine-sink", "-o=-"};
  record(command, fmt::format(input, "%a"));
  EXPECT_EQ(verdictOf(ask("check")), "miscompile in postra-machine-sink");
  ask("reduce", {"-o", folder.path("test.mir")});
  EXPECT_THAT(test::runCli({"test", folder.path("test.mir")}).out, HasSubstr("CHECK-NOT matches"));
  record(command, fmt::format(input, "77"));
  const json report = ask("check");
  EXPECT_EQ(verdictOf(report), "unchecked");
  EXPECT_THAT(text(report["summary"]), HasSubstr("does not stand for its IR"));
}

TEST_F(CpuCode, AFeatureThatNothingRunsIsNamed) {
  constexpr const char* input = R"(define i64 @size(i64 %x) {
  %y = call i64 @llvm.abs.i64(i64 %x, i1 false)
  ret i64 %y
}
define <4 x i32> @turn(<4 x i32> %x) {
  %y = call <4 x i32> @llvm.fshl.v4i32(<4 x i32> %x, <4 x i32> %x, <4 x i32> splat (i32 3))
  ret <4 x i32> %y
}
)";
  const json arm = check("aarch64-linux-gnu", input, "-mattr=+v9.4a");
  EXPECT_THAT(text(arm["obstacles"]), HasSubstr("qemu has (cssc)")) << arm;
  const json x86 = check("x86_64-linux-gnu", input, "-mattr=+xop");
  EXPECT_THAT(text(x86["obstacles"]), HasSubstr("xop)")) << x86;
}

TEST_F(CpuCode, NarrowX86RunsWhatNeedsNoX87) {
  const json report =
      check("i686-linux-gnu", std::string(gap) + R"(declare i64 @ask(i64, i8 zeroext)
define void @pair(ptr sret(i64) %out, i64 %x) {
  %told = call i64 @ask(i64 %x, i8 zeroext 200)
  store i64 %told, ptr %out
  ret void
}
define i32 @whole(ptr %p) {
  %x = load float, ptr %p
  %y = fmul float %x, %x
  %bits = bitcast float %y to i32
  ret i32 %bits
}
)");
  EXPECT_EQ(verdictOf(report), "no-fault-found") << report;
  EXPECT_EQ(report["final_code_run"], 2) << report;
  EXPECT_THAT(text(report["obstacles"]), HasSubstr("x87"));
}

TEST_F(CpuCode, BothSidesHaveTheWeakSymbols) {
  const json report = check("x86_64-linux-gnu", R"(declare extern_weak void @maybe()
define i1 @has() {
  %has = icmp ne ptr @maybe, null
  ret i1 %has
}
)");
  EXPECT_EQ(verdictOf(report), "no-fault-found") << report;
  EXPECT_EQ(report["final_code_run"], 1);
}

TEST_F(CpuCode, OtherSystemsAreNotRun) {
  const json report = check("arm64-apple-macosx", mixture);
  EXPECT_EQ(report["final_code_run"], 0);
  EXPECT_TRUE(report["notes"].empty()) << report;
}

/// The assembly takes the place of the function's own code, of which the IR knows nothing.
std::string impostor(std::string_view assembly) {
  return fmt::format(R"(module asm "{}"
define i128 @share(i128 %a, i128 %b) {{
  %q = udiv i128 %a, %b
  ret i128 %q
}}
)",
                     assembly);
}

TEST_F(CpuCode, AWrongResultIsFound) {
  const json report = check("x86_64-linux-gnu", impostor("__udivti3: movq %rdi, %rax; ret"));
  EXPECT_EQ(report["verdict"], "miscompile") << report;
  EXPECT_EQ(report["witness"]["entry"], "share");
}

/// Of three values, the second is wrong, as the assembly stands in for `fmod`.
std::string wrongRemainder(std::string_view assembly) {
  return fmt::format(R"(module asm "fmod: {}"
define double @wrap(double %x, double %y) {{
  %sum = fadd double %x, 7.0
  %rest = frem double %sum, 3.0
  %scaled = fmul double %rest, %y
  ret double %scaled
}}
)",
                     assembly);
}

TEST_F(CpuCode, TheFirstWrongValueIsShown) {
  for (const char* target : {"-mtriple=x86_64-linux-gnu", "-mtriple=aarch64-linux-gnu"}) {
    record({"llc", target, "-o=-"}, wrongRemainder("ret"));
    const json report = ask("check");
    EXPECT_THAT(text(report["summary"]), HasSubstr("in the IR and 7.0 in the final code"));
    EXPECT_THAT(text(report["notes"]),
                AllOf(HasSubstr("`%rest = frem"), HasSubstr("It is 1.0 in the IR"),
                      HasSubstr("fmod"), HasSubstr("gives 7.0")));
    EXPECT_GT(report["candidates"].size(), 1);
  }
}

TEST_F(CpuCode, ACalleeMayHaveTheFaultThatShowsInItsCaller) {
  record({"llc", "-mtriple=x86_64-linux-gnu", "-o=-"}, wrongRemainder("ret") + R"(
define double @outer(double %x) {
  %y = call double @wrap(double %x, double 2.0)
  ret double %y
}
)");
  EXPECT_THAT(text(ask("check", {"--function=outer"})["summary"]),
              AllOf(HasSubstr(") in wrap, "), HasSubstr(") in outer is wrong")));
}

TEST_F(CpuCode, WhatACalleeIsGivenIsCompared) {
  for (const auto& [use, said] :
       {std::pair{"%local = alloca double\n store double %rest, ptr %local\n"
                  "call void @look(ptr %local)\n ret void",
                  "a pointer to the bytes"},
        {"call void @quit(double %rest)\n unreachable", "to @quit"}}) {
    const json report = check("x86_64-linux-gnu", fmt::format(R"(module asm "fmod: ret"
declare void @look(ptr)
declare void @quit(double) noreturn nounwind
define void @give(double %x) {{
  %rest = frem double %x, 3.0
  {}
}}
)",
                                                              use));
    EXPECT_EQ(report["verdict"], "miscompile") << report;
    EXPECT_THAT(text(report["summary"]), HasSubstr(said));
  }
}

TEST_F(CpuCode, ABrokenConventionIsNamed) {
  EXPECT_THAT(text(check("x86_64-linux-gnu", wrongRemainder("incq %r14; ret"))["summary"]),
              HasSubstr("r14 changed"));
}

TEST_F(CpuCode, WhatTheBackEndMayCountOnHolds) {
  constexpr const char* input = R"(declare ptr @append(ptr returned, i32)
declare i32 @pure(i32) memory(none) nounwind willreturn
define ptr @same(ptr %p) shadowcallstack {
  %unused = call ptr @append(ptr %p, i32 1)
  %again = tail call ptr @append(ptr %p, i32 2)
  ret ptr %p
}
define i32 @guarded(ptr %p, i32 %x) sspreq {
  %local = alloca [4 x i32]
  store i32 %x, ptr %local
  %unused = call ptr @append(ptr %local, i32 1)
  %old = atomicrmw and ptr %p, i32 %x seq_cst
  ret i32 %old
}
define void @idle(i32 %x) {
  %unused = call i32 @pure(i32 %x)
  ret void
}
define void @vast() {
  %local = alloca [9000000 x i8]
  %unused = call ptr @append(ptr %local, i32 1)
  ret void
}
)";
  for (const char* level : {"-O0", "-O2"}) {
    for (const auto& [target, features] :
         {std::pair{"-mtriple=x86_64-linux-gnu", "-mattr=+sse2"},
          {"-mtriple=aarch64-linux-gnu", "-mattr=+reserve-x18,+call-saved-x9,+outline-atomics"}}) {
      record({"llc", target, features, level, "-o=-"}, input);
      const json report = ask("check", {"--effort=0.02"});
      EXPECT_EQ(verdictOf(report), "no-fault-found") << report;
      EXPECT_THAT(text(report["summary"]), HasSubstr("ran for 2 of 4 functions")) << report;
    }
  }
}

TEST_F(CpuCode, WhatTheProcessorLacksIsEmulated) {
  // No processor since 2011 has 3DNow!.
  const json report = check("x86_64-linux-gnu", wrongRemainder("femms; ret"));
  EXPECT_EQ(report["verdict"], "miscompile") << report;
}

TEST_F(CpuCode, AReductionKeepsTheFaultAndGuessesNoPass) {
  record({"llc", "-mtriple=x86_64-linux-gnu", "-o=-"},
         impostor("__udivti3: movq %rdi, %rax; ret") + gap);
  const json reduced = ask("reduce", {"-o", folder.path("test.ll")});
  EXPECT_EQ(verdictOf(reduced), "miscompile in llc");
  EXPECT_EQ(reduced["instructions_after"], 2) << reduced;
  EXPECT_TRUE(reduced["notes"].empty()) << reduced;
  EXPECT_THAT(test::readFile(folder.path("test.ll")), HasSubstr("llc miscompiles @share"));
  EXPECT_THAT(test::runCli({"test", folder.path("test.ll")}).out, HasSubstr("CHECK-NOT matches"));
}

TEST_F(CpuCode, CodeCannotMakeAFile) {
  const std::string path = folder.path("made");
  const std::string name = fmt::format(R"(; 1: .asciz \22{}\22)", path);
  for (const auto& [target, code] :
       {std::pair{"x86_64-linux-gnu",
                  "__udivti3: leaq 1f(%rip), %rdi; movl $384, %esi; movl $85, %eax; syscall; ret"},
        {"x86_64-linux-gnu", "__udivti3: femms; leaq 1f(%rip), %rdi; movl $384, %esi; "
                             "movl $85, %eax; syscall; ret"},
        {"aarch64-linux-gnu", "__udivti3: mov x0, -100; adr x1, 1f; mov x2, 65; mov x3, 384; "
                              "mov x8, 56; svc 0; ret"}}) {
    const json report = check(target, impostor(code + name));
    EXPECT_FALSE(std::filesystem::exists(path)) << target;
    EXPECT_THAT(text(report["obstacles"]), HasSubstr("system call")) << report;
  }
}

} // namespace
} // namespace irstep::hunt
