#include "core/diff/runs.h"
#include "core/trace/encoder.h"
#include "core/trace/file_writer.h"
#include "core/trace/reader.h"
#include "tests/core/diff/sketch.h"
#include "tests/support/scratch_folder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irstep::diff {
namespace {

using test::ir;
using trace::ItemKind;

/// A run of one function, `f`, without identities. Each step is a pass and the number that `f`
/// returns after it. A pass with `-` in front is skipped.
trace::Trace runOf(const std::vector<std::pair<std::string, int>>& steps) {
  const test::ScratchFolder folder;
  trace::FileWriter writer(folder.path("t"));
  trace::Encoder encoder(writer);
  const trace::UnitId unit = encoder.addUnit("f");
  auto item = trace::ItemVersion::None;
  for (const auto& [pass, result] : steps) {
    item = encoder.addItem(
        {.kind = ItemKind::Instruction, .text = encoder.intern("ret i8 " + std::to_string(result))},
        item);
    encoder.setState(unit, trace::Language::Ir, {&item, 1});
    const bool skipped = pass.starts_with('-');
    encoder.writeStep({.pass = encoder.intern(pass.substr(skipped ? 1 : 0)),
                       .scope = trace::Scope::Function,
                       .units = {&unit, 1},
                       .skipped = skipped});
  }
  writer.flush();
  return trace::load(folder.path("t"));
}

std::string partingOf(const trace::Trace& first, const trace::Trace& second) {
  const FunctionComparison result = compareRuns(first, second).functions.at(0);
  if (!result.parting)
    return "none";
  return describe(first, result.parting->front()) + " | " +
         describe(second, result.parting->back()) + (result.endsTheSame ? " | same end" : "");
}

trace::Snapshot defining(trace::Snapshot snapshot, const std::string& key,
                         const std::string& content) {
  snapshot.append(trace::ItemId::None, ItemKind::Definition, key, key + " = " + content);
  return snapshot;
}

TEST(Runs, IdleStepsAndOtherPassNamesAreNoDifference) {
  const trace::Trace plain = runOf({{"input", 0}, {"a", 1}, {"b", 1}, {"c", 2}});
  EXPECT_EQ(partingOf(plain, runOf({{"input", 0}, {"x", 0}, {"a", 1}, {"c", 2}})), "none");
  EXPECT_EQ(partingOf(plain, runOf({{"input", 0}, {"APass", 1}, {"CPass", 2}})), "none");
}

TEST(Runs, PartAtTheFirstStepWithAnotherResult) {
  const trace::Trace plain = runOf({{"input", 0}, {"a", 1}, {"b", 2}, {"c", 3}});
  EXPECT_EQ(partingOf(plain, runOf({{"input", 0}, {"x", 0}, {"a", 1}, {"b", 9}, {"c", 3}})),
            "step 2, b | step 3, b | same end");
  EXPECT_EQ(partingOf(plain, runOf({{"input", 0}, {"a", 1}, {"b", 1}, {"c", 4}})),
            "step 2, b | step 2, b (no change)");
  EXPECT_EQ(partingOf(plain, runOf({{"input", 5}})), "step 0, input | step 0, input");
}

TEST(Runs, PartAtAStepThatOnlyOneHas) {
  const trace::Trace plain = runOf({{"input", 0}, {"a", 1}, {"b", 1}, {"c", 2}});
  const trace::Trace longer = runOf({{"input", 0}, {"a", 1}, {"b", 1}, {"edit", 7}, {"c", 8}});
  EXPECT_EQ(partingOf(plain, longer), "no such step; as after step 2, b | step 3, edit");
  EXPECT_EQ(partingOf(longer, plain), "step 3, edit | no such step; as after step 2, b");
  EXPECT_EQ(partingOf(plain, runOf({{"input", 0}, {"a", 1}})),
            "step 3, c | no such step; as after step 1, a");
}

TEST(Runs, PartAtASkipEvenIfALaterRunMakesUpForIt) {
  EXPECT_EQ(partingOf(runOf({{"input", 0}, {"a", 1}, {"a", 1}}),
                      runOf({{"input", 0}, {"-a", 0}, {"a", 1}})),
            "step 1, a | step 1, a (skipped) | same end");
}

TEST(SameCode, IgnoresNamesButNotWhatTheyReferTo) {
  const trace::Snapshot code = ir("%1 = load i8, ptr @p, !dbg !4\n%2 = load i8, ptr @q\nret i8 %1");
  EXPECT_TRUE(isSameCode(code, ir("%5 = load i8, ptr @p\n%x = load i8, ptr @q\nret i8 %5")));
  EXPECT_FALSE(isSameCode(code, ir("%1 = load i8, ptr @p\n%2 = load i8, ptr @q\nret i8 %2")));
  EXPECT_FALSE(isSameCode(code, {}));
}

TEST(SameCode, DoesNotMindTheCpu) {
  const auto with = [](const std::string& attributes) {
    return defining(ir("call void @g() #0"), "#0", "{ " + attributes + " }");
  };
  EXPECT_TRUE(
      isSameCode(with(R"(cold "target-cpu"="a" "x")"), with(R"(cold "target-cpu"="b" "x")")));
  EXPECT_FALSE(
      isSameCode(with(R"(cold "target-cpu"="a" "x")"), with(R"(cold "target-cpu"="a" "y")")));
}

TEST(SameCode, KnowsMetadataByItsContent) {
  const auto load = [](const std::string& key) {
    return ir("%1 = load i8, ptr @p, !range " + key);
  };
  const trace::Snapshot code = defining(load("!3"), "!3", "!{i8 0, i8 2}");
  EXPECT_TRUE(isSameCode(code, defining(load("!8"), "!8", "!{i8 0, i8 2}")));
  EXPECT_FALSE(isSameCode(code, defining(load("!3"), "!3", "!{i8 0, i8 9}")));
  EXPECT_TRUE(isSameCode(code, load("!8")));
}

} // namespace
} // namespace irstep::diff
