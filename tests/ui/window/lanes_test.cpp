#include "tests/support/halvings.h"
#include "tests/support/stock_faults.h"
#include "tests/ui/window/pane_fixture.h"
#include "ui/features/lanes/lane_grid.h"
#include "ui/features/lessons/player.h"

#include <QComboBox>

namespace irstep::ui {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string waveFunctions() {
  return std::string("; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s\n") + test::halvings +
         R"(define amdgpu_kernel void @spin(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %none = icmp eq i32 %n, 0
  br i1 %none, label %end, label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %mixed = xor i32 %id, %i
  store volatile i32 %mixed, ptr addrspace(1) %at
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
)";
}

std::string inWords(const LaneRow& row, int lanes) {
  return (row.role + ' ' + row.name + ": " + row.cells.mid(0, lanes).join(' '))
      .trimmed()
      .toStdString();
}

class LanesTest : public PaneTest {
protected:
  LanesTest() { window->resize(1366, 768); }

  void goToPass(const char* function, std::string_view pass) {
    const trace::Trace& trace = *selection().trace();
    const trace::UnitId unit = trace.findUnit(function).value();
    selection().goTo(unit, findLandmark(trace, unit, {std::string(pass)}).value());
    settle();
  }

  void selectLine(const char* text, Side side = Side::After) {
    const auto& lines = window->context().code.comparison()->snapshot(side).lines;
    const auto found = std::ranges::find_if(
        lines, [&](const trace::Line& line) { return line.text.find(text) != std::string::npos; });
    ASSERT_NE(found, lines.end()) << text;
    selection().setLine(SelectedLine{side, std::uint32_t(found - lines.begin())});
    settle();
  }

  void enter(const QString& input) {
    named<QLineEdit>("lanesInput").setFocus();
    named<QLineEdit>("lanesInput").setText(input);
    pressAndSettle("Return");
    named("lanes").setFocus();
  }

  void start(const char* function, const char* pass, const QString& input) {
    open(write("waves.ll", waveFunctions()));
    goToPass(function, pass);
    pressAndSettle("F12");
    if (!input.isEmpty())
      enter(input);
  }

  [[nodiscard]] const LaneGrid::Picture& picture(const char* grid = "lanesAfter") const {
    return named<LaneGrid>(grid).picture();
  }
  [[nodiscard]] std::vector<std::string> rows(int lanes, const char* grid = "lanesAfter") const {
    std::vector<std::string> words;
    for (const LaneRow& row : picture(grid).rows)
      words.push_back(inWords(row, lanes));
    return words;
  }
  [[nodiscard]] std::string lastValues(int lanes, const char* grid = "lanesAfter") const {
    return picture(grid)
        .rows.at(picture(grid).rows.size() - 1)
        .cells.mid(0, lanes)
        .join(' ')
        .toStdString();
  }
  [[nodiscard]] std::string place() const { return wordsIn("lanesBar"); }
  [[nodiscard]] std::string notice() const { return picture().notice.toStdString(); }
};

constexpr const char* threeLanes = "lanes=0x7 n=1 n@1=4 n@2=2";

TEST_F(LanesTest, TheRunAndTheSelectedLineGoTogether) {
  start("halvings", "si-insert-waitcnts", threeLanes);
  selectLine("V_LSHRREV_B32");
  EXPECT_THAT(place(), HasSubstr("round 1 of 3"));
  EXPECT_EQ(rows(4).at(0), "EXEC: 1 1 1 0");
  EXPECT_THAT(rows(3).at(1), AllOf(HasSubstr("reads $vgpr"), HasSubstr(": 1 4 2")));
  EXPECT_EQ(lastValues(3), "0 2 1");
  pressAndSettle("PgDown");
  EXPECT_THAT(place(), HasSubstr("round 2 of 3"));
  EXPECT_EQ(rows(4).at(0), "EXEC: 0 1 1 0");

  pressAndSettle("F10");
  EXPECT_THAT(currentLine(), Not(HasSubstr("V_LSHRREV_B32")));
  pressAndSettle("Up");
  EXPECT_THAT(currentLine(), HasSubstr("V_LSHRREV_B32"));
  selectLine("S_CBRANCH_EXECNZ");
  EXPECT_THAT(place(), HasSubstr("round 2 of 3"));
  selectLine("V_LSHRREV_B32");
  EXPECT_THAT(place(), HasSubstr("round 3 of 3"));
  pressAndSettle("End");
  EXPECT_THAT(currentLine(), HasSubstr("S_SETPC_B64"));
  EXPECT_THAT(rows(4), Contains("reads $vgpr0: 1 3 2 ?"));
}

