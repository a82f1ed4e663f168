#include "tests/app/json_table.h"
#include "tests/support/scratch_folder.h"

#include <gmock/gmock.h>

#include <regex>

namespace irstep::cli {
namespace {

using testing::HasSubstr;

/// Wide loads that live across a loop and a divergent branch, and are used lane by lane.
constexpr const char* kernel = R"(
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(ptr addrspace(1) %p, <8 x i32> %k, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x i32>, ptr addrspace(1) %p, i32 %id
  %first = load volatile <8 x i32>, ptr addrspace(1) %at
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi <8 x i32> [%first, %entry], [%more, %loop]
  %row = load volatile <8 x i32>, ptr addrspace(1) %at
  %scaled = mul <8 x i32> %row, %k
  %more = xor <8 x i32> %sum, %scaled
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %test
test:
  %lane = extractelement <8 x i32> %first, i32 3
  %odd = icmp eq i32 %lane, 7
  br i1 %odd, label %keep, label %done
keep:
  store <8 x i32> %more, ptr addrspace(1) %at
  br label %done
done:
  ret void
})";

class Pressure : public testing::Test {
protected:
  std::string record(std::vector<std::string> flags, std::string_view input) {
    flags.insert(flags.begin(), {"llc", "-o=-", "--trace=" + trace});
    const test::Outcome outcome = test::runCli(std::move(flags), input);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  json ofBody(const std::string& triple, const std::string& body,
              const std::vector<std::string>& keys = {"class", "live"}) {
    record({"-x=mir", "-run-pass=none", "-mtriple=" + triple,
            triple == "amdgcn" ? "-mcpu=gfx90a" : "-mcpu=generic"},
           "---\nname: f\ntracksRegLiveness: true\nbody: |" + body + "\n...\n");
    return ask("--step=0", keys);
  }

  json ask(const std::string& steps, const std::vector<std::string>& keys) {
    return table({"query", trace, "--function=f", steps, "pressure"}, keys);
  }

  test::ScratchFolder folder;
  std::string trace = folder.path("trace");
};

TEST_F(Pressure, CountsOnlyTheLanesThatAreWrittenAndWillBeRead) {
  EXPECT_EQ(ofBody("amdgcn", R"(
  bb.0:
    undef %0.sub0:vreg_128_align2 = IMPLICIT_DEF
    %1:vreg_96_align2 = IMPLICIT_DEF
    S_NOP 0, implicit %1.sub0, implicit %1.sub1
    %2:vreg_64_align2 = IMPLICIT_DEF
    %3:vgpr_32 = IMPLICIT_DEF
    %4:sreg_64 = IMPLICIT_DEF
    %5:agpr_32 = IMPLICIT_DEF
    S_ENDPGM 0, implicit %0, implicit %1.sub2, implicit %2, implicit %3, implicit %4)",
                   {"class", "live", "used", "instruction"}),
            R"([["SGPR", 2, null, "%4:sreg_64 = IMPLICIT_DEF"],
                ["VGPR", 5, null, "%3:vgpr_32 = IMPLICIT_DEF"],
                ["AGPR", 1, null, "%5:agpr_32 = IMPLICIT_DEF"]])"_json);
}

TEST_F(Pressure, KeepsAValueAroundALoopButNotAPhisOtherInput) {
  // %0 is read early in the loop and lives on to %3; %1 ends where the loop begins.
  EXPECT_EQ(ofBody("amdgcn", R"(
  bb.0:
    %0:vgpr_32 = IMPLICIT_DEF
    %1:vgpr_32 = IMPLICIT_DEF
  bb.1:
    %2:vgpr_32 = PHI %1, %bb.0, %4, %bb.1
    S_NOP 0, implicit %0, implicit %2
    %3:vreg_96_align2 = IMPLICIT_DEF
    %4:vgpr_32 = COPY %3.sub1
    S_CBRANCH_SCC1 %bb.1, implicit undef $scc
  bb.2:
    S_ENDPGM 0)"),
            R"([["VGPR", 4]])"_json);
}

TEST_F(Pressure, LetsAResultReuseItsOperandsUnlessItIsEarlyClobber) {
  const auto with = [&](const std::string& flag) {
    return ofBody("amdgcn", "\n  bb.0:\n    %0:vreg_64_align2 = IMPLICIT_DEF\n    " + flag +
                                "%1:vgpr_32 = V_MOV_B32_e32 0, implicit $exec, implicit %0");
  };
  EXPECT_EQ(with(""), R"([["VGPR", 2]])"_json);
  EXPECT_EQ(with("early-clobber "), R"([["VGPR", 3]])"_json);
}

