#include "core/text/encoding.h"
#include "tests/core/record/recording.h"

namespace irstep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string moves = recorderInput("moves.mir");

class StockOutput : public testing::TestWithParam<Words> {};

TEST_P(StockOutput, IsGivenWhileRecordingAndWithout) {
  Words command = GetParam();
  command.insert(command.end(), {"-o", "-"});
  const Outcome stock = runStock(command[0], {command.begin() + 1, command.end()});
  ASSERT_EQ(stock.status, 0) << stock.err;
  const Recording recording(command);
  EXPECT_EQ(recording.outcome.status, 0) << recording.outcome.err;
  EXPECT_EQ(recording.outcome.out, stock.out);
  EXPECT_GT(recording.last(), 0U);
  EXPECT_EQ(runCli(command).out, stock.out);
}

INSTANTIATE_TEST_SUITE_P(
    Commands, StockOutput,
    testing::Values(
        Words{"opt", "-O3", "-S", sum}, Words{"opt", "-O2", "-f", sum},
        Words{"opt", "-O2", "-S", recorderInput("every-kind.ll")},
        Words{"opt", "-O2", "-S", "-enable-debugify", "-debugify-quiet", sum},
        Words{"opt", "-S", "-codegenprepare", "-atomic-expand", sum},
        Words{"opt", "-S", "-mtriple=dxil-pc-shadermodel6.3-library", "-passes=sroa", sum},
        Words{"llc", sum}, Words{"llc", "-O0", "-filetype=obj", sum},
        Words{"llc", "-mtriple=aarch64", "-global-isel", "-show-mc-encoding", sum},
        Words{"llc", "-mtriple=thumbv7m-none-eabi", sum}, Words{"llc", "-mtriple=riscv64", sum},
        Words{"llc", "-mtriple=wasm32", sum}, Words{"llc", "-mtriple=nvptx64", sum},
        Words{"llc", "-mtriple=hexagon", sum}, Words{"llc", "-mtriple=x86_64-windows-msvc", sum},
        Words{"llc", "-stop-after=finalize-isel", sum},
        Words{"llc", "-march", "amdgcn", "-mcpu=gfx900", "-run-pass=si-fold-operands", moves},
        Words{"llc", "-mtriple=amdgcn", "-mcpu=gfx900", "-passes=si-fold-operands", moves},
        Words{"llc", "-mtriple=amdgcn", "-mcpu=gfx900", "-start-before=machine-cse", moves}));

TEST(StockStatus, IsGivenForOddFlags) {
  const Words gpu{"-mtriple=amdgcn", "-mcpu=gfx900", moves};
  const std::pair<Words, Words> cases[] = {
      {{"-binutils-version=foo"}, {sum}},
      {{"-binutils-version=2."}, {sum}},
      {{"-binutils-version=0"}, {sum}},
      {{"-binutils-version=2.35"}, {sum}},
      {{"-pgo-kind=foo"}, {sum}},
      {{"-binutils-version=99999999999"}, {sum}},
      {{"-disable-loop-unrolling"}, {sum}},
      {{"-pgo-kind=pgo-sample-use-pipeline"}, {sum}},
      {{"-mxcoff-roptr", "-mtriple=x86_64"}, {sum}},
      {{"-mxcoff-roptr", "-mtriple=powerpc64-ibm-aix", "-data-sections=false"}, {sum}},
      {{"-load=missing.so"}, {sum}},
      {{"-load-pass-plugin=missing.so"}, {sum}},
      {{"-run-pass=machine-cse,"}, gpu},
      {{"-run-pass="}, {sum}},
      {{"-run-pass=machine-cse", "-enable-new-pm"}, gpu},
      {{"-run-pass=machine-cse", "-passes=machine-cse"}, gpu},
      {{"-passes=machine-cse", "-stop-after=machine-cse"}, gpu},
      {{"-passes=machine-cse", "-start-before=machine-cse"}, gpu}};
  for (auto [words, input] : cases) {
    words.insert(words.end(), input.begin(), input.end());
    words.emplace_back("-o=-");
    const Outcome stock = runStock("llc", words);
    words.insert(words.begin(), "llc");
    const Outcome ours = runCli(words);
    EXPECT_EQ(ours.status, stock.status) << words[1] << ' ' << words[2];
    EXPECT_EQ(ours.out, stock.out) << words[1] << ' ' << words[2];
  }
}

TEST(Input, ComesFromStandardInputOrBitcode) {
  const std::string text = readFile(sum);
  const std::string bitcode = runStock("llvm-as", {"-o", "-"}, text).out;
  const Recording fromText({"opt", "-passes=sroa", "-disable-output"}, text);
  const Recording fromBitcode({"opt", "-discard-value-names", "-passes=sroa", "-disable-output"},
                              bitcode);
  EXPECT_EQ(fromText.trace.input().bytes, text);
  EXPECT_EQ(fromBitcode.trace.input().format, trace::InputFormat::Bitcode);
  EXPECT_THAT(fromText.changers("sum"), ElementsAre("sroa"));
  EXPECT_THAT(fromBitcode.text("scaled", 1), HasSubstr("  %4 = add i32 %3, 0\n"));
}

