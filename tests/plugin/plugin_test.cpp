#include "tests/core/record/recording.h"

namespace irstep::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* loadUsers = "-load-pass-plugin=" USERS_PLUGIN;

constexpr const char* sum = R"(define i32 @sum(i32 %a, i32 %b) {
  %same = or i32 %a, 0
  %total = add i32 %same, %b
  ret i32 %total
}
)";

constexpr const char* kernel = R"(kernel void pick(global int* out, int at) {
  int table[4] = {out[1], out[2], out[3], out[4]};
  out[0] = table[at];
}
)";

constexpr const char* privateArray = R"(target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @pick(ptr addrspace(1) %out, i32 %at) {
  %table = alloca [4 x i32], addrspace(5)
  store <4 x i32> <i32 1, i32 2, i32 4, i32 8>, ptr addrspace(5) %table
  %slot = getelementptr i32, ptr addrspace(5) %table, i32 %at
  %value = load i32, ptr addrspace(5) %slot
  store i32 %value, ptr addrspace(1) %out
  ret void
}
)";

class PluginTest : public testing::Test {
protected:
  /// Runs a stock tool with our plugin. `variables` may override where the traces go.
  Outcome host(const std::string& tool, const Words& arguments, const Words& variables = {}) {
    Words command{"env", "LD_PRELOAD=" SANITIZER_RUNTIME,
                  "IRSTEP_TRACES=" + folder.path("my traces")};
    command.insert(command.end(), variables.begin(), variables.end());
    command.push_back(tool == "opt" ? IRSTEP_LLVM_BIN "/opt" : tool);
    command.emplace_back(tool == "opt" ? "-load-pass-plugin=" IRSTEP_PLUGIN
                                       : "-fpass-plugin=" IRSTEP_PLUGIN);
    command.insert(command.end(), arguments.begin(), arguments.end());
    return run(command);
  }

  [[nodiscard]] std::vector<trace::Trace> traces() const {
    std::vector<trace::Trace> found;
    std::error_code none;
    for (const auto& file : std::filesystem::directory_iterator(folder.path("my traces"), none))
      found.push_back(trace::load(file.path()));
    return found;
  }

  ScratchFolder folder;
};

TEST_F(PluginTest, RecordsInStockOptWhatOurOwnRecorderDoes) {
  const Words arguments{"-O2", "-S", recorderInput("sum.ll")};
  const Outcome outcome = host("opt", arguments);
  EXPECT_EQ(outcome.out, runStock("opt", arguments).out) << outcome.err;
  const Recording ours({"opt", "-O2", "-S", recorderInput("sum.ll")});
  const std::vector<trace::Trace> found = traces();
  ASSERT_THAT(found, SizeIs(1));
  const trace::Trace& theirs = found.front();
  EXPECT_EQ(theirs.command().origin, trace::Origin::Plugin);
  ASSERT_EQ(theirs.steps().size(), ours.trace.steps().size());
  for (trace::StepNumber step = 0; step <= ours.last(); ++step) {
    EXPECT_EQ(theirs.steps()[step].pass, ours.trace.steps()[step].pass);
    for (const trace::UnitId unit : ours.trace.changedUnits(step))
      EXPECT_EQ(theirs.snapshot(unit, step).text(), ours.trace.snapshot(unit, step).text());
  }
}

TEST_F(PluginTest, GivesEachTranslationUnitATraceAndLeavesItsCodeAlone) {
  for (const std::string name : {"one", "two", "one"}) {
    std::filesystem::create_directory(folder.path(name));
    const Words arguments{
        "-O2",
        "-g",
        "-S",
        "-o",
        "-",
        folder.write(name + "/é.c",
                     "int " + name + "(int n) { int s = 0; while (n) s += n--; return s; }")};
    Words bare = arguments;
    bare.insert(bare.begin(), "clang-22");
    const Outcome outcome = host("clang-22", arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, run(bare).out);
  }
  Words functions;
  for (const trace::Trace& trace : traces()) {
    functions.push_back(trace.units()[1].name);
    EXPECT_GT(trace.units()[1].revisions.size(), 5U);
    EXPECT_EQ(trace.ending().value().exitStatus, 0);
  }
  EXPECT_THAT(functions, testing::UnorderedElementsAre("one", "two"));
}

