#include "tests/core/record/recording.h"

namespace irstep::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr std::string_view identity = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n";

TEST(HardInput, WhatIsNoIrIsNamed) {
  using namespace std::string_view_literals;
  const std::pair<std::string_view, const char*> cases[] = {
      {"diff --git a/f.ll b/f.ll\n--- a/f.ll\n+++ b/f.ll\n", "a patch"},
      {"--- a/f.ll\r\n+++ b/f.ll\r\n", "a patch"},
      {"@@ -1,3 +1,3 @@\n define void @f() {\n", "a patch"},
      {"+; RUN: opt\n+define void @f() {\n", "a patch"},
      {" define void @f() {\n-  %a = add i8 1, 1\n+  %a = add i8 1, 2\n   ret void\n }\n",
       "a patch"},
      {"     1\tdefine void @f() {\n     2\t  ret void\n", "line numbers"},
      {"; copied\n12: define void @f() {\n", "line numbers"},
      {"```llvm\ndefine void @f() {\n", "Markdown"},
      {"#include <stdio.h>\nint main() {}\n", "source code"},
      {"\x7F"
       "ELF\2\1\1\0\0\0"sv,
       "binary"},
      {"IRSTEP\x1a\n", "a trace"},
      {"--- !Missed\nPass: gvn\nName: LoadClobbered\n...\n", "an optimization record"},
      {"RMRK\1\0"sv, "an optimization record"},
      {"*** IR Dump After A ***\ndeclare void @f()\n*** IR Dump After B ***\n", "a log"},
      {"; *** IR Dump After A ***\n@g = global i8 0\n; *** IR Dump After B ***\n@g = global i8 0\n",
       "a log"},
  };
  for (const auto& [text, cause] : cases)
    for (const char* tool : {"opt", "llc"}) {
      const Recording run({tool, "-o=/dev/null"}, text);
      EXPECT_EQ(run.outcome.status, 1) << text;
      EXPECT_THAT(run.outcome.err, HasSubstr(cause)) << text;
      EXPECT_THAT(run.trace.ending().value().error, HasSubstr(cause)) << text;
    }
}

TEST(HardInput, MirIsKnownByItsContent) {
  ScratchFolder folder;
  const std::string text = readFile(recorderInput("moves.mir"));
  const auto compile = [&](const char* name) {
    return Recording({"llc", "-mtriple=amdgcn", "-mcpu=gfx900", "-run-pass=si-fold-operands",
                      "-o=-", folder.write(name, text)});
  };
  const Recording clean = compile("a.mir");
  const Recording other = compile("my ünit.TXT");
  EXPECT_EQ(other.outcome.status, 0) << other.outcome.err;
  EXPECT_EQ(other.trace.input().format, trace::InputFormat::Mir);
  EXPECT_EQ(other.trace.snapshot(trace::UnitId(1), 1).text(),
            clean.trace.snapshot(trace::UnitId(1), 1).text());
  EXPECT_THAT(runCli({"opt", "-S"}, text).err, HasSubstr("this is MIR"));
}

TEST(HardInput, AnEmptyFileIsNamedAndKeepsTheStockStatus) {
  ScratchFolder folder;
  const Outcome outcome = runCli({"opt", "-S", folder.write("e.ll", "")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("the input is empty"));
}

TEST(HardInput, BitcodeOfANewerLlvmIsNamed) {
  // All after the identification block is cut off, so that LLVM cannot read it.
  std::string bitcode = runStock("llvm-as", {"-o=-"}, identity).out.substr(0, 48);
  constexpr int firstDigitOfProducer = 158; // In bits. Setting it turns a 2 into a 3.
  bitcode[firstDigitOfProducer / 8] |= 1 << (firstDigitOfProducer % 8);
  const Recording run({"opt", "-S"}, bitcode);
  EXPECT_THAT(run.outcome.err, HasSubstr("from a newer LLVM (32."));
}

TEST(HardInput, AFilePastTheLimitIsRefusedUnread) {
  ScratchFolder folder;
  const std::string path = folder.write("huge.ll", identity);
  fs::resize_file(path, std::uint64_t(64) << 30); // A hole, which takes no room.
  EXPECT_THAT(Recording({"opt", "-S", path}).outcome.err, HasSubstr("limit of 512 MB"));
}

TEST(HardInput, AnEndlessPipeIsRefusedAtTheLimit) {
  const Outcome outcome = run({"sh", "-c", R"(yes | "$@")", "sh", IRSTEP_CLI, "opt", "-S",
                               "--memory-limit=3000", "--trace=/dev/null"});
  EXPECT_THAT(outcome.err, HasSubstr("limit of 512 MB"));
}

class EarlierTrace : public testing::Test {
protected:
  EarlierTrace() { runCli({"opt", "-O1", "-disable-output", "--trace=" + path}, identity); }

  [[nodiscard]] Outcome recordUnder(Words guard, const char* passes = "-O2") const {
    guard.insert(guard.end(), {IRSTEP_CLI, "opt", LOAD_QUIET_PASSES, passes, "-disable-output",
                               recorderInput("sum.ll"), "--trace=" + path});
    return run(guard);
  }
  [[nodiscard]] std::ptrdiff_t files() const {
    return std::distance(fs::directory_iterator(folder.path("")), {});
  }

  ScratchFolder folder;
  std::string path = folder.path("run.irtrace");
};

TEST_F(EarlierTrace, IsReplacedByACompleteOne) {
  EXPECT_EQ(recordUnder({}).status, 0);
  EXPECT_FALSE(trace::load(path).findUnit("f"));
  EXPECT_EQ(files(), 1);
}

TEST_F(EarlierTrace, SurvivesAKilledRecorder) {
  const std::string before = readFile(path);
  for (const char* signal : {"KILL", "TERM"}) {
    EXPECT_NE(recordUnder({"timeout", "-s", signal, "0.5"}, "-passes=planted-hang").status, 0);
    EXPECT_EQ(readFile(path), before) << signal;
  }
}

TEST_F(EarlierTrace, SurvivesAFullDisk) {
  const std::string before = readFile(path);
  const Outcome outcome = recordUnder({"env", "--ignore-signal=XFSZ", "prlimit", "--fsize=1000"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write the trace"));
  EXPECT_EQ(readFile(path), before);
  EXPECT_EQ(files(), 1);
}

} // namespace
} // namespace irstep::test
