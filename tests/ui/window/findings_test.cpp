#include "tests/support/inside.h"
#include "tests/support/stock_faults.h"
#include "tests/ui/window/pane_fixture.h"
#include "ui/features/findings/investigation.h"
#include "ui/features/lists/lists.h"
#include "ui/features/lists/pass_model.h"

#include <QClipboard>
#include <QScopeGuard>

namespace irstep::ui {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* summing = R"(; RUN: opt -passes=instsimplify,dce %s
define i32 @sum(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %same = or i32 %i, 0
  %more = add i32 %total, %same
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}
define i32 @undefined(i32 %v) {
  %same = or i32 %v, 0
  store i32 %same, ptr null
  ret i32 %same
}
)";

class Findings : public PaneTest {
protected:
  void hunt() {
    click("miscompile.ll");
    pressAndSettle("Alt+Home");
    pressAndSettle("F6");
  }

  void enter(const char* field, const QString& text) {
    named<QLineEdit>(field).setFocus();
    named<QLineEdit>(field).setText(text);
    pressAndSettle("Return");
  }

  QString script(const char* name, const std::string& body) {
    const QString path = write(name, "#!/bin/sh\n" + body + '\n');
    QFile::setPermissions(path, QFile::ReadOwner | QFile::ExeOwner);
    return path;
  }

  [[nodiscard]] std::string headline() const { return wordsIn("findingsHeader"); }

  /// What hovering over the column of values shows for the line with that text.
  [[nodiscard]] std::string valueBeside(Side side, const char* text) const {
    const QPoint point(editor(side).viewport()->width() - 3, pointOf(side, text).y());
    return editor(side).hoverText(point).toStdString();
  }

  [[nodiscard]] std::vector<std::string> badges() const {
    std::vector<std::string> words;
    for (const Badge& badge : part<PassList>().model().rowFor(selection().step()).badges)
      words.push_back(badge.text.toStdString());
    return words;
  }
};

