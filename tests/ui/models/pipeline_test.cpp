#include "ui/session/pipeline/catalog.h"
#include "ui/session/pipeline/pipeline.h"
#include "ui/session/pipeline/presets.h"
#include "ui/session/pipeline/shell_words.h"

#include <gmock/gmock.h>

#include <random>

namespace irstep::ui {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using trace::InputFormat;

Pipeline parsed(const QString& text) {
  return parsePipeline(text, "my input.txt").pipeline.value();
}

std::string normal(const QString& text) {
  return parsed(text).text().toStdString();
}

TEST(ShellWords, JoinedWordsSplitBackTheSame) {
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const QString letters = "ab-= \t\n'\"\\<>|&;$`é";
  for (int round = 0; round < 500; ++round) {
    QStringList words(1 + random() % 4);
    for (QString& word : words)
      for (unsigned length = random() % 7; length > 0; --length)
        word += letters[qsizetype(random() % letters.size())];
    const auto stages = splitStages(joinWords(words));
    ASSERT_TRUE(stages && stages->size() == 1) << joinWords(words).toStdString();
    ASSERT_TRUE(stages->front().words == words) << joinWords(words).toStdString();
  }
}

TEST(Pipeline, TakesACommandAsItIsTyped) {
  EXPECT_EQ(normal("opt -passes=default<O2>"), "opt -passes='default<O2>'");
  EXPECT_EQ(normal("opt -passes=simplifycfg<a;b>,dce"), "opt -passes='simplifycfg<a;b>,dce'");
  EXPECT_EQ(normal("/usr/bin/opt-22 -S -O2 in.ll -o out.ll"), "opt -O2");
  EXPECT_EQ(normal("llc -mtriple amdgcn -filetype=obj < a.ll 2>&1 | less"), "llc -mtriple=amdgcn");
  EXPECT_EQ(normal("llc \\\n -O0 'dir/my input.txt' --o=x >log"), "llc -O0");
  EXPECT_EQ(normal("opt -passes="), "opt -passes=");
  EXPECT_EQ(normal("opt -p dce -inline-threshold -5 -stats"),
            "opt -p=dce -inline-threshold=-5 -stats");
  EXPECT_EQ(normal("opt -O1 -data-layout=e | llc"), "opt -O1 -data-layout=e | llc");
}

TEST(Pipeline, SaysWhatIsWrongWithACommand) {
  EXPECT_THAT(parsePipeline("clang -O2").error.toStdString(), HasSubstr("opt or llc"));
  EXPECT_THAT(parsePipeline("").error.toStdString(), HasSubstr("opt or llc"));
  EXPECT_THAT(parsePipeline("opt -passes='dce").error.toStdString(), HasSubstr("quote"));
  EXPECT_THAT(parsePipeline("llc | opt -O2").error.toStdString(), HasSubstr("one opt or llc"));
}

TEST(Pipeline, SetsAFlagInItsPlace) {
  Pipeline pipeline = parsed("llc --mcpu gfx900 -O1 -mcpu=gfx906");
  EXPECT_TRUE(pipeline.value("mcpu") == "gfx906");
  pipeline.setValue("mcpu", "gfx950");
  EXPECT_EQ(pipeline.text().toStdString(), "llc -mcpu=gfx950 -O1");
  pipeline.setValue("mcpu", {});
  EXPECT_EQ(pipeline.text().toStdString(), "llc -O1");
}

TEST(Pipeline, StockCommandHasTheFileAndNoneOfOurFlags) {
  EXPECT_THAT(
      stockCommand(parsed("opt -O2 --pass-timeout=5"), "/a b.ll", InputFormat::Ir).toStdString(),
      EndsWith(" -O2 '/a b.ll' -S"));
  EXPECT_THAT(stockCommand(parsed("llc -run-pass=none"), "f.txt", InputFormat::Mir).toStdString(),
              EndsWith(" -run-pass=none -x=mir f.txt -o -"));
}

TEST(Vetting, WithholdsWhatHasEffects) {
  for (const char* flags : {"-load=p.so",
                            "--load-pass-plugin p.so",
                            "@flags",
                            "-info-output-file=x",
                            "-pass-remarks-output x",
                            "-ir-dump-directory=x",
                            "-exec-on-ir-change=x",
                            "-print-changed=dot-cfg",
                            "-passes=dce,dot-cfg",
                            "-p view-cfg",
                            "-passes=insert-gcov-profiling",
                            "-view-isel-dags",
                            "-time-trace",
                            "-debugify-export=x",
                            "-wholeprogramdevirt-write-summary=x",
                            "-inliner-interactive-channel-base=x",
                            "-unheard-of=../x",
                            "-x86-lvi-load-opt-plugin=x",
                            "-dot-cfg",
                            "--trace=x",
                            "--insert=0:dot-cfg",
                            "-split-dwarf-output=x"}) {
    const VettedPipeline vetted = vet(parsed(QString("opt -O1 ") + flags + " -mcpu=a"));
    EXPECT_EQ(vetted.safe.text().toStdString(), "opt -O1 -mcpu=a") << flags;
    EXPECT_FALSE(vetted.withheld.isEmpty()) << flags;
  }
}

TEST(Vetting, LetsOrdinaryFlagsThrough) {
  const Pipeline pipeline =
      parsed("llc -O3 -mattr=+a,-b -amdgpu-load-store-vectorizer=0 -regalloc greedy "
             "-run-pass=si-optimize-exec-masking -passes=default<O2> --insert=3:dce");
  EXPECT_TRUE(vet(pipeline).safe == pipeline);
}

TEST(Presets, KeepTheTargetUnlessTheyNameOne) {
  const Pipeline current = parsed("opt -O1 -mtriple=arm -mcpu=cortex-a9");
  EXPECT_EQ(applyPreset(parsed("llc -O0"), current).text().toStdString(),
            "llc -O0 -mtriple=arm -mcpu=cortex-a9");
  EXPECT_EQ(applyPreset(parsed("llc -mtriple=bpf"), current).text().toStdString(),
            "llc -mtriple=bpf");
}

TEST(Presets, DefaultSuitsTheInput) {
  EXPECT_EQ(defaultPipeline(InputFormat::Bitcode, {}).text().toStdString(), "opt -O2");
  EXPECT_EQ(defaultPipeline(InputFormat::Mir, "%0 = COPY $vgpr0").text().toStdString(),
            "llc -run-pass=none -mtriple=amdgcn");
  EXPECT_EQ(
      defaultPipeline(InputFormat::Mir, "  target triple = \"r600\"\n$vgpr0").text().toStdString(),
      "llc -run-pass=none");
}

TEST(Catalog, FindsTheTargetOfATriple) {
  const std::vector<KnownTarget> targets{
      {"arm", {}, "arm"}, {"arm64", {}, "aarch64"}, {"x86", {}, "i386"}, {"x86-64", {}, "x86_64"}};
  EXPECT_EQ(findTarget(targets, "armv7a-none-eabi"), &targets[0]);
  EXPECT_EQ(findTarget(targets, "arm64e-apple-ios"), &targets[1]);
  EXPECT_EQ(findTarget(targets, "i686-pc-linux"), &targets[2]);
  EXPECT_EQ(findTarget(targets, "x86_64-apple-macosx"), &targets[3]);
  EXPECT_EQ(findTarget(targets, "dxil-pc-shadermodel6.3"), nullptr);
}

} // namespace
} // namespace irstep::ui
