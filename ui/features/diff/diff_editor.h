#pragma once

#include "ui/base/editor/code_editor.h"
#include "ui/features/diff/gutter.h"
#include "ui/features/diff/value_column.h"

namespace irstep::ui {

/// One side of a diff. It has a line for each slot of the layout, so both sides have equally many.
/// Padding and folds are empty lines; they and the gutter are painted over Scintilla's work.
class DiffEditor : public CodeEditor {
  Q_OBJECT

public:
  DiffEditor(Side side, const Sheet& sheet, Theme& theme, QWidget* parent = nullptr);

  /// Call `load` when the sheet's layout has changed, and `refresh` when anything else in it has.
  void load();
  void refresh();

  [[nodiscard]] const diff::Cell* cellAt(int index) const { return sheet_.cellAt(side_, index); }
  [[nodiscard]] int slotsInView() const { return send(SCI_LINESONSCREEN); }
  [[nodiscard]] int caretSlot() const;
  /// In bytes: where the selection starts, which is the caret if it is empty.
  [[nodiscard]] int caretColumn() const;
  /// Neither scrolls nor signals.
  void select(int index, int column = 0, int length = 0);
  void scrollToColumns(int index, int column, int length);
  [[nodiscard]] int xOffset() const { return send(SCI_GETXOFFSET); }
  void scrollTo(int topSlot, int xOffset);
  /// The real lines within the selection: those folded away too, and no padding.
  [[nodiscard]] QString selectedCode() const;
  [[nodiscard]] QString hoverText(QPoint point) const override;

signals:
  void scrolled();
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
  [[nodiscard]] bool isProse(int line) const override;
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
  [[nodiscard]] QString definitionAt(QPoint point) const;
  void colorRegisters(int line, const diff::Cell& cell);
  void reportCaret(bool always);
  void reportScroll();
  void paintSlot(QPainter& painter, int index, const QRect& rect) const;
  void paintHiddenChanges(QPainter& painter, int index, const QRect& rect) const;

  Side side_;
  const Sheet& sheet_;
  Gutter gutter_;
  ValueColumn values_;
  qreal columnWidth_ = 0;
  long reportedCaret_ = 0;
  /// Offset and top line. Scintilla also tells, late, of the scrolling that we asked for.
  QPoint reportedScroll_;
};

} // namespace irstep::ui
