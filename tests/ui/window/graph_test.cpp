#include "tests/ui/window/window_fixture.h"
#include "ui/features/graph/graph_page.h"

#include <QLabel>
#include <QSvgRenderer>

namespace irstep::ui {
namespace {

using diff::Change;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* branchy = R"(; RUN: opt -S -passes=dce,simplifycfg,instsimplify %s
declare void @g(i32)
define void @f(i32 %n) {
entry:
  %dead = mul i32 %n, %n
  br i1 true, label %loop, label %never
never:
  call void @g(i32 7)
  br label %"<done> & out"
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %same = add i32 %i, 0
  call void @g(i32 %same)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %"<done> & out"
"<done> & out":
  call void @g(i32 9)
  ret void
}
)";

constexpr const char* kernel = R"(; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %ask, label %done
ask:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 %n, ptr addrspace(1) %p
  %mine = icmp ult i32 %id, %n
  br i1 %mine, label %work, label %done
work:
  store volatile i32 %id, ptr addrspace(1) %p
  br label %done
done:
  ret void
}
)";

class GraphTest : public WindowTest {
protected:
  void openGraph(const char* source) {
    open(write("f.ll", source));
    pressAndSettle("Ctrl+4");
  }

  [[nodiscard]] GraphPage& page() const { return *window->findChild<GraphPage*>("graph"); }
  [[nodiscard]] GraphCanvas& canvas() const { return page().canvas(); }
  [[nodiscard]] const Drawing& drawing(Side side = Side::After) const {
    return canvas().scene()->on(side);
  }
  [[nodiscard]] std::string selected() const {
    const BlockPlace place = canvas().selected().value();
    return drawing(place.side).blocks[place.block].title.toStdString();
  }
  [[nodiscard]] std::vector<std::string> divergent() const {
    std::vector<std::string> titles;
    for (const std::uint32_t block : canvas().marks(Side::After).divergent)
      titles.push_back(drawing().blocks[block].title.toStdString());
    return titles;
  }

  void goToPass(std::string_view name) {
    const auto steps = selection().trace()->steps();
    selection().setStep(std::ranges::find(steps, name, &trace::Step::pass) - steps.begin());
    settle();
  }

  void exportBy(const char* action, const std::string& path) {
    window->findChild<QAction*>(action)->setShortcut(QKeySequence("Ctrl+Alt+F9"));
    inDialog("Ctrl+Alt+F9", choosing(path.c_str()));
    window->findChild<QAction*>(action)->setShortcut({});
  }
};

TEST_F(GraphTest, MarksChangesAndLaysOutEachShapeOnce) {
  open(write("f.ll", branchy));
  EXPECT_EQ(page().dot().runs(), 0) << "a hidden page does no work";
  pressAndSettle("Ctrl+4");
  EXPECT_EQ(drawing().summary(), "4 blocks (1 changed), 1 loop");
  EXPECT_EQ(page().dot().runs(), 1);
  pressAndSettle("Alt+Right");
  EXPECT_EQ(drawing(Side::Before).changes.blocks[1], Change::Removed);
  EXPECT_EQ(drawing().blocks.size(), 3U);
  pressAndSettle("Alt+Right");
  pressAndSettle("Alt+Home");
  EXPECT_EQ(page().dot().runs(), 2);
  EXPECT_FALSE(canvas().shows(Side::Before));
}

TEST_F(GraphTest, BorrowsTheRoomOfTheLowerPanes) {
  openGraph(branchy);
  EXPECT_FALSE(window->context().bench.arePanesShown());
  pressAndSettle("F8");
  EXPECT_FALSE(window->context().bench.arePanesShown());
  pressAndSettle("Ctrl+3");
  EXPECT_TRUE(window->context().bench.arePanesShown());
}

TEST_F(GraphTest, TheSelectedBlockStaysPutAndIsLinkedWithTheText) {
  openGraph(branchy);
  QTest::mouseClick(&canvas(), Qt::LeftButton, {},
                    canvas().boxOf({Side::After, 2}).center().toPoint());
  ASSERT_EQ(selected(), "%loop");
  const QPointF corner = canvas().boxOf(*canvas().selected()).topLeft();
  for (const char* keys : {"Alt+Right", "Alt+Right", "Alt+Left", "Alt+Left"}) {
    pressAndSettle(keys);
    ASSERT_EQ(selected(), "%loop");
    EXPECT_EQ(canvas()
                  .boxOf({Side::After, canvas().marks(Side::After).selected.value()})
                  .topLeft()
                  .toPoint(),
              corner.toPoint());
    EXPECT_EQ(canvas().selected()->side, Side::After);
  }
  press("Down");
  EXPECT_EQ(selected(), "%\"<done> & out\"");
  pressAndSettle("Return");
  ASSERT_FALSE(page().isVisible());
  const ShownCode& diff = window->context().code;
  EXPECT_THAT(diff.comparison()->snapshot(Side::After).lines[diff.currentLine().value().line].text,
              HasSubstr("out\":"));
  selection().setLine(SelectedLine{Side::After, drawing().graph.blocks[1].endLine - 1});
  pressAndSettle("Ctrl+4");
  EXPECT_EQ(selected(), "%never");
}

