#include "tests/ui/window/pane_fixture.h"

#include <QTableView>

namespace irstep::ui {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// gfx1200 can add floats in the scalar unit, and gfx900 cannot.
constexpr const char* doubled =
    R"(# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=amdgpu-regbanklegalize %s
# RUN: llc -mtriple=amdgcn -mcpu=gfx1200 -run-pass=amdgpu-regbanklegalize %s
---
name: doubled
legalized: true
regBankSelected: true
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $sgpr0
    %0:sgpr(s32) = COPY $sgpr0
    %1:sgpr(s32) = G_ADD %0, %0
    %2:sgpr(s32) = G_FADD %1, %1
    $sgpr0 = COPY %2
...
)";

constexpr const char* crowded =
    R"(# RUN: llc -mtriple=amdgcn -mcpu=gfx906 -run-pass=si-fold-operands %s
# RUN: llc -mtriple=amdgcn -mcpu=gfx1100 -run-pass=si-fold-operands %s
---
name: crowded
tracksRegLiveness: true
stack:
  - { id: 0, size: 8, alignment: 4 }
  - { id: 1, size: 8, alignment: 4 }
body: |
  bb.0:
    %0:sgpr_32 = S_GETREG_B32 1, implicit $mode
    %1:sgpr_32 = S_GETREG_B32 2, implicit $mode
    %2:vgpr_32 = COPY %1
    %3:vgpr_32 = V_SUB_U32_e64 %0, %2, 0, implicit $exec
    %4:sreg_32 = S_MOV_B32 %stack.0
    %5:sreg_32 = S_MOV_B32 %stack.1
    %6:sreg_32 = S_MIN_U32 %4, %5, implicit-def dead $scc
    S_ENDPGM 0, implicit %3, implicit %6
...
)";

class GpusTest : public PaneTest {
protected:
  [[nodiscard]] QTableView& grid() const { return named<QTableView>("gpuGrid"); }

  void clickCell(int row, int column) {
    const QModelIndex cell = grid().model()->index(row, column);
    grid().scrollTo(cell);
    QTest::mouseClick(grid().viewport(), Qt::LeftButton, {}, grid().visualRect(cell).center());
    settle();
  }
};

TEST_F(GpusTest, CompilesSourceCodeForEachGpu) {
  open(write("k.cl", "kernel void k(global float* p) { p[get_local_id(0)] *= 3; }\n"));
  ASSERT_EQ(pass(), "si-fold-operands");
  pressAndSettle("Ctrl+Shift+G");
  EXPECT_THAT(wordsIn("gpus"), Not(HasSubstr("overrides -mcpu")));
  EXPECT_THAT(rowsOf("gpuGrid"), Not(testing::IsEmpty()));
}

TEST_F(GpusTest, LeadsWithTheGpuOfTheRun) {
  open(write("own.ll", "; RUN: llc -mtriple=amdgcn -mcpu=gfx942 %s\n"
                       "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 1000\n  ret i32 %y\n}\n"));
  clickRow("passes", "si-fold-operands");
  pressAndSettle("Ctrl+Shift+G");
  ASSERT_EQ(grid().model()->columnCount(), 9);
  EXPECT_EQ(grid().model()->headerData(1, Qt::Horizontal).toString(), "gfx942 (this run)");
}

TEST_F(GpusTest, TitlesRowsAsTheRunHasThemOrNamesTheGpu) {
  open(write("id.ll", "; RUN: llc -mtriple=amdgcn -mcpu=gfx90a %s\n"
                      "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n"
                      "  %t = call i32 @llvm.amdgcn.workitem.id.x()\n"
                      "  %q = getelementptr i32, ptr addrspace(1) %p, i32 %t\n"
                      "  store i32 7, ptr addrspace(1) %q\n  ret void\n}\n"));
  clickRow("passes", "si-fold-operands");
  pressAndSettle("Ctrl+Shift+G");
  const std::vector<std::string> rows = rowsOf("gpuGrid");
  const auto shift = std::ranges::find_if(
      rows, [](const std::string& row) { return row.find("V_LSHLREV_B32") != std::string::npos; });
  ASSERT_NE(shift, rows.end());
  const QString title = QString::fromStdString(*shift).section(", implicit", 0, 0).remove("≠ ");
  EXPECT_THAT(pane(Side::Before), HasSubstr(title.toStdString()));
  EXPECT_THAT(shift[1], Not(HasSubstr("Not matched")));
  EXPECT_THAT(rows, testing::Contains(ContainsRegex("gfx600: .*BUFFER_STORE")));
}

