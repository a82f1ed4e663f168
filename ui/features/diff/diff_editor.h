#pragma once

#include "ui/base/editor/code_editor.h"
#include "ui/features/diff/gutter.h"
#include "ui/features/diff/value_column.h"

namespace irstep::ui {

/// One pane of a diff. It has a line for each slot of the layout, so both panes have equally many.
/// Padding and folds are empty lines; they and the gutter are painted over Scintilla's work. Its
/// columns are real ones, whatever is wrapped or folded; with one goes the first slot of its line.
class DiffEditor : public CodeEditor {
  Q_OBJECT

public:
  DiffEditor(Side pane, const Sheet& sheet, Theme& theme, QWidget* parent = nullptr);

  /// Call `load` when the sheet's layout has changed, and `refresh` when anything else in it has.
  void load();
  void refresh();

  /// How many characters have room in a line, with the sheet as it is now.
  [[nodiscard]] int fitColumns();

  [[nodiscard]] Excerpt excerptAt(int index) const { return sheet_.excerptIn(pane_, index); }
  [[nodiscard]] int slotsInView() const { return send(SCI_LINESONSCREEN); }
  [[nodiscard]] int caretSlot() const;
  /// What is selected of the caret's line of code. It is empty and at the caret if nothing is.
  [[nodiscard]] diff::Span selectedBytes() const;
  /// Neither scrolls nor signals.
  void select(int index, diff::Span bytes = {});
  void scrollToColumns(int index, diff::Span bytes);
  [[nodiscard]] int xOffset() const { return send(SCI_GETXOFFSET); }
  void scrollTo(int topSlot, int xOffset);
  /// The real lines within the selection: those folded away too, and no padding. A selection of
  /// both sides gives a diff.
  [[nodiscard]] QString selectedCode() const;
  [[nodiscard]] QString hoverText(QPoint point) const override;

signals:
  void scrolled();
  /// The room for code may have changed.
  void refitted();
  /// By the user, as are the rest.
  void caretMoved();
  void foldActivated(int index);
  void moveActivated(int index);
  void blameActivated(irstep::diff::Side side, irstep::trace::StepNumber step, std::uint32_t line);
  void definitionRequested();
  void menuRequested(QPoint globalPoint);

protected:
  void applyTheme() override;
  void updateMargins() override;
  void decorate(int line) override;
  QMimeData* toMimeData(const QByteArray& text, bool rectangular) const override;

  void resizeEvent(QResizeEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

private:
  [[nodiscard]] int slotAt(QPoint point) const;
  [[nodiscard]] long positionOf(int index, std::uint32_t column) const;
  [[nodiscard]] std::uint32_t columnAt(long position) const;
  [[nodiscard]] bool isProse(const Excerpt& excerpt) const;
  [[nodiscard]] QString explanationOf(long position) const;
  /// Where the sign of folded noise is; null if the slot has none.
  [[nodiscard]] QRect signAt(int index) const;
  [[nodiscard]] bool isOnSign(QPoint point) const { return signAt(slotAt(point)).contains(point); }
  void reportCaret(bool always);
  void reportScroll();
  void paintSlot(QPainter& painter, int index, const QRect& rect) const;
  void paintSign(QPainter& painter, int index) const;
  void paintHiddenChanges(QPainter& painter, int index, const QRect& rect) const;

  Side pane_;
  const Sheet& sheet_;
  Gutter gutter_;
  ValueColumn values_;
  qreal columnWidth_ = 0;
  /// The line of code that was last lexed, which may be wrapped onto all lines in view.
  const diff::Cell* lexed_ = nullptr;
  std::string styles_;
  long reportedCaret_ = 0;
  /// Offset and top line. Scintilla also tells, late, of the scrolling that we asked for.
  QPoint reportedScroll_;
};

} // namespace irstep::ui
