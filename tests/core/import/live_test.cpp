#include "core/diff/diff.h"
#include "tests/core/import/import_fixture.h"

#include <filesystem>

namespace irstep::import {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* passes =
    "-passes=cgscc(inline),function(loop-mssa(licm),instcombine),globaldce";

constexpr const char* rotatable = R"(
declare void @use(i32)
define i32 @count(i32 %0) {
  br label %2
2:
  %3 = phi i32 [ 0, %1 ], [ %8, %5 ]
  %4 = icmp slt i32 %3, %0
  br i1 %4, label %5, label %9
5:
  %6 = add i32 %3, 7
  %7 = mul i32 %0, %0
  call void @use(i32 %6)
  call void @use(i32 %7)
  %8 = add i32 %3, 1
  br label %2
9:
  %10 = mul i32 %0, 2
  ret i32 %10
}
)";

TEST_F(ImportTest, EveryKindOfLogGivesTheRecordedStates) {
  const trace::Trace ours = record("opt", {passes}, walk);
  for (const Words& flags : std::vector<Words>{{"-print-changed"},
                                               {"-print-changed", "-print-module-scope"},
                                               {"-print-changed", "-print-loop-func-scope"},
                                               {"-print-changed", "-print-before-changed"},
                                               {"-print-before-all", "-print-after-all"},
                                               {"-print-before-all", "-print-module-scope"}}) {
    SCOPED_TRACE(testing::PrintToString(flags));
    const trace::Trace theirs = import(logOf("opt", {passes}, flags, walk));
    EXPECT_EQ(theirs.command().origin, trace::Origin::Log);
    EXPECT_THAT(changes(theirs, "walk"), ElementsAre("inline", "licm", "instcombine"));
    for (const char* pass : {"inline", "licm", "instcombine"})
      EXPECT_EQ(textAfter(theirs, pass, "walk"), textAfter(ours, pass, "walk"));
    const test::Outcome compared = test::runCli({"compare", recorded, imported});
    EXPECT_EQ(compared.status, 0) << compared.out;
  }
}

TEST_F(ImportTest, AWholePipelineGivesTheRecordedSequence) {
  const trace::Trace ours = record("opt", {"-O2"}, rotatable);
  const trace::Trace theirs = import(logOf("opt", {"-O2"}, {"-print-changed"}, rotatable));
  EXPECT_THAT(changes(ours, "count"), testing::Contains("loop-rotate"));
  EXPECT_EQ(changes(theirs, "count"), changes(ours, "count"));
  EXPECT_EQ(test::runCli({"compare", imported, recorded}).status, 0);
}

TEST_F(ImportTest, ComparingFindsThePassThatALogLacks) {
  record("opt", {passes}, walk);
  import(logOf("opt", {"-passes=cgscc(inline),instcombine,globaldce"}, {"-print-changed"}, walk));
  const test::Outcome compared = test::runCli({"compare", recorded, imported, "--function=walk"});
  EXPECT_EQ(compared.status, 1);
  EXPECT_THAT(compared.out, HasSubstr("licm"));
}

TEST_F(ImportTest, WithoutADumpBeforeItTheFirstPassIsNotBlamed) {
  for (const char* flag : {"-print-after-all", "-print-changed=quiet"}) {
    const trace::Trace trace = import(logOf("opt", {"-passes=instcombine"}, {flag}, walk));
    EXPECT_THAT(changes(trace, "walk"), ElementsAre()) << flag;
    EXPECT_THAT(trace.ending().value().log, HasSubstr("first shown after a pass"));
  }
}

TEST_F(ImportTest, ALoopThatDoesNotFitIsShownApart) {
  const char* rotate = "-passes=loop(loop-rotate),loop-mssa(licm),instcombine";
  const trace::Trace changed = import(logOf("opt", {rotate}, {"-print-changed"}, rotatable));
  EXPECT_THAT(textAfter(changed, "loop-rotate", "count"),
              HasSubstr("; The function above is from before loop-rotate."));
  EXPECT_EQ(changed.steps()[stepOf(changed, "instcombine")].detail,
            "includes what loop-rotate and licm did");
  EXPECT_THAT(textAfter(changed, "instcombine", "count"), Not(HasSubstr("from before")));

  // The hoisted line shifts the numbers of the loop, and they stay as they were in the comment.
  const trace::UnitId unit = changed.findUnit("count").value();
  const trace::StepNumber licm = stepOf(changed, "licm");
  const diff::Counts counts =
      diff::compare(changed.snapshot(unit, licm - 1), changed.snapshot(unit, licm)).counts;
  EXPECT_LE(counts.linesChanged + counts.linesAdded, 2U);

  const trace::Trace after = import(
      logOf("opt", {"-passes=loop(loop-rotate),instcombine"}, {"-print-after-all"}, rotatable));
  EXPECT_THAT(changes(after, "count"), ElementsAre("loop-rotate", "unattributed"));
  EXPECT_EQ(after.steps()[stepOf(after, "unattributed")].detail, "by loop-rotate or instcombine");
}

TEST_F(ImportTest, ADeletedLoopIsAChange) {
  const std::string idle =
      "define void @f(i32 %n) mustprogress {\nentry:\n  br label %l\nl:\n"
      "  %i = phi i32 [0, %entry], [%j, %l]\n  %j = add i32 %i, 1\n"
      "  %c = icmp ne i32 %j, %n\n  br i1 %c, label %l, label %e\ne:\n  ret void\n}\n";
  for (const char* flag : {"-print-changed", "-print-after-all"})
    EXPECT_THAT(changes(import(logOf("opt", {"-passes=loop(loop-deletion)"}, {flag}, idle)), "f"),
                ElementsAre("loop-deletion"))
        << flag;
}

