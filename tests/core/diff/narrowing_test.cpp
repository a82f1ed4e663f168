#include "core/diff/history.h"
#include "core/diff/narrowing.h"
#include "core/diff/runs.h"
#include "tests/core/diff/random_module.h"
#include "tests/core/diff/recorded.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace irstep::diff {
namespace {

using trace::StepNumber;
using trace::UnitId;

constexpr Narrower::Limits always{.fewestItems = 0, .mostPercentKept = 100};

std::string spellCell(const std::optional<Cell>& cell) {
  std::string text = cell ? cell->text : "(none)";
  for (const Span span : cell ? cell->spans : std::vector<Span>())
    text += fmt::format(" [{},{}]", span.begin, span.end);
  return text;
}

/// Its rows that tell of a change, and the links that do, by their places in the whole states.
std::vector<std::string> changesIn(const Diff& diff, const Narrowed* narrowed = nullptr) {
  std::vector<std::string> changes;
  for (const Row& row : diff.rows)
    if (row.change != Change::None)
      changes.push_back(fmt::format("{}: {} | {}", nameOf(row.change), spellCell(row.before),
                                    spellCell(row.after)));
  for (std::uint32_t index = 0; index < diff.beforeItems.size(); ++index)
    if (const Link& link = diff.beforeItems[index];
        link.other && (link.changed || link.moved || link.byContent))
      changes.push_back(fmt::format("{} is {}: {} {} {}",
                                    narrowed ? narrowed->before.positions[index] : index,
                                    narrowed ? narrowed->after.positions[*link.other] : *link.other,
                                    link.changed, link.moved, link.byContent));
  return changes;
}

/// Empty if the excerpt has the whole state's text, and the gaps make up the rest.
std::string excerptFault(const Narrowed& narrowed, const Narrowed::Side& side,
                         const trace::Snapshot& whole) {
  std::size_t lines = side.excerpt.lines.size();
  for (const Narrowed::Gap& gap : narrowed.gaps)
    lines += gap.lines;
  for (std::size_t index = 0; index < side.positions.size(); ++index) {
    const trace::Item& part = side.excerpt.items[index];
    const trace::Item& item = whole.items.at(side.positions[index]);
    if (part.id != item.id || part.name != item.name ||
        (part.lineCount != 0 && side.excerpt.textOf(part) != whole.textOf(item)))
      return "has another text for " + whole.textOf(item);
  }
  return lines == whole.lines.size() ? "" : "loses lines";
}

void expectWholeDiff(const Narrowed& narrowed, const trace::Snapshot& before,
                     const trace::Snapshot& after, const Options& options) {
  const Diff whole = compare(before, after, options);
  EXPECT_EQ(excerptFault(narrowed, narrowed.before, before), "");
  EXPECT_EQ(excerptFault(narrowed, narrowed.after, after), "");
  EXPECT_EQ(narrowed.diff.counts, whole.counts);
  EXPECT_EQ(changesIn(narrowed.diff, &narrowed), changesIn(whole));
}

/// Gives how many lines were left out, in each language.
std::map<trace::Language, std::size_t> checkRewrites(const trace::Trace& trace,
                                                     const Options& options = {}) {
  std::map<trace::Language, std::size_t> leftOut;
  std::optional<Narrower> narrower;
  for (const trace::Rewrite& rewrite : trace.rewrites()) {
    if (rewrite.number == 1)
      narrower.emplace(trace, rewrite.unit, always);
    const std::optional<Narrowed> narrowed = narrower->compare(rewrite, options);
    if (!narrowed)
      continue;
    SCOPED_TRACE(fmt::format("step {}, rewrite {}", rewrite.step, rewrite.number));
    expectWholeDiff(*narrowed, trace.snapshotBefore(rewrite), trace.snapshotAfter(rewrite),
                    options);
    for (const Narrowed::Gap& gap : narrowed->gaps)
      leftOut[narrowed->after.excerpt.language] += gap.lines;
  }
  return leftOut;
}

/// Gives how many gaps there were.
std::size_t checkNarrowing(const trace::Trace& trace, const Options& options = {}) {
  std::size_t gaps = 0;
  for (std::size_t index = 0; index < trace.units().size(); ++index) {
    Narrower narrower(trace, UnitId(index), always);
    for (const trace::Revision& revision : trace.units()[index].revisions) {
      const StepNumber step = revision.step;
      const auto narrowed = step == 0 ? std::nullopt : narrower.compare(step - 1, step, options);
      if (!narrowed)
        continue;
      SCOPED_TRACE(fmt::format("{} at step {}", trace.units()[index].name, step));
      expectWholeDiff(*narrowed, trace.snapshot(UnitId(index), step - 1),
                      trace.snapshot(UnitId(index), step), options);
      gaps += narrowed->gaps.size();
    }
  }
  return gaps;
}

/// Loops whose values and blocks have no names, each with metadata of its own.
std::string manyLoops(int count) {
  std::string code = "declare void @g(i32)\ndefine void @f(i32 %n, i32 %k) {\n";
  std::string metadata;
  for (int loop = 0; loop < count; ++loop) {
    const int at = 7 * loop;
    code += fmt::format(R"({0}:
  br label %{1}
{1}:
  %{2} = phi i32 [ 0, %{0} ], [ %{6}, %{4} ]
  %{3} = icmp slt i32 %{2}, %n
  br i1 %{3}, label %{4}, label %{7}
{4}:
  %{5} = mul i32 %k, {9}
  call void @g(i32 %{5})
  %{6} = add nsw i32 %{2}, 1
  br label %{1}, !llvm.loop !{8}
)",
                        at, at + 1, at + 2, at + 3, at + 4, at + 5, at + 6, at + 7, loop,
                        2 * loop + 1001);
    metadata += fmt::format("!{0} = distinct !{{!{0}}}\n", loop);
  }
  return fmt::format("{}{}:\n  ret void\n}}\n{}", code, 7 * count, metadata);
}

