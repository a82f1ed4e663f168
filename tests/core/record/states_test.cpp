#include "tests/core/record/recording.h"

namespace irstep::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using trace::Language;

/// Takes out the numbers that we keep fixed and LLVM does not, and the comments.
std::string withoutNumbers(const std::string& text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ';') {
      at = text.find('\n', at);
      result.erase(result.find_last_not_of(' ') + 1);
    }
    result += text[at];
    while ((result.back() == '!' || result.back() == '#') && std::isdigit(text[at + 1]))
      ++at;
  }
  return result;
}

TEST(States, OfTheInputAreLlvmsOwnText) {
  const std::string path = recorderInput("every-kind.ll");
  const std::string module = runStock("opt", {"-S", path}).out;
  const Recording recording({"opt", "-disable-output", path});
  for (const char* name : {"shared", "vectors", "jumps"})
    EXPECT_THAT(module, HasSubstr(recording.text(name, 0)));
  EXPECT_THAT(recording.text("collected", 0),
              HasSubstr("%moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token "
                        "%token, i32 0, i32 0)"));
  const trace::Snapshot globals = recording.trace.snapshot(trace::UnitId::Globals, 0);
  ASSERT_GT(globals.items.size(), 12U);
  for (const trace::Item& item : globals.items)
    if (item.kind == trace::ItemKind::Global)
      EXPECT_THAT(module, HasSubstr(globals.textOf(item) + "\n"));
}

class EveryState : public testing::TestWithParam<int> {};

/// Each stored state must be in what stock opt prints after a change, in the same order, and the
/// last one in the module that stock opt gives.
TEST_P(EveryState, IsWhatLlvmHeldThen) {
  const std::string random =
      runStock("llvm-stress", {"-size=60", "-seed=" + std::to_string(GetParam())}).out;
  const std::string source = GetParam() == 0   ? readFile(sum)
                             : GetParam() == 1 ? readFile(recorderInput("every-kind.ll"))
                                               : random;
  const std::string input = runStock("opt", {"-S", "-passes=debugify"}, source).out;
  const Recording recording({"opt", "-O3", "-S"}, input);
  const std::string log = withoutNumbers(
      runStock("opt", {"-O3", "-disable-output", "-print-changed=quiet", "-print-module-scope"},
               input)
          .err);
  std::size_t checked = 0;
  for (std::size_t index = 1; index < recording.trace.units().size(); ++index) {
    std::size_t from = 0;
    std::string text;
    for (const trace::Revision& revision : recording.trace.units()[index].revisions) {
      text = withoutNumbers(recording.trace.snapshot(trace::UnitId(index), revision.step).text());
      if (revision.step == 0)
        continue;
      from = log.find(text, from);
      ASSERT_NE(from, std::string::npos) << "step " << revision.step << "\n" << text;
      ++checked;
    }
    EXPECT_THAT(withoutNumbers(recording.outcome.out), HasSubstr(text));
  }
  EXPECT_GT(checked, 2U);
}

INSTANTIATE_TEST_SUITE_P(Seeds, EveryState, testing::Range(0, 8));

TEST(Steps, ArePassesWithTheirParametersApart) {
  const Recording recording({"opt", "-disable-output", sum,
                             "-passes=globaldce,function(sroa<preserve-cfg>,require<domtree>,"
                             "loop-mssa(licm<no-allowspeculation>,licm<allowspeculation>))"});
  const trace::StepNumber licm = recording.stepOf("licm", "sum");
  const auto steps = recording.trace.steps();
  EXPECT_THAT(recording.passes(),
              ElementsAre("input", "globaldce", "sroa", "loop-simplify", "lcssa", "sroa",
                          "loop-simplify", "lcssa", "licm", "licm"));
  EXPECT_EQ(steps[2].parameters, "preserve-cfg");
  EXPECT_EQ(steps[licm].parameters, "no-allowspeculation");
  EXPECT_EQ(steps[licm + 1].parameters, "allowspeculation");
  EXPECT_EQ(steps[licm].detail, "loop");
  EXPECT_THAT(recording.text("sum", licm), HasSubstr("ret i32"));
}

