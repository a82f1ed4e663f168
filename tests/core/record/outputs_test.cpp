#include "core/trace/includes.h"
#include "tests/core/record/recording.h"

namespace irstep::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Outputs : public testing::Test {
protected:
  Outputs() { runCli({"opt", "-O1", "-disable-output", sum, "--trace=" + trace}); }

  /// The command ends with that status and names the cause, and no file is changed or left.
  void expectHarmless(const Words& command, int status, const char* cause) {
    const auto files = [&] {
      std::map<fs::path, std::string> all;
      for (const fs::directory_entry& file : fs::directory_iterator(folder.path("")))
        all[file.path()] = readFile(file.path());
      return all;
    };
    const auto before = files();
    const Outcome outcome = runCli(command);
    EXPECT_EQ(outcome.status, status) << testing::PrintToString(command);
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << testing::PrintToString(command);
    EXPECT_EQ(files(), before) << testing::PrintToString(command);
  }

  ScratchFolder folder;
  std::string trace = folder.path("good.irtrace");
  std::string mine = folder.write("mine.ll", readFile(sum));
};

TEST_F(Outputs, ReplaceOnlyTheirOwnKind) {
  const std::string log =
      folder.write("a.log", runStock("opt", {"-O1", "-print-changed", "-disable-output", sum}).err);
  const std::string link = folder.path("link.irtrace");
  fs::create_symlink(mine, link);
  expectHarmless({"export", trace, "-o", mine}, 2, "is not a page");
  expectHarmless({"export", trace, "-o", trace}, 2, "is an input");
  expectHarmless({"export", trace, "-o", folder.write("own.html", "<!DOCTYPE html><p>Mine")}, 2,
                 "is not a page");
  expectHarmless({"import", log, "--trace=" + mine}, 2, "is not a trace");
  expectHarmless({"opt", "--trace", mine}, 2, "is not a trace");
  expectHarmless({"opt", "-disable-output", sum, "--trace", link}, 2, "is not a trace");
}

TEST_F(Outputs, NeverReplaceAnInputEvenAnEmptyOne) {
  for (const char* text : {"# Mine\n", ""}) {
    const std::string file = folder.write("my.rules", text);
    expectHarmless({"llc", sum, "-o=-", "--bank-rules=" + file, "--trace=" + file}, 2, "an input");
    expectHarmless({"opt", sum, "-S", "--replace=0:" + file, "--trace=" + file}, 2, "an input");
    expectHarmless({"opt", file, "-S", "--trace=" + file}, 2, "an input");
  }
}

TEST_F(Outputs, ARunWithNoStepsLeavesAGoodTrace) {
  const char* kept = "is as it was";
  expectHarmless({"opt", folder.path("typo.ll"), "--trace=" + trace}, 1, kept);
  expectHarmless({"opt", mine, "-S", "-passes=typo", "--trace=" + trace}, 1, kept);
  expectHarmless({"llc", mine, "-typo", "--trace=" + trace}, 1, kept);
  expectHarmless({"opt", "-O2", "-S", "--trace=" + trace}, 0, kept);
  expectHarmless({"opt", mine, "-S", "--trace=" + trace}, 0, kept);
  expectHarmless({"opt", "-O2", "-S", folder.write("note.ll", "; To do\n"), "--trace=" + trace}, 0,
                 kept);
  expectHarmless({"opt", mine, "-O2", "-S", "--replace=0:" + folder.write("bad.ll", "bad"),
                  "--trace=" + trace},
                 2, kept);
  expectHarmless({"opt", "--version", "--trace=" + trace}, 0, kept);
  EXPECT_EQ(runCli({"opt", mine, "-S", "--stop-at=0", "--trace=" + trace}).status, 0);
  EXPECT_EQ(trace::load(trace).steps().size(), 1U);
}

TEST_F(Outputs, TheTraceIsNotTheToolsOutput) {
  for (const std::string& path : {trace, folder.path("new")}) {
    const std::string other = folder.path("./") + fs::path(path).filename().string();
    expectHarmless({"opt", mine, "-o", path, "--trace=" + other}, 2, "different names");
    expectHarmless({"llc", mine, "--o=" + path, "--trace=" + other}, 2, "different names");
    expectHarmless({"opt", mine, "-S", "-pass-remarks-output=" + path, "--trace=" + other}, 2,
                   "different names");
  }
  fs::copy_file(trace, folder.path("mine.s"));
  expectHarmless({"llc", mine, "--trace=" + folder.path("mine.s")}, 1, "different names");
}

