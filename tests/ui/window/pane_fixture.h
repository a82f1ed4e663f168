#pragma once

#include "tests/ui/window/window_fixture.h"

#include <QAbstractItemView>
#include <QLabel>
#include <QTextBrowser>

namespace irstep::ui {

/// For the tests that read the lower panes.
class PaneTest : public WindowTest {
protected:
  template <class Widget = QWidget>
  [[nodiscard]] Widget& named(const char* name) const {
    return *window->findChild<Widget*>(name);
  }

  [[nodiscard]] std::string textOf(const char* page) const {
    return named<QTextBrowser>(page).toPlainText().toStdString();
  }

  /// All that is to be read in a bar.
  [[nodiscard]] std::string wordsIn(const char* bar) const {
    QString words;
    for (const QLabel* label : named(bar).findChildren<QLabel*>())
      if (label->isVisible())
        words += label->text() + '\n';
    return words.toStdString();
  }

  /// Each row's cells, joined by `|`.
  [[nodiscard]] std::vector<std::string> rowsOf(const char* table) const {
    const QAbstractItemModel& model = *named<QAbstractItemView>(table).model();
    std::vector<std::string> rows;
    for (int row = 0; row < model.rowCount(); ++row) {
      QStringList cells;
      for (int column = 0; column < model.columnCount(); ++column)
        cells << model.index(row, column).data().toString();
      rows.push_back(cells.join('|').toStdString());
    }
    return rows;
  }

  [[nodiscard]] CodeEditor& editor(Side side) const { return part<DiffView>().editor(side); }

  [[nodiscard]] QPoint pointOf(Side side, const char* text) const {
    const long position = editor(side).text().toUtf8().indexOf(text);
    return QPoint(
        editor(side).SendScintilla(QsciScintilla::SCI_POINTXFROMPOSITION, 0UL, position) + 2,
        editor(side).SendScintilla(QsciScintilla::SCI_POINTYFROMPOSITION, 0UL, position) + 5);
  }

  void clickLine(Side side, const char* text) {
    QTest::mouseClick(editor(side).viewport(), Qt::LeftButton, {}, pointOf(side, text));
    settle();
  }

  void clickLink(const QString& text, const char* page = "decisionPage") {
    auto& browser = named<QTextBrowser>(page);
    QTextCursor cursor = browser.document()->find(text);
    ASSERT_FALSE(cursor.isNull()) << textOf(page);
    cursor.setPosition(cursor.selectionStart() + 1);
    browser.setTextCursor(cursor);
    QTest::mouseClick(browser.viewport(), Qt::LeftButton, {}, browser.cursorRect().center());
    settle();
  }

  [[nodiscard]] std::string currentLine() const {
    const SelectedLine line = window->context().code.currentLine().value();
    return window->context().code.comparison()->snapshot(line.side).lines[line.line].text;
  }
};

} // namespace irstep::ui
