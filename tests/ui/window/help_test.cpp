#include "tests/ui/window/pane_fixture.h"
#include "ui/session/pipeline/catalog.h"
#include "ui/session/run/notice.h"

#include <QMenuBar>

namespace irstep::ui {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using HelpTest = PaneTest;

constexpr const char* shortKernel = R"(target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @fill(ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %lane, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %i, ptr addrspace(1) %at
  %next = add i32 %i, 64
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
)";

TEST_F(HelpTest, EveryPassOfTheUsualPipelinesIsDescribed) {
  open(write("kernel.ll", shortKernel));
  for (const char* command :
       {"opt -O2 -mcpu=gfx1100", "opt -O3 -mcpu=gfx942", "llc -mcpu=gfx942", "llc -O0 -mcpu=gfx900",
        "llc -O3 -mcpu=gfx1250", "llc -mcpu=gfx1100 -global-isel",
        "llc -mcpu=gfx1200 -global-isel -new-reg-bank-select --own=all"}) {
    run(command);
    ASSERT_TRUE(selection().isValid()) << command << banner();
    ASSERT_GT(selection().trace()->steps().size(), 50U) << command;
    for (const trace::Step& step : selection().trace()->steps())
      EXPECT_THAT(noteOnPass(toQString(step.pass)).split(". ").size(), testing::AnyOf(2, 3))
          << step.pass << " in " << command;
  }
}

TEST_F(HelpTest, TheBarDescribesTheSelectedPass) {
  open(write("in.ll", foldable));
  clickRow("passes", "instsimplify");
  EXPECT_THAT(textOf("passNote"), HasSubstr("never creates an instruction"));
  press("Shift+F1");
  EXPECT_FALSE(named("passNote").isVisible());
}

TEST_F(HelpTest, ThePaletteRunsACommandByItsName) {
  open(write("in.ll", foldable));
  press("Ctrl+Shift+P");
  pick("next function");
  EXPECT_EQ(function(), "second");
}

TEST_F(HelpTest, ThePaletteRunsNothingThatItDoesNotList) {
  open(write("in.ll", foldable));
  press("Ctrl+Shift+P");
  type("0 no such thing");
  press("Return");
  EXPECT_NE(QApplication::activePopupWidget(), nullptr);
  EXPECT_EQ(QApplication::activeModalWidget(), nullptr);
}

TEST_F(HelpTest, TheSheetListsShortcutsAndNoneIsTakenTwice) {
  inDialog("F1", [&](QWidget& sheet) {
    EXPECT_THAT(textOf("shortcutSheet"), AllOf(HasSubstr("Next Change"), HasSubstr("Alt+Right")));
    sheet.close();
  });
  QSet<QKeySequence> taken;
  for (const auto& [action, menus] : window->context().commands.all())
    for (const QKeySequence& keys : action->shortcuts()) {
      EXPECT_FALSE(taken.contains(keys)) << keys.toString().toStdString();
      taken.insert(keys);
    }
}

} // namespace
} // namespace irstep::ui