TEST_F(Outputs, KeepTheLinkAndThePermissionsOfWhatTheyReplace) {
  const std::string page = folder.path("page.html");
  const std::string link = folder.path("link.html");
  fs::create_symlink("page.html", link);
  ASSERT_EQ(runCli({"export", trace, "-o", link, "--function=sum"}).status, 0);
  const std::string first = readFile(page);
  fs::permissions(page, fs::perms::owner_read | fs::perms::owner_write);
  ASSERT_EQ(runCli({"export", trace, "-o", link}).status, 0);
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_NE(readFile(page), first);
  EXPECT_EQ(fs::status(page).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Outputs, ARunThatIsEndedLeavesNoEmptyOutput) {
  const std::string output = folder.path("out.ll");
  const Words hang{IRSTEP_CLI,
                   "opt",
                   LOAD_QUIET_PASSES,
                   "-passes=planted-hang",
                   sum,
                   "-o",
                   output,
                   "--trace=" + folder.path("hang")};
  // The signal goes to the supervisor alone, once the output is open.
  const std::string stop = R"(out=$1; signal=$2; shift 2; env --default-signal "$@" &
                              until [ -e "$out" ]; do sleep 0.01; done; kill -$signal $!; wait $!)";
  for (const char* signal : {"INT", "TERM"}) {
    Words command{"sh", "-c", stop, "sh", output, signal};
    command.insert(command.end(), hang.begin(), hang.end());
    EXPECT_GT(run(command).status, 128) << signal;
    EXPECT_FALSE(fs::exists(output)) << signal;
  }
  Words limited = hang;
  limited.emplace_back("--pass-timeout=0.2");
  EXPECT_EQ(run(limited).status, 124);
  EXPECT_FALSE(fs::exists(output));
}

TEST_F(Outputs, TheTraceIsWholeThoughNobodyReadsTheMessages) {
  const std::string path = folder.path(std::string(250, 'n'));
  fs::copy_file(trace, path);
  run({"sh", "-c", R"("$@" 2>&1 | true)", "sh", IRSTEP_CLI, "opt", "-O3", "-print-after-all",
       "-disable-output", sum, "--trace=" + path});
  EXPECT_THAT(trace::load(path).command().arguments, testing::Contains("-O3"));
  EXPECT_EQ(trace::load(path).ending().value().exitStatus, 0);
}

TEST_F(Outputs, AFullDiskThatTakesNoMessageEitherIsNoCrash) {
  EXPECT_EQ(run({"sh", "-c", R"("$@" 2>/dev/full)", "sh", IRSTEP_CLI, "opt", "-O1",
                 "-disable-output", sum, "--trace=/dev/full"})
                .status,
            2);
}

TEST(Includes, AreEmptyWhenWithheldHoweverTheyAreSpelled) {
  ScratchFolder folder;
  const std::string secret = folder.write("secret", "hunter2\n");
  const std::string file = " \\22" + secret + "\\22";
  for (const std::string& code :
       {"define void @f() {\n call void asm \".incbin" + file + "\", \"\"()\n ret void\n}\n",
        "module asm \".INCLUDE" + file + "\"\ndefine void @f() {\n ret void\n}\n",
        "define void @f() {\n call void asm \".irp end, bin\\0A.inc\\5Cend" + file +
            "\\0A.endr\", \"\"()\n ret void\n}\n"}) {
    const Recording open({"llc", "-mtriple=x86_64"}, code);
    EXPECT_THAT(open.outcome.out + open.outcome.err, HasSubstr("hunter2")) << code;
    const Recording shut({"llc", "-mtriple=x86_64", "--withhold-includes"}, code);
    EXPECT_EQ(shut.outcome.status, 0) << shut.outcome.err;
    EXPECT_THAT(shut.outcome.out + shut.outcome.err + shut.text("f", shut.last()),
                Not(HasSubstr("hunter2")));
    EXPECT_THAT(trace::withheldIncludes(shut.trace), ElementsAre('"' + secret + '"'));
  }
}

TEST(Includes, CoverTheLinesThatBpfCopies) {
  ScratchFolder folder;
  const std::string code = R"(define void @f() !dbg !3 {
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !DISubroutineType(types: !{null}), unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!1 = !DIFile(directory: "", filename: ")" +
                           folder.write("secret", "hunter2\n") + "\")\n";
  EXPECT_THAT(Recording({"llc", "-mtriple=bpf"}, code).outcome.out, HasSubstr("hunter2"));
  const Recording shut({"llc", "-mtriple=bpf", "--withhold-includes"}, code);
  EXPECT_THAT(shut.outcome.out, testing::AllOf(HasSubstr(".BTF"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(trace::withheldIncludes(shut.trace), ElementsAre(HasSubstr("secret")));
}

} // namespace
} // namespace irstep::test
