#include "tests/core/hunt/hunt_fixture.h"

#include <fmt/format.h>

namespace irstep::hunt {
namespace {

/// Each has a loop, and calls the one before. Only those of `subtracting` have a `sub`.
std::string chainOf(unsigned count, std::initializer_list<unsigned> subtracting = {}) {
  std::string code = "define internal i32 @f0(i32 %n, i32 %k, ptr %out) {\n ret i32 %k\n}\n";
  for (unsigned number = 1; number <= count; ++number)
    code += fmt::format(R"(define i32 @f{0}(i32 %n, i32 %k, ptr %out) {{
entry:
  %dead = mul i32 %n, 3
  %few = and i32 %n, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %same = add i32 %k, 0
  %mixed = {2} i32 %same, %i
  store i32 %mixed, ptr %out
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %few
  br i1 %again, label %loop, label %end
end:
  %told = call i32 @f{1}(i32 %mixed, i32 {0}, ptr %out)
  ret i32 %told
}}
)",
                        number, number % 2 == 0 ? number - 1 : 0,
                        std::ranges::count(subtracting, number) != 0 ? "sub" : "xor");
  return code;
}

class Jobs : public HuntTest {
protected:
  /// Expects the same rows and the same report from any number.
  json check(Words flags = {}) {
    flags.insert(flags.begin(), {"--jobs=1", "--trust", "--effort=0.01"});
    json report = ask("check", flags);
    const std::string alone = outcome.out;
    for (const char* jobs : {"--jobs=2", "--jobs=5"}) {
      flags.front() = jobs;
      ask("check", flags);
      EXPECT_EQ(outcome.out, alone) << jobs;
    }
    return report;
  }
};

TEST_F(Jobs, ChangeNoCountOfARightRun) {
  record({"opt", "-O2", "-disable-output"}, chainOf(4));
  const json report = check();
  EXPECT_EQ(verdictOf(report), "no-fault-found");
  EXPECT_GT(report["checked"], 10);
  EXPECT_GT(check({"--function=f2"})["checked"], 2);
  for (const char* jobs : {"--jobs=0", "--jobs=many"})
    EXPECT_THAT(refusal("check", {jobs}), HasSubstr("not a number from 1 to"));
}

TEST_F(Jobs, ChangeNoCountWhereOthersJudgeTheCallees) {
  record({"opt", "-O2", "-disable-output"}, chainOf(24));
  EXPECT_GT(check()["checked"], 120) << "with fewer, each share has a strand of each function";
}

TEST_F(Jobs, FindTheSameFirstFault) {
  for (const auto& [pass, verdict] :
       {std::pair<std::string, std::string>("planted-swap", "miscompile"),
        {"planted-cycle", "invalid"}}) {
    recordPlanted("function(dce,instsimplify," + pass + ")", chainOf(5, {3, 4}));
    const json report = check();
    EXPECT_EQ(report["verdict"], verdict);
    EXPECT_EQ(report["function"], "f3");
    EXPECT_EQ(report["checked"], 7);
  }
}

TEST_F(Jobs, AgreeOnMachineCode) {
  for (const char* target : {"-mtriple=amdgcn-amd-amdhsa", "-mtriple=x86_64-linux-gnu"}) {
    const bool isGpu = std::string_view(target).find("amdgcn") != std::string_view::npos;
    record({"llc", target, isGpu ? "-mcpu=gfx1100" : "-mcpu=x86-64", "-o=-"},
           chainOf(2) + gap + "define i8 @twice(i8 %x) {\n %y = add i8 %x, %x\n ret i8 %y\n}");
    const json report = check();
    EXPECT_EQ(verdictOf(report), "no-fault-found");
    EXPECT_EQ(report["final_code_run"], 5) << report;
  }
}

TEST_F(Jobs, ChangeNoCountWhereTheBackEndFollowsOpt) {
  record({"llc", "--opt=O2", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-o=-"},
         R"(define i32 @scale(ptr addrspace(1) %p, i32 %x) {
  %local = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %local
  %y = load i32, ptr addrspace(5) %local
  %z = load i32, ptr addrspace(1) %p
  %q = udiv i32 %y, %z
  ret i32 %q
})");
  EXPECT_EQ(verdictOf(check()), "no-fault-found");
}

TEST_F(Jobs, TheSearchesOfOneCallerAddUp) {
  if (!test::llvmHasFault("fp-wide-exponent"))
    return;
  // One input in 1,024 gets past the helpers, which all change, to the function that goes wrong.
  std::string module = R"(define internal float @wide(i64 %e) noinline {
  %u = call float @llvm.ldexp.f32.i64(float 1.5, i64 %e)
  ret float %u
}
)";
  std::string calls;
  for (int index = 0; index < 10; ++index) {
    module += fmt::format("define internal i32 @stir{}(i32 %k, i32 %x) {{\n %m = mul i32 %k, %x\n"
                          " %h = lshr i32 %m, 13\n %r = xor i32 %m, %h\n ret i32 %r\n}}\n",
                          index);
    calls += fmt::format(" %a{} = call i32 @stir{}(i32 {}, i32 %a{})\n", index + 1, index,
                         1'000'003 + 2 * index, index);
  }
  record({"opt", "-passes=ipsccp", "-disable-output"},
         module + "define float @top(i32 %a0) {\n" + calls + R"( %low = and i32 %a10, 1023
  %hit = icmp eq i32 %low, 77
  br i1 %hit, label %rare, label %usual
rare:
  %wide = call float @wide(i64 4294967298)
  ret float %wide
usual:
  ret float 0.0
})");
  const json report = ask("check");
  EXPECT_EQ(verdictOf(report), "miscompile in ipsccp");
  EXPECT_THAT(text(report["notes"]), Not(HasSubstr("stir")));
}

TEST_F(Jobs, ReduceToTheSameTest) {
  recordPlanted("dce,planted-swap", chainOf(2, {2}));
  const std::string path = folder.path("test.ll");
  const json result = ask("reduce", {"-o", path, "--trust", "--jobs=1"});
  EXPECT_LE(result["instructions_after"], 3);
  const std::string alone = test::readFile(path);
  ask("reduce", {"-o", path, "--trust", "--jobs=4"});
  EXPECT_EQ(test::readFile(path), alone);
}

} // namespace
} // namespace irstep::hunt
