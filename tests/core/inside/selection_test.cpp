#include "tests/core/hunt/hunt_fixture.h"

#include <set>

namespace irstep::inside {
namespace {

using hunt::json;
using hunt::text;
using hunt::Words;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const Words x86{"-mtriple=x86_64", "-mattr=+fma"};
const Words gpu{"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100"};

class Selection : public hunt::HuntTest {
protected:
  void compile(Words flags, std::string_view code) {
    flags.insert(flags.begin(), {"llc", "-o=-"});
    record(flags, code);
    for (const json& row : all("steps"))
      if (text(row["pass"]).ends_with("-isel") && row["pass"] != "finalize-isel")
        step = "--step=" + text(row["step"]);
  }

  std::vector<json> all(const std::string& command, Words flags = {}) {
    const json last = ask(command, std::move(flags));
    rows.push_back(last);
    return rows;
  }

  /// The first word of each line of IR behind the machine instructions that have this text.
  std::set<std::string> sourcesOf(const std::string& instruction) {
    if (links_.empty())
      links_ = all("lineage", {step});
    std::set<std::string> sources;
    for (const json& link : links_)
      if (const std::string line = text(link["from"]["text"]);
          text(link["text"]).find(instruction) != std::string::npos)
        sources.insert(line.substr(0, line.find(' ')));
    return sources;
  }

  std::string shown(const std::string& stage, Words flags = {}) {
    flags.insert(flags.end(), {step, "--function=f", "--stage=" + stage});
    return ask("show", flags)["text"];
  }

  std::string step;

private:
  std::vector<json> links_;
};

TEST_F(Selection, AFusedInstructionHasBothSourcesAndNotItsOperands) {
  compile(x86, R"(define float @f(float %a, float %b) {
  %root = call float @llvm.sqrt.f32(float %a)
  %product = fmul contract float %root, %b
  %sum = fadd contract float %product, %a
  ret float %sum
})");
  EXPECT_THAT(sourcesOf("VFMADD"), ElementsAre("%product", "%sum"));
  EXPECT_THAT(sourcesOf("VSQRT"), ElementsAre("%root"));
}

TEST_F(Selection, AnAccessHasThePresentNumberOfAnUnnamedGlobal) {
  compile({"-mtriple=x86_64", "--opt=O2"}, R"(@0 = private global i32 0
@1 = global i32 1
define i32 @f() { %v = load volatile i32, ptr @1  ret i32 %v })");
  EXPECT_THAT(shown("built"), testing::AllOf(HasSubstr("from @0"), Not(HasSubstr("@1"))));
}

TEST_F(Selection, ALoadHasItsOwnAddressThoughAnotherSharesTheIndex) {
  compile(x86, R"(define ptr @f(ptr %p, ptr %q, i64 %i) {
  %here = getelementptr i32, ptr %p, i64 %i
  %there = getelementptr i32, ptr %q, i64 %i
  %word = load volatile i32, ptr %here
  store volatile i32 %word, ptr %there
  ret ptr %here
})");
  EXPECT_THAT(sourcesOf("MOV32rm"), ElementsAre("%here", "%word"));
  EXPECT_THAT(sourcesOf("MOV32mr"), ElementsAre("%there", "store"));
  EXPECT_THAT(sourcesOf("LEA64r"), ElementsAre("%here"));
}

TEST_F(Selection, ASharedConstantLeadsToItsUsersAndNotFromOneToTheOther) {
  compile({"-mtriple=aarch64"}, R"(define <4 x i32> @f(<4 x i32> %a) {
  %times = mul <4 x i32> %a, splat (i32 1234567)
  %mixed = xor <4 x i32> %times, splat (i32 1234567)
  ret <4 x i32> %mixed
})");
  EXPECT_THAT(sourcesOf("MULv4i32"), ElementsAre("%times"));
  EXPECT_THAT(sourcesOf("EORv16i8"), ElementsAre("%mixed"));
  EXPECT_THAT(sourcesOf("MOVi32imm"), ElementsAre("%mixed", "%times"));
}

TEST_F(Selection, ThePartsOfAWideValueKeepTheirOwnSources) {
  compile({"-mtriple=riscv32", "-mattr=+m"}, R"(define i64 @f(i64 %a, i64 %b) {
  %product = mul i64 %a, %b
  %mixed = xor i64 %product, %a
  ret i64 %mixed
})");
  EXPECT_THAT(sourcesOf("MULHU"), ElementsAre("%product"));
  EXPECT_THAT(sourcesOf(" ADD "), ElementsAre("%product"));
  EXPECT_THAT(sourcesOf("XOR"), ElementsAre("%mixed"));
}

TEST_F(Selection, AnExpandedDivisionHasManyDescendants) {
  compile(gpu, R"(define float @f(float %a, float %b) {
  %ratio = fdiv float %a, %b
  %down = call float @llvm.floor.f32(float %ratio)
  ret float %down
})");
  for (const char* part : {"V_DIV_SCALE", "V_RCP", "V_FMA", "V_DIV_FMAS", "V_DIV_FIXUP"})
    EXPECT_THAT(sourcesOf(part), ElementsAre("%ratio")) << part;
  EXPECT_THAT(sourcesOf("V_FLOOR"), ElementsAre("%down"));
}

constexpr const char* switching = R"(define void @f(i32 %k, ptr %p) {
entry:
  switch i32 %k, label %out [i32 0, label %a i32 1, label %b i32 2, label %c i32 3, label %d]
a:
  store i8 1, ptr %p
  ret void
b:
  store i16 2, ptr %p
  ret void
c:
  store i32 3, ptr %p
  ret void
