#include "tests/core/record/recording.h"

namespace irstep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view program = R"(target triple = "x86_64-unknown-linux-gnu"
%pair = type { i32, i32 }
@seen = internal global i32 0
define internal i32 @twice(i32 %x) noinline {
  %r = mul i32 %x, 2
  ret i32 %r
}
define i32 @total(ptr %p, i32 %n) nounwind {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr %pair, ptr %p, i32 %i, i32 1
  %v = load i32, ptr %at, !range !0
  %w = xor i32 %v, 1234
  %more = add i32 %sum, %w
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit, !llvm.loop !1
exit:
  %t = call i32 @twice(i32 %more)
  ret i32 %t
}
define i32 @late() {
  %t = call i32 @total(ptr @seen, i32 1)
  ret i32 %t
}
!0 = !{i32 0, i32 100000}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.mustprogress"}
)";

const Words optimize{"opt", "-S", "-O2"};
const Words compile{"llc", "-o", "-"};

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

Recording record(Words command, const std::string& flag) {
  command.push_back(flag);
  return Recording(command, program);
}

Recording skip(const Words& command, trace::StepNumber step) {
  return record(command, "--skip=" + std::to_string(step));
}

Recording edit(const Words& command, trace::StepNumber step, std::string_view text) {
  ScratchFolder folder;
  return record(command,
                "--replace=" + std::to_string(step) + ":" + folder.write("my édit.ll", text));
}

std::string refusal(const Recording& recording) {
  EXPECT_EQ(recording.outcome.status, 2);
  return recording.trace.ending().value().error;
}

TEST(UneditedText, KeepsMetadataWhoseGlobalHasBeenRenumbered) {
  constexpr std::string_view input = R"(@0 = private global i32 0
@1 = global i32 1
@2 = global i32 2
define internal void @dead() { ret void, !about !0 }
define void @f() { ret void, !about !1 }
!0 = !{ptr @1}
!1 = !{ptr @2})";
  const auto with = [&](const std::string& flag) {
    return Recording({"opt", "-S", "-passes=globaldce,function(dce)", flag}, input);
  };
  const Recording plain = with("--remarks");
  ScratchFolder folder;
  for (const std::string& text : {plain.text("f", 1), with("--stop-at=1").outcome.out})
    EXPECT_THAT(with("--replace=1:" + folder.write("edit.ll", text)).outcome.out,
                testing::AllOf(HasSubstr("@1 = global i32 2"), HasSubstr("!{ptr @1}")));
}

TEST(EditedMachineCode, CanMentionAnUnnamedGlobal) {
  const auto with = [](const std::string& flag) {
    return Recording({"llc", "-mtriple=x86_64-linux", flag}, R"(@0 = global i32 1
@1 = global i32 2
define ptr @f() { ret ptr @0 })");
  };
  const Recording plain = with("--remarks");
  const trace::StepNumber step = plain.stepOf("finalize-isel", "f");
  std::string text = plain.text("f", step);
  text.replace(text.find("@0"), 2, "@1");
  ScratchFolder folder;
  const Recording edited =
      with("--replace=" + std::to_string(step) + ":" + folder.write("edit.mir", text));
  EXPECT_THAT(edited.text("f", step + 1), HasSubstr("@1"));
  EXPECT_EQ(edited.outcome.status, 0) << edited.outcome.err;
}

TEST(UneditedText, KeepsItsUnnamedTypesThoughOthersHaveGone) {
  constexpr std::string_view input = R"(%0 = type { i8, i8 }
%1 = type { i64, i64 }
%2 = type { i32, i32 }
define internal ptr @dead(ptr %p) {
  %q = getelementptr %0, ptr %p, i32 0, i32 1
  ret ptr %q
}
define ptr @f(ptr %p) {
  %q = getelementptr %1, ptr %p, i32 0, i32 1
  ret ptr %q
}
define ptr @g(ptr %p) {
  %q = getelementptr %2, ptr %p, i32 0, i32 1
  ret ptr %q
})";
  const auto with = [&](const std::string& flag) {
    return Recording({"opt", "-S", "-passes=globaldce,function(dce,instcombine)", flag}, input);
  };
  const Recording plain = with("--remarks");
  ScratchFolder folder;
  for (const std::string& text : {plain.text("f", 1), with("--stop-at=1").outcome.out})
    EXPECT_EQ(with("--replace=1:" + folder.write("edit.ll", text)).outcome.out, plain.outcome.out);
}

