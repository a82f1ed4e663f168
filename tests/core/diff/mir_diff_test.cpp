#include "core/diff/values.h"
#include "tests/core/diff/sketch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irstep::diff {
namespace {

using test::changesOf;
using test::ir;
using test::mir;
using test::tally;
using test::withoutIdentities;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(MirDiff, RegistersBlocksAndSlotIndexesCanBeRenumbered) {
  const trace::Snapshot before = mir("1|bb.0:\n2|successors: %bb.4\n3|16B\t%7:gr64 = COPY "
                                     "$rdi\n4|32B\t%8:gr32 = COPY %7.sub_32bit\n"
                                     "5|bb.4.exit:\\; predecessors: %bb.0\n6|RET %8");
  const trace::Snapshot after = mir(
      "1|bb.0:\n2|successors: %bb.1\n3|%8:gr64 = COPY $rdi\n4|48B\t%7:gr32 = COPY %8.sub_32bit\n"
      "5|bb.1.exit:\\; predecessors: %bb.0, %bb.1\n6|RET %7");
  EXPECT_THAT(changesOf(compare(before, after)), IsEmpty());
  EXPECT_THAT(changesOf(compare(withoutIdentities(before), withoutIdentities(after))), IsEmpty());
}

TEST(MirDiff, AnotherGlobalRegisterOrBlockIsAChange) {
  const std::string start = "1|bb.0:\n2|bb.1:\n3|%2:r = A\n4|%3:r = A\n5|USE ";
  for (const auto& [before, after] : {std::pair("@3", "@2"), {"%3", "%2"}, {"%bb.1", "%bb.0"}})
    EXPECT_EQ(tally(compare(mir(start + before), mir(start + after))), "+0 -0 ~1 >0") << before;
}

TEST(MirDiff, ClassesBanksAndFlagsAreChanges) {
  EXPECT_THAT(changesOf(compare(mir("1|%0:_(s32) = COPY $v0\n2|USE %0"),
                                mir("1|%0:vgpr(s32) = COPY $v0\n2|USE killed %0"))),
              ElementsAre("~%0:{_}(s32) = COPY $v0 => %0:{vgpr}(s32) = COPY $v0",
                          "~USE %0 => USE {killed} %0"));
}

TEST(MirDiff, CoalescingChangesTheDefinitionAndNotTheUses) {
  EXPECT_THAT(changesOf(compare(mir("1|%1:r = LOAD 4\n2|%2:r = COPY %1\n3|USE %2"),
                                mir("1|%2:r = LOAD 4\n3|USE %2"))),
              ElementsAre("~{%1}:r = LOAD 4 => {%2}:r = LOAD 4", "-%2:r = COPY %1"));
}

TEST(MirDiff, ALoweredInstructionIsFoundByItsRegister) {
  const Diff diff = compare(mir("1|%0:_(s32) = G_CONSTANT i32 7\n2|USE %0"),
                            mir("8|%5:s = IMPLICIT_DEF\n9|%0:s = S_MOV_B32 7\n2|USE %0"));
  EXPECT_EQ(tally(diff), "+1 -0 ~1 >0");
  EXPECT_EQ(diff.beforeItems[0].other, 1U);
}

TEST(MirDiff, CrossingIntoTheNextBlockIsAMove) {
  EXPECT_THAT(
      changesOf(compare(mir("1|bb.0:\n2|A\n3|B\n4|bb.1:"), mir("1|bb.0:\n4|bb.1:\n2|A\n3|B"))),
      ElementsAre("<A", "<B", ">A", ">B"));
}

TEST(MirDiff, AnInvertedBranchIsAChange) {
  EXPECT_THAT(changesOf(compare(mir("1|bb.0:\n2|JE %bb.1\n3|JMP %bb.2\n4|bb.1:\n5|bb.2:"),
                                mir("1|bb.0:\n8|JNE %bb.0\n9|JMP %bb.2\n4|bb.1:\n5|bb.2:"))),
              ElementsAre("~{JE %bb.1} => {JNE %bb.0}"));
}

TEST(MirDiff, FrameObjectsKeepTheirRows) {
  EXPECT_THAT(changesOf(compare(mir(R"(1|# Machine code\fi#0: at 8)"),
                                mir(R"(1|# Machine code\fi#-1: at 8\fi#0: at 16)"))),
              ElementsAre("+fi#-1: at 8", "~fi#0: at {8} => fi#0: at {16}"));
}

TEST(MirDiff, SourceLocationsCanBeHidden) {
  const Diff diff = compare(mir("1|$eax = LOAD 1, debug-location !3 :: (load (s8)); a.c:2:7"),
                            mir("1|$eax = LOAD 1, debug-location !4 :: (load (s8)); a.c:3:1"),
                            {.hideDebugInfo = true});
  EXPECT_EQ(diff.counts, Counts{.hidden = 1});
  EXPECT_EQ(diff.rows.at(0).after->text, "$eax = LOAD 1 :: (load (s8))");
}

std::vector<std::pair<std::string, std::string>> sideBySide(const Diff& diff) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const Row& row : diff.rows) {
    EXPECT_EQ(row.change, Change::None);
    rows.emplace_back(row.before ? row.before->text : "", row.after ? row.after->text : "");
  }
  return rows;
}

