#include "core/trace/encoder.h"
#include "core/trace/file_writer.h"
#include "tests/app/json_table.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace irstep::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

/// On `f`, a twin agrees in step 1, differs in step 2 and fails in step 3. Step 4 has no twin.
void writeDecisions(const std::string& path) {
  using namespace trace;
  FileWriter writer(path);
  Encoder encoder(writer);
  const UnitId unit = encoder.addUnit("f");
  const auto setBody = [&](std::string_view text) {
    const ItemVersion item =
        encoder.addItem({ItemId(1), ItemKind::Instruction, encoder.intern(text)});
    encoder.setState(unit, Language::Ir, {&item, 1});
  };
  const auto step = [&](std::string_view pass) {
    encoder.writeStep(
        {.pass = encoder.intern(pass), .scope = Scope::Function, .units = {&unit, 1}});
  };
  const auto explain = [&](Agreement agreement, std::string_view note) {
    encoder.addExplanation({.unit = unit, .twin = "ours", .agreement = agreement, .note = note},
                           {});
  };
  setBody("  ret i8 1");
  step("input");

  setBody("  ret i8 2");
  const Fact fact{"Checks", "Small", "1", ItemId(1), Verdict::Passed};
  encoder.addDecision({.unit = unit,
                       .rule = "grow",
                       .outcome = Outcome::Applied,
                       .ordinal = 1,
                       .item = ItemId(1),
                       .operand = 0,
                       .reason = "Grown."},
                      {&fact, 1});
  explain(Agreement::Agrees, "");
  step("first");

  encoder.addDecision({.unit = unit, .rule = "grow", .item = ItemId(1), .reason = "Too big."}, {});
  encoder.addDecision({.unit = unit, .rule = "said", .remark = true, .instruction = " new"}, {});
  explain(Agreement::Differs, "");
  step("second");

  explain(Agreement::TwinFailed, "It crashed.");
  step("third");

  encoder.addDecision({.unit = UnitId::Globals, .rule = "whole", .outcome = Outcome::Noted}, {});
  step("fourth");
  writeEnding(writer, {});
  writer.flush();
}

class Decisions : public testing::Test {
public:
  Decisions() { writeDecisions(path); }

  test::ScratchFolder folder;
  std::string path = folder.path("decisions.irtrace");
};

TEST_F(Decisions, GiveTheInstructionAsItWasBeforeTheStep) {
  EXPECT_EQ(table({"decisions", path},
                  {"step", "pass", "function", "rule", "outcome", "instruction", "agrees", "twin"}),
            R"([[1, "first", "f", "grow", "applied", "ret i8 1", true, "ours"],
                [2, "second", "f", "grow", "refused", "ret i8 2", false, "ours"],
                [2, "second", "f", "said", "refused", "new", null, null],
                [4, "fourth", null, "whole", "noted", null, null, null]])"_json);
  EXPECT_EQ(table({"decisions", path, "--step=1"}, {"reason", "operand", "ordinal", "facts"}),
            R"([["Grown.", 0, 1, [{"group": "Checks", "name": "Small", "value": "1",
                                   "instruction": "ret i8 1", "passed": true}]]])"_json);
}

TEST_F(Decisions, AreFiltered) {
  EXPECT_EQ(table({"decisions", path, "--function=f"}, {"step"}), "[[1], [2], [2]]"_json);
  EXPECT_EQ(table({"decisions", path, "--rule=grow", "--outcome=refused"}, {"step"}), "[[2]]"_json);
  EXPECT_EQ(test::runCli({"decisions", path, "--step=0"}).out, "No decision matches.\n");
  EXPECT_EQ(test::runCli({"decisions", path, "--step=5"}).status, 2);
  EXPECT_THAT(test::runCli({"decisions", path, "--outcome=maybe"}).err,
              HasSubstr("applied, refused or noted"));
}

TEST_F(Decisions, SayHowTheTwinFaredEvenIfItDecidedNothing) {
  const std::string text = test::runCli({"decisions", path}).out;
  EXPECT_THAT(text, HasSubstr("Step 1, first on f\n  Our ours agrees with LLVM."));
  EXPECT_THAT(text, HasSubstr("Step 2, second on f\n  Our ours DIFFERS"));
  EXPECT_THAT(text, HasSubstr("Our ours FAILED, so this step is not explained. It crashed."));
  EXPECT_THAT(test::runCli({"decisions", path, "--step=4"}).out, Not(HasSubstr("Our")));
  EXPECT_THAT(test::runCli({"decisions", path, "--json"}).err, HasSubstr("step 3, third on f"));
}

TEST(Rules, SayWhatSwitchingThemOffDoes) {
  EXPECT_THAT(table({"rules"}, {"rule", "id", "pass", "when_off"}),
              testing::Contains(R"(["widen-constant-loads.aligned", "widen-constant-loads.aligned",
                                    "irstep-widen-constant-loads", "unsound"])"_json));
  EXPECT_THAT(test::runCli({"rules"}).out,
              HasSubstr("widen-constant-loads.aligned  (unsound when off)"));
}

TEST(Rules, TheManualIsCurrent) {
  EXPECT_EQ(test::readFile(IRSTEP_SOURCE_DIR "/docs/rules.md"),
            test::runCli({"rules", "--markdown"}).out)
      << "run scripts/update-rules";
}

} // namespace
} // namespace irstep::cli