TEST(Input, MayBeBitcodeWithAccentsAndSpacesInItsPath) {
  ScratchFolder folder;
  const std::string bitcode = runStock("llvm-as", {"-o", "-", sum}).out;
  const std::string path = folder.write("déjà vu 1.bc", bitcode);
  for (const Words& command : {Words{"opt", "-O1", "-S"}, Words{"llc", "-o", "-"}}) {
    const Recording clean(command, bitcode);
    Words named = command;
    named.push_back(path);
    const Recording run(named);
    ASSERT_EQ(run.outcome.status, 0) << run.outcome.err;
    EXPECT_EQ(run.outcome.out, runStock(named[0], {named.begin() + 1, named.end()}).out);
    EXPECT_EQ(run.trace.input().path, path);
    EXPECT_EQ(run.changers("sum"), clean.changers("sum"));
    EXPECT_EQ(run.text("sum", run.last()), clean.text("sum", clean.last()));
  }
}

TEST(Input, MayBeSavedAsWindowsSavesIt) {
  for (const Words& command :
       {Words{"opt", "-O1", "-S", sum},
        Words{"llc", "-mtriple=amdgcn", "-x=mir", "-run-pass=dead-mi-elimination", moves}}) {
    const Words options(command.begin(), command.end() - 1);
    const std::string clean = readFile(command.back());
    std::string saved;
    for (const char character : clean)
      saved += character == '\n' ? "\r\n" : std::string(1, character);
    saved.resize(saved.size() - 2); // The last line has no end.
    const Outcome expected = runCli(options, clean);
    ASSERT_EQ(expected.status, 0) << expected.err;
    for (const char* encoding : {"UTF-8", "UTF-16LE", "UTF-16BE"})
      EXPECT_EQ(Recording(options, text::fromUtf8(saved, encoding)).outcome.out, expected.out);
  }
}

TEST(Input, RuleFilesAndEditsMayBeUtf16) {
  ScratchFolder folder;
  const Recording plain({"llc", "-o=-", sum});
  const auto saved = [&](const char* name, const std::string& text) {
    return folder.write(name, text::fromUtf8(text, "UTF-16LE"));
  };
  const Recording run(
      {"llc", "-o=-", sum, "--replace=0:" + saved("é.ll", plain.text("sum", 0)),
       "--bank-rules=" + saved("é.rules", "G_ADD: uniform s32 -> vgpr = vgpr, vgpr\r\n")});
  EXPECT_EQ(run.outcome.status, 0) << run.outcome.err;
  EXPECT_EQ(run.trace.command().bankRules.at(0).text, "G_ADD: uniform s32 -> vgpr = vgpr, vgpr\n");
}

TEST(Input, IsNeverOverwrittenByTheTrace) {
  ScratchFolder folder;
  const std::string path = folder.write("é a.ll", readFile(sum));
  const Outcome outcome = runCli({"opt", "-disable-output", path, "--trace=" + path});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("is an input"));
  EXPECT_EQ(readFile(path), readFile(sum));
}

TEST(Catalog, ListsThePassesOfOneTarget) {
  const std::string gpu = runCli({"passes", "--triple=amdgcn-amd-amdhsa", "--json"}).out;
  EXPECT_THAT(gpu, HasSubstr(R"({"name":"si-fold-operands","kind":"machine")"));
  EXPECT_THAT(gpu, HasSubstr(R"({"name":"amdgpu-promote-alloca","kind":"function")"));
  EXPECT_THAT(gpu, HasSubstr(R"({"name":"licm","kind":"loop")"));
  EXPECT_THAT(runCli({"passes", "--triple=x86_64"}).out, Not(HasSubstr("si-fold-operands")));
  EXPECT_THAT(runCli({"targets", "--json"}).out, HasSubstr(R"("gfx1100","gfx1101")"));
}

TEST(StockOutput, TrackedAssignmentsSurviveRecording) {
  constexpr std::string_view input = R"(define void @f() !dbg !3 {
  %a = alloca i8, !DIAssignID !5
    #dbg_assign(i1 poison, !4, !DIExpression(), !5, ptr %a, !DIExpression(), !6)
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), unit: !0)
!4 = !DILocalVariable(name: "a", scope: !3, type: !DIBasicType(name: "char", size: 8))
!5 = distinct !DIAssignID()
!6 = !DILocation(line: 1, scope: !3)
)";
  const Recording recording({"opt", "-S", "-passes=verify"}, input);
  EXPECT_EQ(recording.outcome.status, 0);
  EXPECT_THAT(recording.outcome.out, testing::HasSubstr("#dbg_assign"));
}

} // namespace
} // namespace irstep::test