class NarrowedRun : public testing::TestWithParam<unsigned> {};

TEST_P(NarrowedRun, HasTheDiffsOfTheWholeStates) {
  std::mt19937 random(GetParam());
  const std::string module = test::randomModule(random);
  std::size_t gaps = checkNarrowing(test::record({"opt", "-O2"}, module));
  const std::string pipeline = test::randomPipeline(random);
  gaps += checkNarrowing(test::record({"opt", "-passes=strip," + pipeline}, module));
  gaps += checkNarrowing(test::record({"opt", "-passes=debugify," + pipeline}, module),
                         {.hideDebugInfo = GetParam() % 2 == 0});
  EXPECT_GT(gaps, 0U);
}

TEST_P(NarrowedRun, HasTheDiffsOfTheWholeStatesAroundEachRewrite) {
  const std::array targets{"x86_64", "aarch64", "riscv64"};
  std::mt19937 random(GetParam());
  const std::string module = test::randomModule(random);
  const Options options{.hideDebugInfo = GetParam() % 2 == 0};
  EXPECT_GT(checkRewrites(test::recordRewrites({"opt", "-passes=debugify,default<O2>"}, module),
                          options)[trace::Language::Ir],
            0U);
  auto leftOut = checkRewrites(test::recordRewrites(
      {"llc", std::string("-mtriple=") + targets.at(GetParam() % targets.size())},
      test::runStock("llvm-stress", {"-size=20", "-seed=" + std::to_string(GetParam())}).out));
  EXPECT_GT(leftOut[trace::Language::Mir], 0U);
  EXPECT_GT(leftOut[trace::Language::Dag], 0U);
}

TEST(OneLongBlock, EachRewriteReadsLittleOfIt) {
  std::string code = "declare void @g(i32)\ndefine void @f(i32 %n) {\n";
  for (int index = 1; index <= 100; ++index)
    code += fmt::format("  %{0} = mul i32 %n, {1}\n  call void @g(i32 %{0})\n", index,
                        1 << (index % 20 + 1));
  const trace::Trace trace =
      test::recordRewrites({"opt", "-passes=instcombine"}, code + "  ret void\n}");
  ASSERT_EQ(trace.rewrites().size(), 100U);
  EXPECT_GT(checkRewrites(trace)[trace::Language::Ir], 100U * 180);
}

INSTANTIATE_TEST_SUITE_P(Seeds, NarrowedRun, testing::Range(1U, 9U));

class ManyLoops : public testing::Test {
public:
  static constexpr int loops = 20;
  trace::Trace trace =
      test::record({"opt", "-passes=loop-mssa(loop-rotate,licm)"}, manyLoops(loops));
  UnitId unit = trace.findUnit("f").value();
  StepNumber last = trace.steps().size() - 1;
};