TEST_F(LanesTest, AnotherStepKeepsTheInputAndTheRound) {
  start("halvings", "amdgpu-isel", threeLanes);
  selectLine("V_LSHRREV_B32");
  pressAndSettle("PgDown");
  const QString title = picture().title;
  press("Alt+Right");
  settle();
  EXPECT_NE(picture().title, title);
  EXPECT_EQ(named<QLineEdit>("lanesInput").text(), threeLanes);
  EXPECT_THAT(place(), HasSubstr("round 2 of 3"));
  EXPECT_THAT(picture().instruction.toStdString(), HasSubstr("V_LSHRREV_B32"));

  goToPass("spin", "amdgpu-isel");
  EXPECT_THAT(named<QLineEdit>("lanesInput").text().toStdString(), HasSubstr("items=64 others="));
}

TEST_F(LanesTest, AssemblyGoesWithTheMachineCodeThatItPrints) {
  start("halvings", "amdgpu-assembly-printer", threeLanes);
  selectLine("v_lshrrev_b32");
  EXPECT_EQ(lastValues(3), "0 2 1");
  pressAndSettle("End");
  EXPECT_THAT(currentLine(), HasSubstr("s_setpc_b64"));
}

TEST_F(LanesTest, BundlesAndRenumberedBlocksKeepTheirLines) {
  click("block-sum.hip");
  run("llc -mcpu=gfx942");
  goToPass("block_sum", "si-post-ra-bundler");
  pressAndSettle("F12");
  selectLine("BUNDLE");
  EXPECT_THAT(picture().instruction.toStdString(), HasSubstr("LOAD"));
  pressAndSettle("Alt+End");
  pressAndSettle("End");
  EXPECT_THAT(QString::fromStdString(currentLine()).toLower().toStdString(), HasSubstr("s_endpgm"));
}

TEST_F(LanesTest, AChosenInputIsShortAndSpellsOutToTheSameRun) {
  start("halvings", "si-insert-waitcnts", {});
  pressAndSettle("End");
  const std::vector<std::string> chosen = rows(64);
  EXPECT_EQ(picture().rows.at(0).cells.count("1"), 64);
  EXPECT_TRUE(named<LaneGrid>("lanesAfter").isInSight(0));
  EXPECT_LT(named<QLineEdit>("lanesInput").text().size(), 40);
  part<QAction>("lanesSpellOut").trigger();
  EXPECT_THAT(named<QLineEdit>("lanesInput").text().toStdString(), HasSubstr("%n@"));
  pressAndSettle("Return");
  EXPECT_EQ(rows(64), chosen);
}

TEST_F(LanesTest, ALongRunOfTwoWavesComesInPages) {
  start("spin", "si-insert-waitcnts", "items=128 out=[] n=100");
  selectLine("V_XOR_B32");
  EXPECT_THAT(place(), AllOf(HasSubstr("wave 1 of 2"), HasSubstr("round 1 of 100")));
  pressAndSettle("End");
  while (!picture().instruction.contains("V_XOR_B32"))
    pressAndSettle("Up");
  EXPECT_THAT(place(), AllOf(HasSubstr("wave 2 of 2"), HasSubstr("round 100 of 100")));
  EXPECT_EQ(lastValues(2), "35 34");
  EXPECT_TRUE(std::ranges::any_of(picture().rows, [](const LaneRow& row) {
    return row.shape == LaneRow::Shape::Shared && row.cells == QStringList{"99"};
  }));
  named<QComboBox>("lanesNotation").setCurrentText("Hex");
  EXPECT_EQ(lastValues(2), "23 22");
}