TEST_F(ImportTest, AFunctionThatWentUnseenIsNotPutDownToTheNextModulePass) {
  const Words flags{"-passes=cgscc(inline),globaldce"};
  const trace::Trace trace =
      import(logOf("opt", flags, {"-print-before-all", "-print-after-all"}, walk));
  EXPECT_THAT(changes(trace, "square"), Not(testing::Contains("globaldce")));
}

TEST_F(ImportTest, AFilterLeavesTheOtherFunctionsAlone) {
  const trace::Trace trace =
      import(logOf("opt", {passes}, {"-print-changed", "-filter-print-funcs=walk"}, walk));
  EXPECT_THAT(changes(trace, "walk"), ElementsAre("inline", "licm", "instcombine"));
  EXPECT_THAT(changes(trace, "square"), ElementsAre());
}

TEST_F(ImportTest, MachineCodeReadsAsRecorded) {
  const trace::Trace ours = record("llc", {}, walk);
  for (const Words& flags : std::vector<Words>{
           {"-print-changed"}, {"-print-after-all"}, {"-print-before-all", "-print-after-all"}}) {
    SCOPED_TRACE(testing::PrintToString(flags));
    const trace::Trace theirs = import(logOf("llc", {}, flags, walk));
    EXPECT_EQ(textAfter(theirs, "virtregrewriter", "walk"),
              textAfter(ours, "virtregrewriter", "walk"));
    const test::Outcome compared = test::runCli({"compare", recorded, imported});
    EXPECT_EQ(compared.status, 0) << compared.out;
  }
}

TEST_F(ImportTest, AFatalErrorIsAFailedStep) {
  const std::string input = "declare i32 @llvm.amdgcn.workitem.id.x()\ndefine i32 @f() {\n"
                            "  %v = call i32 @llvm.amdgcn.workitem.id.x()\n  ret i32 %v\n}\n";
  const trace::Trace trace = import(
      logOf("llc", {"-mtriple=x86_64", "--disable-symbolication"}, {"-print-before-all"}, input));
  ASSERT_TRUE(trace.failure());
  EXPECT_EQ(trace.failure().value().kind, trace::FailureKind::FatalError);
  EXPECT_THAT(trace.failure().value().summary, HasSubstr("x86-isel failed in f: Cannot select"));
  EXPECT_EQ(trace.steps().back().unit, trace.findUnit("f"));
}

TEST_F(ImportTest, OlderVersionsAreRead) {
  for (const char* name : {"opt-14.txt", "opt-14-legacy.txt", "opt-19.txt"}) {
    const trace::Trace trace = import(fixture(name));
    EXPECT_THAT(changes(trace, "walk"), ElementsAre("inline", "licm", "instcombine")) << name;
    EXPECT_THAT(textAfter(trace, "licm", "walk"),
                HasSubstr("%1 = mul i32 %n, %n\n  br label %loop"));
  }
  const trace::Trace machine = import(fixture("llc-14.txt"));
  EXPECT_THAT(changes(machine, "square"), testing::Contains("regallocfast"));
  EXPECT_THAT(textAfter(machine, "regallocfast", "square"), HasSubstr("IMUL32rr"));
}

TEST_F(ImportTest, WhatIsNoLogIsRefusedAndTheEarlierTraceStays) {
  import(fixture("opt-14.txt"));
  const std::string earlier = test::readFile(imported);
  const std::pair<std::string, const char*> cases[] = {
      {"", "it is empty"},
      {walk, "standard error"},
      {"make: nothing to be done\n", "it has no line such as"},
      {earlier, "it is a trace already"},
      {"\x1f\x8b\x08", "it is compressed"},
      {logOf("opt", {passes}, {"-print-changed=diff"}, walk), "Use -print-changed alone"},
      {logOf("opt", {passes}, {"-print-changed=cdiff-quiet"}, walk), "Use -print-changed alone"}};
  for (const auto& [bytes, cause] : cases) {
    const test::Outcome outcome =
        test::runCli({"import", folder.write("a log", bytes), "--trace=" + imported});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(test::readFile(imported), earlier);
  }
}

TEST_F(ImportTest, TheLogIsNeverOverwritten) {
  const std::string log = folder.write("run.log", fixture("opt-14.txt"));
  std::filesystem::create_symlink(log, folder.path("link"));
  for (const std::string& target : {log, folder.path("link")}) {
    const test::Outcome outcome = test::runCli({"import", log, "--trace=" + target});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("would overwrite the log"));
    EXPECT_EQ(test::readFile(log), fixture("opt-14.txt"));
  }
}

TEST_F(ImportTest, CommandsThatReplaySayWhyTheyCannot) {
  import(fixture("llc-14.txt"));
  for (const Words& command :
       std::vector<Words>{{"check", imported},
                          {"reduce", imported, "-o", folder.path("test.ll")},
                          {"query", imported, "--step=21", "--function=square", "uniformity"},
                          {"query", imported, "--step=21", "--function=square", "pressure"}}) {
    const test::Outcome outcome = test::runCli(command);
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr("imported from a log")) << command.back();
  }
}

} // namespace
} // namespace irstep::import