TEST_F(ManyLoops, EachStepReadsLittleOfTheFunction) {
  EXPECT_GT(checkNarrowing(trace), 2U * loops);
  Narrower narrower(trace, unit);
  int narrowed = 0;
  for (const trace::Revision& revision : std::span(trace.unit(unit).revisions).subspan(1))
    narrowed += narrower.cut(revision.step - 1, revision.step) ? 1 : 0;
  EXPECT_GT(narrowed, loops);
}

TEST_F(ManyLoops, TheCheckerSeesAWrongNumberAndALostLine) {
  const StepNumber step = trace.unit(unit).revisions.back().step;
  const trace::Snapshot whole = trace.snapshot(unit, step);
  Narrowed narrowed = Narrower(trace, unit, always).cut(step - 1, step).value();
  ASSERT_EQ(excerptFault(narrowed, narrowed.after, whole), "");
  --narrowed.gaps.at(0).lines;
  EXPECT_EQ(excerptFault(narrowed, narrowed.after, whole), "loses lines");
  narrowed.after.excerpt.items.at(1).name = "%9999";
  EXPECT_THAT(excerptFault(narrowed, narrowed.after, whole), testing::HasSubstr("another text"));
}

TEST_F(ManyLoops, EachEventOfAHistoryIsOnItsLine) {
  const trace::Snapshot end = trace.snapshot(unit, last);
  const Genealogy genealogy(trace);
  int moves = 0;
  for (std::uint32_t line = 0; line < end.lines.size(); ++line) {
    if (end.lines[line].text.find("mul") == std::string::npos)
      continue;
    const History history = historyOf(genealogy, unit, last, line).value();
    for (const Event& event : history.events) {
      EXPECT_EQ(trace.snapshot(unit, event.step).lines.at(event.line).text, "  " + event.text);
      moves += trace.steps()[event.step].pass == "licm" ? 1 : 0;
    }
  }
  EXPECT_GT(moves, 0);
}

TEST_F(ManyLoops, SearchFindsWhatReadingEveryStateFinds) {
  std::vector<std::string> texts{"icmp slt i32 0", "1011", "%14", "143:", "!7 = "};
  for (int number = 100; number < 112; ++number)
    texts.push_back(fmt::format("{}{} = mul", number % 2 == 0 ? "%" : "", number));
  for (const std::string& text : texts) {
    std::vector<StepNumber> expected;
    bool wasThere = false;
    for (const trace::Revision& revision : trace.unit(unit).revisions) {
      const bool isThere =
          std::ranges::any_of(trace.snapshot(unit, revision.step).lines, [&](const auto& line) {
            return line.text.find(text) != std::string::npos;
          });
      if (std::exchange(wasThere, isThere) != isThere)
        expected.push_back(revision.step);
    }
    std::vector<StepNumber> found;
    const std::vector<Hit> hits = search(trace, {.text = text, .unit = unit}).value();
    std::ranges::transform(hits, std::back_inserter(found), &Hit::step);
    EXPECT_EQ(found, expected) << text;
  }
}

TEST_F(ManyLoops, RunsPartAtTheOneLoopThatDiffers) {
  EXPECT_FALSE(compareFunction(trace, trace, "f").parting);
  StepNumber late = last;
  while (trace.steps()[late].pass != "loop-rotate")
    --late;
  const trace::Trace other =
      test::record({"opt", "-passes=loop-mssa(loop-rotate,licm)", fmt::format("--skip={}", late)},
                   manyLoops(loops));
  EXPECT_EQ(compareFunction(trace, other, "f").parting.value().front().step, late);
}

TEST(CommonRuns, AreTheMostThatKeepsItsOrder) {
  const std::vector<std::uint32_t> before{1, 2, 3, 4, 5, 6, 7, 9};
  const std::vector<std::uint32_t> after{1, 6, 7, 3, 4, 5, 8, 9};
  const auto [gone, come] = outsideOf(commonRuns(before, after));
  EXPECT_THAT(gone, testing::ElementsAre(1, 5, 6));
  EXPECT_THAT(come, testing::ElementsAre(1, 2, 6));
}

} // namespace
} // namespace irstep::diff