TEST_F(LanesTest, ItSaysWhatItCannotShow) {
  start("spin", "si-insert-waitcnts", "out=[] n=0");
  selectLine("V_XOR_B32");
  EXPECT_THAT(notice(), HasSubstr("never reaches"));
  EXPECT_TRUE(picture().rows.empty());
  enter("m=1");
  EXPECT_THAT(notice(), HasSubstr("has no argument 'm'"));
  enter("out=[] n=1");
  EXPECT_THAT(picture().instruction.toStdString(), HasSubstr("V_XOR_B32"));
  pressAndSettle("Alt+Home");
  EXPECT_THAT(notice(), HasSubstr("Only AMDGPU machine code"));

  open(write("f.ll", foldable));
  run("llc -mtriple=x86_64");
  pressAndSettle("Alt+End");
  EXPECT_FALSE(window->context().commands.trigger("lanes"));
  EXPECT_FALSE(named("lanes").isVisible());
}

TEST_F(LanesTest, AFaultShowsBothSidesInItsLane) {
  const QString rules = write("wrong.rules", "G_SUB: s32 -> vgpr = sgpr.first, vgpr\n");
  open(write("f.ll", "define i32 @f(i32 %a, i32 %b) {\n  %c = xor i32 %a, 5\n"
                     "  %d = sub i32 %c, %b\n  ret i32 %d\n}\n"));
  run("llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel -new-reg-bank-select "
      "--own=irstep-regbankselect,irstep-regbanklegalize --bank-rules=" +
      rules);
  pressAndSettle("F6");
  ASSERT_EQ(pass(), "irstep-regbanklegalize");
  EXPECT_THAT(textOf("verdictPage"), Not(HasSubstr("earlier step")));
  EXPECT_THAT(textOf("stepPage"), Not(HasSubstr("values shown")));
  clickLink("lanes", "stepPage");
  ASSERT_TRUE(named("lanesBefore").isVisible());
  const int lane = picture().faultyLane.value();
  EXPECT_TRUE(named<LaneGrid>("lanesAfter").isInSight(lane));
  EXPECT_TRUE(named<LaneGrid>("lanesBefore").isInSight(lane));
  EXPECT_THAT(currentLine(), HasSubstr("G_SUB"));
  EXPECT_NE(picture().rows.back().cells[lane], picture("lanesBefore").rows.back().cells[lane]);
  EXPECT_THAT(named<QLabel>("lanesNote").text().toStdString(), HasSubstr("differs from the IR"));

  enter("lanes=0x3 a=5 b=0 a@1=4");
  EXPECT_EQ(lastValues(2, "lanesBefore"), "0 1");
  EXPECT_EQ(lastValues(2), "0 0");
  pressAndSettle("Down");
  EXPECT_THAT(picture("lanesBefore").instruction.toStdString(), HasSubstr("$vgpr0 = COPY"));
}

TEST_F(LanesTest, OnlyMachineCodeThatDidNotRunMayHideAnEarlierFault) {
  if (!test::llvmHasFault("clamped-distance"))
    return;
  const std::string faulty =
      readSource(toQString(test::faultInput("clamped-distance.ll"))).bytes.toStdString();
  const auto huntAfter = [&](const std::string& body) {
    open(write("two.ll", "define void @first() {\n" + body + "  ret void\n}\n" + faulty));
    pressAndSettle("F6");
    EXPECT_EQ(function(), "distance");
    return textOf("verdictPage");
  };
  EXPECT_THAT(huntAfter(""), Not(HasSubstr("did not run")));
  EXPECT_THAT(huntAfter("  call void asm sideeffect \"s_sleep 1\", \"\"()\n"),
              HasSubstr("earlier steps did not run"));
}

TEST_F(LanesTest, AFaultOfTheSelectorHasOneSide) {
  if (!test::llvmHasFault("field-of-sign"))
    return;
  open(toQString(test::faultInput("field-of-sign.ll")));
  pressAndSettle("F6");
  pressAndSettle("F12");
  EXPECT_FALSE(named("lanesBefore").isVisible());
  EXPECT_TRUE(picture().faultyLane.has_value());
  EXPECT_THAT(named<QLabel>("lanesNote").text().toStdString(), HasSubstr("differs from the IR"));
}

