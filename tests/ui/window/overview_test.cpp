#include "tests/ui/window/pane_fixture.h"
#include "ui/features/overview/overview_page.h"

#include <QComboBox>
#include <QTreeWidget>

namespace irstep::ui {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class OverviewTest : public PaneTest {
protected:
  [[nodiscard]] OverviewPage& page() const { return named<OverviewPage>("overview"); }
  [[nodiscard]] Chart& chart() const { return page().chart(); }

  [[nodiscard]] std::vector<int> sizes() const {
    std::vector<int> values;
    for (const auto& sample : chart().content().series.at(0).samples)
      values.push_back(sample.value().value);
    return values;
  }

  [[nodiscard]] Chart::Label label(const QString& text) const {
    for (const Chart::Label& each : chart().labels())
      if (each.text.contains(text))
        return each;
    throw std::runtime_error("no label " + text.toStdString());
  }
};

TEST_F(OverviewTest, CountsAFunctionOrTheModuleOnlyWhenShown) {
  open(write("in.ll", foldable));
  EXPECT_TRUE(chart().content().points.empty());
  pressAndSettle("F8");
  EXPECT_THAT(sizes(), ElementsAre(4, 3, 3, 2));
  EXPECT_THAT(chart().content().note.toStdString(), HasSubstr("needs MIR"));
  EXPECT_EQ(chart().describe(3), "3 instsimplify\nInstructions: 2 (−1)");
  EXPECT_THAT(rowsOf("passTable"),
              ElementsAre(StartsWith("instsimplify|1|2|−1|"), StartsWith("dce|1|1|−1|"),
                          StartsWith("sroa|1|0|0|")));
  page().table().sortByColumn(0, Qt::AscendingOrder);
  EXPECT_THAT(rowsOf("passTable").front(), StartsWith("dce|"));

  named<QComboBox>("overviewScope").setCurrentIndex(1);
  settle();
  EXPECT_THAT(sizes(), ElementsAre(6, 5, 5, 4, 4, 4, 3));
  EXPECT_THAT(rowsOf("passTable"), Contains(StartsWith("instsimplify|2|4|−2|")));
  for (const char* key : {"Right", "Right", "Right", "Return"})
    pressAndSettle(key);
  EXPECT_EQ(function(), "second");
  EXPECT_EQ(pass(), "instsimplify");
  EXPECT_FALSE(page().isVisible());
}

TEST_F(OverviewTest, LeadsFromARiseInVgprsToItsPassAndLine) {
  // The second constant is made when the first is dead, until machine-cse reuses the first.
  open(write("in.mir", R"(# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=machine-cse %s
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
    S_NOP 0, implicit %0
    %1:vreg_64 = IMPLICIT_DEF
    S_NOP 0, implicit %1
    %2:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
    S_ENDPGM 0, implicit %2
...
)"));
  pressAndSettle("Alt+Home");
  pressAndSettle("F8");
  const Chart::Label rise = label("VGPR");
  EXPECT_EQ(rise.text, "+1 VGPR  machine-cse");
  EXPECT_THAT(chart().describe(rise.point).toStdString(), HasSubstr("VGPR: 3 (+1), at line"));
  QTest::mouseClick(&chart(), Qt::LeftButton, {}, rise.box.center().toPoint());
  settle();
  EXPECT_EQ(pass(), "machine-cse");
  EXPECT_TRUE(page().isVisible());
  QTest::mouseDClick(&chart(), Qt::LeftButton, {}, rise.box.center().toPoint());
  settle();
  EXPECT_FALSE(page().isVisible());
  EXPECT_THAT(currentLine(), HasSubstr("%1:vreg_64 = IMPLICIT_DEF"));
}

TEST(OverviewSeries, BlamesNoPassForGivingRegistersTheirBanks) {
  Profile profile;
  for (const trace::StepNumber step : {0, 1, 2, 3, 4})
    profile.points.push_back({step, step == 0 ? trace::Language::Ir : trace::Language::Mir});
  const auto row = [](int step, const char* name, int live) {
    return QJsonObject{{"step", step}, {"class", name}, {"live", live}};
  };
  const std::vector<Series> series = pressureSeries(
      profile, {row(1, "VGPR", 1), row(1, "unassigned", 9), row(2, "VGPR", 9), row(4, "VGPR", 11)});
  EXPECT_THAT(series.at(0).largest(1, 3), ElementsAre(4));
  EXPECT_FALSE(series.at(0).samples.at(0));
  EXPECT_EQ(series.at(0).samples.at(3).value().value, 9);
}

} // namespace
} // namespace irstep::ui
