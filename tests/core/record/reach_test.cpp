// A change belongs to the step that made it, however far from the pass's own unit it lies.

#include "tests/core/record/recording.h"

#include <regex>

namespace irstep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Ends with a module pass, which would get whatever the steps before it had missed.
Recording recordOpt(const std::string& passes, std::string_view module) {
  return Recording(
      {"opt", "-disable-output", LOAD_QUIET_PASSES, "-passes=" + passes + ",no-op-module"}, module);
}

class QuietPass : public testing::TestWithParam<const char*> {};

TEST_P(QuietPass, AnswersForItsEditsToDistantCode) {
  const Recording recording = recordOpt(GetParam(), R"(
    @unmentioned = global i32 0
    define i32 @loops(i32 %x, i1 %c) {
    entry:  br label %loop
    loop:   br i1 %c, label %loop, label %exit
    exit:   br label %far
    far:    %d = sub i32 %x, 1
            ret i32 %d
    }
    define i32 @other(i32 %x) { %d = sub i32 %x, 2  ret i32 %d })");
  const Words passes = recording.passes();
  const auto first = trace::StepNumber(std::ranges::find(passes, "planted-quiet") - passes.begin());
  for (const char* name : {"loops", "other", "<globals>"}) {
    EXPECT_THAT(recording.changers(name), ElementsAre("planted-quiet")) << name;
    EXPECT_THAT(recording.trace.changedUnits(first), testing::Contains(recording.unit(name)));
  }
}

INSTANTIATE_TEST_SUITE_P(OnEachUnit, QuietPass,
                         testing::Values("function(loop(planted-quiet),dce)",
                                         "function(planted-quiet,dce)",
                                         "cgscc(planted-quiet,function(dce))"));

/// After a plugin's pass the recorder looks at everything, and would find what it had missed.
TEST(Reach, LeavesNothingForAnIdlePassAfterEachOfLlvms) {
  std::string pipeline = runStock("opt", {"-O3", "-print-pipeline-passes", "-disable-output"}).out;
  pipeline = std::regex_replace(pipeline.substr(0, pipeline.find('\n')), std::regex("([^)])([,)])"),
                                "$1,planted-idle$2");
  for (const char* input : {"sum.ll", "every-kind.ll"}) {
    const Recording recording = recordOpt(pipeline, readFile(recorderInput(input)));
    const Words passes = recording.passes();
    EXPECT_GT(std::ranges::count(passes, "planted-idle"), 100);
    for (trace::StepNumber step = 1; step < passes.size(); ++step)
      if (passes[step] == "planted-idle")
        EXPECT_THAT(recording.trace.changedUnits(step), testing::IsEmpty()) << passes[step - 1];
  }
}

TEST(Reach, OfALegacyPassAndOfItsSetUp) {
  const std::string load = "-load=" QUIET_PASSES;
  const Recording recording(
      {"llc", "-x=mir", "-mtriple=x86_64", load, "-run-pass=planted-legacy,machine-cp", "-o", "-"},
      "--- |\n  @unmentioned = global i32 0\n  define void @f() { ret void }\n"
      "...\n---\nname: f\nbody: |\n  bb.0:\n    RET64\n...\n");
  EXPECT_THAT(recording.changers("<globals>"), ElementsAre("planted-legacy", "planted-legacy"));
  EXPECT_THAT(recording.text("<globals>", 1), HasSubstr("@unmentioned = global i32 0, align 64"));
}

TEST(Reach, OfTheInlinerTakesInTheCountsOfAllThatItInlined) {
  const Recording recording = recordOpt("require<profile-summary>,cgscc(inline)", R"(
    declare void @g()
    define void @callee() !prof !0 { call void @g(), !prof !1  ret void }
    define void @caller() !prof !2 { call void @callee(), !prof !3  ret void }
    !0 = !{!"function_entry_count", i64 1000}
    !1 = !{!"branch_weights", i32 1000}
    !2 = !{!"function_entry_count", i64 400}
    !3 = !{!"branch_weights", i32 400})");
  EXPECT_THAT(recording.changers("callee"), ElementsAre("inline"));
}

