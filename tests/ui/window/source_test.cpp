#include "tests/ui/window/pane_fixture.h"
#include "ui/features/source/source_pane.h"

#include <QCryptographicHash>
#include <QFile>

namespace irstep::ui {
namespace {

using diff::LineFate;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr const char* program = "// café\nint g(int x) { return x * x; }\nint f(int x) {\n"
                                "  x / 3;\n  return g(x)\n    + 1;\n}\n";

/// `g` is already inlined. The file's fields are left open.
constexpr const char* module = R"(; RUN: opt -passes=dce %s
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %x) !dbg !3 {
  %dead = sdiv i32 %x, 3, !dbg !6
  %square = mul i32 %x, %x, !dbg !7
  %more = add i32 %square, 1, !dbg !9
  ret i32 %more, !dbg !10
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(FIELDS)
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 3, type: !5, scopeLine: 3, unit: !0)
!4 = distinct !DISubprogram(name: "g<b>", file: !1, line: 2, type: !5, unit: !0)
!5 = !DISubroutineType(types: !{})
!6 = !DILocation(line: 4, column: 5, scope: !3)
!7 = !DILocation(line: 2, column: 25, scope: !11, inlinedAt: !8)
!8 = distinct !DILocation(line: 5, column: 10, scope: !3)
!9 = !DILocation(line: 6, column: 5, scope: !3)
!10 = !DILocation(line: 5, column: 3, scope: !3)
!11 = distinct !DILexicalBlock(scope: !4, file: !1, line: 2, column: 14)
)";

class SourceTest : public PaneTest {
protected:
  void openWith(const QString& fields) {
    open(write("in.ll", QString(module).replace("FIELDS", fields).toStdString()));
    pressAndSettle("F9");
  }

  static QString onDisk() {
    return R"(filename: "src/my file.c", directory: "/nowhere", checksumkind: CSK_MD5, checksum: ")" +
           QCryptographicHash::hash(program, QCryptographicHash::Md5).toHex() + '"';
  }
  static QString embedded() {
    return onDisk() + ", source: \"" + QString(program).replace("\n", "\\0A") + '"';
  }

  [[nodiscard]] SourcePane& source() const { return named<SourcePane>("source"); }
  [[nodiscard]] std::string text() const { return source().editor().text().toStdString(); }
  [[nodiscard]] std::string place() const {
    QTextDocument document;
    document.setHtml(named<QLabel>("sourcePlace").text());
    return document.toPlainText().toStdString();
  }

  void choose(int line) {
    source().editor().setFocus();
    source().editor().setCursorPosition(line - 2, 0);
    pressAndSettle("Down");
  }
};

TEST_F(SourceTest, LinksIrWithItsLinesBothWays) {
  openWith(embedded());
  EXPECT_EQ(text(), program);
  EXPECT_THAT(source().editor().fates(),
              ElementsAre(Pair(2, LineFate::Kept), Pair(4, LineFate::Removed),
                          Pair(5, LineFate::Kept), Pair(6, LineFate::Kept)));
  clickLine(Side::After, "%square =");
  EXPECT_EQ(place(), "my file.c:2:25 in g<b>, inlined at my file.c:5:10 in f");
  EXPECT_EQ(source().editor().pointedLine(), 2);
  emit named<QLabel>("sourcePlace").linkActivated("1");
  EXPECT_EQ(source().editor().pointedLine(), 5);

  choose(4);
  EXPECT_THAT(currentLine(), HasSubstr("%dead"));
  choose(5);
  EXPECT_EQ(source().markedLines().size(), 4);
  EXPECT_THAT(currentLine(), HasSubstr("%square ="));
  pressAndSettle("Return");
  EXPECT_THAT(currentLine(), HasSubstr("ret"));
  choose(7);
  EXPECT_THAT(place(), HasSubstr("no code"));
  EXPECT_TRUE(source().markedLines().empty());
}

TEST_F(SourceTest, LinksMirAndAssembly) {
  openWith(embedded());
  for (const QString flags : {"", " -asm-verbose=false"}) {
    run("llc" + flags);
    for (const trace::Revision& revision : selection().trace()->unit(*selection().unit()).revisions)
      if (revision.language == trace::Language::Assembly)
        selection().setStep(revision.step);
    settle();
    EXPECT_EQ(text(), program);
    choose(2);
    EXPECT_THAT(currentLine(), HasSubstr("imull"));
    pressAndSettle("Return");
    EXPECT_THAT(currentLine(), HasSubstr("IMUL32rr"));
    clickLine(Side::After, "imull");
    EXPECT_EQ(place(), flags.isEmpty() ? "my file.c:2:25 in g<b>, inlined at my file.c:5:10 in f"
                                       : "my file.c:2:25 in g<b>");
  }
}

TEST_F(SourceTest, FindsAFileBesideTheInputHoweverItWasSaved) {
  write("my file.c", "\xEF\xBB\xBF" + QByteArray(program).replace("\n", "\r\n").toStdString());
  openWith(onDisk());
  EXPECT_EQ(text(), program);
  EXPECT_FALSE(named("sourceWarning").isVisible());
}

TEST_F(SourceTest, SaysWhatIsWrongWithAFile) {
  openWith(onDisk());
  EXPECT_THAT(wordsIn("source"), HasSubstr("/nowhere/src/my file.c was not found"));
  const auto locate = [&](const QString& path) {
    EXPECT_TRUE(source().findChild<QPushButton*>()->isVisible());
    source().locate(path);
    settle();
    return wordsIn("source");
  };
  EXPECT_THAT(locate(QString::fromStdString(folder.path(""))), HasSubstr("not a regular file"));
  const QString huge = write("huge.c", "");
  ASSERT_TRUE(QFile::resize(huge, (maxSourceMegabytes << 20) + 1));
  EXPECT_THAT(locate(huge), HasSubstr("limit of 16 MB"));
  EXPECT_THAT(locate(write("old.c", "int f;")), HasSubstr("checksum"));
  EXPECT_EQ(text(), "int f;");
  EXPECT_THAT(locate(write("right.c", program)), testing::Not(HasSubstr("checksum")));
  EXPECT_EQ(text(), program);
}

TEST_F(SourceTest, SaysHowToGetDebugInformation) {
  open(write("in.ll", foldable));
  pressAndSettle("F9");
  EXPECT_THAT(wordsIn("source"), HasSubstr("Compile it with -g"));
}

TEST_F(SourceTest, ComesUpWithItsExample) {
  for (QAction* action : window->findChildren<QAction*>())
    if (action->text() == "Where did this line go?")
      action->trigger();
  settle();
  EXPECT_TRUE(source().isVisible());
  EXPECT_THAT(text(), HasSubstr("int brighten("));
}

} // namespace
} // namespace irstep::ui
