#include "tests/support/stock_faults.h"
#include "tests/ui/window/window_fixture.h"

#include <QAction>
#include <QSignalSpy>

namespace irstep::ui {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(WindowTest, StepsThroughIrByKeysAndClicks) {
  open(write("f.ll", foldable));
  EXPECT_EQ(command(), "opt -passes=dce,sroa,instsimplify");
  EXPECT_EQ(function(), "first");
  EXPECT_EQ(pass(), "dce");
  EXPECT_THAT(pane(Side::Before), HasSubstr("%dead"));
  EXPECT_THAT(pane(Side::After), AllOf(HasSubstr("%same"), Not(HasSubstr("%dead"))));
  press("Alt+Down");
  EXPECT_EQ(pass(), "sroa");
  press("Alt+Left");
  EXPECT_EQ(pass(), "dce");
  press("Down");
  EXPECT_EQ(pass(), "instsimplify");
  press("Ctrl+PgDown");
  EXPECT_EQ(function(), "second");
  EXPECT_EQ(pass(), "instsimplify");
  clickRow("functions", "first");
  clickRow("passes", "input");
  press("Ctrl+B");
  pressAndSettle("Alt+End");
  EXPECT_THAT(pane(Side::Before), HasSubstr("%dead"));
  EXPECT_THAT(pane(Side::After), HasSubstr("mul i32 %x, 2"));

