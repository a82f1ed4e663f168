#include "core/hunt/flags.h"
#include "core/hunt/pinning.h"
#include "core/hunt/specimen.h"
#include "tests/core/hunt/hunt_fixture.h"

namespace irstep::hunt {
namespace {

using Reduce = HuntTest;

TEST(PipelineText, LeavesOutPassesAndEmptyAdaptors) {
  const PipelineText pipeline("a,function<eager-inv>(b<x;y>,loop(c,d),loop(e)),f");
  EXPECT_EQ(pipeline.passes(), (Words{"a", "b<x;y>", "c", "d", "e", "f"}));
  const auto keeping = [&](const std::vector<std::size_t>& kept) { return pipeline.keeping(kept); };
  EXPECT_EQ(keeping({0, 1, 2, 3, 4, 5}), "a,function<eager-inv>(b<x;y>,loop(c,d),loop(e)),f");
  EXPECT_EQ(keeping({3, 4}), "function<eager-inv>(loop(d),loop(e))");
  EXPECT_EQ(keeping({0, 5}), "a,f");
}

TEST(Flags, AreReadInBothFormsAndQuoted) {
  const Words flags{"-mcpu", "gfx900", "-S", "--passes=a,b<c>"};
  EXPECT_EQ(valueOf(flags, {"mcpu"}), "gfx900");
  EXPECT_EQ(quoteWords(without(flags, {"S"})), "-mcpu=gfx900 --passes='a,b<c>'");
  EXPECT_EQ(quoteWords(Words{"it's", "%s"}), R"('it'\''s' %s)");
}

TEST(Signature, IgnoresNamesButNotWhatFailed) {
  const std::string gist = gistOf("No rule: %10:vgpr(s32) = G_ADD %x (in function: first)");
  EXPECT_EQ(gistOf("No rule: %7:vgpr(s64) = G_ADD %y.1 (in function: second)"), gist);
  EXPECT_NE(gistOf("No rule: %10:vgpr(s32) = G_MUL %x (in function: first)"), gist);
  EXPECT_NE(gistOf("Cannot select @llvm.a"), gistOf("Cannot select @llvm.b"));
  EXPECT_EQ(crashSiteIn("0  libLLVM.so 0x00007f84626b8786 handler + 54\n"
                        "1  libc.so.6  0x00007f845d65a050\n2  libLLVM.so 0x00007f84625f98f6\n"),
            "libLLVM.so+8f6");
}

TEST_F(Reduce, ShrinksInvalidIrToOnePass) {
  if (!test::llvmHasFault("verifier-pointer-pair"))
    return;
  recordRunLine(test::faultInput("verifier-pointer-pair.ll"));
  const std::string path = folder.path("pair test.ll");
  const json result = ask("reduce", {"-o", path, "--progress"});
  EXPECT_EQ(result["run"], "opt -mcpu=gfx942 -passes='amdgpu-promote-alloca' -S %s");
  EXPECT_LT(result["instructions_after"], result["instructions_before"]);
  EXPECT_EQ(result["confirmed"], true);
  EXPECT_TRUE(rows.at(0).contains("progress"));
  EXPECT_THAT(test::readFile(folder.path("pair test.md")), HasSubstr("Invalid bitcast"));
  EXPECT_THAT(
      test::runStock("opt", {"-mcpu=gfx942", "-passes=amdgpu-promote-alloca", "-S", path}).err,
      HasSubstr("Invalid bitcast"));
}

TEST_F(Reduce, GivesTheHalfOfAPipeThatHasTheFault) {
  if (!test::llvmHasFault("verifier-pointer-pair"))
    return;
  const std::string input = test::faultInput("verifier-pointer-pair.ll");
  for (const char* first : {"--opt=amdgpu-promote-alloca", "--opt=no-op-function"}) {
    record({"llc", first, "-mcpu=gfx942", "-o=-", input});
    const json result = ask("reduce", {"-o", folder.path("test.ll")});
    EXPECT_EQ(result["run"], "opt -mcpu=gfx942 -passes='amdgpu-promote-alloca' -S %s") << first;
    EXPECT_EQ(result["confirmed"], true);
  }
}

TEST_F(Reduce, TakesARunWithVectorizersThatItsLevelLacks) {
  if (!test::llvmHasFault("poison-default-arm"))
    return;
  record(
      {"llc", "--opt=O1", "--vectorizers=slp", "-o=-", test::faultInput("poison-default-arm.ll")});
  const json result = ask("reduce", {"-o", folder.path("test.ll")});
  EXPECT_THAT(text(result["run"]), testing::StartsWith("opt -passes='simplifycfg"));
  EXPECT_EQ(result["confirmed"], true);
}

TEST_F(Reduce, PutsInTheValueOfTheWitnessWhereZeroAndOneHideTheFault) {
  recordPlanted("planted-bytes", R"(define i16 @area(i8 %width, i8 %height) {
  %w = zext i8 %width to i16
  %h = zext i8 %height to i16
  %area = mul i16 %w, %h
  ret i16 %area
})");
  const std::string path = folder.path("test.ll");
  const json result = ask("reduce", {"-o", path, "--trust"});
  EXPECT_EQ(result["instructions_after"], 3);
  EXPECT_THAT(test::readFile(path), testing::ContainsRegex(R"(@area\(i8 %[a-z]+\))"));
}

TEST(Pinning, LeavesABranchThatWasDecidedAlreadyAndKeepsAPhiValid) {
  const std::vector<std::string> forms = pinArgument(R"(define i8 @f(i8 %x, i8 %way) {
  entry:
    %twice = add i8 %x, %x
    br i1 true, label %choice, label %never
  choice:
    switch i8 %way, label %end [ i8 1, label %end ]
  never:
    ret i8 %twice
  end:
    %same = phi i8 [ %x, %choice ], [ %x, %choice ]
    ret i8 %same
  })",
                                                     "f", {.name = "%x", .value = "7"});
  // For all uses, and for either entry of the phi.
  EXPECT_EQ(forms.size(), 3U);
  EXPECT_THAT(forms, testing::Each(testing::AllOf(testing::HasSubstr("br i1 true"),
                                                  testing::HasSubstr("ret i8 7"))));
}