TEST_F(GpusTest, MarksWhatDiffersAndOpensThatRun) {
  open(write("doubled.mir", doubled));
  pressAndSettle("Ctrl+Shift+G");
  EXPECT_THAT(rowsOf("gpuGrid").at(0), AllOf(HasSubstr("G_ADD"), Not(StartsWith("≠"))));
  click("Only differences");
  const std::vector<std::string> rows = rowsOf("gpuGrid");
  ASSERT_GE(rows.size(), 3U);
  EXPECT_THAT(rows, Each(StartsWith("≠")));
  EXPECT_THAT(rows.front(), HasSubstr("G_FADD"));
  EXPECT_THAT(rows.back(), ContainsRegex("result.*vgpr.*G_FADD.*sgpr.s32. = G_FADD"));
  clickCell(int(rows.size()) - 1, 2);
  EXPECT_THAT(command(), HasSubstr("-mcpu=gfx1200"));
  EXPECT_THAT(currentLine(), HasSubstr("G_FADD"));
  EXPECT_THAT(textOf("decisionPage"), HasSubstr("legal as it is"));

  pressAndSettle("Ctrl+Shift+G");
  click("gfx1200  ×");
  EXPECT_THAT(wordsIn("gpus"), HasSubstr("Add CPUs"));
  click("Add a CPU");
  pick("gfx906");
  EXPECT_THAT(wordsIn("gpus"), HasSubstr("0 of 2 rows differ"));
}

TEST_F(GpusTest, ShowsTheBusThatRefusesAFoldAndWhatARuleHides) {
  open(write("crowded.mir", crowded));
  pressAndSettle("Ctrl+Shift+G");
  const std::vector<std::string> rows = rowsOf("gpuGrid");
  const auto row = std::ranges::find_if(
      rows, [](const std::string& text) { return text.starts_with("≠ operand 2"); });
  ASSERT_NE(row, rows.end());
  EXPECT_THAT(*row, ContainsRegex("Refused .fold-operands.constant-bus.*Applied"));
  grid().setCurrentIndex(grid().model()->index(int(row - rows.begin()), 1));
  pressAndSettle("Return");
  EXPECT_THAT(currentLine(), HasSubstr("V_SUB_U32"));
  EXPECT_THAT(textOf("decisionPage"), ContainsRegex("Constant bus.*slot 1.*does not fit.*Checks"));

  named("decisionFilter").setFocus();
  type("second-frame-index");
  press("Down");
  pressAndSettle("Ctrl+I");
  EXPECT_THAT(wordsIn("provenance"), HasSubstr("What if"));
  EXPECT_THAT(textOf("decisionPage"),
              AllOf(StartsWith("Folded %stack.1"), HasSubstr("switched off")));
  EXPECT_THAT(pane(Side::After), HasSubstr("S_MIN_U32 %stack.0, %stack.1"));
}

TEST_F(GpusTest, RefusesAFunctionThatNamesItsOwnCpu) {
  open(write("pinned.ll", "; RUN: opt -mtriple=amdgcn -mcpu=gfx900 -passes=dce %s\n"
                          "; RUN: opt -mtriple=amdgcn -mcpu=gfx1200 -passes=dce %s\n"
                          "define void @f() \"target-cpu\"=\"gfx900\" {\n"
                          "  %dead = add i32 1, 2\n  ret void\n}\n"));
  pressAndSettle("Ctrl+Shift+G");
  EXPECT_THAT(wordsIn("gpus"), ContainsRegex("gfx1200: .*gfx900.*overrides -mcpu"));
  EXPECT_THAT(rowsOf("gpuGrid"), ElementsAre());
}

} // namespace
} // namespace irstep::ui
