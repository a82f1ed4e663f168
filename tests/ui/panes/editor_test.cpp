#include "ui/base/editor/code_editor.h"
#include "ui/base/editor/find_bar.h"
#include "ui/base/editor/lexer.h"

#include <QLabel>
#include <QMetaEnum>
#include <QTest>

#include <gtest/gtest.h>

#include <random>

namespace irstep::ui {
namespace {

using trace::Language;

/// A letter for each byte's token, to stand below the line.
std::string letters(Language language, std::string_view line) {
  std::string result;
  for (const Token token : lex(language, line))
    result += " kotvgnslmc"[int(token)];
  return result;
}

struct Sample {
  Language language;
  std::string_view line;
  std::string_view tokens;
};

TEST(Lexer, TellsWordsApartByShapeAndPlace) {
  // clang-format off
  constexpr Sample samples[] = {
      {Language::Ir, R"(%"a b" = tail call i32 @f(ptr null) #3, !tbaa !7 ; é)",
                       "vvvvvv   kkkk oooo ttt gg ttt nnnn  mm  mmmmm mm cccc"},
      {Language::Ir, "br i1 %c, label %x.y, label %2",
                     "oo tt vv  ttttt llll  ttttt ll"},
      {Language::Ir, "for.body:",
                     "llllllll "},
      {Language::Ir, "fadd fast float -1.5e+00, %0",
                     "oooo kkkk ttttt nnnnnnnn  vv"},
      {Language::Mir, "dead %2:vgpr(s32) = nsw G_ADD killed $vgpr0, %bb.1",
                      "kkkk vv tttt ttt    kkk ooooo kkkkkk vvvvvv  lllll"},
      {Language::Mir, "bb.0.entry:",
                      "llllllllll "},
      {Language::Mir, "  - name: 'f'",
                      "    mmmm   k "},
      {Language::Mir, "# RUN: llc",
                      "cccccccccc"},
      {Language::Assembly, "add x0, x1, #4 // four",
                           "ooo vv  vv  nn ccccccc"},
      {Language::Assembly, "movl $1, %eax # one",
                           "oooo nn  vvvv ccccc"},
      {Language::Assembly, ".LBB0_1:",
                           "lllllll "},
      {Language::Assembly, ".p2align 8",
                           "kkkkkkkk n"}};
  // clang-format on
  for (const auto& [language, line, tokens] : samples)
    EXPECT_EQ(letters(language, line), tokens) << line;
}

TEST(Lexer, TakesAnyBytes) {
  std::seed_seq seed{3};
  std::mt19937 random(seed);
  constexpr std::string_view alphabet = "%@!#$\"\\/*-.:; \te+1a\xc3";
  for (int round = 0; round < 5000; ++round) {
    std::string line;
    while (random() % 8 != 0)
      line += alphabet[random() % alphabet.size()];
    EXPECT_EQ(lex(Language(round % 3), line).size(), line.size()) << line;
  }
}

class Editor : public testing::Test {
public:
  [[nodiscard]] Token tokenAt(int line, int index) const {
    return Token(editor.SendScintilla(QsciScintilla::SCI_GETSTYLEAT,
                                      editor.positionFromLineIndex(line, index)));
  }

