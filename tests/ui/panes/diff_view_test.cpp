#include "tests/ui/panes/view_fixture.h"

#include <QClipboard>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QToolButton>

namespace irstep::ui {
namespace {

using test::Body;
using test::numberedBody;
using testing::HasSubstr;

class Diffs : public ViewFixture {
public:
  /// Step 1 removes %v100, and changes %v200.
  void openLongFunction() {
    Body body = numberedBody(300);
    script.step("input", body);
    body[199].text = "%v200 = add nsw i32 %x, 200";
    body.erase(body.begin() + 99);
    script.step("dce", body);
    open(1);
  }
};

TEST_F(Diffs, RowsAlignAndOnlyChangedTokensAreMarked) {
  openLongFunction();
  EXPECT_EQ(left().lines(), right().lines());
  EXPECT_EQ(right().cellAt(lineWith(left(), "%v100 ")), nullptr);
  const int changed = lineWith(right(), "%v200 ");
  EXPECT_EQ(lineWith(left(), "%v200 "), changed);
  EXPECT_EQ(left().cellAt(changed)->line, 200U);
  EXPECT_EQ(right().cellAt(changed)->line, 199U);
  EXPECT_TRUE(isMarked(right(), "nsw"));
  EXPECT_FALSE(isMarked(right(), "%v200"));
  EXPECT_EQ(header(Side::Before), "Before 0 input");
  EXPECT_EQ(header(Side::After), "After 1 dce\nLines removed: 1\nLines changed: 1");
}

TEST_F(Diffs, AClickUnfoldsOneRunAndTheSwitchUnfoldsAll) {
  openLongFunction();
  EXPECT_EQ(lineWith(right(), "%v50 "), -1);
  const int height = right().textHeight(0);
  QTest::mouseClick(right().viewport(), Qt::LeftButton, {}, {200, height + height / 2});
  EXPECT_EQ(lineWith(left(), "%v50 "), 50);
  EXPECT_EQ(lineWith(right(), "%v150 "), -1);
  view.panes().setFolding(false);
  EXPECT_EQ(right().lines(), 302);
}

TEST_F(Diffs, CopyingGivesFoldedLinesAndNoPadding) {
  openLongFunction();
  for (const Side side : bothSides) {
    QTest::keyClick(&editor(side), Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&editor(side), Qt::Key_C, Qt::ControlModifier);
    EXPECT_EQ(QGuiApplication::clipboard()->text().toStdString() + "\n",
              selection.trace()->snapshot(*selection.unit(), selection.stepOn(side)).text());
  }
}

TEST_F(Diffs, ScrollingIsJoined) {
  Body body = numberedBody(300);
  body[0].text += std::string(300, '0');
  script.step("input", body).step("nothing", body);
  open(1);
  QTest::keyClick(&left(), Qt::Key_End);
  QTest::keyClick(&left(), Qt::Key_Down);
  QTest::keyClick(&left(), Qt::Key_End);
  EXPECT_GT(left().xOffset(), 0);
  EXPECT_EQ(right().xOffset(), left().xOffset());
  QTest::keyClick(&left(), Qt::Key_PageDown);
  EXPECT_GT(left().firstVisibleLine(), 0);
  EXPECT_EQ(right().firstVisibleLine(), left().firstVisibleLine());
  QTest::keyClick(&right(), Qt::Key_End, Qt::ControlModifier);
  EXPECT_TRUE(isInView(left(), "%v300 "));
  auto* strip = view.findChild<QScrollBar*>("overviewStrip");
  QTest::mouseClick(strip, Qt::LeftButton, {}, strip->rect().center());
  EXPECT_TRUE(isInView(left(), "%v150 "));
  EXPECT_TRUE(isInView(right(), "%v150 "));
}

TEST_F(Diffs, NextAndPreviousChangeVisitEachRunOnce) {
  openLongFunction();
  EXPECT_TRUE(view.panes().goToChange(1));
  EXPECT_THAT(selectedLine(), HasSubstr("%v100 "));
  EXPECT_TRUE(view.panes().goToChange(1));
  EXPECT_THAT(selectedLine(), HasSubstr("%v200 "));
  EXPECT_FALSE(view.panes().goToChange(1));
  EXPECT_TRUE(view.panes().goToChange(-1));
  EXPECT_THAT(selectedLine(), HasSubstr("%v100 "));
  EXPECT_FALSE(view.panes().goToChange(-1));
}

TEST_F(Diffs, TheSelectedLineStaysPutWhileAChangeIsInView) {
  Body body = numberedBody(300);
  script.step("input", body);
  body.erase(body.begin() + 150);
  body.erase(body.begin(), body.begin() + 40);
  script.step("near", body);
  body.pop_back();
  script.step("far", body);
  view.panes().setFolding(false);
  open(0);
  selection.setLine(SelectedLine{Side::After, 148});
  const QPoint point = pointOf(right(), "%v148 ");
  stepTo(1);
  EXPECT_EQ(pointOf(right(), "%v148 "), point);
  EXPECT_EQ(selection.line(), (SelectedLine{Side::After, 108}));
  stepTo(2);
  EXPECT_TRUE(isInView(left(), "%v300 "));
  EXPECT_THAT(selectedLine(), HasSubstr("%v148 "));
}

TEST_F(Diffs, ASelectedLineThatIsRemovedIsFollowedToTheLeft) {
  openLongFunction();
  stepTo(0);
  selection.setLine(SelectedLine{Side::After, 100});
  stepTo(1);
  EXPECT_EQ(selection.line(), (SelectedLine{Side::Before, 100}));
}

TEST_F(Diffs, AGrowingTraceLeavesTheViewAlone) {
  openLongFunction();
  selection.setLine(SelectedLine{Side::After, 250});
  const QPoint point = pointOf(right(), "%v251 ");
  selection.growTrace(script.step("later", numberedBody(3)).trace());
  settle();
  EXPECT_EQ(pointOf(right(), "%v251 "), point);
  EXPECT_THAT(selectedLine(), HasSubstr("%v251 "));
}

TEST_F(Diffs, FindUnfoldsAndCoversBothSides) {
  openLongFunction();
  view.findBar().open();
  auto* field = view.findChild<QLineEdit*>("findField");
  QTest::keyClicks(field, "%V10");
  EXPECT_THAT(selectedLine(), HasSubstr("%v10"));
  field->clear();
  QTest::keyClicks(field, "x, 50");
  EXPECT_EQ(view.findChild<QLabel*>("findResult")->text().toStdString(), "1 of 1");
  EXPECT_TRUE(isInView(right(), "%v50 "));
  EXPECT_EQ(view.selectedText().toStdString(), "x, 50");
  field->clear();
  QTest::keyClicks(field, "%v200");
  EXPECT_EQ(selection.line()->side, Side::Before);
  QTest::keyClick(field, Qt::Key_Return);
  EXPECT_EQ(selection.line()->side, Side::After);
  QTest::keyClick(&right(), Qt::Key_Escape);
  EXPECT_FALSE(field->isVisible());
}

TEST_F(Diffs, AMovedLineLeadsToItsOtherEnd) {
  Body body = numberedBody(100);
  script.step("input", body);
  std::rotate(body.begin() + 4, body.begin() + 5, body.begin() + 80);
  script.step("sink", body);
  open(1);
  const QPoint mark(10, pointOf(left(), "%v5 ").y());
  EXPECT_THAT(left().hoverText(mark).toStdString(), HasSubstr("Moved to line 81"));
  QTest::mouseClick(left().viewport(), Qt::LeftButton, {}, mark);
  EXPECT_EQ(selection.line(), (SelectedLine{Side::After, 80}));
  QTest::keyClick(&right(), Qt::Key_Return);
  EXPECT_EQ(selection.line(), (SelectedLine{Side::Before, 5}));
}

TEST_F(Diffs, AValueIsMarkedOnBothSidesAndLeadsToItsDefinition) {
  Body body = numberedBody(100);
  body.push_back({101, "ret i32 %v7"});
  script.step("input", body);
  body.erase(body.begin() + 98);
  script.step("dce", body);
  open(1);
  click(right(), "%v7");
  EXPECT_TRUE(QTest::qWaitFor([this] { return isMarked(left(), "%v7"); }));
  click(right(), "%v7", Qt::ControlModifier);
  EXPECT_TRUE(QTest::qWaitFor([this] { return selectedLine() == "  %v7 = add i32 %x, 7"; }));
  EXPECT_TRUE(isInView(right(), "%v7 ="));
}

TEST_F(Diffs, HoveringShowsADefinitionAsPlainText) {
  script.define("#3", "attributes #3 = { \"<b>\" }").step("input", {{1, "call void @g() #3"}});
  open(0);
  const QString text = right().hoverText(pointOf(right(), "#3"));
  EXPECT_EQ(text.toStdString(), "attributes #3 = { \"<b>\" }");
  EXPECT_THAT(plainTooltip(text).toStdString(), HasSubstr("&lt;b&gt;"));
  EXPECT_TRUE(right().hoverText(pointOf(right(), "@g")).isEmpty());
}

TEST_F(Diffs, TheMarginLeadsToThePassThatLastTouchedALine) {
  Body body = numberedBody(5);
  script.step("input", body);
  body[3].text = "%v4 = add nsw i32 %x, 4";
  script.step("flags", body);
  body.erase(body.begin());
  script.step("dce", body);
  open(2);
  view.setBlameVisible(true);
  const QPoint point(10, pointOf(right(), "%v4").y());
  ASSERT_TRUE(QTest::qWaitFor([&] { return right().hoverText(point).contains("1 flags"); }));
  QTest::mouseClick(right().viewport(), Qt::LeftButton, {}, point);
  EXPECT_TRUE(QTest::qWaitFor([this] { return selection.step() == 1; }));
  EXPECT_THAT(selectedLine(), HasSubstr("%v4 "));
}

TEST_F(Diffs, AnyTwoStepsCanBeCompared) {
  script.step("input", numberedBody(5)).step("a", numberedBody(4)).step("b", numberedBody(2));
  open(2);
  QMenu* menu = view.findChild<QToolButton*>("compareButton")->menu();
  emit menu->aboutToShow();
  menu->actions().at(2)->trigger();
  settle();
  EXPECT_EQ(header(Side::Before), "Against 0 input");
  EXPECT_THAT(header(Side::After), HasSubstr("Lines removed: 3"));
  QTest::mouseClick(view.findChild<QToolButton*>("endComparisonButton"), Qt::LeftButton);
  settle();
  EXPECT_THAT(header(Side::After), HasSubstr("Lines removed: 2"));
}

TEST_F(Diffs, HiddenDebugInformationThatChangedIsOwnedUpTo) {
  script.step("input", {{1, "#dbg_value(i32 %x, !1, !DIExpression(), !2)"}, {2, "ret i32 %x"}});
  script.step("strip", {{2, "ret i32 %x"}});
  open(1);
  EXPECT_NE(lineWith(left(), "#dbg_value"), -1);
  selection.setHideDebug(true);
  settle();
  EXPECT_EQ(lineWith(left(), "#dbg_value"), -1);
  EXPECT_THAT(header(Side::After), HasSubstr("only hidden debug info changed"));
}

TEST_F(Diffs, EachStateOfAFunctionsLifeIsNamed) {
  script.step("input", numberedBody(1)).step("outline", numberedBody(2), "g");
  script.step("idle", numberedBody(2), "g");
  script.step("isel", {{9, "RET 0"}}, "g", trace::Language::Mir);
  script.erase("globaldce", "g").step("other", numberedBody(2));
  open(0, "g");
  EXPECT_EQ(notice(Side::After), "This function does not exist yet");
  EXPECT_FALSE(left().isVisible());
  stepTo(1);
  EXPECT_EQ(notice(Side::Before), "outline created this function");
  EXPECT_EQ(notice(Side::After), "");
  stepTo(2);
  EXPECT_EQ(header(Side::After), "After 2 idle\nchanged nothing");
  stepTo(3);
  EXPECT_EQ(header(Side::Before), "Before 1 outline");
  EXPECT_EQ(header(Side::After), "After 3 isel\nIR became MIR");
  stepTo(4);
  EXPECT_EQ(notice(Side::After), "globaldce deleted this function");
  EXPECT_TRUE(isInView(left(), "RET 0"));
  stepTo(5);
  EXPECT_EQ(notice(Side::After), "globaldce deleted this function");
  selection.setTrace(nullptr);
  EXPECT_EQ(notice(Side::After), "Nothing to show yet");
  EXPECT_FALSE(view.panes().goToChange(1));
}

TEST_F(Diffs, AFailedStepShowsTheLastStateAndTheMessage) {
  script.step("input", numberedBody(2));
  script.fail("licm",
              {trace::FailureKind::Crash, "licm crashed in f: Bus error.", "<b>Stack dump</b>\n"});
  open(1);
  EXPECT_EQ(notice(Side::After), "licm crashed in f");
  EXPECT_EQ(view.findChild<QWidget*>("afterNotice")
                ->findChild<QLabel*>("noticeText")
                ->text()
                .toStdString(),
            "Bus error.");
  EXPECT_TRUE(isInView(left(), "%v2 "));
  EXPECT_EQ(view.findChild<QWidget*>("afterNotice")
                ->findChild<QPlainTextEdit*>()
                ->toPlainText()
                .toStdString(),
            "<b>Stack dump</b>");
}

TEST_F(Diffs, ZoomIsShared) {
  openLongFunction();
  const int height = left().textHeight(0);
  theme.setZoom(2);
  EXPECT_GT(left().textHeight(0), height);
  EXPECT_EQ(right().textHeight(0), left().textHeight(0));
  theme.setZoom(0);
  EXPECT_EQ(right().textHeight(0), height);
}

} // namespace
} // namespace irstep::ui