TEST_F(Pressure, CountsGenericRegistersByBankAndSize) {
  EXPECT_EQ(ofBody("amdgcn", R"(
  bb.0:
    %0:sgpr(s64) = G_IMPLICIT_DEF
    %1:vgpr(<3 x s32>) = G_IMPLICIT_DEF
    %2:vgpr(s16) = G_IMPLICIT_DEF
    %3:vcc(s1) = G_IMPLICIT_DEF
    %4:_(s128) = G_IMPLICIT_DEF
    S_ENDPGM 0, implicit %0, implicit %1, implicit %2, implicit %3, implicit %4)"),
            R"([["SGPR", 4], ["VGPR", 4], ["unassigned", 4]])"_json);
}

TEST_F(Pressure, TellsLiveFromUsedAfterAllocation) {
  EXPECT_EQ(ofBody("amdgcn", R"(
  bb.0:
    liveins: $vgpr0
    $vgpr8 = V_MOV_B32_e32 $vgpr0, implicit $exec
    $vgpr3 = V_MOV_B32_e32 0, implicit $exec
    S_ENDPGM 0, implicit $vgpr2_vgpr3, implicit $vgpr8)",
                   {"class", "live", "used"}),
            R"([["VGPR", 2, 9]])"_json);
}

TEST_F(Pressure, CountsByRegisterFileOnCpus) {
  EXPECT_EQ(ofBody("x86_64", R"(
  bb.0:
    liveins: $edi
    %0:gr8 = IMPLICIT_DEF
    %1:gr64 = IMPLICIT_DEF
    %2:fr32 = IMPLICIT_DEF
    RET64 implicit %0, implicit %1, implicit %2, implicit $di, implicit $rsp)"),
            R"([["GR64", 3], ["VR128", 1]])"_json);
  EXPECT_EQ(ofBody("aarch64", R"(
  bb.0:
    %0:qqq = IMPLICIT_DEF
    %1:gpr(s32) = G_IMPLICIT_DEF
    %2:fpr(s64) = G_IMPLICIT_DEF
    RET_ReallyLR implicit %0, implicit %1, implicit %2)",
                   {"live"}),
            R"([[4], [1]])"_json);
}

TEST_F(Pressure, AgreesWithLlvmsTrackerBeforeAllocation) {
  for (const std::string cpu : {"-mcpu=gfx900", "-mcpu=gfx1100"}) {
    const std::string mir = record({cpu, "-stop-after=machine-scheduler"}, kernel);
    const std::string printed =
        test::runStock("llc", {cpu, "-x=mir", "-run-pass=amdgpu-print-rp", "-filetype=null"}, mir)
            .err;
    const std::regex row(R"(\n +(\d+) +(\d+))");
    int scalar = 0;
    int vector = 0;
    for (auto each = std::sregex_iterator(printed.begin(), printed.end(), row);
         each != std::sregex_iterator(); ++each) {
      scalar = std::max(scalar, std::stoi((*each)[1]));
      vector = std::max(vector, std::stoi((*each)[2]));
    }
    const json rows = ask("--all-steps", {"class", "live"});
    EXPECT_EQ(rows.at(rows.size() - 2), json::array({"SGPR", scalar})) << cpu;
    EXPECT_EQ(rows.back(), json::array({"VGPR", vector})) << cpu;
  }
}

TEST_F(Pressure, EndsWithTheAssemblysCountsAndIsTheSameStepByStep) {
  for (const std::string selector : {"-global-isel=0", "-global-isel=1"}) {
    const std::string assembly = record({"-mcpu=gfx1100", selector}, kernel);
    const std::vector<std::string> keys{"step", "class", "live", "used", "line"};
    const json rows = ask("--all-steps", keys);
    EXPECT_THAT(assembly, HasSubstr("; NumVgprs: " + rows.back()[3].dump() + "\n"));
    EXPECT_THAT(assembly, HasSubstr("f.numbered_sgpr, " + rows[rows.size() - 2][3].dump() + "\n"));
    const json step = rows[rows.size() / 2][0];
    json expected = json::array();
    std::ranges::copy_if(rows, std::back_inserter(expected),
                         [&](const json& row) { return row[0] == step; });
    EXPECT_EQ(ask("--step=" + step.dump(), keys), expected);
  }
}

TEST_F(Pressure, SaysWhatIsWrongWithAQuestion) {
  record({"-mcpu=gfx1100"}, kernel);
  const auto refusal = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"query", trace, "--function=f"});
    const test::Outcome outcome = test::runCli(words);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(refusal({"pressure", "--step=0"}), HasSubstr("not after step 0; ask at a step from"));
  EXPECT_THAT(refusal({"pressure"}), HasSubstr("--step is required"));
  EXPECT_THAT(refusal({"pressure", "--step=0", "--all-steps"}), HasSubstr("not both"));
  EXPECT_THAT(refusal({"uniformity", "--all-steps"}), HasSubstr("does not go with"));
  record({"-mcpu=gfx1100", "--stop-at=2"}, kernel);
  EXPECT_THAT(refusal({"pressure", "--all-steps"}), HasSubstr("never is in this trace"));
}

} // namespace
} // namespace irstep::cli
