#include "tests/core/diff/sketch.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace irstep::diff {
namespace {

using test::changesOf;
using test::ir;
using test::tally;
using test::withoutIdentities;
using testing::ElementsAre;
using testing::IsEmpty;

/// A row of instructions that only their operands tell apart.
trace::Snapshot chain(int length, bool withDead) {
  std::string text = "1|define i32 @f(i32 %0) {\n2|%0\n3|entry:\n";
  int next = 1;
  if (withDead)
    text += fmt::format("4|%{} = add i32 %0, 1\n", next++);
  int last = 0;
  for (int index = 0; index < length; ++index, last = next++)
    text += fmt::format("{}|%{} = add i32 %{}, 1\n", index + 10, next, last);
  return ir(text + fmt::format("5|ret i32 %{}\n6|}}", last));
}

TEST(IrDiff, OneDeadInstructionAheadOfAHundredIsOneRemoval) {
  const Diff diff = compare(chain(100, true), chain(100, false));
  EXPECT_THAT(changesOf(diff), ElementsAre("-%1 = add i32 %0, 1"));
  EXPECT_EQ(diff.counts, (Counts{.removed = 1, .linesRemoved = 1}));
}

TEST(IrDiff, DataFlowFindsTheDeadInstructionWithoutIdentities) {
  for (const int length : {3, 100, 5000})
    EXPECT_THAT(changesOf(compare(withoutIdentities(chain(length, true)),
                                  withoutIdentities(chain(length, false)))),
                ElementsAre("-%1 = add i32 %0, 1"))
        << length;
}

TEST(IrDiff, AnotherValueUnderTheSameNumberIsAChange) {
  const Diff diff = compare(ir("1|%1 = call i32 @a()\n2|%2 = call i32 @b()\n3|ret i32 %1"),
                            ir("2|%1 = call i32 @b()\n3|ret i32 %1"));
  EXPECT_THAT(changesOf(diff), ElementsAre("-%1 = call i32 @a()", "~ret i32 {%1} => ret i32 {%1}"));
}

TEST(IrDiff, NamesLabelsAndPredecessorsAreNoChange) {
  const Diff diff =
      compare(ir("1|a:\n2|br label %5\n3|5: ; preds = %a, %9\n4|%x = load i8, ptr @3"),
              ir("1|b:\n2|br label %4\n3|4: ; preds = %b\n4|%y = load i8, ptr @2"));
  EXPECT_THAT(changesOf(diff), IsEmpty());
}

TEST(IrDiff, AnUnnamedGlobalThatIsStillUsedWasNotRenumbered) {
  const Diff diff = compare(ir("1|call void @f(ptr @1)\n2|call void @f(ptr @2)"),
                            ir("1|call void @f(ptr @1)\n2|call void @f(ptr @1)"));
  EXPECT_EQ(tally(diff), "+0 -0 ~1 >0");
}

TEST(IrDiff, TypesAreNotTakenForValues) {
  EXPECT_THAT(
      changesOf(compare(ir("1|%0 = alloca i8\n2|%1 = alloca %0\n3|%2 = alloca %struct.a"),
                        ir("2|%0 = alloca %0\n3|%1 = alloca %struct.b"))),
      ElementsAre("-%0 = alloca i8", "~%2 = alloca {%struct.a} => %1 = alloca {%struct.b}"));
}

TEST(IrDiff, AnUnnamedTypeIsKnownWhereverItStands) {
  for (const std::string text :
       {"call void @f(i8 0, %T poison)", "%v = freeze %T zeroinitializer",
        "%v = call fastcc %T @f()", "%v = alloca { i8, %T, i8 }", "%v = landingpad %T cleanup"}) {
    const auto withType = [&](const char* number) {
      return ir("1|" + std::string(text).replace(text.find('T'), 1, number));
    };
    EXPECT_EQ(tally(compare(withType("3"), withType("2"))), "+0 -0 ~1 >0") << text;
  }
}

TEST(IrDiff, FlagsAndMetadataAreChanges) {
  const Diff diff = compare(ir("1|%a = add i8 1, 2\n2|%b = load i8, ptr @g, !range !1"),
                            ir("1|%a = add nuw nsw i8 1, 2\n2|%b = load i8, ptr @g, !range !2"));
  EXPECT_THAT(
      changesOf(diff),
      ElementsAre("~%a = add i8 1, 2 => %a = add {nuw nsw} i8 1, 2",
                  "~%b = load i8, ptr @g, !range {!1} => %b = load i8, ptr @g, !range {!2}"));
}

TEST(IrDiff, NewAttributesAreOneChangeAndAreSpeltOut) {
  const Diff diff = compare(ir("1|define void @f() #0 {\n2|}\nattributes #0 = { cold }"),
                            ir("1|; Function Attrs: cold memory(none)\\define void @f() #1 "
                               "{\n2|}\nattributes #1 = { x }"));
  EXPECT_THAT(changesOf(diff), ElementsAre("+; Function Attrs: cold memory(none)",
                                           "~define void @f() {#0} { => define void @f() {#1} {",
                                           "-attributes #0 = { cold }", "+attributes #1 = { x }"));
  EXPECT_EQ(diff.counts, (Counts{.changed = 1, .linesAdded = 1, .linesChanged = 1}));
}

TEST(IrDiff, ACaseOfASwitchIsOneRow) {
  const Diff diff = compare(ir(R"(1|switch i8 0, label %1 [\i8 1, label %2\i8 2, label %3\])"),
                            ir(R"(1|switch i8 0, label %1 [\i8 2, label %3\])"));
  EXPECT_THAT(changesOf(diff), ElementsAre("-i8 1, label %2"));
  EXPECT_EQ(tally(diff), "+0 -0 ~1 >0");
}

TEST(IrDiff, ARebuiltInstructionIsFoundByItsUser) {
  const Diff diff = compare(ir("1|%x\n2|%1 = mul i32 %x, 2\n3|ret i32 %1"),
                            ir("1|%x\n9|%1 = shl i32 %x, 1\n3|ret i32 %1"));
  EXPECT_THAT(changesOf(diff), ElementsAre("~%1 = {mul} i32 %x, {2} => %1 = {shl} i32 %x, {1}"));
  EXPECT_TRUE(diff.afterItems[1].byContent);
  EXPECT_FALSE(diff.afterItems[2].byContent);
}

TEST(IrDiff, UnrelatedNeighboursAreNotPaired) {
  const Diff diff = compare(ir("1|%p\n2|%q\n3|call void @a()\n4|store i32 0, ptr %p, align 4"),
                            ir("1|%p\n2|%q\n5|call void @b()\n6|store i32 0, ptr %q, align 4"));
  EXPECT_EQ(tally(diff), "+2 -2 ~0 >0");
}

TEST(IrDiff, AFoldedBranchIsAChange) {
  const Diff diff = compare(ir("1|%c\n2|e:\n3|br i1 %c, label %a, label %b\n4|a:\n5|b:"),
                            ir("1|%c\n2|e:\n9|br label %b\n4|a:\n5|b:"));
  EXPECT_THAT(changesOf(diff), ElementsAre("~br {i1 %c, label %a,} label %b => br label %b"));
}

TEST(IrDiff, HoistedCodeMovesAndTheLabelStays) {
  const std::string hoisted =
      "3|%a = load i8, ptr @a\n4|%b = load i8, ptr @b\n5|%c = add i8 %a, %b\n";
  const std::string edge = "2|br label %loop\n6|loop:\n";
  const trace::Snapshot before = ir("1|entry:\n" + edge + hoisted + "7|br label %loop");
  const trace::Snapshot after = ir("1|entry:\n" + hoisted + edge + "7|br label %loop");
  const Diff diff = compare(before, after);
  EXPECT_EQ(diff.counts, (Counts{.moved = 3, .linesMoved = 3}));
  ASSERT_EQ(diff.rows[1].otherEnd, 6U);
  EXPECT_EQ(diff.rows[6].otherEnd, 1U);
  EXPECT_EQ(diff.rows[6].before->text, diff.rows[1].after->text);
  EXPECT_EQ(tally(compare(withoutIdentities(before), withoutIdentities(after))), "+0 -0 ~0 >3");
}

TEST(IrDiff, AMovedInstructionCanChangeToo) {
  const Diff diff = compare(ir("1|a:\n2|%x = add nsw i8 1, 2\n3|br label %b\n4|b:\n5|ret void"),
                            ir("1|a:\n3|br label %b\n4|b:\n2|%x = add i8 1, 2\n5|ret void"));
  EXPECT_THAT(changesOf(diff), ElementsAre("<%x = add {nsw} i8 1, 2", ">%x = add i8 1, 2"));
  EXPECT_EQ(tally(diff), "+0 -0 ~1 >1");
}

TEST(IrDiff, MergingOrSplittingBlocksMovesNothing) {
  const trace::Snapshot two = ir("1|a:\n2|call void @f()\n3|br label %b\n4|b:\n5|ret void");
  const trace::Snapshot one = ir("1|a:\n2|call void @f()\n5|ret void");
  EXPECT_THAT(changesOf(compare(two, one)), ElementsAre("-br label %b", "-b:"));
  EXPECT_THAT(changesOf(compare(one, two)), ElementsAre("+br label %b", "+b:"));
}

TEST(IrDiff, OfTwoSwappedBlocksTheSmallerMoves) {
  const std::string small = "2|small:\n3|unreachable\n";
  const std::string large = "4|large:\n5|call void @f()\n6|ret void\n";
  EXPECT_THAT(changesOf(compare(ir("1|e:\n" + small + large), ir("1|e:\n" + large + small))),
              ElementsAre("<small:", "<unreachable", ">small:", ">unreachable"));
}

TEST(IrDiff, GlobalsGoByName) {
  const Diff diff = compare(ir("@a = global i8 0\n@0 = constant i8 1\n@1 = constant i16 2\n"
                               "declare void @f()"),
                            ir("@a = constant i8 0\n@0 = constant i16 2\ndeclare void @g()"));
  EXPECT_THAT(changesOf(diff),
              ElementsAre("~@a = {global} i8 0 => @a = {constant} i8 0", "-@0 = constant i8 1",
                          "-declare void @f()", "+declare void @g()"));
  EXPECT_EQ(tally(diff), "+1 -2 ~1 >0");
}

TEST(IrDiff, AFunctionThatComesOrGoesCountsItsInstructions) {
  EXPECT_EQ(tally(compare({}, chain(2, false))), "+3 -0 ~0 >0");
  EXPECT_EQ(tally(compare(chain(2, false), {})), "+0 -3 ~0 >0");
  EXPECT_THAT(compare({}, {}).rows, IsEmpty());
}

TEST(IrDiff, HiddenDebugInformationIsCountedApart) {
  const trace::Snapshot before = ir("1|%a = load i8, ptr @g, !dbg !1, !tbaa !5\n"
                                    "2|#dbg_value(i8 %a, !7)\n3|ret i8 %a, !dbg !2");
  const trace::Snapshot after =
      ir("1|%a = load i8, ptr @g, !dbg !1, !tbaa !6\n3|ret i8 %a, !dbg !3");
  EXPECT_EQ(compare(before, after).counts,
            (Counts{.changed = 2, .linesRemoved = 1, .linesChanged = 2}));

  const Diff diff = compare(before, after, {.hideDebugInfo = true});
  EXPECT_THAT(changesOf(diff),
              ElementsAre("~%a = load i8, ptr @g, !tbaa {!5} => %a = load i8, ptr @g, !tbaa {!6}"));
  EXPECT_EQ(diff.counts, (Counts{.changed = 1, .linesChanged = 1, .hidden = 2}));
  EXPECT_EQ(diff.rows.back().after->text, "ret i8 %a");
  EXPECT_EQ(rowOf(diff, Side::Before, 1), 1U);
}

} // namespace
} // namespace irstep::diff
