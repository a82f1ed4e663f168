#include "core/diff/history.h"
#include "core/trace/reader.h"
#include "tests/core/diff/recorded.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/story.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irstep::diff {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

trace::Trace loadStory() {
  const test::ScratchFolder folder;
  test::writeStory(folder.path("story"));
  return trace::load(folder.path("story"));
}

class Story : public testing::Test {
public:
  [[nodiscard]] std::vector<std::string> eventsOf(trace::StepNumber step,
                                                  std::uint32_t line) const {
    std::vector<std::string> events;
    const History history = historyOf(trace, unit, step, line).value();
    events.reserve(history.events.size());
    for (const Event& event : history.events)
      events.push_back(fmt::format("{} {}{} @{}: {}", event.step, nameOf(event.kind),
                                   event.byContent ? "*" : "", event.line, event.text));
    return events;
  }

  trace::Trace trace = loadStory();
  trace::UnitId unit = trace.findUnit("f").value();
};

TEST_F(Story, AHistoryIsTheSameFromAnyStepAndOutlivesIdentity) {
  const auto expected = ElementsAre(
      "0 input @1: %a = mul i8 %x, 2", "2 changed @1: %a = mul nsw i8 %x, 2",
      "4 changed @2: %a = shl nsw i8 %x, 1", "6 translated out @2: %a = shl nsw i8 %x, 1");
  EXPECT_THAT(eventsOf(0, 1), expected);
  EXPECT_THAT(eventsOf(3, 2), expected);
  EXPECT_THAT(eventsOf(5, 2), expected);
}

TEST_F(Story, AMoveIsAnEvent) {
  EXPECT_THAT(eventsOf(0, 3), testing::Contains("3 moved @1: call void @g()"));
}

TEST_F(Story, ARemovedInstructionNamesItsReplacement) {
  const History history = historyOf(trace, unit, 0, 2).value();
  EXPECT_EQ(eventsOf(0, 2).back(), "4 removed @3: %b = add i8 %a, 0");
  EXPECT_EQ(history.events.back().side, Side::Before);
  EXPECT_THAT(history.events.back().replacedBy.value(), FieldsAre(4, "%a = shl nsw i8 %x, 1", 2));
}

TEST_F(Story, AHistoryEndsWithItsFunctionAndStartsWithItsLanguage) {
  const History history = historyOf(trace, *trace.findUnit("helper"), 0, 0).value();
  EXPECT_EQ(history.events.back().step, 5U);
  EXPECT_EQ(history.events.back().kind, EventKind::Removed);
  EXPECT_THAT(eventsOf(6, 0), ElementsAre("6 translated in @0: RET 0"));
  EXPECT_THROW((void)eventsOf(6, 1), std::out_of_range);
}

TEST_F(Story, BlameNamesTheLastStepToTouchEachLine) {
  EXPECT_THAT(blame(trace, unit, 3).value(),
              ElementsAre(FieldsAre(0, EventKind::Input), FieldsAre(3, EventKind::Moved),
                          FieldsAre(2, EventKind::Changed), FieldsAre(0, EventKind::Input),
                          FieldsAre(0, EventKind::Input)));
}

TEST_F(Story, CountsCoverTheStepsThatChangedTheUnit) {
  EXPECT_THAT(countsOf(trace, unit).value().at(1),
              FieldsAre(2, Counts{.changed = 1, .linesChanged = 1}, false));
  EXPECT_THAT(
      countsOf(trace, unit, {}, {}, 3).value(),
      ElementsAre(
          FieldsAre(3, Counts{.moved = 1, .linesMoved = 1}, false),
          FieldsAre(4, Counts{.removed = 1, .changed = 2, .linesRemoved = 1, .linesChanged = 2},
                    false),
          FieldsAre(6, Counts{.added = 1, .removed = 3, .linesAdded = 1, .linesRemoved = 4},
                    true)));
}

TEST_F(Story, SearchFindsWhereTextComesAndGoes) {
  EXPECT_THAT(search(trace, {.text = "NSW", .ignoreCase = true}).value(),
              ElementsAre(FieldsAre(2, unit, true, 1, "%a = mul nsw i8 %x, 2"),
                          FieldsAre(6, unit, false, 2, "%a = shl nsw i8 %x, 1")));
  EXPECT_EQ(search(trace, {.text = "NSW"})->size(), 0U);
  EXPECT_EQ(search(trace, {.text = "call"})->size(), 4U);
  EXPECT_EQ(search(trace, {.text = "call", .unit = unit})->size(), 2U);
  EXPECT_EQ(search(trace, {.text = "call", .limit = 1})->size(), 1U);
}

TEST(Search, PutsARenumberingDownToNoLaterStep) {
  const trace::Trace trace = test::record({"opt", "-passes=function(dce),globaldce"}, R"(
    @kept = global ptr blockaddress(@f, %2)
    @dropped = private global [1 x ptr] [ptr blockaddress(@f, %2)]
    define void @f(i32 %x) { %1 = add i32 %x, 1  br label %2  2: ret void })");
  EXPECT_THAT(search(trace, {.text = "global ptr blockaddress(@f, %1)"}).value(),
              testing::IsEmpty());
  const std::vector<Hit> hits = search(trace, {.text = "%1)]"}).value();
  EXPECT_THAT(hits, ElementsAre(FieldsAre(2, trace::UnitId::Globals, false, testing::_,
                                          testing::StartsWith("@dropped"))));
}

TEST_F(Story, AStoppedQuestionHasNoAnswer) {
  const std::stop_source source;
  source.request_stop();
  EXPECT_FALSE(historyOf(trace, unit, 3, 1, {}, source.get_token()));
  EXPECT_FALSE(blame(trace, unit, 3, {}, source.get_token()));
  EXPECT_FALSE(countsOf(trace, unit, {}, source.get_token()));
  EXPECT_FALSE(search(trace, {.text = "call"}, source.get_token()));
}

} // namespace
} // namespace irstep::diff
