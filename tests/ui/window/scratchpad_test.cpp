#include "tests/ui/window/window_fixture.h"

#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QMenu>

namespace irstep::ui {
namespace {

using testing::HasSubstr;
using testing::Not;

class ScratchpadTest : public WindowTest {
protected:
  [[nodiscard]] CodeEditor& editor() const { return part<InputPane>().editor(); }
  [[nodiscard]] std::string status() const {
    return part<QLabel>("scratchStatus").text().toStdString();
  }
  [[nodiscard]] std::string language() const {
    return part<QComboBox>("language").currentText().toStdString();
  }
  [[nodiscard]] std::string input() const {
    return window->session().shownSource().bytes.toStdString();
  }

  void choose(const QString& action) {
    part<QAction>(action).trigger();
    settle();
  }

  void paste(const std::string& text) {
    QApplication::clipboard()->setText(QString::fromStdString(text));
    window->session().close();
    choose("paste");
  }

  void pasteOverAll(const std::string& text) {
    QApplication::clipboard()->setText(QString::fromStdString(text));
    editor().setFocus();
    editor().selectAll();
    editor().paste();
    settle();
  }

  /// Types over the first match, and waits for the run.
  void retype(const QString& old, const QString& text) {
    editor().setFocus();
    editor().selectAndShow(editor().text().indexOf(old), old.size());
    type(text);
    const long caret = editor().SendScintilla(QsciScintilla::SCI_GETCURRENTPOS);
    settle();
    EXPECT_EQ(editor().SendScintilla(QsciScintilla::SCI_GETCURRENTPOS), caret);
    EXPECT_TRUE(editor().hasFocus());
  }
};

TEST_F(ScratchpadTest, ANewOneRunsBesideTheDiffInEachLanguage) {
  for (const ScratchKind& kind : scratchKinds) {
    choose(QString("new.") + kind.suffix);
    ASSERT_TRUE(selection().isValid()) << kind.title << banner() << status();
    EXPECT_EQ(language(), kind.title);
    EXPECT_EQ(banner(), "");
    EXPECT_TRUE(editor().hasFocus() && editor().isVisible() && part<DiffView>().isVisible());
    EXPECT_EQ(command().find("gfx") != std::string::npos,
              language() == "HIP" || language() == "OpenCL");
  }
  pressAndSettle("Ctrl+N");
  EXPECT_EQ(language(), "LLVM IR");
  open(write("f.ll", foldable));
  EXPECT_FALSE(editor().isVisible());
  press("Ctrl+E");
  EXPECT_TRUE(editor().hasFocus());
}

TEST_F(ScratchpadTest, TypingKeepsThePlaceAndASlipKeepsTheRun) {
  paste("int first(int x) { return x + 1; }\nint second(int &x) { return x * 8; }\n");
  EXPECT_EQ(language(), "C++");
  selection().goTo(*selection().trace()->findUnit("_Z6secondRi"), 0);
  clickRow("passes", "instcombine");
  retype("8", "32");
  EXPECT_THAT(pane(Side::After), testing::ContainsRegex("shl.*, 5"));
  EXPECT_EQ(pass(), "instcombine");

  const auto good = selection().trace();
  retype("32", "32 +");
  EXPECT_THAT(status(), HasSubstr("Line 2: expected expression"));
  EXPECT_NE(editor().markersAtLine(1), 0U);
  EXPECT_EQ(banner(), "");
  EXPECT_EQ(selection().trace(), good);

  retype("32 +", "32");
  EXPECT_EQ(editor().markersAtLine(1), 0U);
  retype("int &x", "long x");
  EXPECT_EQ(function(), "_Z6secondl");
  retype("int second", "static int second");
  retype("static int", "int");
  EXPECT_EQ(function(), "_Z6secondl");
  EXPECT_EQ(pass(), "instcombine");
}

TEST_F(ScratchpadTest, HalfTypedIrRaisesNoBanner) {
  choose("new.ll");
  const auto good = selection().trace();
  retype("mul", "mu");
  EXPECT_THAT(status(), HasSubstr("Line 7: expected instruction opcode"));
  retype("mu i32 %back", "mul i32 %result");
  EXPECT_THAT(status(), HasSubstr("Only PHI nodes may reference their own value"));
  EXPECT_EQ(banner(), "");
  EXPECT_EQ(selection().trace(), good);
  retype("%result, 8", "%x, 9");
  EXPECT_THAT(input(), HasSubstr("mul i32 %x, 9"));
  EXPECT_EQ(status(), "Runs as you type.");
}

TEST_F(ScratchpadTest, TheLanguageCanBeChanged) {
  paste("int size(void) { return sizeof 'a'; }\n");
  EXPECT_THAT(input(), HasSubstr("ret i32 4"));
  QTest::keyClick(&part<QComboBox>("language"), Qt::Key_Down);
  settle();
  EXPECT_EQ(language(), "C++");
  EXPECT_THAT(input(), HasSubstr("ret i32 1"));
}

TEST_F(ScratchpadTest, ItsFileAndATypedCommandOutlastAChangeOfLanguage) {
  paste("int size(void) { return sizeof 'a'; }\n");
  const QString path = QString::fromStdString(folder.path("size.c"));
  inDialog("Ctrl+S", choosing(path));
  run("opt -passes=sroa");
  QTest::keyClick(&part<QComboBox>("language"), Qt::Key_Down);
  settle();
  EXPECT_THAT(input(), HasSubstr("ret i32 1"));
  EXPECT_THAT(command(), testing::StartsWith("opt -passes=sroa"));
  retype("size(", "width(");
  pressAndSettle("Ctrl+S");
  EXPECT_TRUE(readSource(path).bytes.contains("width("));
  EXPECT_EQ(language(), "C++");
}

TEST_F(ScratchpadTest, APastedOneIsUnsavedWorkAndIsKeptNowhere) {
  paste("int mine(void) { return 77; }\n");
  EXPECT_TRUE(window->isWindowModified());
  inDialog("Ctrl+N", [](QWidget& box) { clickButton(box, "Cancel"); });
  EXPECT_THAT(input(), HasSubstr("ret i32 77"));
  for (const QString& key : settings.allKeys())
    EXPECT_FALSE(settings.value(key).toString().contains("mine")) << key.toStdString();
}

TEST_F(ScratchpadTest, LeaveToReadAFileEndsWithTheText) {
  const auto including = [](const std::string& path) {
    return "; RUN: llc -mtriple=x86_64 %s\ndefine void @f() {\n call void asm \".incbin \\22" +
           path + "\\22\", \"\"()\n ret void\n}\n";
  };
  const std::string second = folder.write("second.txt", "two");
  choose("new.ll");
  pasteOverAll(including(folder.write("first.txt", "one")));
  click("I trust it");
  pressAndSettle("F5");
  EXPECT_TRUE(window->session().withheldIncludes().isEmpty());
  retype("first.txt", "second.txt");
  EXPECT_THAT(banner("question"), HasSubstr(second));
}

TEST_F(ScratchpadTest, AChangeOfTheTextUndoesExperimentsAndSaysSo) {
  choose("new.ll");
  run("opt -passes=sroa,instcombine --skip=2");
  retype(", 8", ", 16");
  EXPECT_EQ(command(), "opt -passes=sroa,instcombine");
  retype(", 16", ", 32");
  EXPECT_THAT(status(), HasSubstr("undone: --skip=2."));
  window->session().addPass("dce");
  settle();
  retype(", 32", ", 64");
  EXPECT_THAT(status(), HasSubstr("undone: the added dce."));

  open(write("f.ll", foldable));
  run("opt -passes=dce,sroa --skip=1");
  window->session().document().edit(QByteArray(foldable) + '\n');
  run("opt -passes=dce,sroa --skip=1 --skip=2");
  EXPECT_EQ(command(), "opt -passes=dce,sroa --skip=2");
  EXPECT_EQ(window->session().reading().notice().detail.toStdString(), "--skip=1");
}

TEST_F(ScratchpadTest, TheCommandOnShowIsTheOneThatRuns) {
  choose("new.ll");
  for (const char* typed : {"opt -passes=dce", "nonsense"}) {
    press("Ctrl+L");
    type(typed);
    editor().setFocus();
    settle();
    EXPECT_EQ(command(), "opt -passes=dce");
    EXPECT_EQ(window->session().pipeline().text().toStdString(), command());
  }
}

TEST_F(ScratchpadTest, APasteOverAllIsRecognised) {
  choose("new.c");
  pasteOverAll("int f(int &x) { return x; }\n");
  EXPECT_EQ(language(), "C++");
  pasteOverAll("__global__ void k(int* p) { *p = 1; }\n");
  EXPECT_EQ(language(), "HIP");
  EXPECT_THAT(command(), HasSubstr("gfx"));
  pasteOverAll("define void @f() {\n  call void @g()\n  ret void\n}\n");
  EXPECT_EQ(language(), "LLVM IR");
  EXPECT_THAT(command(), HasSubstr("-allow-incomplete-ir"));
  EXPECT_EQ(status(), "Runs as you type.");
}

TEST_F(ScratchpadTest, AnErrorWithNoLineTellsThatTheRunIsOld) {
  choose("new.c");
  press("Ctrl+Alt+F");
  type("-fno-such-flag");
  pressAndSettle("Return");
  EXPECT_THAT(status(), HasSubstr("The last run that worked is shown."));
}

TEST_F(ScratchpadTest, ALessonBorrowsTheSideBySideLayout) {
  QAction& unified = part<QAction>("unified");
  unified.setChecked(true);
  part<QMenu>("lessons").actions().first()->trigger();
  settle();
  EXPECT_FALSE(unified.isChecked());
  EXPECT_TRUE(settings.value("view/unified").toBool());
  choose("leaveLesson");
  EXPECT_TRUE(unified.isChecked());
}

TEST_F(ScratchpadTest, SomeoneElsesSourceTakesNoFileUnasked) {
  const std::string secret = folder.write("my $ecret#", "hunter2");
  const std::string header = folder.write("mine.h", "#define MINE 5\n");
  const std::string embeds = "#define FILE \"" + secret +
                             "\"\nchar text[] = {\n#embed FILE\n};\nint f(void) { return 1; }\n";
  const std::string includes = "#include \"" + header + "\"\nint f(void) { return MINE; }\n";
  for (const std::string& text : {includes, embeds + "__global__ void k() {}\n", embeds}) {
    paste(text);
    EXPECT_THAT(banner(), HasSubstr(text == includes ? header : secret));
    EXPECT_FALSE(selection().trace());
  }
  click("I trust it");
  EXPECT_THAT(input(), HasSubstr("hunter2"));
  open(write("a.c", embeds));
  EXPECT_THAT(banner(), HasSubstr(secret));
  EXPECT_THAT(input(), Not(HasSubstr("hunter2")));
  open(write("b.c", "#include <stdio.h>\n" + includes));
  EXPECT_THAT(input(), HasSubstr("ret i32 5"));
}

TEST(PastedText, IsToldByWhatStandsOutsideCommentsAndStrings) {
  const std::pair<const char*, const char*> cases[] = {
      {"ll", foldable},
      {"ll", "; int f() { return 1; }\ndefine i32 @\"f\"() {\n ret i32 1\n}"},
      {"ll", "  %a = add i32 %x, 1"},
      {"ll", "```c\nint f() { return 1; }\n```"},
      {"ll", "Some words, and no code."},
      {"mir", "---\nname: f\nbody: |\n"},
      {"c", "/*\ndefine void @f() {\n*/ int f(void) { return 1; } // __global__"},
      {"c", "const char* text = \"__kernel void k() {}\";"},
      {"c", "int kernel(int global) { return global; }"},
      {"cpp", "#include <vector>\nauto ir = R\"(\ndefine void @f() {\n)\";"},
      {"cl", "kernel void k(global int* p) { *p = 1; }"},
      {"hip", "#include <cstdio>\n__global__ void k(int* p) { *p = '\"'; }"}};
  for (const auto& [suffix, text] : cases)
    EXPECT_EQ(suffixOfText(text).toStdString(), suffix) << text;
}

} // namespace
} // namespace irstep::ui