TEST(Reach, OfOpenMpsPassIsTheModuleThoughItReportsNoChange) {
  const Recording recording = recordOpt("cgscc(openmp-opt-cgscc)", R"(
    define void @f() { ret void }
    declare void @omp_helper() noinline
    !llvm.module.flags = !{!0, !1}
    !0 = !{i32 7, !"openmp", i32 50}
    !1 = !{i32 7, !"openmp-device", i32 50})");
  EXPECT_THAT(recording.changers("<globals>"), ElementsAre("openmp-opt-cgscc"));
}

TEST(Reach, OfAFunctionPassTakesInALibraryFunctionThatItCameToCall) {
  const Recording recording = recordOpt("function(instcombine<no-verify-fixpoint>)", R"(
    @text = constant [4 x i8] c"hi\0A\00"
    declare i32 @printf(ptr, ...)
    define void @f() { call i32 (ptr, ...) @printf(ptr @text)  ret void }
    define i32 @puts(ptr %text) noinline optnone { ret i32 0 }
  )");
  EXPECT_THAT(recording.changers("puts"), ElementsAre("instcombine"));
}

TEST(Reach, OfAFunctionPassTakesInWhatHoldsTheAddressOfItsBlocks) {
  const Recording recording = recordOpt("function(simplifycfg)", R"(
    @table = global [2 x ptr] [ptr blockaddress(@f, %dead), ptr null]
    define ptr @user() { ret ptr blockaddress(@f, %dead) }
    define void @f() {
    entry: ret void
    dead:  ret void
    })");
  const trace::StepNumber step = recording.stepOf("simplifycfg", "f");
  for (const char* name : {"user", "<globals>"}) {
    EXPECT_THAT(recording.changers(name), ElementsAre("simplifycfg")) << name;
    EXPECT_THAT(recording.text(name, step), HasSubstr("inttoptr (i32 1 to ptr)"));
  }
}

TEST(Reach, OfARenamingTakesInWhatMentionsTheGlobalAsMetadata) {
  const Recording recording = recordOpt("strip", R"(
    @kept = internal global i32 0
    define void @f() { call void @llvm.any(metadata ptr @kept)  ret void }
    declare void @llvm.any(metadata))");
  EXPECT_THAT(recording.text("f", 1), HasSubstr("(metadata ptr @0)"));
}

TEST(Reach, TakesInNamedMetadataThatMentionsANumber) {
  const Recording stripped = recordOpt("strip", R"(
    @kept = internal global i32 0
    !named = !{!0}
    !0 = !{ptr @kept, !1}
    !1 = !{})");
  EXPECT_THAT(stripped.text("<globals>", 1), HasSubstr("!0 = !{ptr @0, !1}"));
  const Recording renumbered = recordOpt("function(dce)", R"(
    !named = !{!0}
    !0 = !{[1 x ptr] [ptr blockaddress(@f, %2)]}
    define void @f(i32 %x) { %1 = add i32 %x, 1  br label %2  2: ret void })");
  EXPECT_THAT(renumbered.text("<globals>", 1), HasSubstr("blockaddress(@f, %1)"));
  EXPECT_THAT(renumbered.changers("<globals>"), testing::IsEmpty());
}

TEST(Reach, TakesInTheNodesThatFollowAFunction) {
  const Recording recording = recordOpt("globaldce,strip", R"(
    @gone = internal global i32 0
    @kept = internal global i32 0
    define ptr @f() { ret ptr @kept, !about !0 }
    define void @g() !about !1 { ret void }
    define void @bystander() { ret void, !about !2 }
    !0 = distinct !{!0, !1, !"!1"}
    !1 = !{ptr @gone, ptr @kept}
    !2 = !{ptr @f})");
  const auto shown = [&](const char* name, trace::StepNumber step) {
    std::string text;
    for (const trace::Line& line : recording.trace.snapshot(recording.unit(name), step).lines)
      text += line.text + '\n';
    return text;
  };
  for (const char* name : {"f", "g"}) {
    EXPECT_THAT(shown(name, 0), HasSubstr("!1 = !{ptr @gone, ptr @kept}"));
    EXPECT_THAT(shown(name, 1), HasSubstr("!{null, ptr @kept}"));
    EXPECT_THAT(shown(name, 2), HasSubstr("!{null, ptr @0}"));
  }
  EXPECT_THAT(shown("f", 2), testing::AllOf(HasSubstr("!about !6"),
                                            HasSubstr(R"(!6 = distinct !{!6, !5, !"!1"})")));
  EXPECT_THAT(shown("g", 2), HasSubstr("!about !5")) << "It is one node in both";
  EXPECT_THAT(recording.changers("f"), ElementsAre("strip"));
  for (const char* name : {"g", "bystander"})
    EXPECT_THAT(recording.changers(name), testing::IsEmpty());
}

