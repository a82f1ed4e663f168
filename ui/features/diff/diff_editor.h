#pragma once

#include "core/diff/values.h"
#include "ui/base/editor/code_editor.h"
#include "ui/features/diff/row_layout.h"
#include "ui/session/view/shown_code.h"

namespace irstep::ui {

/// The step that last touched a line.
struct Blame {
  trace::StepNumber step = 0;
  QString title;
};

/// One side of a diff. It has a line for each slot of the layout, so both sides have equally many.
/// Padding and folds are empty lines; they and the gutter are painted over Scintilla's work.
class DiffEditor : public CodeEditor {
  Q_OBJECT

public:
  /// The layout must outlive the editor's use of it; call `load` whenever it changes.
  DiffEditor(Side side, const RowLayout& layout, Theme& theme, QWidget* parent = nullptr);

  void load(std::shared_ptr<const Comparison> comparison);
  /// Draws a frame around a slot, strong on the side that was selected. -1 for none.
  void setCurrentSlot(int index, bool strong);
  void setValue(std::optional<diff::Value> value);
  void setBlameVisible(bool visible);
  void setBanksVisible(bool visible);
  /// One for each line of the snapshot, or none.
  void setBlame(std::vector<Blame> blame);
  void setMarks(LineMarks marks);
  /// Shown in a column on the right. False if they were on show already.
  bool setLineValues(LineValues values);
  /// Rows of the diff, in order, that a bracket in the margin joins.
  void setJoinedRows(std::vector<std::uint32_t> rows);
  /// Gives the line that defines `#3` or `!7`.
  void setDefinitions(std::function<QString(std::string_view)> lookUp);

  /// Null for padding, a fold, or an index that is out of range.
  [[nodiscard]] const diff::Cell* cellAt(int index) const;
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
  enum class Target { Text, Fold, Move, Blame };

  [[nodiscard]] const diff::Row& rowAt(int index) const;
  [[nodiscard]] int slotAt(QPoint point) const;
  [[nodiscard]] Target targetAt(QPoint point) const;
  [[nodiscard]] const Blame* blameAt(int index) const;
  [[nodiscard]] QString definitionAt(QPoint point) const;
  [[nodiscard]] const LineValue* lineValueAt(int index) const;
  void fitValues();
  void colorRegisters(int line, const diff::Cell& cell);
  void reportCaret(bool always);
  void reportScroll();

  void paintSlot(QPainter& painter, int index, const QRect& rect) const;
  void paintFold(QPainter& painter, const Slot& slot, const QRect& rect) const;
  void paintHiddenChanges(QPainter& painter, int index, const QRect& rect) const;
  void paintMark(QPainter& painter, int index, const QRect& rect) const;
  void paintLineValue(QPainter& painter, int index, const QRect& rect) const;
  void paintGutter(QPainter& painter, int index, const QRect& rect) const;

  Side side_;
  const RowLayout& layout_;
  std::shared_ptr<const Comparison> comparison_;
  std::optional<diff::Value> value_;
  std::vector<Blame> blame_;
  LineMarks marks_;
  LineValues lineValues_;
  std::vector<std::uint32_t> joinedRows_;
  std::function<QString(std::string_view)> definitions_;
  bool blameVisible_ = false;
  bool banksVisible_ = true;
  int currentSlot_ = -1;
  bool currentIsStrong_ = false;
  long reportedCaret_ = 0;
  /// Offset and top line. Scintilla also tells, late, of the scrolling that we asked for.
  QPoint reportedScroll_;

  QFont gutterFont_;
  QFont labelFont_;
  qreal columnWidth_ = 0;
  /// Where the gutter's columns end.
  int blameEnd_ = 0;
  int numberEnd_ = 0;
  int signEnd_ = 0;
  int gutterEnd_ = 0;
  int valuesWidth_ = 0;
};

/// The colour of a change's mark, and of the line behind it.
Theme::Color markColor(diff::Change change);
Theme::Color surfaceColor(diff::Change change);

} // namespace irstep::ui