TEST(Skip, LeavesOneRunOutAndKeepsItsNumber) {
  const Recording skipped = skip({"opt", "-S", "-passes=instcombine,dce"}, 1);
  EXPECT_THAT(skipped.passes(), ElementsAre("input", "instcombine", "dce", "instcombine", "dce",
                                            "instcombine", "dce"));
  EXPECT_TRUE(skipped.trace.steps()[1].skipped);
  EXPECT_THAT(skipped.outcome.out, HasSubstr("mul i32 %x, 2"));
  EXPECT_THAT(skipped.changers("total"), ElementsAre("instcombine"));
}

TEST(Skip, WorksOnLoopsTheCallGraphAndMachineCode) {
  for (const auto& [command, pass] : {std::pair(optimize, "indvars"),
                                      {optimize, "function-attrs"},
                                      {compile, "machine-cse"},
                                      {compile, "loop-reduce"}}) {
    const trace::StepNumber step = Recording(command, program).stepOf(pass, "total");
    const Recording skipped = skip(command, step);
    EXPECT_EQ(skipped.outcome.status, 0) << pass;
    EXPECT_EQ(skipped.trace.steps()[step].pass, pass);
    EXPECT_TRUE(skipped.trace.steps()[step].skipped);
    EXPECT_TRUE(skipped.trace.changedUnits(step).empty());
  }
}

TEST(Skip, RefusesWhatCannotBeLeftOut) {
  for (const auto& [command, pass] : {std::pair(optimize, "lcssa"),
                                      {optimize, "always-inline"},
                                      {compile, "x86-isel"},
                                      {compile, "greedy"}})
    EXPECT_THAT(refusal(skip(command, Recording(command, program).stepOf(pass, "total"))),
                HasSubstr(std::string(pass) + ", cannot be skipped"));
  for (const Words& command : {optimize, compile})
    EXPECT_THAT(refusal(skip(command, 99999)), HasSubstr("the run ends at step"));
}

TEST(Replace, TheSameTextChangesNothing) {
  for (const auto& [command, pass] : {std::pair(optimize, "input"),
                                      {optimize, "inline"},
                                      {optimize, "licm"},
                                      {optimize, "gvn"},
                                      {compile, "codegenprepare"},
                                      {compile, "machine-cse"},
                                      {compile, "x86-lower-tile-copy"},
                                      {compile, "prologepilog"}}) {
    const Recording plain(command, program);
    const trace::StepNumber step = plain.stepOf(pass, "total");
    const Recording edited = edit(command, step, plain.text("total", step));
    EXPECT_EQ(edited.outcome.out, plain.outcome.out) << pass << edited.outcome.err;
    EXPECT_EQ(edited.trace.steps()[step + 1].pass, "edit");
    EXPECT_TRUE(edited.trace.changedUnits(step + 1).empty()) << pass;
  }
}

TEST(Replace, ThePipelineGoesOnFromTheEdit) {
  for (const auto& [command, pass] : {std::pair(optimize, "input"),
                                      {optimize, "inline"},
                                      {optimize, "licm"},
                                      {optimize, "indvars"},
                                      {compile, "codegenprepare"},
                                      {compile, "machine-cse"},
                                      {compile, "prologepilog"}}) {
    const Recording plain(command, program);
    const trace::StepNumber step = plain.stepOf(pass, "total");
    const Recording edited =
        edit(command, step, replaced(plain.text("total", step), "1234", "4321"));
    EXPECT_EQ(edited.outcome.status, 0) << pass << edited.outcome.err;
    EXPECT_THAT(edited.outcome.out, HasSubstr("4321")) << pass;
    EXPECT_THAT(edited.trace.changedUnits(step + 1), ElementsAre(edited.unit("total"))) << pass;
  }
}

TEST(Replace, AMachineCallKeepsItsRegisterMask) {
  const Recording plain(compile, program);
  const trace::StepNumber step = plain.stepOf("machine-cse", "total");
  const Recording edited =
      edit(compile, step, replaced(plain.text("total", step), "@twice", "@late"));
  EXPECT_EQ(edited.outcome.out, replaced(plain.outcome.out, "callq\ttwice", "callq\tlate"))
      << edited.outcome.err;
}