TEST(Functions, KeepTheirStoryWhenReplacedAndEndWhenDeleted) {
  const Recording recording({"opt", "-disable-output", sum, "-passes=deadargelim,globaldce"});
  EXPECT_EQ(recording.trace.units().size(), 4U);
  EXPECT_THAT(recording.text("scaled", 1), HasSubstr("@scaled(i32 %x)"));
  EXPECT_THAT(recording.changers("sum"), ElementsAre("deadargelim"));
  EXPECT_TRUE(recording.trace.snapshot(recording.unit("never"), 1).exists);
  EXPECT_FALSE(recording.trace.snapshot(recording.unit("never"), 2).exists);
}

TEST(Functions, AreDeletedByTheInlinerAndNotByItsAdaptor) {
  const Recording recording({"opt", "-disable-output", "-passes=inline"},
                            "define internal i32 @a() { ret i32 1 }\n"
                            "define i32 @b() { %r = call i32 @a() ret i32 %r }");
  EXPECT_THAT(recording.changers("a"), ElementsAre("inline"));
  EXPECT_THAT(recording.changers("<globals>"), IsEmpty());
}

TEST(Functions, FollowRenamedAndRenumberedGlobals) {
  const std::string module = "@0 = private global i32 0\n@1 = private global i32 1\n"
                             "define ptr @f() { ret ptr getelementptr (i8, ptr @1, i64 1) }";
  const Recording recording({"opt", "-disable-output", "-passes=globaldce,name-anon-globals"},
                            module);
  EXPECT_THAT(recording.text("f", 1), HasSubstr("ptr @0,"));
  EXPECT_THAT(recording.text("f", 2), HasSubstr("ptr @anon."));
  EXPECT_THAT(recording.changers("f"), ElementsAre("name-anon-globals"));
}

TEST(Globals, ChangeInTheFunctionPassThatChangedThem) {
  const Recording recording(
      {"opt", "-disable-output", "-passes=function(instcombine,dce),globaldce"},
      "define i32 @f(i32 %a, i32 %b) { %c = icmp slt i32 %a, %b\n"
      "%m = select i1 %c, i32 %a, i32 %b ret i32 %m }");
  EXPECT_THAT(recording.changers("<globals>"), ElementsAre("instcombine"));
  EXPECT_THAT(recording.text("<globals>", 1), HasSubstr("declare i32 @llvm.smin.i32"));
}

TEST(Replacements, NameTheValueThatTookOver) {
  const Recording recording({"opt", "-disable-output", sum, "-passes=instsimplify"});
  const trace::Snapshot before = recording.trace.snapshot(recording.unit("scaled"), 0);
  const auto idOf = [&](std::string_view name) {
    return std::ranges::find(before.items, name, &trace::Item::name)->id;
  };
  EXPECT_EQ(recording.trace.replacement(idOf("%2")).value().by, idOf("%1"));
  EXPECT_FALSE(recording.trace.replacement(idOf("%1")));
}

TEST(CodeGeneration, HasNoStepsForPrintersAndVerifiers) {
  EXPECT_EQ(
      Recording({"llc", sum, "-o", "-", "-print-after-all", "-verify-machineinstrs"}).passes(),
      Recording({"llc", sum, "-o", "-"}).passes());
}

TEST(CodeGeneration, TakesAFunctionFromIrToAssembly) {
  const Recording recording({"llc", sum, "-o", "-"});
  std::vector<Language> languages;
  for (const trace::Revision& revision : recording.trace.unit(recording.unit("sum")).revisions)
    if (languages.empty() || languages.back() != revision.language)
      languages.push_back(revision.language);
  EXPECT_THAT(languages, ElementsAre(Language::Ir, Language::Mir, Language::Assembly));
  EXPECT_THAT(recording.outcome.out, HasSubstr(recording.text("sum", recording.last())));
  EXPECT_THAT(recording.text("sum", recording.stepOf("x86-isel", "sum")),
              HasSubstr("CALL64pcrel32"));
  // LLVM schedules this analysis by itself, and it sets kill flags.
  EXPECT_THAT(recording.changers("sum"), Contains("livevars"));
  EXPECT_THAT(recording.passes(), testing::Not(Contains("machinedomtree")));
}

} // namespace
} // namespace irstep::test
