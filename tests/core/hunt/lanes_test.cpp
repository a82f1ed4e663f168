#include "tests/core/hunt/hunt_fixture.h"
#include "tests/support/halvings.h"

namespace irstep::hunt {
namespace {

constexpr const char* difference = R"(define i32 @f(i32 %a, i32 %b) {
  %c = xor i32 %a, 5
  %d = sub i32 %c, %b
  ret i32 %d
}
)";

class Lanes : public HuntTest {
protected:
  void recordForGpu(std::string_view input, Words flags = {}) {
    flags.insert(flags.begin(), {"llc", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-o=-"});
    record(flags, input);
  }

  /// The rule keeps a divergent difference in an SGPR.
  void recordWrongRule(Words flags = {}, std::string_view input = difference) {
    const std::string rules =
        folder.write("wrong.rules", "G_SUB: s32 -> vgpr = sgpr.first, vgpr\n");
    flags.insert(flags.end(),
                 {"-global-isel", "-new-reg-bank-select",
                  "--own=irstep-regbankselect,irstep-regbanklegalize", "--bank-rules=" + rules});
    recordForGpu(input, flags);
  }

  /// The first lanes of the last register that the run writes under this name.
  static json lastValues(const json& walk, const std::string& name, std::size_t lanes) {
    json found;
    for (const json& moment : walk["moments"])
      for (const json& each : moment["registers"])
        if (each["written"] == true && each["name"] == name)
          found = json(each["words"][0].begin(), each["words"][0].begin() + lanes);
    return found;
  }
};

TEST_F(Lanes, CheckRunsEveryStateAndCountsFunctions) {
  recordForGpu(
      std::string(test::halvings) +
      "define void @spin() {\n  call void asm sideeffect \"s_sleep 1\", \"\"()\n  ret void\n}\n");
  const json report = ask("check", {"--effort=0.02"});
  EXPECT_EQ(verdictOf(report), "no-fault-found");
  EXPECT_EQ(report["functions"], 2);
  EXPECT_EQ(report["final_code_run"], 1);
  for (const json& row : rows)
    if (row["pass"] == "amdgpu-isel" || row["pass"] == "virtregrewriter")
      EXPECT_EQ(row["obstacle"], row["function"] == "spin" ? "inline assembly" : "") << row;
}

TEST_F(Lanes, AFaultOfSelectionIsNarrowedToItsCombine) {
  if (!test::llvmHasFault("field-of-sign"))
    return;
  recordRunLine(test::faultInput("field-of-sign.ll"));
  const json report = ask("check", {"--effort=0.1"});
  EXPECT_EQ(verdictOf(report), "miscompile in amdgpu-isel");
  EXPECT_THAT(text(report["by"]), HasSubstr("Combine"));
}

TEST_F(Lanes, AFaultOfAMachinePassIsNarrowedAndReduced) {
  if (!test::llvmHasFault("clamped-distance"))
    return;
  recordRunLine(test::faultInput("clamped-distance.ll"));
  const json report = ask("check", {"--effort=0.1"});
  EXPECT_EQ(verdictOf(report), "miscompile in si-fold-operands");
  EXPECT_THAT(text(report["by"]), HasSubstr("SIFoldOperands"));
  const json reduced = ask("reduce", {"-o", folder.path("test.mir")});
  EXPECT_EQ(verdictOf(reduced), "miscompile in si-fold-operands");
  EXPECT_THAT(text(reduced["run"]), HasSubstr("-run-pass=si-fold-operands"));
  EXPECT_EQ(reduced["confirmed"], true);
}

TEST_F(Lanes, AWrongBankRuleShowsInTheSecondLane) {
  recordWrongRule();
  const json report = ask("check", {"--effort=0.1"});
  ASSERT_EQ(verdictOf(report), "miscompile in irstep-regbanklegalize") << report;
  const Words place = {"--function=f", "--step=" + text(report["step"])};
  const json walks =
      ask("lanes", {place[0], place[1], "--compare", "--input=lanes=0x3 a=5 b=0 %a@1=4 %b@1=0"});
  EXPECT_EQ(walks["relation"], "differs");
  EXPECT_EQ(walks["item"], 1);
  EXPECT_EQ(lastValues(walks["before"], "$vgpr0", 2), json({0, 1}));
  EXPECT_EQ(lastValues(walks["after"], "$vgpr0", 2), json({0, 0}));
  // In one lane, nothing is wrong.
  EXPECT_EQ(ask("lanes", {place[0], place[1], "--input=a=1 b=2"})["relation"], "refines");
}

TEST_F(Lanes, OtherFunctionsAreCheckedAfterAFault) {
  recordWrongRule({}, std::string(difference) + test::halvings +
                          "define i32 @g(i32 %a, i32 %b) {\n  %c = and i32 %a, 9\n"
                          "  %d = sub i32 %c, %b\n  ret i32 %d\n}\n");
  const json report = ask("check", {"--effort=0.1"});
  EXPECT_EQ(report["function"], "f");
  EXPECT_EQ(report["final_code_run"], 1);
  EXPECT_THAT(text(report["notes"]), HasSubstr("The code of g is wrong too"));
}

TEST_F(Lanes, OneStepIsJudgedAsInTheWholeCheck) {
  recordWrongRule();
  const int step = ask("check", {"--effort=0.1"})["step"];
  const json later = rows.back()["step"];
  const auto verdictAt = [&](const json& at) {
    return ask("check", {"--effort=0.1", "--function=f", "--step=" + text(at)})["verdict"];
  };
  EXPECT_EQ(verdictAt(step), "miscompile");
  EXPECT_EQ(verdictAt(later), "unchecked");
}

TEST_F(Lanes, AFaultInAPipelineThatIsCutShortIsOnlySuspected) {
  recordWrongRule({"-stop-after=instruction-select"});
  EXPECT_EQ(ask("check", {"--effort=0.1"})["verdict"], "suspect");
}

TEST_F(Lanes, CodeAfterAnErrorOfLlvmIsNotJudged) {
  recordForGpu("define amdgpu_ps i32 @f(i32 inreg %a) {\n  ret i32 %a\n}\n");
  const json report = ask("check", {"--effort=0.02"});
  EXPECT_EQ(report["final_code_run"], 0);
  EXPECT_THAT(text(report["obstacles"]), HasSubstr("an error that LLVM reported"));
}

TEST_F(Lanes, AReductionLeavesOutFunctionsThatMoveTheGuiltyStep) {
  recordWrongRule({}, R"(define internal i32 @seed(i32 %a) noinline {
  %tripled = mul i32 %a, 3
  ret i32 %tripled
}
define i32 @f(i32 %a, i32 %b) {
  %c = call i32 @seed(i32 %a)
  %d = sub i32 %c, %b
  %e = xor i32 %d, 5
  ret i32 %e
})");
  const json result = ask("reduce", {"-o", folder.path("test.ll"), "--trust"});
  EXPECT_EQ(result["pass"], "irstep-regbanklegalize");
  EXPECT_EQ(result["instructions_after"], 2);
}

TEST_F(Lanes, AWalkShowsLanesLeavingALoop) {
  recordForGpu(test::halvings);
  const json walks = ask("lanes", {"--function=halvings", "--input=lanes=0x7 n=1 %n@1=4 %n@2=2"});
  std::vector<std::uint64_t> masks;
  for (const json& moment : walks["after"]["moments"])
    if (masks.empty() || masks.back() != moment["exec"])
      masks.push_back(moment["exec"]);
  EXPECT_THAT(masks, testing::ElementsAre(7, 6, 2, 0, 7));
  EXPECT_EQ(lastValues(walks["after"], "$vgpr0", 4), json({1, 3, 2, nullptr}));
}

TEST_F(Lanes, AWalkNeedsNoInputButNeedsMachineCode) {
  recordForGpu(test::halvings);
  const json walks = ask("lanes", {"--function=halvings"});
  EXPECT_EQ(walks["after"]["moments"][0]["exec"], 0xffff'ffff);
  EXPECT_EQ(walks["relation"], "refines");
  EXPECT_EQ(ask("lanes", {"--function=halvings", "--input=" + text(walks["short_input"])}), walks);
  EXPECT_THAT(refusal("lanes", {"--function=halvings", "--step=0"}),
              HasSubstr("after instruction selection"));
  EXPECT_THAT(refusal("lanes", {"--function=halvings", "--input=m=1"}), HasSubstr("does not fit"));
  record({"llc", "-mtriple=x86_64", "-o=-"}, test::halvings);
  EXPECT_THAT(refusal("lanes", {"--function=halvings"}), HasSubstr("only AMDGPU"));
}

} // namespace
} // namespace irstep::hunt