  press("Ctrl+1");
  type("sec");
  pressAndSettle("Return");
  EXPECT_EQ(function(), "second");
}

TEST_F(WindowTest, AddsPassesToIrAndUndoesThem) {
  open(write("f.ll", foldable));
  const std::size_t whole = selection().trace()->steps().size();
  clickRow("passes", "input");
  addPass("instsimplify");
  EXPECT_EQ(pass(), "instsimplify");
  EXPECT_THAT(pane(Side::After), HasSubstr("mul i32 %x, 2"));
  addPass("instcombine<max-iterations=2>");
  EXPECT_EQ(pass(), "instcombine");
  EXPECT_THAT(pane(Side::Before), HasSubstr("mul i32 %x, 2"));
  EXPECT_THAT(pane(Side::After), HasSubstr("shl i32 %x, 1"));

  addPass("machine-cse");
  EXPECT_THAT(banner(), HasSubstr("machine-cse cannot run here"));
  EXPECT_EQ(pass(), "instcombine");

  pressAndSettle("Ctrl+Z");
  EXPECT_EQ(pass(), "instsimplify");
  EXPECT_EQ(banner(), "");
  click("Undo");
  EXPECT_EQ(pass(), "input");
  EXPECT_EQ(selection().trace()->steps().size(), whole);
}

TEST_F(WindowTest, AddsPassesToMirAndUndoesThem) {
  click("machine-cleanup.mir");
  EXPECT_EQ(pass(), "machine-cse");
  addPass("dead-mi-elimination");
  EXPECT_THAT(pane(Side::Before), HasSubstr("V_NOT_B32"));
  EXPECT_THAT(pane(Side::After), Not(HasSubstr("V_NOT_B32")));
  addPass("si-fold-operands");
  EXPECT_THAT(pane(Side::Before), HasSubstr("S_MOV_B32 42"));
  EXPECT_THAT(pane(Side::After), HasSubstr("V_ADD_U32_e64 42"));
  pressAndSettle("Ctrl+Z");
  EXPECT_EQ(pass(), "dead-mi-elimination");
  press("Ctrl+Z");
  pressAndSettle("Alt+Right");
  EXPECT_EQ(pass(), "si-fold-operands");
  EXPECT_THAT(pane(Side::After), HasSubstr("V_NOT_B32"));
}

TEST_F(WindowTest, APassAddedFurtherBackReplacesTheLaterOnes) {
  open(write("f.ll", foldable));
  addPass("early-cse");
  addPass("instcombine");
  clickRow("passes", "early-cse");
  addPass("reassociate");
  const Insertion& insertion = window->session().insertion();
  ASSERT_EQ(insertion.passes.size(), 2U);
  EXPECT_EQ(insertion.passes[1].name.toStdString(), "reassociate");
  EXPECT_EQ(pass(), "reassociate");
}

TEST_F(WindowTest, FollowsAKernelToAssemblyAndToAnotherCpu) {
  click("saxpy-kernel.ll");
  pressAndSettle("Alt+End");
  EXPECT_THAT(pane(Side::After), HasSubstr("global_load_b32"));
  clickButton(*window, "cpu");
  pick("gfx900");
  EXPECT_EQ(command(), "llc -mcpu=gfx900");
  EXPECT_THAT(pane(Side::After), HasSubstr("global_load_dword"));
}

TEST_F(WindowTest, TakesARunLineOrATargetFromTheBar) {
  open(write("f.ll", foldable));
  for (const char* key : {"Ctrl+R", "Down", "Down", "Return"})
    pressAndSettle(key);
  activate();
  EXPECT_EQ(command(), "opt -passes=instcombine");
  run("llc -O1 -mcpu=generic f.ll -o f.s");
  clickButton(*window, "target");
  pick("riscv64");
  EXPECT_THAT(command(), testing::StartsWith("llc -O1 -mtriple=riscv64"));
  pressAndSettle("Alt+End");
  EXPECT_THAT(pane(Side::After), HasSubstr("a0, a0, 1"));
}

TEST_F(WindowTest, SelectsThePassThatCrashed) {
  open(write("f.ll", foldable));
  run("opt -passes=dce,trigger-crash-function");
  EXPECT_EQ(pass(), "trigger-crash-function");
  EXPECT_THAT(banner(), HasSubstr("trigger-crash-function crashed in first"));
  pressAndSettle("Alt+Left");
  EXPECT_THAT(pane(Side::Before), HasSubstr("%dead"));
  click("Go to the pass");
  EXPECT_EQ(pass(), "trigger-crash-function");
}

TEST_F(WindowTest, PointsToTheCpuPickerWhenCodeGenerationFails) {
  open(write("f.ll", "; RUN: llc -mtriple=amdgcn %s\n"
                     "define i32 @f(i32 %x) {\n"
                     "  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)\n  ret i32 %r\n}\n"));
  EXPECT_THAT(banner(), HasSubstr("names no CPU"));
  clickButton(*window, "Choose a CPU");
  pick("gfx1100");
  EXPECT_EQ(banner(), "");
}

TEST_F(WindowTest, StepsCanBeReadWhileAPassHangsAndAfterStop) {
  if (!test::llvmHasFault("hang-retry-handle"))
    return;
  window->session().openFile(IRSTEP_SOURCE_DIR "/tests/faults/hang-retry-handle.ll");
  waitUntil([&] { return selection().isValid(); });
  press("Alt+Down");
  const trace::StepNumber step = selection().step();
  waitUntil([&] { return window->context().code.isSettled(); });
  EXPECT_THAT(pane(Side::After), HasSubstr("define"));
  ASSERT_TRUE(window->session().isBusy());
  click("Stop");
  EXPECT_THAT(banner(), HasSubstr("Stopped"));
  EXPECT_EQ(selection().step(), step);

  run("opt -O2 --pass-timeout=1");
  EXPECT_THAT(banner(), HasSubstr(pass() + " was still running"));
}

TEST_F(WindowTest, ShortcutsWorkInEveryEditorAndLeaveItsTextAlone) {
  open(write("f.ll", foldable));
  for (const char* into : {"Ctrl+E", "Ctrl+3"})
    for (const QAction* action : window->findChildren<QAction*>()) {
      if (!QStringList{"editCommand", "unchanged", "fold", "log", "nextChange", "firstStep",
                       "lastChange", "nextFunction"}
               .contains(action->objectName()))
        continue;
      press("Alt+Home");
      press(into);
      const QSignalSpy triggered(action, &QAction::triggered);
      pressAndSettle(qPrintable(action->shortcut().toString()));
      EXPECT_EQ(triggered.count(), 1) << into << ' ' << action->objectName().toStdString();
      window->context().bench.focusLists();
    }
  EXPECT_FALSE(window->isWindowModified());
}

TEST_F(WindowTest, ExplainsABadCommand) {
  open(write("f.ll", foldable));
  run("clang -O2");
  EXPECT_THAT(banner(), HasSubstr("must start with opt or llc"));
  run("opt -passes=no-such-pass");
  EXPECT_THAT(banner(), HasSubstr("no-such-pass"));
  run("opt -passes=dce");
  EXPECT_EQ(banner(), "");
  EXPECT_EQ(pass(), "dce");
}

TEST_F(WindowTest, RemembersItsLayoutAndTheme) {
  open(write("f.ll", foldable));
  press("Ctrl+Shift+D");
  press("Ctrl+J");
  part<QSplitter>("sides").setSizes({420, window->width() - 421});
  press("Ctrl+Q");
  theme.setMode(Theme::Mode::Light);
  start();
  click("f.ll");
  EXPECT_EQ(theme.mode(), Theme::Mode::Dark);
  EXPECT_FALSE(window->context().bench.arePanesShown());
  EXPECT_EQ(part<QSplitter>("sides").sizes()[0], 420);
}

} // namespace
} // namespace irstep::ui
