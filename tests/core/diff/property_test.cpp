#include "core/diff/history.h"
#include "tests/core/diff/checker.h"
#include "tests/core/diff/random_module.h"
#include "tests/core/diff/recorded.h"
#include "tests/core/diff/sketch.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irstep::diff {
namespace {

using test::faultIn;
using test::identityFault;
using test::record;
using test::replacementFault;
using testing::HasSubstr;
using trace::Snapshot;

/// Every step's diff, with identities and without, and the diff across all steps of each language.
void checkAllDiffs(const trace::Trace& trace) {
  int checked = 0;
  for (std::size_t index = 0; index < trace.units().size(); ++index) {
    Snapshot before;
    Snapshot first;
    for (const trace::Revision& revision : trace.units()[index].revisions) {
      SCOPED_TRACE(fmt::format("{} at step {}, {}", trace.units()[index].name, revision.step,
                               trace.steps()[revision.step].pass));
      Snapshot after = trace.snapshot(trace::UnitId(index), revision.step);
      ASSERT_EQ(identityFault(before, after), "");
      ASSERT_EQ(faultIn(compare(before, after), before, after), "");
      ASSERT_EQ(replacementFault(trace, before, after), "");
      ASSERT_EQ(faultIn(compare(test::withoutIdentities(before), test::withoutIdentities(after)),
                        before, after),
                "");
      if (!first.exists || first.language != after.language) {
        ASSERT_EQ(faultIn(compare(first, before), first, before), "");
        first = after;
      }
      before = std::move(after);
      checked += revision.step == 0 ? 0 : 1;
    }
    ASSERT_EQ(faultIn(compare(first, before), first, before), "");
    ASSERT_EQ(replacementFault(trace, first, before), "");
  }
  EXPECT_GT(checked, 0);
}

class RandomRun : public testing::TestWithParam<unsigned> {
public:
  [[nodiscard]] std::string stressModule() const {
    return test::runStock("llvm-stress", {"-size=60", fmt::format("-seed={}", GetParam())}).out;
  }

  std::mt19937 random{GetParam()};
};

TEST_P(RandomRun, OfIrPasses) {
  for (const std::string& module : {test::randomModule(random), stressModule()}) {
    checkAllDiffs(record({"opt", "-passes=" + test::randomPipeline(random)}, module));
    checkAllDiffs(record({"opt", "-O2"}, module));
  }
}

TEST_P(RandomRun, OfCodeGeneration) {
  const std::vector<std::vector<std::string>> targets{
      {"llc", "-mtriple=x86_64"},
      {"llc", "-mtriple=aarch64", "-global-isel"},
      {"llc", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100"},
      {"llc", "-mtriple=riscv64", "-O1"}};
  const std::string module = test::randomModule(random);
  const std::string optimized =
      test::runStock("opt", {"-S", "-passes=" + test::randomPipeline(random)}, module).out;
  checkAllDiffs(record(targets[GetParam() % targets.size()], optimized));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRun, testing::Range(1U, 9U));

TEST(Recorded, HistoryAndBlameAgreeWithTheDiffOfEachStep) {
  std::seed_seq seed{3};
  std::mt19937 random(seed);
  const trace::Trace trace = record({"llc", "-mtriple=x86_64"}, test::randomModule(random));
  const trace::UnitId unit = trace.findUnit("f1").value();
  const std::vector<StepCounts> steps = countsOf(trace, unit).value();
  int followed = 0;
  for (const StepCounts& step : std::span(steps).subspan(1)) {
    const Diff diff = compare(trace.snapshot(unit, step.step - 1), trace.snapshot(unit, step.step));
    EXPECT_EQ(step.counts, diff.counts) << step.step;
    const auto row = std::ranges::find(diff.rows, Change::Changed, &Row::change);
    if (row == diff.rows.end())
      continue;
    EXPECT_EQ(blame(trace, unit, step.step).value().at(row->after->line).step, step.step);
    EXPECT_THAT(historyOf(trace, unit, step.step - 1, row->before->line).value().events,
                testing::Contains(testing::Field(&Event::step, step.step)));
    ++followed;
  }
  EXPECT_GT(followed, 5);
}

TEST(Recorded, OneDeadInstructionAheadOfAHundredIsOneRemoval) {
  std::string module = "define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  %3 = add i32 %0, 1\n";
  for (int number = 4; number <= 102; ++number)
    module += fmt::format("  %{} = add i32 %{}, 1\n", number, number - 1);
  const trace::Trace trace = record({"opt", "-passes=dce"}, module + "  ret i32 %102\n}\n");
  const std::vector<StepCounts> counts = countsOf(trace, trace.findUnit("f").value()).value();
  ASSERT_EQ(counts.size(), 2U);
  EXPECT_EQ(counts.back().counts, (Counts{.removed = 1, .linesRemoved = 1}));
}

class PlantedFault : public testing::Test {
public:
  Snapshot before = test::ir("1|%a = load i8, ptr @g\n2|%b = add i8 %a, %a\n3|ret i8 %a");
  Snapshot after = test::ir("1|%a = load i8, ptr @h\n2|%b = add i8 %a, %a\n3|ret i8 %b");
  Diff diff = compare(before, after);

  void passOffAsUnchanged(std::size_t row) {
    ASSERT_EQ(faultIn(diff, before, after), "");
    diff.rows[row].change = Change::None;
    diff.rows[row].before->spans.clear();
    diff.rows[row].after->spans.clear();
  }
};

TEST_F(PlantedFault, ALostRow) {
  diff.rows.erase(diff.rows.begin() + 1);
  EXPECT_THAT(faultIn(diff, before, after), HasSubstr("does not rebuild line 1"));
}

TEST_F(PlantedFault, AHiddenChange) {
  passOffAsUnchanged(0);
  EXPECT_THAT(faultIn(diff, before, after), HasSubstr("hides a change"));
}

TEST_F(PlantedFault, AnotherOperandPassedOffAsRenaming) {
  passOffAsUnchanged(2);
  EXPECT_THAT(faultIn(diff, before, after), HasSubstr("takes another operand"));
}

TEST_F(PlantedFault, AnIdentityThatPassesToAnotherInstruction) {
  ASSERT_EQ(identityFault(before, after), "");
  std::swap(after.items[0].id, after.items[1].id);
  EXPECT_THAT(identityFault(before, after), HasSubstr("passed to"));
  EXPECT_THAT(identityFault(test::mir("1|%0:r = ADD %1, %2"), test::mir("1|%7:r = COPY %8")),
              HasSubstr("passed to"));
}

} // namespace
} // namespace irstep::diff