d:
  store i64 4, ptr %p
  ret void
out:
  ret void
})";

TEST_F(Selection, TheFurtherBlocksOfASwitchComeFromIt) {
  compile(x86, switching);
  EXPECT_THAT(sourcesOf("JMP64"), ElementsAre("switch"));
  EXPECT_THAT(sourcesOf("JCC_1"), ElementsAre("switch"));
}

constexpr const char* thirding = R"(define i32 @f(i32 %x) {
  %third = udiv i32 %x, 3
  ret i32 %third
})";

TEST_F(Selection, EachStageShowsTheNodesByNamesThatLast) {
  compile(x86, thirding);
  EXPECT_EQ(shown("built"), R"(bb.0 (%ir-block.0):
  t0: ch,glue = EntryToken
  t1: i32,ch = CopyFromReg t0, Register:i32 %0
  t2: i32 = udiv t1, Constant:i32<3>
  t3: ch,glue = CopyToReg t0, Register:i32 $eax, t2
  t4: ch = X86ISD::RET_GLUE t3, TargetConstant:i32<0>, Register:i32 $eax, t3:1
)");
  EXPECT_THAT(shown("legalized"), testing::AllOf(HasSubstr(" = mul "), Not(HasSubstr("udiv"))));
  EXPECT_THAT(shown("selected"), HasSubstr("t4: ch = RET "));
  const json combined = ask("diff", {step, "--function=f", "--stage=combined"});
  EXPECT_EQ(combined["removed"], 1);
  EXPECT_EQ(combined["changed"], 1);
  EXPECT_EQ(ask("diff", {step, "--function=f", "--stage=vectors-legalized"})["rows"].size(), 0);
}

TEST_F(Selection, EveryTargetHasItsStagesWithNoAddresses) {
  for (const Words& target : {x86, gpu, Words{"-mtriple=aarch64"}, Words{"-mtriple=riscv64"}}) {
    SCOPED_TRACE(target.front());
    compile(target, switching);
    for (const char* stage : {"built", "legalized", "selected", "scheduled"})
      EXPECT_THAT(shown(stage), testing::AllOf(HasSubstr(".d:"), Not(HasSubstr("0x")))) << stage;
    EXPECT_THAT(shown("built", {"--block=b"}),
                testing::AllOf(HasSubstr("store<(store (s16)"), Not(HasSubstr("(s8)"))));
    EXPECT_THAT(shown("selected"), Not(HasSubstr("= store")));
  }
}

TEST_F(Selection, ACombineIsNamedAndCanBeLeftOut) {
  compile(x86, thirding);
  const json combine = all("rewrites", {step}).at(1);
  EXPECT_EQ(combine["by"], "TargetLowering::BuildUDIV");
  EXPECT_EQ(combine["stage"], "combined");
  compile({"-mtriple=x86_64", text(combine["leave_out"])}, thirding);
  EXPECT_THAT(shown("combined"), HasSubstr("udiv"));
}

TEST_F(Selection, ANodeTellsItsDivergenceItsSourceAndWhatItBecame) {
  compile(gpu, R"(define i32 @f(i32 inreg %all, i32 %own) {
  %same = mul i32 %all, %all
  %mixed = xor i32 %same, %own
  ret i32 %mixed
})");
  const json built = ask("show", {step, "--function=f", "--stage=built"});
  EXPECT_THAT(text(built["text"]), HasSubstr("t3: i32 = mul t1, t1\n"));
  EXPECT_THAT(text(built["text"]), HasSubstr("t4: i32 = xor t3, t2  ; divergent\n"));
  const json& product = built["nodes"].at(3);
  ASSERT_EQ(product["from"].size(), 1);
  EXPECT_EQ(product["from"][0]["text"], "%same = mul i32 %all, %all");
  ASSERT_EQ(product["became"].size(), 1);
  EXPECT_THAT(text(product["became"][0]), HasSubstr("S_MUL_I32"));
}

TEST_F(Selection, ANodeThatCannotBeSelectedIsMarked) {
  compile({"-mtriple=x86_64"}, R"(define i32 @f(i32 %x) {
  %id = call i32 @llvm.amdgcn.mbcnt.lo(i32 %x, i32 0)
  %sum = mul i32 %id, %x
  ret i32 %sum
})");
  const std::string stuck = shown("selected");
  EXPECT_THAT(stuck,
              testing::ContainsRegex("t2: i32 = llvm.amdgcn.mbcnt.lo [^\n]*; cannot select"));
  EXPECT_THAT(stuck, HasSubstr("IMUL32rr"));
  EXPECT_THAT(refusal("show", {step, "--function=f", "--stage=scheduled"}),
              HasSubstr("stopped in bb.0 (%ir-block.0) at the stage selected"));
}

TEST_F(Selection, AStageOrBlockThatIsNotThereIsRefused) {
  compile(x86, switching);
  const auto why = [&](Words flags) {
    flags.emplace_back("--function=f");
    return refusal("show", flags);
  };
  EXPECT_THAT(why({step, "--stage=done"}), HasSubstr("the stages are: built, combined"));
  EXPECT_THAT(why({step, "--stage=built", "--block=z"}), HasSubstr("the step has: bb.0.entry"));
  EXPECT_THAT(why({step, "--block=a"}), HasSubstr("--block needs --stage"));
  EXPECT_THAT(why({step, "--stage=built", "--rewrite=1"}), HasSubstr("do not go together"));
  EXPECT_THAT(why({"--step=1", "--stage=built"}), HasSubstr("built no SelectionDAG"));
}

} // namespace
} // namespace irstep::inside
