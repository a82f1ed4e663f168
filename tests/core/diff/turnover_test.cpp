#include "core/diff/history.h"
#include "core/diff/runs.h"
#include "core/diff/turnover.h"
#include "core/trace/encoder.h"
#include "core/trace/file_writer.h"
#include "tests/core/diff/recorded.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace irstep::diff {
namespace {

using trace::StepNumber;
using trace::UnitId;

std::vector<std::string> textsOfItems(const trace::Snapshot& snapshot) {
  std::vector<std::string> texts;
  texts.reserve(snapshot.items.size());
  for (const trace::Item& item : snapshot.items)
    texts.push_back(snapshot.textOf(item));
  return texts;
}

/// The whole state, less those items.
std::vector<std::string> restOf(const trace::Snapshot& whole, const Narrowed::Side& side) {
  std::vector<std::string> rest = textsOfItems(whole);
  const std::vector<std::string> taken = textsOfItems(side.excerpt);
  for (std::size_t index = taken.size(); index-- > 0;) {
    EXPECT_EQ(rest.at(side.positions[index]), taken[index]);
    rest.erase(rest.begin() + side.positions[index]);
  }
  return rest;
}

/// Globals that come, go and move, often several times in a step, and use groups of attributes.
trace::Trace shuffledGlobals(std::mt19937& random, StepNumber steps) {
  const test::ScratchFolder folder;
  trace::FileWriter writer(folder.path("t"));
  trace::Encoder encoder(writer);
  constexpr int groups = 30;
  for (int group = 0; group < groups; ++group)
    encoder.define(fmt::format("#{}", group), fmt::format("attributes #{0} = {{ a{0} }}", group),
                   false);
  std::vector<trace::ItemVersion> items;
  const auto among = [&](std::size_t count) { return items.begin() + long(random() % count); };
  for (int made = 0; steps-- > 0;) {
    for (auto edits = 1 + random() % 3; edits-- > 0;) {
      if (const auto kind = items.size() < 3 ? 0 : random() % 4; kind < 2) {
        const std::string text = fmt::format("declare void @g{}() #{}", made++, random() % groups);
        const trace::ItemVersion item =
            encoder.addItem({encoder.newIdentity(), trace::ItemKind::Global, encoder.intern(text)},
                            trace::ItemVersion::None);
        items.insert(among(items.size() + 1), item);
      } else if (const auto one = among(items.size()); kind == 2) {
        items.erase(one);
      } else {
        std::iter_swap(one, among(items.size()));
      }
      encoder.setState(UnitId::Globals, trace::Language::Ir, items);
    }
    encoder.writeStep({.pass = encoder.intern("shuffle")});
  }
  writer.flush();
  return trace::load(folder.path("t"));
}

TEST(Turnover, LeavesTheSameRestOfBothStates) {
  constexpr StepNumber steps = 300;
  for (unsigned seed = 1; seed <= 4; ++seed) {
    std::mt19937 random(seed);
    const trace::Trace trace = shuffledGlobals(random, steps);
    Turnover turnover(trace);
    for (StepNumber from = 0; from + 2 < steps;) {
      const StepNumber to = from + random() % 3;
      const Turnover::Change change = turnover.between(from, to).value();
      ASSERT_EQ(restOf(trace.snapshot(UnitId::Globals, from), change.gone),
                restOf(trace.snapshot(UnitId::Globals, to), change.come))
          << "seed " << seed << ", step " << to;
      from = to + random() % 2;
    }
  }
}

/// Each function's `printf` becomes a `puts` of a new global.
class NewGlobals : public testing::Test {
public:
  static constexpr int count = 80;

  static trace::Trace runOf(const std::string& cpu, std::vector<std::string> flags = {}) {
    std::string code = "target triple = \"x86_64-linux\"\ndeclare i32 @printf(ptr, ...)\n";
    for (int index = 0; index < count; ++index)
      code += fmt::format(R"(@s{0} = private constant [5 x i8] c"m{0:02}\0A\00"
define void @f{0}() {{
  call i32 (ptr, ...) @printf(ptr @s{0})
  ret void
}}
)",
                          index);
    flags.insert(flags.begin(), {"opt", "-passes=function(instcombine),globaldce", "-mcpu=" + cpu});
    return test::record(std::move(flags), code);
  }
  [[nodiscard]] StepNumber stepOf(const std::string& function) const {
    return trace.unit(trace.findUnit(function).value()).revisions.at(1).step;
  }

  trace::Trace trace = runOf("znver2");
};

TEST_F(NewGlobals, AStepReadsOnlyItsOwn) {
  Turnover turnover(trace);
  for (int index = 1; index < count; ++index) {
    const StepNumber step = stepOf(fmt::format("f{}", index));
    const Turnover::Change change = turnover.between(step - 1, step).value();
    EXPECT_THAT(change.gone.positions, testing::IsEmpty());
    EXPECT_THAT(textsOfItems(change.come.excerpt),
                testing::ElementsAre(testing::HasSubstr(fmt::format("m{:02}", index))));
  }
}

TEST_F(NewGlobals, SearchFindsTheStepOfALineOrDefinition) {
  const auto stepsWith = [&](const std::string& text) {
    std::vector<StepNumber> steps;
    const std::vector<Hit> hits = search(trace, {.text = text, .unit = UnitId::Globals}).value();
    std::ranges::transform(hits, std::back_inserter(steps), &Hit::step);
    return steps;
  };
  EXPECT_THAT(stepsWith("m70\\00"), testing::ElementsAre(stepOf("f70")));
  EXPECT_THAT(stepsWith("m70\\0A"), testing::ElementsAre(0, trace.steps().size() - 1));
  EXPECT_THAT(stepsWith("= { nofree"), testing::ElementsAre(stepOf("f0")));
}

TEST_F(NewGlobals, RunsPartAtTheOneThatDiffers) {
  const std::string globals(trace::globalsName);
  EXPECT_EQ(compareRuns(trace, runOf("znver3")).partingCount(), 0U);
  const trace::Trace other = runOf("znver2", {fmt::format("--skip={}", stepOf("f70"))});
  EXPECT_EQ(compareFunction(trace, other, globals).parting.value().front().step, stepOf("f70"));
}

} // namespace
} // namespace irstep::diff
