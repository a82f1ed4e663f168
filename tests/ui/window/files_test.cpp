#include "core/text/encoding.h"
#include "tests/ui/window/window_fixture.h"
#include "ui/features/input/input_pane.h"

#include <QClipboard>
#include <QDir>
#include <QImage>
#include <QLineEdit>
#include <QMimeData>
#include <QProcess>

#include <csignal>

namespace irstep::ui {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(WindowTest, OpensByDialogDropAndPaste) {
  inDialog("Ctrl+O", choosing(write("dialog.ll", foldable)));
  EXPECT_EQ(function(), "first");

  drop(write("é dropped.ll", "define void @dropped() {\n ret void\n}"));
  EXPECT_EQ(function(), "dropped");
  EXPECT_EQ(command(), "opt -O2");

  QApplication::clipboard()->setText(
      "---\nname: pasted\nbody: |\n  bb.0:\n    $vgpr0 = IMPLICIT_DEF\n...\n");
  pressAndSettle("Ctrl+V");
  EXPECT_EQ(function(), "pasted");
  EXPECT_THAT(pane(Side::After), HasSubstr("IMPLICIT_DEF"));
}

TEST_F(WindowTest, AFileThatCannotBeOpenedLeavesTheOpenOne) {
  open(write("f.ll", foldable));
  open(folder.path("missing.ll").c_str());
  EXPECT_THAT(banner(), HasSubstr("No such file"));
  EXPECT_EQ(pass(), "dce");
}

TEST_F(WindowTest, MarksAParseErrorAndSavesTheFixWithBomAndCrlf) {
  const QString path =
      write("f.ll", "\xEF\xBB\xBF; caf\xE9\r\ndefine i32 @f() {\r\n  ret i32 \r\n}\r\n");
  open(path);
  EXPECT_THAT(banner(), HasSubstr("line 4, column 1"));
  ASSERT_TRUE(part<InputPane>().isVisible());
  int line = 0;
  int column = 0;
  part<InputPane>().editor().getCursorPosition(&line, &column);
  EXPECT_EQ(line, 3);
  press("Left");
  type("7");
  pressAndSettle("F5");
  EXPECT_EQ(banner(), "");
  EXPECT_TRUE(window->isWindowModified());
  press("Ctrl+S");
  EXPECT_EQ(test::readFile(path.toStdString()),
            "\xEF\xBB\xBF; caf\xE9\r\ndefine i32 @f() {\r\n  ret i32 7\r\n}\r\n");

  EXPECT_THAT(pane(Side::After), HasSubstr("ret i32 7"));
}

TEST_F(WindowTest, ReloadsAChangedFileAndKeepsThePlace) {
  const QString path = write("f.ll", foldable);
  open(path);
  clickRow("functions", "second");
  writeFile(path, QByteArray(foldable).replace("%kept", "%fresh"));
  waitUntil([&] { return pane(Side::Before).find("%fresh") != std::string::npos; });
  EXPECT_EQ(function(), "second");
  EXPECT_EQ(pass(), "instsimplify");
}

TEST_F(WindowTest, NeverLosesEditsWithoutAsking) {
  const QString path = write("f.ll", foldable);
  open(path);
  press("Ctrl+E");
  type("; mine ");
  writeFile(path, "; theirs\n");
  waitUntil([&] { return !banner("question").empty(); });
  for (const char* keys : {"Ctrl+W", "Ctrl+Q", "Ctrl+S"})
    inDialog(keys, [](QWidget& box) { clickButton(box, "Cancel"); });
  EXPECT_TRUE(window->isVisible());
  EXPECT_EQ(test::readFile(path.toStdString()), "; theirs\n");
  EXPECT_TRUE(window->session().document().source().bytes.startsWith("; mine "));
  click("Drop my edits");
  EXPECT_EQ(part<InputPane>().editor().text().toStdString(), "; theirs\n");
  EXPECT_EQ(banner("question"), "");
}

TEST_F(WindowTest, ASavedTraceOpensWithoutItsInputAndCanBeRunAgain) {
  const QString input = write("f.ll", foldable);
  const QString saved = folder.path("run.irtrace").c_str();
  open(input);
  addPass("instcombine");
  inDialog("Ctrl+Shift+S", choosing(saved));
  QFile::remove(input);
  start();
  click("run.irtrace");
  EXPECT_EQ(command(), "opt -passes=dce,sroa,instsimplify");
  pressAndSettle("Alt+End");
  EXPECT_THAT(pane(Side::After), HasSubstr("shl i32"));
  pressAndSettle("Ctrl+Z");
  pressAndSettle("Alt+End");
  EXPECT_EQ(pass(), "instsimplify");
}

TEST_F(WindowTest, SomeoneElsesCommandWritesNoFileUnasked) {
  const QString named = folder.path("remarks.yaml").c_str();
  const QString output = folder.path("out.ll").c_str();
  const QString saved = folder.path("run.irtrace").c_str();
  const QString line = "; RUN: opt -O1 %s -o " + output + " -pass-remarks-output=" + named + '\n';
  open(write("f.ll", line.toStdString() + foldable));
  pressAndSettle("F5");
  EXPECT_THAT(banner("question"), HasSubstr(named.toStdString()));
  EXPECT_FALSE(QFile::exists(named));
  click("I trust it");
  EXPECT_TRUE(QFile::remove(named));
  EXPECT_EQ(banner("question"), "");

  window->session().saveTrace(saved);
  open(saved);
  addPass("dce");
  pressAndSettle("F5");
  EXPECT_THAT(command(), Not(HasSubstr("remarks")));
  EXPECT_THAT(banner("question"), HasSubstr(named.toStdString()));
  EXPECT_FALSE(QFile::exists(named));
  EXPECT_FALSE(QFile::exists(output));
}

TEST_F(WindowTest, SomeoneElsesAssemblyReadsNoFileUnasked) {
  const std::string secret = folder.write("secret", "hunter2");
  const QString input = write(
      "f.ll", "; RUN: llc -mtriple=x86_64 %s\ndefine void @f() {\n call void asm \".incbin \\22" +
                  secret + "\\22\", \"\"()\n ret void\n}\n");
  const auto assembly = [&] {
    const trace::Trace& trace = *selection().trace();
    return trace.snapshot(*trace.findUnit("f"), trace.steps().size() - 1).text();
  };
  for (int round = 0; round < 2; ++round) {
    open(input);
    EXPECT_THAT(assembly(), testing::AllOf(HasSubstr("retq"), Not(HasSubstr("hunter2"))));
    EXPECT_THAT(banner("question"), HasSubstr(secret));
    click("I trust it");
    EXPECT_THAT(assembly(), HasSubstr("hunter2"));
    EXPECT_EQ(banner("question"), "");
  }
}

TEST_F(WindowTest, DoesNotSayThatItSavedARunWithNoSteps) {
  const QString saved = folder.path("run.irtrace").c_str();
  open(write("f.ll", foldable));
  window->session().saveTrace(saved);
  run("opt -passes=typo");
  EXPECT_THROW(window->session().saveTrace(saved), trace::Error);
  EXPECT_GT(trace::load(saved.toStdString()).steps().size(), 1U);
}

TEST_F(WindowTest, AsksBeforeItSavesSourceThatTheInputEmbeds) {
  open(write("f.ll", std::string(foldable) + R"(!files = !{!0}
!0 = !DIFile(filename: "f.c", directory: "", source: "int secret;")
)"));
  inDialog("Ctrl+Shift+S", [](QWidget& box) {
    EXPECT_THAT(box.property("text").toString().toStdString(), HasSubstr("embeds source text"));
    box.close();
  });
}

TEST_F(WindowTest, OpensUtf16AndSavesItSo) {
  const QString path = write("é.ll", text::fromUtf8(foldable, "UTF-16LE"));
  open(path);
  EXPECT_EQ(command(), "opt -passes=dce,sroa,instsimplify");
  press("Ctrl+E");
  type("; x ");
  press("Ctrl+S");
  EXPECT_EQ(test::readFile(path.toStdString()),
            text::fromUtf8(std::string("; x ") + foldable, "UTF-16LE"));
  EXPECT_THROW(window->session().saveTrace(path), trace::Error);
}

TEST(WindowProgram, RemovesItsScratchFolderOnCtrlC) {
  test::ScratchFolder folder;
  const test::ScratchFolder temporary;
  QProcess process;
  process.start("env", {"--default-signal", QString::fromStdString("TMPDIR=" + temporary.path("")),
                        IRSTEP_WINDOW, folder.write("f.ll", foldable).c_str()});
  const auto isClean = [&] { return QDir(temporary.path("").c_str(), "irstep-*").isEmpty(); };
  ASSERT_TRUE(QTest::qWaitFor([&] { return !isClean(); }, 60'000));
  kill(pid_t(process.processId()), SIGINT);
  process.waitForFinished(60'000);
  EXPECT_EQ(process.exitCode(), 128 + SIGINT);
  EXPECT_TRUE(isClean());
}

TEST_F(WindowTest, NamesAFullTemporaryFolder) {
  const QString input = write("f.ll", foldable);
  const QString recorder =
      write("full", "#!/bin/sh\nTMPDIR=/dev exec " IRSTEP_CLI " \"$@\" --trace=/dev/full\n");
  QFile::setPermissions(recorder, QFile::ReadOwner | QFile::ExeOwner);
  window = std::make_unique<MainWindow>(recorder, theme, settings);
  window->show();
  open(input);
  EXPECT_THAT(banner(), testing::AllOf(HasSubstr("temporary folder"), HasSubstr("No space left")));
}

TEST(WindowProgram, SavesAScreenshotOrSaysWhatIsWrong) {
  test::ScratchFolder folder;
  const QString input = folder.write("f.ll", foldable).c_str();
  const QString image = folder.path("window.png").c_str();
  const auto run = [](const QStringList& arguments) {
    QProcess process;
    process.start(IRSTEP_WINDOW, arguments);
    process.waitForFinished(60'000);
    return std::to_string(process.exitCode()) + ' ' + process.readAllStandardError().toStdString();
  };
  EXPECT_THAT(run({input, "--function=second", "--screenshot=" + image, "--", "llc", "-O1"}),
              testing::StartsWith("0 "));
  EXPECT_GE(QImage(image).width(), 800);
  EXPECT_THAT(run({input + 'x', "--screenshot=" + image}),
              testing::MatchesRegex("2 .*No such file.*"));
  EXPECT_THAT(run({"--screenshot", input}), testing::MatchesRegex("2 .*not a PNG.*"));
  EXPECT_EQ(test::readFile(input.toStdString()), foldable);
  EXPECT_THAT(run({input, "--step=last"}), HasSubstr("2 irstep: --step"));
  EXPECT_THAT(run({input, "--", "clang"}), HasSubstr("opt or llc"));
}

} // namespace
} // namespace irstep::ui