TEST_F(LanesTest, AStepOfMachineCodeIsCheckedLikeAnyOther) {
  open(write("waves.ll", waveFunctions()));
  goToPass("halvings", "phi-node-elimination");
  named<QLineEdit>("stepInput").setText(threeLanes);
  pressAndSettle("Shift+F6");
  EXPECT_THAT(textOf("stepPage"), HasSubstr("No fault on this input"));
  clickLink("lanes", "stepPage");
  pressAndSettle("End");
  EXPECT_THAT(rows(3), Contains("reads $vgpr0: 1 3 2"));
}

TEST_F(LanesTest, TheLessonShowsWhatItsTextSays) {
  click(":/lessons/11-lanes.md");
  const auto reveal = [&](std::size_t page) {
    part<Player>().goTo(page);
    settle();
    click("choice1");
  };
  EXPECT_THAT(rows(6), Contains("writes $sgpr0: 100"));
  reveal(2);
  EXPECT_EQ(rows(6).at(0), "EXEC: 0 1 0 1 1 0");
  EXPECT_EQ(lastValues(6), "3 3 4 10 2 3");
  reveal(4);
  EXPECT_EQ(rows(4).at(0), "EXEC: 0 0 1 1");
  EXPECT_THAT(place(), HasSubstr("round 3 of 5"));
  reveal(5);
  EXPECT_EQ(lastValues(6), "1 0 0 1 0 1");
  reveal(6);
  EXPECT_EQ(lastValues(6), "10 30 ? 10 30 10");
}

TEST(LaneRows, ValuesAreWrittenAsTheOpcodeSuggests) {
  const auto written = [](const char* instruction, report::Holding holding,
                          Notation notation = Notation::Fitting) {
    std::vector<std::string> words;
    for (const LaneRow& row :
         laneRowsOf({.exec = 3, .registers = {std::move(holding)}}, instruction, 32, notation))
      words.push_back(inWords(row, 3));
    words.erase(words.begin());
    return words;
  };
  const report::Holding vector{"%1", "vector", true, 32, {{0x3fc0'0000, 0xbf80'0000, {}}}};
  EXPECT_THAT(written("%1 = V_ADD_F32_e64", vector), ElementsAre("writes %1: 1.5 -1.0 ?"));
  EXPECT_THAT(written("%1 = V_CVT_I32_F32_e32", vector),
              ElementsAre("writes %1: 0x3fc00000 0xbf800000 ?"));
  EXPECT_THAT(written("%1 = COPY", vector, Notation::Signed),
              ElementsAre("writes %1: 1069547520 -1082130432 ?"));
  EXPECT_THAT(written("%1 = V_PK_ADD_F16", {"%1", "vector", true, 32, {{0x4000'3c00, 0}}}),
              ElementsAre("writes %1: 1.0, 2.0 0.0, 0.0"));
  EXPECT_THAT(written("%1:_(s8) = G_SUB", {"%1", "generic", true, 8, {{0xff, 2}}}),
              ElementsAre("writes %1: -1 2"));

  const report::Holding pair{"$vgpr2_vgpr3", "vector", false, 64, {{0, 0}, {0x4004'0000, 0}}};
  EXPECT_THAT(written("V_MUL_F64_e64", pair), ElementsAre("reads $vgpr2…3: 2.5 0.0"));
  EXPECT_THAT(written("V_MUL_F64_e64", pair, Notation::Hex),
              ElementsAre("reads $vgpr2: 0 0", "reads $vgpr3: 40040000 0"));

  const report::Holding scalar{"$sgpr4", "scalar", true, 32, {{5}}};
  EXPECT_THAT(written("$sgpr4 = S_ADD_I32", scalar), ElementsAre("writes $sgpr4: 5"));
  EXPECT_THAT(written("$sgpr4 = V_CMP_EQ_U32_e64", scalar), ElementsAre("writes $sgpr4: 1 0 1"));
  EXPECT_THAT(written("$sgpr4 = S_AND_B32", scalar, Notation::Masks),
              ElementsAre("writes $sgpr4: 1 0 1"));
}

} // namespace
} // namespace irstep::ui