TEST_F(Reduce, RefusesAPairOfFunctions) {
  record({"opt", "-passes=irstep-src-to-tgt", "-S"},
         "define i8 @src(i8 %x) { ret i8 %x } define i8 @tgt(i8 %x) { ret i8 3 }");
  const test::Outcome outcome = test::runCli({"reduce", trace, "-o", folder.path("test.ll")});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::HasSubstr("@src and @tgt cannot be reduced"));
}

TEST_F(Reduce, LeavesOutSourceTextAndFoldersUnlessAsked) {
  recordPlanted("planted-located", R"(source_filename = "/home/ann/acme/f.c"
define void @f() !dbg !3 {
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "acme/f.c", directory: "/home/ann", source: "void f() {} // hush")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
)");
  const std::string path = folder.path("test.ll");
  const auto written = [&] {
    return test::readFile(path) + test::readFile(folder.path("test.md"));
  };
  EXPECT_EQ(ask("reduce", {"-o", path, "--trust"})["confirmed"], true);
  EXPECT_THAT(written(), HasSubstr(R"(!DIFile(filename: "f.c", directory: ""))"));
  for (const char* word : {"hush", "acme", "/home/ann"})
    EXPECT_THAT(written(), Not(HasSubstr(word)));
  EXPECT_EQ(ask("reduce", {"-o", path, "--trust", "--with-source"})["confirmed"], true);
  EXPECT_THAT(written(), HasSubstr(R"(directory: "/home/ann", source: "void f() {} // hush")"));
}

TEST_F(Reduce, ShrinksACrashInMachineCode) {
  if (!test::llvmHasFault("crash-low-half"))
    return;
  recordRunLine(test::faultInput("crash-low-half.mir"));
  const std::string path = folder.path("test.mir");
  const json result = ask("reduce", {"-o", path, "--report", folder.path("bug")});
  EXPECT_THAT(text(result["run"]), HasSubstr(" -run-pass=si-fold-operands %s"));
  EXPECT_LT(result["instructions_after"], result["instructions_before"]);
  EXPECT_THAT(test::readFile(folder.path("bug")), HasSubstr("si-fold-operands crashes on"));
  recordRunLine(path);
  EXPECT_EQ(verdictOf(ask("check")), "crash in si-fold-operands");
  const std::string again = folder.path("again.mir");
  std::filesystem::copy_file(path, again);
  EXPECT_EQ(ask("reduce", {"-o", again, "--report", folder.path("bug")})["test"], again);
}

TEST_F(Reduce, QuotesNoFileThatTheCodeIncludes) {
  test::ScratchFolder elsewhere; // The folder of the input is masked in any case.
  const std::string secret = elsewhere.write("secret", "hunter2\n");
  const std::string code =
      "target triple = \"x86_64-linux-gnu\"\nmodule asm \".include \\22" + secret + R"(\22"
define i32 @f() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %id
})";
  record({"llc", "-o=-", "--withhold-includes", folder.write("in.ll", code)});
  reduceUntilTheInputShrinks(folder.path("test.ll"));
  EXPECT_THAT(test::readFile(folder.path("test.md")),
              testing::AllOf(HasSubstr("crashes on"), testing::Not(HasSubstr("hunter2"))));
}

