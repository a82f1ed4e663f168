#include "core/trace/opt_stage.h"
#include "core/trace/vetting.h"
#include "tests/core/record/recording.h"

namespace irstep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OptThenLlc : public testing::TestWithParam<Words> {};

TEST_P(OptThenLlc, GivesWhatTheStockPipeGives) {
  trace::StockPipe pipe = trace::stockPipeOf(GetParam()).value();
  pipe.opt.push_back(sum);
  const Outcome optimized = runStock("opt", pipe.opt);
  ASSERT_EQ(optimized.status, 0) << optimized.err;
  const Outcome stock = runStock("llc", pipe.llc, optimized.out);
  ASSERT_EQ(stock.status, 0) << stock.err;

  Words command = GetParam();
  command.insert(command.begin(), {"llc", sum, "-o", "-"});
  const Recording recording(command);
  EXPECT_EQ(recording.outcome.out, stock.out) << recording.outcome.err;
  EXPECT_EQ(runCli(command).out, stock.out);
  EXPECT_THAT(recording.changers("sum"), testing::Contains("sroa"));
  EXPECT_EQ(recording.trace.revisionAt(recording.unit("sum"), recording.last())->language,
            trace::Language::Assembly);
}

INSTANTIATE_TEST_SUITE_P(Commands, OptThenLlc,
                         testing::Values(Words{"--opt=O2"},
                                         Words{"--opt=O3", "-vectorize-slp=false",
                                               "-disable-loop-unrolling",
                                               "-interleave-loops=false"},
                                         Words{"--opt=Oz"},
                                         Words{"--opt=O3", "-mcpu=znver4", "-O3"},
                                         Words{"--opt=sroa,instcombine", "-O0", "-asm-verbose=0"}));

TEST(OptThenLlc, TakesExperimentsInBothHalves) {
  const auto with = [](const Words& flags) {
    Words command{"llc", "--opt=sroa,instcombine", sum, "-o", "-"};
    command.insert(command.end(), flags.begin(), flags.end());
    return Recording(command);
  };
  const Recording plain = with({});
  const trace::StepNumber early = plain.stepOf("sroa", "sum");
  const trace::StepNumber late = plain.stepOf("machine-cse", "sum");
  EXPECT_THAT(with({"--stop-at=" + std::to_string(early)}).outcome.out,
              testing::StartsWith("; ModuleID"));
  EXPECT_THAT(with({"--stop-at=" + std::to_string(late)}).outcome.out, HasSubstr("\nbody:"));

  const trace::StepNumber combine = plain.stepOf("instcombine", "sum");
  const Recording skipped =
      with({"--skip=" + std::to_string(combine) + ',' + std::to_string(late)});
  ASSERT_EQ(skipped.outcome.status, 0) << skipped.outcome.err;
  EXPECT_TRUE(skipped.trace.steps()[combine].skipped);
  EXPECT_TRUE(skipped.trace.steps()[late].skipped);

  const Recording inserted = with({"--insert=" + std::to_string(early) + ":dce",
                                   "--insert=" + std::to_string(late + 1) + ":dead-mi-elimination",
                                   "--stop-at=" + std::to_string(late + 2)});
  ASSERT_EQ(inserted.outcome.status, 0) << inserted.outcome.err;
  EXPECT_EQ(std::ranges::count(inserted.passes(), "+dce"), 1);
  EXPECT_EQ(inserted.passes().back(), "+dead-mi-elimination");
}

TEST(OptThenLlc, NamesWhatIsWrong) {
  EXPECT_EQ(runCli({"llc", "--opt=nonsense", sum, "-o", "-", "--pass-timeout=60"}).status, 1);
  EXPECT_THAT(runCli({"llc", "--opt=nonsense", sum, "-o", "-"}).err,
              HasSubstr("--opt: unknown pass name 'nonsense'"));
  EXPECT_THAT(
      runCli({"llc", "--opt=O2", "-mtriple=amdgcn", recorderInput("moves.mir"), "-o", "-"}).err,
      HasSubstr("--opt takes IR"));
}

TEST(OptThenLlc, IsVettedAsPassesAre) {
  const trace::VettedArguments vetted = trace::vet(Words{"--opt=O2", "--opt=sroa,dot-cfg"});
  EXPECT_THAT(vetted.safe, ElementsAre("--opt=O2"));
  EXPECT_THAT(vetted.withheld, ElementsAre("--opt=sroa,dot-cfg"));
}

} // namespace
} // namespace irstep::test
