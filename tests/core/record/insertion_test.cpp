#include "tests/core/record/recording.h"

namespace irstep::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Words mir{"llc", "-mtriple=amdgcn", "-mcpu=gfx900", "-o", "-", recorderInput("moves.mir")};

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Words stopAndInsert(trace::StepNumber step, const std::string& pass) {
  return {"--stop-at=" + std::to_string(step), "--insert=" + std::to_string(step) + ":" + pass};
}

std::string refusal(const Words& command) {
  const Recording recording(command);
  EXPECT_EQ(recording.outcome.status, 1);
  EXPECT_EQ(recording.trace.failure().value().kind, trace::FailureKind::Refused);
  return recording.trace.failure()->summary;
}

TEST(StopAt, WritesTheCodeAsItIsThen) {
  const Recording stopped({"opt", "-S", sum, "-passes=globaldce,sroa", "--stop-at=1"});
  EXPECT_THAT(stopped.passes(), ElementsAre("input", "globaldce"));
  EXPECT_EQ(stopped.outcome.out, runStock("opt", {"-S", sum, "-passes=globaldce"}).out);
}

TEST(StopAt, LeavesNoAssemblyInTheFile) {
  const ScratchFolder folder;
  const Words command{"llc", sum, "-o", folder.path("out")};
  const Recording whole(command);
  EXPECT_EQ(readFile(command.back()), runStock("llc", {sum, "-o", "-"}).out);
  const Recording piped({"llc", sum, "-o", "-"});
  for (const char* name : {"sum", "never", "<globals>"})
    EXPECT_EQ(whole.text(name, whole.last()), piped.text(name, piped.last()));
  const std::string stop = "--stop-at=" + std::to_string(whole.last() - 1);
  EXPECT_EQ(Recording(command + Words{stop}).outcome.status, 0);
  EXPECT_THAT(readFile(command.back()), testing::StartsWith("--- |"));
}

TEST(Insert, RunsOnEveryFunctionAfterAStepOnTheModule) {
  const Recording recording(
      {"opt", "-S", sum, "-O2", "--stop-at=0", "--insert=0:globaldce", "--insert=0:sroa"});
  EXPECT_THAT(recording.passes(), ElementsAre("input", "+globaldce", "+sroa", "+sroa"));
  EXPECT_EQ(recording.outcome.out, runStock("opt", {"-S", sum, "-passes=globaldce,sroa"}).out);
}

TEST(Insert, RunsOnTheFunctionOfTheStepAndGoesOn) {
  const Recording recording({"opt", "-S", sum, "-passes=dce,early-cse", "--insert=5:sroa"});
  EXPECT_THAT(recording.passes(), ElementsAre("input", "dce", "early-cse", "dce", "early-cse",
                                              "dce", "+sroa", "early-cse"));
  EXPECT_THAT(recording.outcome.out, Not(HasSubstr("alloca")));
}

TEST(Insert, TakesLoopAndModulePassesWhereTheRunStops) {
  const Words command{"opt", "-S", sum, "-passes=sroa"};
  EXPECT_EQ(Recording(command + stopAndInsert(3, "licm")).changers("sum").back(), "licm");
  EXPECT_THAT(Recording(command + stopAndInsert(3, "globaldce")).changers("never"),
              ElementsAre("globaldce"));
  EXPECT_THAT(refusal(command + Words{"--insert=1:globaldce"}), HasSubstr("--stop-at"));
  EXPECT_THAT(refusal(command + stopAndInsert(1, "licm-typo")), HasSubstr("unknown pass name"));
  EXPECT_THAT(refusal(command + stopAndInsert(1, "machine-cse")), HasSubstr("machine code"));
}

TEST(Insert, RunsMachinePassesAsRunPassDoes) {
  const Recording recording(mir + Words{"-run-pass=none", "--stop-at=0",
                                        "--insert=0:dead-mi-elimination", "--insert=0:machine-cse",
                                        "--insert=0:si-fold-operands"});
  EXPECT_THAT(recording.changers("moves"), ElementsAre("dead-mi-elimination", "si-fold-operands"));
  const Words stock = Words(mir.begin() + 1, mir.end()) +
                      Words{"-run-pass=dead-mi-elimination,machine-cse,si-fold-operands"};
  EXPECT_EQ(recording.outcome.out, runStock("llc", stock).out);
}

TEST(Insert, LetsCodeGenerationGoOn) {
  const Words command{"llc", "-verify-machineinstrs", sum, "-o", "-"};
  const Recording plain(command);
  for (const auto& [after, pass] :
       {std::pair("consthoist", "instcombine"), std::pair("early-machinelicm", "machine-sink")}) {
    const trace::StepNumber step = plain.stepOf(after, "sum");
    const Recording recording(command + Words{stopAndInsert(step, pass)[1]});
    EXPECT_EQ(recording.outcome.status, 0) << recording.outcome.err;
    EXPECT_EQ(recording.passes().at(step + 1), std::string("+") + pass);
    EXPECT_THAT(recording.outcome.out, HasSubstr("retq"));
  }
}

TEST(Insert, SaysWhyAPassCannotRun) {
  const Words command{"llc", sum, "-o", "-"};
  const Recording plain(command);
  const auto after = [&](const char* step, const char* pass) {
    return refusal(command + stopAndInsert(plain.stepOf(step, "sum"), pass));
  };
  EXPECT_THAT(after("consthoist", "machine-cse"), HasSubstr("still IR"));
  EXPECT_THAT(after("x86-isel", "instcombine"), HasSubstr("already machine code"));
  EXPECT_THAT(after("x86-isel", "si-fold-operands"), HasSubstr("AMDGPU back end"));
  EXPECT_THAT(after("x86-isel", "machine-cp"), HasSubstr("virtual registers"));
  EXPECT_THAT(after("greedy", "machine-cse"), HasSubstr("SSA"));
  EXPECT_THAT(after("x86-asm-printer", "machine-cse"), HasSubstr("already assembly"));
}

TEST(Insert, AfterTheLastStepIsAnError) {
  const Recording recording({"opt", "-S", sum, "-passes=globaldce", "--insert=9:sroa"});
  EXPECT_EQ(recording.outcome.status, 1);
  EXPECT_THAT(recording.outcome.err, HasSubstr("the run ends at step 1"));
}

} // namespace
} // namespace irstep::test