TEST(Replace, LoopPassesSeeANewStore) {
  const Words command{"opt", "-S", "-passes=loop-mssa(no-op-loop,licm)"};
  const Recording plain(command, program);
  const trace::StepNumber step = plain.stepOf("no-op-loop", "total");
  const std::string load = replaced(plain.text("total", step), "%w = xor i32 %v, 1234",
                                    "%k = load i32, ptr @seen\n  %w = xor i32 %v, %k");
  const auto isHoisted = [&](const std::string& text) {
    const std::string out = edit(command, step, text).outcome.out;
    EXPECT_THAT(out, HasSubstr("%k = load"));
    return out.find("%k = load") < out.find("loop:");
  };
  EXPECT_TRUE(isHoisted(load));
  EXPECT_FALSE(isHoisted(replaced(load, "%next = ", "store i32 %i, ptr %at\n  %next = ")));
}

TEST(Replace, TakesAWholeModuleAsPeopleSaveIt) {
  const std::string whole(program);
  const std::string other =
      replaced(replaced(whole, "@late()", "@other(i8 %c)"), "global i32 0", "global i32 7");
  std::string saved = "\xEF\xBB\xBF";
  for (const char character : other)
    saved += character == '\n' ? "\r\n" : std::string(1, character);
  const Recording edited = edit(optimize, 0, saved);
  EXPECT_EQ(edited.outcome.out, Recording(optimize, other).outcome.out);
  EXPECT_EQ(edited.trace.command().edits.at(0).text, other);
}

TEST(Replace, ErrorsNameTheirPlace) {
  const auto error = [](std::string_view body) {
    return refusal(edit(optimize, 0, "define i32 @late() {\n" + std::string(body) + "\n}\n"));
  };
  EXPECT_THAT(error("  ret i32 %none"), HasSubstr("édit.ll:2:11: use of undefined value"));
  EXPECT_THAT(error("  %a = call i32 @late() #77\n  ret i32 %a"),
              HasSubstr(":2:25: use of undefined attribute group"));
  EXPECT_THAT(error("  %z = add i32 1, 1\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a"),
              HasSubstr(":3:3: the edited code is not valid"));
  EXPECT_THAT(refusal(edit(optimize, 0, "")), HasSubstr("defines no function"));
  EXPECT_THAT(refusal(edit(optimize, 99999, "")), HasSubstr("the run ends at step"));

  const Recording plain(compile, program);
  const trace::StepNumber step = plain.stepOf("machine-cse", "twice");
  const std::string code = plain.text("twice", step);
  const std::string line =
      std::to_string(std::ranges::count(code.substr(0, code.find("  RET")), '\n') + 1);
  EXPECT_THAT(refusal(edit(compile, step, replaced(code, "  RET", "  WRONG"))),
              HasSubstr(":" + line + ":3: unknown machine instruction"));
  EXPECT_THAT(refusal(edit(compile, step, replaced(code, "  RET", "  $ecx = COPY $r9d\n  RET"))),
              HasSubstr(":" + line + ":3: the edited code is not valid"));
}

TEST(Replace, RefusesWhatTheRunningPassesCouldNotSurvive) {
  const auto error = [](const Words& command, const char* pass, std::string_view text) {
    return refusal(edit(command, Recording(command, program).stepOf(pass, "total"), text));
  };
  const std::string header = "define i32 @total(ptr %p, i32 %n) {\n";
  EXPECT_THAT(error(optimize, "licm", header + "ret i32 0\n}"), HasSubstr("must keep its blocks"));
  EXPECT_THAT(error(optimize, "gvn", header + "%t = call i32 @late()\nret i32 %t\n}"),
              HasSubstr("cannot begin to refer to @late"));
  EXPECT_THAT(error(optimize, "gvn", "define void @total() {\nret void\n}"),
              HasSubstr("can change its type only"));
  EXPECT_THAT(error(compile, "machine-cse", header + "ret i32 0\n}"), HasSubstr("no longer IR"));
  EXPECT_THAT(error(compile, "greedy", "anything"), HasSubstr("register allocation is under way"));
}

TEST(Replace, OutsideLoopPassesTheBlocksCanChange) {
  const trace::StepNumber step = Recording(optimize, program).stepOf("gvn", "total");
  const Recording edited =
      edit(optimize, step, "define i32 @total(ptr %p, i32 %n) {\nret i32 77\n}");
  EXPECT_THAT(edited.text("late", edited.last()), HasSubstr("ret i32 77"));
}

} // namespace
} // namespace irstep::test