TEST(Reach, OfTheInlinerTakesInNamedMetadata) {
  const auto inlined = [](const std::string& nodes) {
    return recordOpt("cgscc(inline)", nodes + R"(
      define internal i32 @0(i32 %x) { ret i32 %x }
      define i32 @1(i32 %x) { %r = call i32 @0(i32 %x)  ret i32 %r })");
  };
  const Recording renumbered = inlined("!named = !{!0}  !0 = !{ptr @1}");
  EXPECT_THAT(renumbered.text("<globals>", renumbered.last()), HasSubstr("!{ptr @0}"));
  EXPECT_THAT(renumbered.changers("<globals>"), testing::IsEmpty());
  const Recording deleted = inlined("!named = !{!0}  !0 = !{ptr @0}");
  EXPECT_THAT(deleted.text("<globals>", deleted.last() - 1), HasSubstr("!{null}"));
  EXPECT_THAT(deleted.changers("<globals>"), ElementsAre("cgscc"));
}

TEST(Reach, MachineCodeHasThePresentNumbersOfUnnamedGlobals) {
  const Recording recording({"llc", "--opt=O2", "-mtriple=x86_64-linux", "-stop-after=x86-isel"},
                            R"(
    @0 = private global i32 1
    @1 = private global i32 2
    declare void @use(ptr)
    define i32 @f() { call void @use(ptr @1)  %v = load i32, ptr @1, !range !0  ret i32 %v }
    !0 = !{i32 0, i32 9})");
  EXPECT_THAT(recording.text("f", recording.last()),
              testing::AllOf(HasSubstr("MOV32ri64 @0"), HasSubstr("from @0, !range !0)"),
                             testing::Not(HasSubstr("@1"))));
}

TEST(Reach, OfAFunctionPassTakesInTheNumbersOfItsLabels) {
  const Recording recording = recordOpt("function(dce)", R"(
    @table = global [2 x ptr] [ptr blockaddress(@f, %3), ptr blockaddress(@f, %2)]
    define ptr @user() { ret ptr blockaddress(@f, %2) }
    define void @wrapper() { call void @llvm.any(metadata ptr blockaddress(@f, %2))  ret void }
    declare void @llvm.any(metadata)
    define ptr @f(i32 %x, i1 %c) !dbg !1 {
      %1 = add i32 %x, 1
      br i1 %c, label %2, label %3
    2:  #dbg_value(ptr blockaddress(@f, %3), !2, !DIExpression(), !DILocation(scope: !1))
      call void @g(ptr blockaddress(@f, %3), i32 %x, ptr blockaddress(@f, %2), ptr blockaddress(@f, %3))
      call void asm "# blockaddress(@f, %2) ", "i"(ptr blockaddress(@f, %2))
      ret ptr getelementptr (i8, ptr blockaddress(@f, %2), i64 1)
    3:
      ret ptr null
    }
    declare void @g(ptr, i32, ptr, ptr)
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!4}
    !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !3)
    !1 = distinct !DISubprogram(name: "f", unit: !0)
    !2 = !DILocalVariable(name: "v", scope: !1)
    !3 = !DIFile(filename: "f.c", directory: "")
    !4 = !{i32 2, !"Debug Info Version", i32 3})");
  const trace::StepNumber step = recording.stepOf("dce", "f");
  const std::string one = "ptr blockaddress(@f, %1)";
  const std::string two = "ptr blockaddress(@f, %2)";
  EXPECT_THAT(recording.text("f", step),
              testing::AllOf(HasSubstr("#dbg_value(" + two), HasSubstr("(i8, " + one),
                             HasSubstr("@g(" + two + ", i32 %x, " + one + ", " + two + ")")));
  EXPECT_THAT(recording.text("f", step), HasSubstr(R"(%2) ", "i"()" + one));
  for (const char* name : {"user", "wrapper"})
    EXPECT_THAT(recording.text(name, step), HasSubstr(one)) << name;
  EXPECT_THAT(recording.text("<globals>", step), HasSubstr("[" + two + ", " + one + "]"));
  EXPECT_THAT(recording.trace.changedUnits(step), ElementsAre(recording.unit("f")));
}

} // namespace
} // namespace irstep::test