TEST(Translation, LinesBlocksUpAndLinksNothing) {
  const trace::Snapshot machine = mir("bb.0.entry:\nMOV\nJMP %bb.1\nbb.1 (%ir-block.3):\nRET");
  const Diff selected = compare(ir("entry:\nbr label %3\n3:\nret void"), machine);
  EXPECT_TRUE(selected.translated);
  EXPECT_EQ(tally(selected), "+3 -2 ~0 >0");
  EXPECT_THAT(sideBySide(selected),
              ElementsAre(testing::Pair("entry:", "bb.0.entry:"),
                          testing::Pair("br label %3", "MOV"), testing::Pair("", "JMP %bb.1"),
                          testing::Pair("3:", "bb.1 (%ir-block.3):"),
                          testing::Pair("ret void", "RET")));
  for (const Link& link : selected.afterItems)
    EXPECT_FALSE(link.other);

  const Diff printed = compare(machine, test::sketch(trace::Language::Assembly, ".LBB2_1:\nretq"));
  EXPECT_THAT(sideBySide(printed),
              testing::Contains(testing::Pair("bb.1 (%ir-block.3):", ".LBB2_1:")));
}

std::vector<std::pair<std::uint32_t, bool>> placesOf(const std::optional<Value>& value) {
  std::vector<std::pair<std::uint32_t, bool>> places;
  for (const Occurrence& occurrence : value.value().occurrences)
    places.emplace_back(occurrence.line, occurrence.isDefinition);
  return places;
}

TEST(Values, InIr) {
  const trace::Snapshot snapshot = ir("define void @f(i8 %a) {\n%a\nloop: ; preds = %loop\n"
                                      "%ab = add i8 %a, 1\ncall void @g(i8 %ab)\nbr label %loop");
  EXPECT_THAT(placesOf(valueAt(snapshot, 2, 14)),
              ElementsAre(testing::Pair(0, true), testing::Pair(2, false)));
  EXPECT_THAT(placesOf(valueAt(snapshot, 1, 0)),
              ElementsAre(testing::Pair(1, true), testing::Pair(4, false)));
  EXPECT_EQ(valueAt(snapshot, 1, 18).value().name, "%loop");
  EXPECT_THAT(placesOf(findValue(snapshot, "@g")), ElementsAre(testing::Pair(3, false)));
  EXPECT_FALSE(valueAt(snapshot, 2, 7));
  EXPECT_FALSE(valueAt(snapshot, 99, 0));
}

TEST(Values, InMir) {
  const trace::Snapshot snapshot = mir("bb.0:\n%1.lo:r = A implicit-def dead $scc\n"
                                       "%1.hi:r = B implicit $scc\nJMP %bb.0, %1, %10");
  const std::optional<Value> value = valueAt(snapshot, 3, 12);
  EXPECT_THAT(placesOf(value),
              ElementsAre(testing::Pair(1, true), testing::Pair(2, true), testing::Pair(3, false)));
  EXPECT_EQ(definitionFor(*value, 3).value().line, 2U);
  EXPECT_THAT(placesOf(findValue(snapshot, "$scc")),
              ElementsAre(testing::Pair(1, true), testing::Pair(2, false)));
  EXPECT_THAT(placesOf(valueAt(snapshot, 3, 5)),
              ElementsAre(testing::Pair(0, true), testing::Pair(3, false)));
}

TEST(Values, TheCounterpartFollowsRenumbering) {
  const trace::Snapshot before = ir("1|%1 = call i8 @a()\n2|%2 = call i8 @b()\n3|ret i8 %2");
  const trace::Snapshot after = ir("2|%1 = call i8 @b()\n3|ret i8 %1");
  const Diff diff = compare(before, after);
  EXPECT_EQ(counterpart(diff, Side::Before, "%2", after).value().name, "%1");
  EXPECT_EQ(counterpart(diff, Side::After, "%1", before).value().name, "%2");
  EXPECT_EQ(counterpart(diff, Side::After, "@b", before).value().name, "@b");
  EXPECT_FALSE(counterpart(diff, Side::Before, "%1", after));
}

} // namespace
} // namespace irstep::diff
