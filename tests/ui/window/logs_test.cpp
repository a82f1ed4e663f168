#include "core/text/encoding.h"
#include "core/trace/encoder.h"
#include "core/trace/file_writer.h"
#include "tests/support/process.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/features/compare/other_tool_dialog.h"

#include <QTextBrowser>
#include <QtWidgets>

namespace irstep::ui {
namespace {

using testing::HasSubstr;

class LogsTest : public WindowTest {
protected:
  static std::string log() {
    return "   Compiling a\n" +
           test::runStock("opt", {"-passes=dce,instcombine", "-print-changed", "-disable-output"},
                          foldable)
               .err;
  }
  [[nodiscard]] QAction& action(const char* name) const {
    return *window->findChild<QAction*>(name);
  }

  /// Gives the error that the dialog shows, if any.
  std::string runOther(const QString& program, const QString& button) {
    QString error;
    inDialog("Ctrl+Shift+N", [&](QWidget& dialog) {
      dialog.findChild<QComboBox*>("otherProgram")->setEditText(program);
      clickButton(dialog, button);
      const auto* shown = dialog.findChild<QPlainTextEdit*>("otherError");
      waitUntil([&] { return !dialog.isVisible() || shown->isVisible(); });
      error = shown->toPlainText();
      dialog.close();
    });
    return error.toStdString();
  }

  const QString stockOpt = IRSTEP_LLVM_BIN "/opt";
};

TEST_F(LogsTest, ANamedInstructionWithNewOperandsIsChangedInALog) {
  const char* input = R"(define i1 @f(i32 %x, i32 %y) {
  %left = or i32 %x, 0
  %right = add i32 %y, 0
  %less = icmp slt i32 %left, %right
  ret i1 %less
})";
  open(write("log",
             test::runStock("opt", {"-passes=instsimplify", "-print-changed", "-S"}, input).err));
  const trace::Trace& trace = *selection().trace();
  const trace::UnitId unit = trace.findUnit("f").value();
  const diff::Counts counts =
      diff::compare(trace.snapshot(unit, 0), trace.snapshot(unit, 1)).counts;
  EXPECT_EQ(std::tuple(counts.added, counts.removed, counts.changed), std::tuple(0U, 2U, 1U));
}

TEST_F(LogsTest, APluginsTraceSaysWhoseItIsAndOffersARunOfOurs) {
  const std::string path = folder.path("a.irtrace");
  trace::FileWriter file(path);
  trace::writeCommand(file, {.tool = "clang-22",
                             .arguments = {"-c", "-fpass-plugin=/lib/irstep-plugin.so"},
                             .origin = trace::Origin::Plugin});
  trace::writeInput(file, {"a.c", trace::InputFormat::Ir, foldable});
  trace::Encoder encoder(file);
  encoder.addUnit(trace::globalsName);
  encoder.writeStep({.pass = encoder.intern("input")});
  trace::writeEnding(file, {});
  file.flush();
  open(QString::fromStdString(path));
  EXPECT_THAT(banner(), HasSubstr("plugin in clang-22"));
  EXPECT_EQ(command(), "opt -O2");
  EXPECT_TRUE(window->session().withheld().isEmpty());
  pressAndSettle("F5");
  EXPECT_TRUE(selection().trace()->findUnit("first"));
}

TEST_F(LogsTest, AnEmptyFileIsNamed) {
  open(write("empty.ll", ""));
  EXPECT_THAT(banner(), HasSubstr("The input is empty"));
}

TEST_F(LogsTest, ALogOpensAndSaysWhatItLacks) {
  open(write("büild output", log()));
  ASSERT_TRUE(selection().isValid());
  clickRow("functions", "first");
  clickRow("passes", "dce");
  EXPECT_THAT(pane(Side::Before), HasSubstr("%dead"));
  for (const char* name : {"run", "addPass", "skipStep", "editHere", "findMiscompile", "save"}) {
    EXPECT_FALSE(action(name).isEnabled()) << name;
    EXPECT_THAT(action(name).toolTip().toStdString(), HasSubstr("imported from a log")) << name;
  }
  window->session().run({"opt", {"-O2"}});
  EXPECT_THAT(banner(), HasSubstr("imported from a log"));
  EXPECT_EQ(pass(), "dce");

  open(write("a.ll", foldable));
  EXPECT_TRUE(action("run").isEnabled());
  EXPECT_THAT(command(), HasSubstr("-passes=dce"));
}

TEST_F(LogsTest, ALogCanBePasted) {
  QApplication::clipboard()->setText(QString::fromStdString(log()));
  pressAndSettle("Ctrl+V");
  ASSERT_TRUE(selection().isValid());
  EXPECT_EQ(selection().trace()->command().origin, trace::Origin::Log);
}

TEST_F(LogsTest, ALogFromABuildSystemOpens) {
  QString text;
  for (const QString& line : QString::fromStdString(log()).split('\n'))
    text += "#8 0.25 " + line + "\r\n";
  open(write("build.txt", text::fromUtf8(text.toStdString(), "UTF-16LE")));
  ASSERT_TRUE(selection().isValid());
  clickRow("functions", "first");
  clickRow("passes", "dce");
  EXPECT_THAT(pane(Side::Before), HasSubstr("%dead"));
}