TEST_F(GraphTest, MarksDivergenceOnlyWhereTheAnalysisTells) {
  openGraph(kernel);
  pressAndSettle("Alt+Home");
  EXPECT_THAT(divergent(), ElementsAre("%ask"));
  goToPass("amdgpu-isel");
  EXPECT_THAT(divergent(), ElementsAre("bb.1.ask"));
  EXPECT_EQ(drawing().changes.partners[1], 1U);
  goToPass("phi-node-elimination");
  EXPECT_THAT(divergent(), ElementsAre());
  EXPECT_THAT(page().findChild<QLabel*>("graphLegend")->toolTip().toStdString(), HasSubstr("SSA"));
  pressAndSettle("Alt+End");
  EXPECT_THAT(drawing().notice.toStdString(), HasSubstr("Assembly has no graph"));
}

TEST_F(GraphTest, ExportsPicturesAndAPage) {
  openGraph(branchy);
  exportBy("exportSVG", folder.path("a b.svg"));
  EXPECT_TRUE(QSvgRenderer(QString(folder.path("a b.svg").c_str())).isValid());
  EXPECT_THAT(test::readFile(folder.path("a b.svg")), HasSubstr("&lt;done&gt; &amp; out"));
  exportBy("exportPNG", folder.path("a.png"));
  EXPECT_GT(QImage(folder.path("a.png").c_str()).width(), 4 * graph::blockWidth);
  exportBy("exportPage", folder.path("a.html"));
  EXPECT_THAT(test::readFile(folder.path("a.html")), HasSubstr("\"pass\":\"simplifycfg\""));
  page().exportTo(folder.path("none/a.png").c_str());
  settle();
  EXPECT_THAT(banner(), HasSubstr("none/a.png': No such file"));
}

TEST_F(GraphTest, APageHasTheUsersCommandAndSourceOnlyOnRequest) {
  const QString source = write("f.c", "// elsewhere\nint f(int n) { return n * 2; } // own line\n");
  open(source);
  const auto exported = [&] {
    exportBy("exportPage", folder.path("a.html"));
    return test::readFile(folder.path("a.html"));
  };
  const auto leaks = testing::AnyOf(HasSubstr("// elsewhere"), HasSubstr(folder.path("")));
  EXPECT_THAT(
      exported(),
      testing::AllOf(HasSubstr(R"("command":"clang’s IR of f.c (-O2) → opt -O2 | llc -reloc)"),
                     Not(HasSubstr("own line")), Not(leaks)));
  auto* withSource = window->findChild<QAction*>("exportWithSource");
  withSource->trigger();
  QFile::remove(folder.path("a.html").c_str());
  EXPECT_THAT(exported(), testing::AllOf(HasSubstr("// own line"), Not(leaks)));
  open(write("g.ll", branchy));
  EXPECT_FALSE(withSource->isChecked());
}

TEST(Dot, FallsBackToAQuickLayoutAndNamesItsProblems) {
  using namespace std::chrono_literals;
  const graph::Graph graph{std::vector<graph::Block>(2), {{0, 1}}};
  const auto layOut = [&](const Dot::Options& options) {
    return Dot(options).layOut(graph, std::array{50.0, 50.0}, {});
  };
  const Dot::Result quick = layOut({.fullLimit = 0ms});
  EXPECT_EQ(quick.effort, graph::Effort::Quick);
  EXPECT_EQ(quick.layout.blocks.size(), 2U);
  EXPECT_THAT(layOut({"dot", 0ms, 0ms}).problem.toStdString(),
              HasSubstr("did not lay this graph out"));
  EXPECT_THAT(layOut({"/no/such/dot"}).problem.toStdString(), HasSubstr("package graphviz"));
  EXPECT_THAT(layOut({"false"}).problem.toStdString(), HasSubstr("failed on this graph"));
}

} // namespace
} // namespace irstep::ui
