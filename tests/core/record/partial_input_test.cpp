#include "tests/core/record/recording.h"

namespace irstep::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view oddLayout = "target datalayout = \"e-p:32:32-i8:32-i64:64\"\n"
                                       "define void @f() {\n  ret void\n}\n";

/// What ours adds to stock's complaint, which it must repeat with stock's status.
std::string adviceOn(const char* tool, std::string_view text) {
  const Outcome stock = runStock(tool, {"-o=/dev/null"}, text);
  const Outcome ours = runCli({tool, "-o=/dev/null"}, text);
  EXPECT_EQ(stock.status, 1);
  EXPECT_EQ(ours.status, 1);
  const std::string complaint = stock.err.substr(stock.err.find("<stdin>"));
  EXPECT_THAT(ours.err, HasSubstr(complaint));
  return ours.err.substr(ours.err.find(complaint) + complaint.size());
}

TEST(PartialInput, TheFlagForMissingDeclarationsIsNamed) {
  for (const char* tool : {"opt", "llc"}) {
    for (const char* text : {"define void @f() {\n  call void @g()\n  ret void\n}\n",
                             "define void @f() {\n  ret void, !note !3\n}\n"}) {
      EXPECT_THAT(adviceOn(tool, text), EndsWith(" add -allow-incomplete-ir\n"));
      EXPECT_EQ(runCli({tool, "-o=/dev/null", "-allow-incomplete-ir"}, text).status, 0);
    }
    EXPECT_EQ(adviceOn(tool, "define i8 @f() {\n  ret i8 %x\n}\n"), "");
  }
}

TEST(PartialInput, ALayoutThatLlvmTakesIsNamed) {
  constexpr const char* flag = "-data-layout=e-p:32:32-i64:64";
  EXPECT_THAT(adviceOn("opt", oddLayout), EndsWith(std::string(" add ") + flag + '\n'));
  EXPECT_EQ(runCli({"opt", "-S", flag}, oddLayout).status, 0);
  EXPECT_THAT(runCli({"llc", "--opt=O1", "-mtriple=i686"}, oddLayout).err, HasSubstr(flag));
  EXPECT_EQ(runCli({"llc", "--opt=O1", "-mtriple=i686", flag}, oddLayout).status, 0);
  EXPECT_EQ(runCli({"llc", "-mtriple=i686", flag}, oddLayout).status, 1);
}

TEST(PartialInput, SeveralModulesAreNamed) {
  const std::string module = "source_filename = \"a\"\ndefine void @f() {\n  ret void\n}\n";
  const std::string shader = "1st shader\n" + module;
  for (const char* tool : {"opt", "llc"}) {
    EXPECT_THAT(adviceOn(tool, module + module), HasSubstr("2 modules, the first at lines 1 to 4"));
    EXPECT_THAT(adviceOn(tool, shader + shader), HasSubstr("2 modules, the first at lines 2 to 5"));
    EXPECT_THAT(adviceOn(tool, "shader\n" + module + "main:\n\tmovq g@GOTPCREL(%rip), %rax\n"),
                HasSubstr("lines 2 to 5, stands among other text"));
    EXPECT_EQ(adviceOn(tool, module + "defin void @g()\ndeclare void @h()\n"), "");
  }
}

TEST(PartialInput, ASlipIsNotTakenForOtherText) {
  const std::string module = "target triple = \"x86_64\"\ndefine void @f() {\n  ret void\n}\n\n";
  for (const char* slip :
       {"defin void @g() {\n  ret void\n}\n", "attribute #0 = { noinline }\n", "declar void @g()\n",
        "@g global i8 0\n", "g = global i8 0\n", "!0 !{}\n", "next:\n  ret void\n}\n",
        "source_filename = \"a\"\ndeclare void @g()\n"}) {
    EXPECT_EQ(adviceOn("opt", module + slip), "") << slip;
    EXPECT_THAT(adviceOn("opt", "shader\n" + module + slip + "\nmain:\n"),
                HasSubstr("lines 2 to " +
                          std::to_string(6 + std::ranges::count(std::string_view(slip), '\n'))))
        << slip;
  }
  EXPECT_EQ(adviceOn("opt", module + "words\n"), "");
  EXPECT_EQ(adviceOn("opt", "@g = global i8 0\n" + module), "");
}

TEST(PartialInput, AModuleStartsWithAllOfItsHeaders) {
  const std::string module = "target triple = \"x86_64\"\ndeclare void @f()\n";
  EXPECT_THAT(adviceOn("opt", module + "source_filename = \"b\"\n" + module),
              HasSubstr("2 modules, the first at lines 1 to 2"));
}

TEST(PartialInput, AMissingDefinitionIsNamed) {
  const auto adviceOnLine = [](const std::string& line) {
    return adviceOn("opt", "define void @f(ptr %p) {\n  " + line + "\n  ret void\n}\n");
  };
  for (const char* line : {"%a = alloca %struct.P", "%a = load %struct.P, ptr %p",
                           "%a = getelementptr inbounds nuw %struct.P, ptr %p, i32 0, i32 1",
                           "%a = getelementptr [2 x %struct.P], ptr %p, i32 1",
                           "call void @f(ptr sret(%struct.P) %p)"})
    EXPECT_THAT(
        adviceOnLine(line),
        EndsWith("the definition of %struct.P is missing; print with -print-module-scope\n"));
  EXPECT_THAT(adviceOnLine("%a = load i8, ptr @0"), HasSubstr("the definition of @0 is missing"));
  EXPECT_EQ(adviceOnLine("%a = load i8, %p"), "");
}

TEST(PartialInput, OneDumpRunsWithItsBanner) {
  for (const char* banner : {"*** IR Dump After SROA ***", "; *** IR Dump After SROAPass on f ***"})
    for (const char* tool : {"opt", "llc"}) {
      const Recording run({tool, "-O1", "-o=/dev/null"},
                          banner + std::string("\ndefine void @f() {\n  ret void\n}\n"));
      EXPECT_EQ(run.outcome.status, 0) << run.outcome.err;
      EXPECT_TRUE(run.trace.findUnit("f"));
    }
}

TEST(PartialInput, OtherYamlIsNotCalledMir) {
  for (const char* text : {"--- !ELF\nname: a\n", "---\nChecks: '*'\n"})
    EXPECT_THAT(runCli({"opt", "-S"}, text).err, Not(HasSubstr("MIR")));
}

} // namespace
} // namespace irstep::test