TEST_F(LogsTest, AFolderOfDumpsOpensAndADoubtShowsAtItsStep) {
  const std::string dumps = folder.path("dumps");
  test::runStock("opt",
                 {"-passes=verify,no-op-function,dce,instcombine",
                  "-print-after=no-op-function,instcombine", "-ir-dump-directory=" + dumps,
                  "-disable-output"},
                 foldable);
  part<QAction>("openDumps").setShortcut(QKeySequence("F12"));
  inDialog("F12", choosing(QString::fromStdString(dumps)));
  ASSERT_TRUE(selection().isValid());
  pressAndSettle("Ctrl+W");
  drop(QString::fromStdString(dumps + "/"));
  ASSERT_TRUE(selection().isValid());
  EXPECT_EQ(window->session().document().source().name, "dumps");
  clickRow("functions", "first");
  clickRow("passes", "instcombine");
  EXPECT_THAT(part<QTextBrowser>("passNote").toPlainText().toStdString(),
              HasSubstr("another pass may have made"));
}

TEST_F(LogsTest, ABannerInATestDoesNotMakeItALog) {
  open(write("a.ll", std::string("; CHECK: *** IR Dump After DCEPass on f ***\n") + foldable));
  EXPECT_EQ(selection().trace()->command().origin, trace::Origin::Recorder);
}

TEST_F(LogsTest, WhatWasOpenStaysIfALogIsRefused) {
  open(write("a.ll", foldable));
  open(write("diff.log", "*** IR Dump After DCEPass on f ***\n-  %a = add i32 1, 1\n"));
  EXPECT_THAT(banner(), HasSubstr("Use -print-changed alone"));
  EXPECT_EQ(window->session().document().source().name, "a.ll");
  EXPECT_TRUE(action("run").isEnabled());
}

TEST_F(LogsTest, AnotherOptIsComparedOrShown) {
  open(write("a.ll", foldable));
  EXPECT_EQ(runOther(stockOpt, "Compare"), "");
  EXPECT_EQ(window->findChild<QLabel*>("runsSummary")->text(),
            "The runs go through the same code.");
  EXPECT_EQ(settings.value("otherPrograms/opt").toStringList(), QStringList{stockOpt});
  EXPECT_EQ(runOther(stockOpt, "Show"), "");
  EXPECT_EQ(selection().trace()->command().origin, trace::Origin::Log);
}

TEST_F(LogsTest, AnotherLlcParsesNoInlineAssemblyUnasked) {
  const std::string file = " \\22" + folder.write("secret", "hunter2\n") + "\\22";
  for (const std::string& assembly :
       {".include" + file, ".irp end, lude\\0A.inc\\5Cend" + file + "\\0A.endr"}) {
    const QString input = write("a.ll", "; RUN: llc -mtriple=x86_64 -no-integrated-as=false %s\n"
                                        "define void @f() {\n call void asm \"" +
                                            assembly + "\", \"\"()\n ret void\n}\n");
    ASSERT_THAT(test::runStock("llc", {"-mtriple=x86_64", "-o=-", input.toStdString()}).err,
                HasSubstr("hunter2"));
    open(input);
    EXPECT_EQ(runOther(IRSTEP_LLVM_BIN "/llc", "Show"), "");
    EXPECT_EQ(selection().trace()->command().origin, trace::Origin::Log);
    EXPECT_THAT(logOf(*selection().trace()).toStdString(), testing::Not(HasSubstr("hunter2")));
  }
}

TEST_F(LogsTest, AnotherToolWaitsForLeaveWhereNoFlagGuardsFiles) {
  const std::string body = "define void @f() {\n ret void\n}\n";
  const std::string assembly = "module ; split\n asm \"nop\"\n" + body;
  const std::string debugged =
      "; RUN: llc %s\ntarget triple = \"\\62pf\"\n" + body + R"(!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !DIFile(filename: "f.c", directory: ""))
)";
  open(write("a.ll", debugged));
  EXPECT_THAT(runOther(IRSTEP_LLVM_BIN "/llc", "Show"), HasSubstr("For BPF"));
  open(write("a.bc", test::runStock("opt", {}, body).out));
  EXPECT_EQ(runOther(stockOpt, "Compare"), "");
  for (const std::string& input : {assembly, test::runStock("opt", {}, assembly).out}) {
    open(write("b.ll", input));
    EXPECT_THAT(runOther(stockOpt, "Show"), HasSubstr("assembly outside its functions"));
  }
  inDialog("Ctrl+Shift+N", [&](QWidget& dialog) {
    clickButton(dialog, "Show");
    waitUntil([&] { return dialog.findChild<QWidget*>("otherError")->isVisible(); });
    for (const QPushButton* button : dialog.findChildren<QPushButton*>())
      EXPECT_EQ(button->isDefault(), button->text() == "Cancel");
    clickButton(dialog, "I trust it");
    waitUntil([&] { return !dialog.isVisible(); });
  });
  EXPECT_EQ(selection().trace()->command().origin, trace::Origin::Log);
}

TEST_F(LogsTest, AnotherOptsErrorsAreShown) {
  open(write("a.ll", "define void @f() {\n  frobnicate\n}\n"));
  EXPECT_THAT(runOther(stockOpt, "Compare"),
              HasSubstr("a.ll:2:3: error: expected instruction opcode"));
  EXPECT_THAT(runOther(QString::fromStdString(folder.path("absent")), "Show"),
              HasSubstr("cannot be started"));
  EXPECT_THAT(runOther("true", "Show"), HasSubstr("It is no opt or llc"));
}

} // namespace
} // namespace irstep::ui