  Theme theme;
  CodeEditor editor{theme};
};

TEST_F(Editor, ColoursWhatIsInViewAndWhatIsTyped) {
  editor.setText(QString("store ptr @\"é\", ptr %p\r\n").repeated(1000));
  editor.grab();
  EXPECT_EQ(tokenAt(1, 16), Token::Type);
  EXPECT_EQ(tokenAt(900, 0), Token::Plain);
  editor.setCursorPosition(0, 0);
  QTest::keyClicks(&editor, ";");
  editor.grab();
  EXPECT_EQ(tokenAt(0, 3), Token::Comment);
}

TEST_F(Editor, FollowsTheTheme) {
  editor.resize(300, 200);
  for (const auto mode : {Theme::Mode::Dark, Theme::Mode::Light}) {
    theme.setMode(mode);
    EXPECT_EQ(editor.grab().toImage().pixelColor(150, 100), theme.color(Theme::Color::Surface));
  }
}

TEST_F(Editor, ShowsAnErrorAtItsPlace) {
  editor.setText("first\nret i32 %nope\n");
  editor.showError(2, 9, "use of undefined value");
  EXPECT_EQ(editor.SendScintilla(QsciScintilla::SCI_GETCURRENTPOS), 14);
  EXPECT_EQ(editor.SendScintilla(QsciScintilla::SCI_ANNOTATIONGETLINES, 1), 1);
  editor.clearError();
  EXPECT_EQ(editor.SendScintilla(QsciScintilla::SCI_ANNOTATIONGETLINES, 1), 0);
  editor.showError(99, 99, "past the end");
  EXPECT_EQ(editor.SendScintilla(QsciScintilla::SCI_ANNOTATIONGETLINES, 2), 1);
}

TEST_F(Editor, FindGoesAroundBothWays) {
  editor.setText("é add\nADD add");
  FindBar bar(editor, theme);
  const auto result = [&] { return bar.findChild<QLabel*>("findResult")->text().toStdString(); };
  bar.open("add");
  EXPECT_EQ(result(), "1 of 3");
  bar.findNext();
  EXPECT_EQ(editor.selectedText().toStdString(), "ADD");
  bar.findPrevious();
  bar.findPrevious();
  EXPECT_EQ(result(), "3 of 3");
  bar.open("sub");
  EXPECT_EQ(result(), "No matches");
}

TEST_F(Editor, AMatchIsScrolledIntoViewAndNoFurther) {
  editor.setText(QString(300, ' ') + "far\n" + QString(10, ' ') + "far");
  editor.resize(500, 200);
  editor.show();
  FindBar bar(editor, theme);
  bar.open("far");
  const long x = editor.SendScintilla(QsciScintilla::SCI_POINTXFROMPOSITION, 0UL, 300L);
  EXPECT_GT(x, 100);
  EXPECT_LT(x, 400);
  bar.findNext();
  EXPECT_EQ(editor.SendScintilla(QsciScintilla::SCI_GETXOFFSET), 0);
}

/// As WCAG 2 defines it.
double contrast(const QColor& first, const QColor& second) {
  const auto luminance = [](const QColor& color) {
    const auto linear = [](double part) {
      return part <= 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
    };
    return 0.2126 * linear(color.redF()) + 0.7152 * linear(color.greenF()) +
           0.0722 * linear(color.blueF()) + 0.05;
  };
  const double ratio = luminance(first) / luminance(second);
  return std::max(ratio, 1 / ratio);
}

TEST(Themes, HaveEveryColourAndReadableCode) {
  using Color = Theme::Color;
  for (const auto mode : {Theme::Mode::Light, Theme::Mode::Dark}) {
    const Theme theme(mode);
    EXPECT_FALSE(qApp->styleSheet().contains(QRegularExpression(": [^;]*\\$")));
    const QMetaEnum names = QMetaEnum::fromType<Color>();
    for (int index = 0; index < names.keyCount(); ++index) {
      EXPECT_TRUE(theme.color(Color(index)).isValid()) << names.key(index);
      if (std::string_view(names.key(index)).starts_with("Syntax"))
        for (const Color surface : {Color::Surface, Color::AddedSurface, Color::RemovedSurface})
          EXPECT_GT(contrast(theme.color(Color(index)), theme.color(surface)), 3.5)
              << names.key(index);
    }
  }
}

TEST(Hover, AMirFileIsExplainedAsIrInItsModuleAndAsMirAfterIt) {
  Theme theme;
  CodeEditor editor(theme);
  editor.setLanguage(Language::Mir);
  editor.setText("--- |\r\n  ret i32 undef\r\n...\r\n---\r\nbody: |\r\n  S_NOP undef %0\r\n");
  editor.resize(500, 300);
  editor.show();
  const auto hoverAt = [&](long position) {
    return editor.hoverText(
        QPoint(editor.SendScintilla(QsciScintilla::SCI_POINTXFROMPOSITION, 0UL, position) + 2,
               editor.SendScintilla(QsciScintilla::SCI_POINTYFROMPOSITION, 0UL, position) + 5));
  };
  EXPECT_TRUE(hoverAt(editor.text().indexOf("undef")).contains("Any bit pattern"));
  EXPECT_TRUE(hoverAt(editor.text().lastIndexOf("undef")).contains("need not be live"));
  EXPECT_TRUE(editor.hoverText({480, 280}).isEmpty());
}

} // namespace
} // namespace irstep::ui