TEST_F(PluginTest, KeepsTheStepsBeforeACrash) {
  const Outcome outcome = host("opt", {loadUsers, "-disable-output", "-passes=instsimplify,crashes",
                                       folder.write("in.ll", sum)});
  EXPECT_NE(outcome.status, 0);
  const trace::Trace trace = traces().at(0);
  ASSERT_THAT(trace.steps(), SizeIs(3));
  EXPECT_EQ(trace.steps()[1].pass, "instsimplify");
  EXPECT_TRUE(trace.steps()[2].failed);
  EXPECT_THAT(trace.failure().value().summary, HasSubstr("in sum"));
}

TEST_F(PluginTest, ATraceThatCannotBeWrittenCostsOnlyAWarning) {
  const std::string input = folder.write("in.ll", sum);
  const Outcome outcome = host("opt", {"-O2", "-S", input}, {"IRSTEP_TRACES=" + input + "/below"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("@sum"));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("irstep: warning"), HasSubstr("Not a directory")));
}

TEST_F(PluginTest, OffersOurPassesWithTheirDecisionsAsRemarks) {
  const Outcome outcome =
      host("opt",
           {"-passes=irstep-promote-alloca", "-mcpu=gfx900", "-S", "-pass-remarks=irstep",
            "-pass-remarks-output=" + folder.path("r.yaml"), folder.write("in.ll", privateArray)},
           {"IRSTEP_TRACES=none"});
  EXPECT_THAT(outcome.out, HasSubstr("extractelement"));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("remark: "), HasSubstr("%table")));
  EXPECT_THAT(readFile(folder.path("r.yaml")),
              AllOf(HasSubstr("--- !Passed"), HasSubstr("irstep-promote-alloca")));
  EXPECT_THAT(traces(), IsEmpty());
}

TEST_F(PluginTest, ClangRunsOurPassesAndPlacesTheirRemarks) {
  const Outcome outcome = host("clang-22",
                               {"--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-O1",
                                "-Rpass=irstep", "-S", "-o", "-", folder.write("pick.cl", kernel)},
                               {"IRSTEP_PASSES=irstep-dxil-prepare"});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("pick.cl:"), HasSubstr("[-Rpass=irstep-dxil-prepare]")));
  EXPECT_THAT(traces().at(0).decisions(), testing::Not(IsEmpty()));
}

TEST(UsersPlugin, ItsPassIsSteppedLikeAnyOther) {
  const Recording run({"opt", loadUsers, "-disable-output", "-passes=instsimplify,never-wraps"},
                      sum);
  EXPECT_THAT(run.changers("sum"), ElementsAre("instsimplify", "never-wraps"));
  EXPECT_THAT(run.text("sum", run.last()), HasSubstr("add nsw"));
}

TEST(UsersPlugin, ItsPassCanBeInserted) {
  const Recording run(
      {"opt", loadUsers, "-disable-output", "-passes=instsimplify", "--insert=1:never-wraps"}, sum);
  EXPECT_THAT(run.passes(), Contains("+never-wraps"));
}

TEST(UsersPlugin, CheckLoadsItOnlyWhenTrusted) {
  ScratchFolder folder;
  const std::string trace = folder.path("t");
  runCli({"opt", loadUsers, "-disable-output", "-passes=never-wraps", folder.write("in.ll", sum),
          "--trace=" + trace});
  EXPECT_THAT(runCli({"check", trace, "--json"}).out, HasSubstr(R"("verdict":"unchecked")"));
  EXPECT_THAT(runCli({"check", trace, "--json", "--trust"}).out,
              HasSubstr(R"("verdict":"miscompile")"));
}

} // namespace
} // namespace irstep::test
