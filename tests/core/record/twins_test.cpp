#include "tests/core/record/recording.h"

namespace irstep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using trace::Agreement;

const Words flags{"-mtriple=amdgcn", "-mcpu=gfx900", "-x=mir",
                  "-run-pass=dead-mi-elimination,machine-cse"};

std::string function(const std::string& name) {
  std::string text = readFile(recorderInput("moves.mir"));
  return text.replace(text.find("moves"), 5, name);
}

Recording withPlantedTwin(const std::string& input, const Words& more = {}) {
  Words command{"llc"};
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(), more.begin(), more.end());
  return Recording(command, input, PLANTED_LLC);
}

const trace::Explanation& explanationOf(const Recording& recording, std::string_view name) {
  const auto* explanation = recording.trace.explanation(
      recording.stepOf("dead-mi-elimination", name), recording.unit(name));
  if (!explanation)
    throw std::out_of_range("the step is not explained");
  return *explanation;
}

TEST(Twins, ExplainAStockStepInTermsOfItsOwnInstructions) {
  const Recording recording = withPlantedTwin(function("f"));
  EXPECT_EQ(recording.outcome.out, runStock("llc", flags, function("f")).out);
  EXPECT_EQ(explanationOf(recording, "f").agreement, Agreement::Agrees);
  const auto decisions = recording.trace.decisions(1);
  ASSERT_EQ(decisions.size(), 2U);
  EXPECT_EQ(decisions[0].outcome, trace::Outcome::Refused);
  EXPECT_EQ(decisions[1].rule, "planted.remove-dead");
  EXPECT_EQ(decisions[1].ordinal, 1U);
  EXPECT_EQ(recording.trace.factsOf(decisions[1]).at(0).name, "Uses");
  const trace::Snapshot before = recording.trace.snapshot(recording.unit("f"), 0);
  EXPECT_THAT(before.textOf(*std::ranges::find(before.items, decisions[1].item, &trace::Item::id)),
              HasSubstr("V_MOV_B32_e32 9"));
}

TEST(Twins, ThatDifferKeepTheirResultAndLeaveLlvmsAlone) {
  for (const char* flag : {"--disable-rule=planted.remove-dead", "--decision-limit=0"}) {
    const Recording recording = withPlantedTwin(function("f"), {flag});
    const trace::Explanation& explanation = explanationOf(recording, "f");
    EXPECT_EQ(explanation.agreement, Agreement::Differs);
    EXPECT_EQ(recording.trace.resultOf(explanation).text(), recording.text("f", 0));
    EXPECT_THAT(recording.outcome.out, Not(HasSubstr("V_MOV_B32_e32 9")));
  }
}

TEST(Twins, ThatCrashOrHangLeaveTheRunWhole) {
  const std::string input =
      function("first") + function("crashes") + function("hangs") + function("last");
  const Recording recording =
      withPlantedTwin(input, {"--pass-timeout=2", "-disable-symbolication"});
  EXPECT_EQ(recording.outcome.status, 0);
  EXPECT_EQ(recording.outcome.out, runStock("llc", flags, input).out);
  EXPECT_THAT(recording.outcome.err, HasSubstr("irstep-planted crashed"));
  EXPECT_THAT(recording.outcome.err, Not(HasSubstr("Stack dump")));
  EXPECT_EQ(recording.last(), 8U);
  EXPECT_FALSE(recording.trace.failure());
  EXPECT_THAT(recording.changers("crashes"), ElementsAre("dead-mi-elimination"));
  EXPECT_EQ(explanationOf(recording, "crashes").agreement, Agreement::TwinFailed);
  EXPECT_THAT(std::string(explanationOf(recording, "hangs").note), HasSubstr("still running"));
  EXPECT_EQ(explanationOf(recording, "last").agreement, Agreement::Agrees);
}

TEST(OwnPasses, TakeTheStockPassesPlace) {
  const Recording recording = withPlantedTwin(function("f"), {"--own=all"});
  EXPECT_THAT(recording.passes(), ElementsAre("input", "irstep-planted", "machine-cse"));
  EXPECT_EQ(recording.trace.decisions(1).size(), 2U);
  EXPECT_EQ(recording.trace.explanation(1, recording.unit("f")), nullptr);
}

TEST(OwnPasses, CanStandAnywhereInAPipeline) {
  const Recording recording({"opt", "-disable-output", "-mtriple=amdgcn",
                             "-passes=globaldce,irstep-widen-constant-loads,"
                             "function(irstep-widen-constant-loads)"},
                            "define void @f() { ret void }");
  EXPECT_THAT(recording.passes(), ElementsAre("input", "globaldce", "irstep-widen-constant-loads",
                                              "irstep-widen-constant-loads"));
}

TEST(OwnPasses, RefuseNamesThatTheyDoNotHave) {
  for (const auto& [flag, complaint] :
       {std::pair("--own=gvn", "no pass 'gvn'"), std::pair("--disable-rule=x", "no rule 'x'"),
        std::pair("--disable-rule=planted.keep-used", "cannot be switched off")}) {
    const Outcome outcome = run({PLANTED_LLC, "llc", flag});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
}

TEST(Remarks, AreRecordedOnRequestAndNotPrinted) {
  const Words command{"opt", "-O2", "-S", recorderInput("sum.ll")};
  Words withRemarks = command;
  withRemarks.emplace_back("--remarks");
  const Recording plain(command);
  const Recording recording(withRemarks);
  EXPECT_THAT(plain.trace.decisions(), IsEmpty());
  EXPECT_EQ(recording.outcome.out, plain.outcome.out);
  EXPECT_EQ(recording.outcome.err, "");
  const auto decisions = recording.trace.decisions(recording.stepOf("inline", "sum"));
  ASSERT_EQ(decisions.size(), 1U);
  EXPECT_TRUE(decisions[0].remark);
  EXPECT_EQ(decisions[0].rule, "inline.NeverInline");
  EXPECT_THAT(std::string(decisions[0].reason), HasSubstr("noinline function attribute"));
}

} // namespace
} // namespace irstep::test