TEST_F(Reduce, WritesTheBestSoFarWhenStopped) {
  if (!test::llvmHasFault("hang-retry-handle"))
    return;
  recordRunLine(test::faultInput("hang-retry-handle.ll"), {"--pass-timeout=1"});
  const std::string path = folder.path("test.ll");
  const json result = reduceUntilTheInputShrinks(path);
  EXPECT_EQ(result["stopped"], true);
  EXPECT_THAT(test::readFile(path),
              testing::StartsWith("; RUN: opt -passes='instcombine' -S %s |"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path("tmp")));
}

TEST_F(Reduce, OverwritesNoInputAndNeedsAFault) {
  const std::string input = folder.write("input.ll", gap);
  record({"opt", "-passes=dce", "-S", input});
  const std::string link = folder.path("link.ll");
  std::filesystem::create_symlink(input, link);
  const std::string free = folder.path("test.ll");
  EXPECT_THAT(refusal("reduce", {"-o", trace}), HasSubstr("is an input"));
  EXPECT_THAT(refusal("reduce", {"-o", link}), HasSubstr("is an input"));
  EXPECT_THAT(refusal("reduce", {"-o", free, "--report", input}), HasSubstr("is an input"));
  EXPECT_THAT(refusal("reduce", {"-o", folder.path("t.md")}), HasSubstr("different names"));
  EXPECT_THAT(refusal("reduce", {"-o", folder.path("no/t.ll")}), HasSubstr("cannot write"));
  const std::string notes = folder.write("bug.md", "# My notes\n");
  EXPECT_THAT(refusal("reduce", {"-o", folder.path("bug.ll")}), HasSubstr("not a bug report"));
  EXPECT_THAT(refusal("reduce", {"-o", folder.write("own.ll", "; RUN: opt %s\n")}),
              HasSubstr("not a test that irstep reduced"));
  EXPECT_EQ(test::readFile(notes), "# My notes\n");
  EXPECT_THAT(refusal("reduce", {"-o", free}), HasSubstr("no fault to reduce"));
  EXPECT_EQ(test::readFile(input), gap);
  EXPECT_FALSE(std::filesystem::exists(free));
}

} // namespace
} // namespace irstep::hunt