TEST_F(Findings, ASuspectStepShowsItsWitnessAndItsDoubt) {
  open(write("noop.ll", R"(; RUN: opt -passes=irstep-src-to-tgt %s
define i32 @src() {
  %v = call i32 @llvm.x86.sse42.crc32.32.32(i32 1, i32 1)
  ret i32 %v
}
define i32 @tgt() {
  ret i32 1
}
)"));
  pressAndSettle("F6");
  EXPECT_THAT(headline(), HasSubstr("The rewrite is suspect"));
  EXPECT_THAT(badges(), Contains("suspect"));
  EXPECT_THAT(textOf("stepPage"), HasSubstr("an intrinsic that is not modelled"));
  EXPECT_THAT(valueBeside(Side::After, "ret i32"), HasSubstr("returns 1"));
  EXPECT_FALSE(part<Investigation>().canReduce());
}

TEST_F(Findings, OneKeyLeadsToTheGuiltyStepAndItsValues) {
  if (!test::llvmHasFault("example"))
    return;
  hunt();
  EXPECT_THAT(headline(), AllOf(HasSubstr("instcombine miscompiles"), HasSubstr("in slot_for")));
  EXPECT_EQ(pass(), "instcombine");
  EXPECT_THAT(badges(), Contains("miscompile"));
  EXPECT_THAT(textOf("verdictPage"), Not(HasSubstr("could not be run")));
  const auto difference = part<Investigation>().verdict()->witness->summary;
  EXPECT_THAT(textOf("stepPage"), HasSubstr(difference));
  EXPECT_THAT(textOf("verdictPage"), Not(HasSubstr(difference)));
  EXPECT_THAT(textOf("stepPage"), AllOf(HasSubstr("The runs differ"), HasSubstr("%status = ")));

  enter("stepInput", "status=16");
  EXPECT_THAT(valueBeside(Side::Before, "%above ="), HasSubstr("%above = 7"));
  EXPECT_THAT(valueBeside(Side::Before, "%result ="), HasSubstr("%result = 12"));
  EXPECT_THAT(valueBeside(Side::After, "%result ="), HasSubstr("%result = 4"));
  EXPECT_THAT(valueBeside(Side::After, currentLine().c_str()), HasSubstr("first differ"));

  pressAndSettle("Ctrl+B");
  EXPECT_THAT(valueBeside(Side::After, "%result ="), Not(HasSubstr("%result =")));
  pressAndSettle("Alt+Home");
  clickLink("there", "verdictPage");
  EXPECT_THAT(valueBeside(Side::After, "%result ="), HasSubstr("%result = 4"));

  run("opt -passes=instsimplify");
  EXPECT_THAT(headline(), HasSubstr("Not checked yet"));
  EXPECT_THAT(badges(), Not(Contains("miscompile")));
  EXPECT_EQ(named<QLineEdit>("stepInput").text().toStdString(), "");
}

TEST_F(Findings, WrongCpuCodeMarksEachStepThatMayHaveMadeIt) {
  open(write("rest.ll", R"(; RUN: llc -mtriple=x86_64-linux-gnu %s
module asm "fmod: ret"
define double @wrap(double %x) {
  %rest = frem double %x, 3.0
  %more = fadd double %rest, 1.0
  ret double %more
}
)"));
  pressAndSettle("F6");
  EXPECT_THAT(headline(), ContainsRegex("The back end miscompiles.*at one of [0-9]+ steps"));
  EXPECT_THAT(textOf("verdictPage"), HasSubstr("first value found to differ"));
  EXPECT_THAT(valueBeside(Side::Before, "%rest ="), HasSubstr("first differ"));
  for (const trace::StepNumber step : part<Investigation>().verdict()->candidates) {
    selection().goTo(*selection().unit(), step);
    EXPECT_THAT(badges(), Contains("may be it")) << step;
  }
}

TEST_F(Findings, APairOpensAsOneStepWithItsValues) {
  const auto openPair = [&](const char* name, const std::string& rewritten) {
    open(write(name, "define i8 @src(i8 %x) {\n %r = mul i8 %x, 2\n ret i8 %r\n}\n"
                     "define i8 @tgt(i8 %x) {\n %r = " +
                         rewritten + "\n ret i8 %r\n}\n"));
  };
  openPair("wrong.ll", "shl nuw i8 %x, 1");
  EXPECT_THAT(headline(), HasSubstr("The rewrite is wrong"));
  EXPECT_THAT(valueBeside(Side::After, "%r ="), HasSubstr("%r = poison"));
  openPair("right.ll", "shl i8 %x, 1");
  EXPECT_THAT(headline(), HasSubstr("No fault found"));
  for (const Side side : bothSides)
    EXPECT_THAT(valueBeside(side, "%r ="), HasSubstr("%r = "));
}

TEST_F(Findings, ACleanRunSaysWhatRanAndWhatDidNot) {
  open(write("sum.ll", summing));
  click("Find miscompile");
  EXPECT_THAT(headline(), AllOf(HasSubstr("No fault found"),
                                ContainsRegex("1 step ran on [0-9,]+ inputs, 1 not run")));
  EXPECT_THAT(textOf("verdictPage"), AllOf(HasSubstr("no proof"), HasSubstr("could not be run"),
                                           Not(HasSubstr("correct"))));
  EXPECT_FALSE(named("reduceFault").isVisible());
  clickLink(toQString(part<Investigation>().verdict()->obstacles.at(0).reason), "verdictPage");
  EXPECT_EQ(function(), "undefined");
  EXPECT_THAT(badges(), Contains("?"));
}

TEST_F(Findings, AFindingLeadsToItsRewrite) {
  if (!test::canLookInside() || !test::llvmHasFault("example"))
    return;
  hunt();
  const report::Report verdict = part<Investigation>().verdict().value();
  EXPECT_THAT(textOf("verdictPage"), HasSubstr(verdict.by.value()));
  clickLink("rewrite", "verdictPage");
  EXPECT_EQ(selection().rewrite(), verdict.rewrite);
  EXPECT_THAT(pane(Side::Before), HasSubstr("ctlz"));
  pressAndSettle("Esc");
  pressAndSettle("F11");
  EXPECT_EQ(selection().rewrite(), verdict.rewrite);
}

TEST_F(Findings, SearchingHarderTriesMoreInputs) {
  open(write("f.ll", "; RUN: opt -passes=instsimplify %s\n"
                     "define i64 @f(i64 %x) {\n  %y = or i64 %x, 0\n  ret i64 %y\n}\n"));
  pressAndSettle("F6");
  const auto inputs = part<Investigation>().verdict().value().inputs;
  clickLink("harder", "verdictPage");
  EXPECT_GT(part<Investigation>().verdict().value().inputs, inputs);
}

TEST_F(Findings, AnyStepRunsOnATypedInput) {
  open(write("sum.ll", summing));
  clickRow("functions", "sum");
  press("Ctrl+F6");
  type("m=3");
  pressAndSettle("Return");
  EXPECT_TRUE(named("inputError").isVisible());
  EXPECT_EQ(named<QLineEdit>("stepInput").text().toStdString(), "m=3");

  enter("stepInput", "n=4");
  EXPECT_FALSE(named("inputError").isVisible());
  EXPECT_THAT(textOf("stepPage"),
              AllOf(HasSubstr("No fault on this input"), HasSubstr("returns 6")));
  EXPECT_THAT(valueBeside(Side::After, "%more ="),
              AllOf(HasSubstr("last of 4 rounds"), HasSubstr("3:  3"), HasSubstr("4:  6")));
  EXPECT_THAT(headline(), HasSubstr("Not checked yet"));
}

TEST_F(Findings, InvalidCodeIsPutDownToThePassThatMadeIt) {
  if (!test::llvmHasFault("verifier-pointer-pair"))
    return;
  open(write(
      "pairs.ll",
      R"(; RUN: opt -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -passes=amdgpu-promote-alloca,dce %s
define amdgpu_kernel void @pair(ptr %out, <8 x ptr addrspace(1)> %all, i32 %which) {
  %copy = alloca [8 x ptr addrspace(1)], align 64, addrspace(5)
  store <8 x ptr addrspace(1)> %all, ptr addrspace(5) %copy
  %even = shl i32 %which, 1
  %at = getelementptr ptr addrspace(1), ptr addrspace(5) %copy, i32 %even
  %two = load <2 x ptr addrspace(1)>, ptr addrspace(5) %at
  store <2 x ptr addrspace(1)> %two, ptr %out
  ret void
})"));
  EXPECT_EQ(pass(), "verify");
  pressAndSettle("F6");
  EXPECT_THAT(headline(), HasSubstr("amdgpu-promote-alloca leaves invalid code"));
  EXPECT_THAT(textOf("verdictPage"), HasSubstr("Invalid bitcast"));
  EXPECT_THAT(currentLine(), HasSubstr("bitcast <8 x ptr"));
  EXPECT_FALSE(named("runThisStep").isEnabled());
}

TEST_F(Findings, ACrashIsAFault) {
  if (!test::llvmHasFault("crash-byte-distance"))
    return;
  open(write("sad.ll",
             R"(; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 -global-isel -new-reg-bank-select %s
define i32 @sad(i32 %a) {
  %d = call i32 @llvm.amdgcn.sad.u8(i32 %a, i32 %a, i32 %a)
  ret i32 %d
})"));
  pressAndSettle("Alt+Home");
  pressAndSettle("F6");
  EXPECT_THAT(headline(), HasSubstr("amdgpu-regbanklegalize crashes"));
  EXPECT_THAT(badges(), Contains("crash"));
  EXPECT_TRUE(named("reduceFault").isVisible());
}

TEST_F(Findings, AStoppedReductionIsShownSavedAndOpened) {
  if (!test::llvmHasFault("example"))
    return;
  hunt();
  clickButton(*window, "reduceFault");
  waitUntil([&] {
    return window->isSettled() || headline().find("Shrinking the input") != std::string::npos;
  });
  click("stopFinding");
  const QString test = named<CodeEditor>("reducedTest").text();
  ASSERT_TRUE(named("reduction").isVisible()) << textOf("verdictPage");
  EXPECT_THAT(test.toStdString(), ContainsRegex("RUN: opt .*instcombine"));
  click("copyReport");
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("```"));
  named("saveTest").setFocus();
  inDialog("Space", choosing(folder.path("my tést.ll").c_str()));
  EXPECT_EQ(test::readFile(folder.path("my tést.ll")), test.toStdString());

  click("openTest");
  EXPECT_EQ(window->session().document().source().text(), test);
  EXPECT_TRUE(part<Investigation>().reduction()) << "the report was not saved";
  pressAndSettle("F6");
  EXPECT_THAT(headline(), HasSubstr("instcombine miscompiles"));
  open(write("other.ll", foldable));
  EXPECT_FALSE(part<Investigation>().reduction());
}

TEST_F(Findings, YourOwnTestIsBisectedAndCanBeStopped) {
  open(write("f.ll", foldable));
  press("Ctrl+F6");
  enter("testCommand", script("keeps-or", IRSTEP_LLVM_BIN "/llvm-dis < $1 | grep -q 'or i32'"));
  EXPECT_THAT(headline(), HasSubstr("Your test fails from instsimplify on"));
  EXPECT_EQ(function(), "second");
  EXPECT_THAT(badges(), Contains("test fails"));

  enter("testCommand", "no-such-<b>program");
  EXPECT_THAT(textOf("verdictPage"), HasSubstr("no-such-<b>program"));

  const std::string started = folder.path("started");
  named<QLineEdit>("testCommand").setText(script("slow", "touch " + started + "; exec sleep 100"));
  press("Return");
  waitUntil([&] { return std::filesystem::exists(started); });
  EXPECT_THAT(headline(), HasSubstr("Bisecting"));
  click("stopFinding");
  EXPECT_THAT(headline(), HasSubstr("Stopped"));
}

TEST_F(Findings, ANewRunEndsTheCheckOfTheOld) {
  click("miscompile.ll");
  press("F6");
  EXPECT_THAT(headline(), HasSubstr("Checking"));
  open(write("f.ll", foldable));
  press("Ctrl+F6");
  EXPECT_THAT(headline(), HasSubstr("Not checked yet"));
}

TEST_F(Findings, AnOpenedTraceWritesNoFileUnasked) {
  const std::string written = folder.path("remarks.yaml");
  const QString saved = folder.path("run.irtrace").c_str();
  open(write("f.ll", foldable));
  run(QString("opt -passes=instsimplify -pass-remarks-output=") + written.c_str());
  window->session().saveTrace(saved);
  ASSERT_TRUE(std::filesystem::remove(written));
  open(saved);

  inDialog("F6", [](QWidget& box) { clickButton(box, "Cancel"); });
  EXPECT_THAT(headline(), HasSubstr("Not checked yet"));
  inDialog("F6", [](QWidget& box) { clickButton(box, "No"); });
  EXPECT_THAT(textOf("verdictPage"), HasSubstr("without -pass-remarks-output"));
  EXPECT_FALSE(std::filesystem::exists(written));
  inDialog("F6", [](QWidget& box) { clickButton(box, "Yes"); });
  EXPECT_TRUE(std::filesystem::exists(written));
}

TEST_F(Findings, Alive2IsOfferedIfItIsOnThePath) {
  const QByteArray path = qgetenv("PATH");
  const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
  qputenv("PATH", folder.path("").c_str());
  start();
  open(write("f.ll", foldable));
  press("Ctrl+F6");
  EXPECT_FALSE(named("askAlive").isVisible());

  script("alive-tv", "echo 'ERROR: <i>Value mismatch'");
  start();
  open(write("f.ll", foldable));
  press("Ctrl+F6");
  click("askAlive");
  EXPECT_THAT(textOf("stepPage"), AllOf(HasSubstr("Alive2: "), HasSubstr("<i>Value mismatch")));
}

} // namespace
} // namespace irstep::ui
