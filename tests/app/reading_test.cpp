#include "tests/app/json_table.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/story.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace irstep::cli {
namespace {

using testing::HasSubstr;

class Reading : public testing::Test {
public:
  Reading() { test::writeStory(path); }

  [[nodiscard]] test::Outcome run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin() + 1, path);
    return test::runCli(std::move(arguments));
  }

  [[nodiscard]] json table(std::vector<std::string> arguments,
                           const std::vector<std::string>& keys) const {
    arguments.insert(arguments.begin() + 1, path);
    return cli::table(std::move(arguments), keys);
  }

  [[nodiscard]] std::string errorOf(std::vector<std::string> arguments) const {
    const test::Outcome outcome = run(std::move(arguments));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }

  test::ScratchFolder folder;
  std::string path = folder.path("a café.irtrace");
};

TEST_F(Reading, StepsHasALineForEachFunctionThatAStepChanged) {
  EXPECT_EQ(table({"steps"}, {"step", "pass", "function", "changed", "globals"}), R"([
      [0, "input", null, true, true], [0, "input", "f", true, false],
      [0, "input", "helper", true, false], [1, "idle", "f", false, false],
      [2, "flags", "f", true, false], [3, "hoist", "f", true, false],
      [4, "combine", "f", true, false], [5, "dce", "helper", true, false],
      [6, "isel", "f", true, false], [7, "boom", "f", false, false]])"_json);
}

TEST_F(Reading, StepsOfOneFunction) {
  EXPECT_EQ(table({"steps", "--function=f", "--changed"}, {"step", "parameters"}),
            R"([[0, ""], [2, ""], [3, ""], [4, "fast"], [6, ""]])"_json);
  EXPECT_EQ(table({"steps", "--function=@f"}, {"step", "function", "changed"}).at(5),
            R"([5, null, false])"_json);
  EXPECT_EQ(table({"steps", "--function=helper"}, {"step", "deleted"}),
            R"([[0, false], [5, true]])"_json);
}

TEST_F(Reading, AFailedStepSaysWhy) {
  EXPECT_EQ(table({"steps"}, {"failure"}).back().at(0),
            R"({"kind": "crash", "summary": "boom crashed on f.", "message": "Stack dump"})"_json);
  EXPECT_THAT(run({"steps"}).out, HasSubstr("7  FAILED   boom"));
}

TEST_F(Reading, ShowPrintsTheFunction) {
  EXPECT_EQ(run({"show", "--step=5", "--function=f"}).out,
            "define i8 @f(i8 %x) {\n  call void @g()\n  %a = shl nsw i8 %x, 1\n  ret i8 %a\n");
}

TEST_F(Reading, BytesThatAreNoUtf8AreReplacedInJson) {
  EXPECT_EQ(table({"show", "--step=0", "--function=helper"}, {"text"}).at(0).at(0),
            "  call void @\"caf\uFFFD\"()\n");
}

TEST_F(Reading, DiffCounts) {
  const std::vector<std::string> keys{"added", "removed", "changed", "moved"};
  EXPECT_EQ(table({"diff", "--step=3", "--function=f"}, keys), "[[0, 0, 0, 1]]"_json);
  EXPECT_EQ(table({"diff", "--step=3", "--against=0", "--function=f"}, keys),
            "[[0, 0, 1, 1]]"_json);
  EXPECT_EQ(table({"diff", "--step=0", "--function=f"}, keys), "[[0, 0, 0, 0]]"_json);
  EXPECT_EQ(table({"diff", "--step=5", "--function=helper"}, keys), "[[0, 1, 0, 0]]"_json);
}

TEST_F(Reading, DiffForPeople) {
  EXPECT_EQ(run({"diff", "--step=4", "--function=f", "--context=1"}).out,
            "--- f after step 3, hoist\n"
            "+++ f after step 4, combine<fast>\n"
            "  ...\n"
            "    2     2     call void @g()\n"
            "    3       ~   %a = mul nsw i8 %x, 2\n"
            "          3 ~   %a = shl nsw i8 %x, 1\n"
            "    4       -   %b = add i8 %a, 0\n"
            "    5       ~   ret i8 %b\n"
            "          4 ~   ret i8 %a\n"
            "0 added, 1 removed, 2 changed, 0 moved\n");
}

TEST_F(Reading, HistoryCountsLinesFromOne) {
  EXPECT_EQ(table({"history", "--step=0", "--function=f", "--line=3"},
                  {"step", "event", "line", "replaced_by"}),
            R"([[0, "input", 3, null],
                [4, "removed", 4, {"step": 4, "line": 3, "text": "%a = shl nsw i8 %x, 1"}]])"_json);
}

TEST_F(Reading, Search) {
  EXPECT_EQ(table({"search", "shl"}, {"step", "function", "event"}),
            R"([[4, "f", "appears"], [6, "f", "disappears"]])"_json);
}

TEST_F(Reading, ErrorsNameTheCause) {
  EXPECT_THAT(errorOf({"show", "--step=0", "--function=helpr"}),
              HasSubstr("no function 'helpr'; it has:\n  helper\n"));
  EXPECT_THAT(errorOf({"show", "--step=8", "--function=f"}), HasSubstr("steps 0 to 7"));
  EXPECT_THAT(errorOf({"diff", "--step=1", "--against=9", "--function=f"}), HasSubstr("no step 9"));
  EXPECT_THAT(errorOf({"show", "--step=-1", "--function=f"}), HasSubstr("'-1' is not a number"));
  EXPECT_THAT(errorOf({"show", "--step=6", "--function=helper"}),
              HasSubstr("step 5 (dce) deleted it"));
  EXPECT_THAT(errorOf({"show", "--step=1"}), HasSubstr("--function is required"));
  EXPECT_THAT(errorOf({"history", "--step=0", "--function=f", "--line=0"}),
              HasSubstr("lines 1 to 5"));
  EXPECT_THAT(errorOf({"frobnicate"}), HasSubstr("no command 'frobnicate'"));
  path = folder.write("text.ll", "define void @f() { ret void }\n");
  EXPECT_THAT(errorOf({"steps"}), HasSubstr("text.ll"));
  path = folder.path("missing");
  EXPECT_THAT(errorOf({"steps"}), HasSubstr("missing"));
}

TEST_F(Reading, HelpIsNoError) {
  const test::Outcome outcome = test::runCli({"diff", "--help"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("--against"));
}

} // namespace
} // namespace irstep::cli
