#include "ui/features/diff/diff_editor.h"

#include <QPaintEvent>
#include <QPainter>

namespace irstep::ui {
namespace {

using Color = Theme::Color;
using diff::Change;

/// The label of the block that a line is in, if there is one.
QString blockOf(const trace::Snapshot& snapshot, std::uint32_t line) {
  for (std::uint32_t index = snapshot.lines[line].item + 1; index-- > 0;) {
    const trace::Item& item = snapshot.items[index];
    if (item.kind == trace::ItemKind::Definition)
      break;
    if (item.kind == trace::ItemKind::Block)
      return toQString(item.name);
  }
  return {};
}

/// Cheaper than asking Qt to align text in a rectangle.
int baseline(const QPainter& painter, const QRect& rect) {
  const QFontMetrics metrics = painter.fontMetrics();
  return rect.top() + (rect.height() - metrics.height() + 1) / 2 + metrics.ascent();
}

} // namespace

Color markColor(Change change) {
  constexpr Color colors[] = {Color::Faint, Color::Added, Color::Removed, Color::Changed,
                              Color::Moved};
  return colors[std::size_t(change)];
}

Color surfaceColor(Change change) {
  constexpr Color colors[] = {Color::Surface, Color::AddedSurface, Color::RemovedSurface,
                              Color::ChangedSurface, Color::MovedSurface};
  return colors[std::size_t(change)];
}

void DiffEditor::paintEvent(QPaintEvent* event) {
  CodeEditor::paintEvent(event);
  QPainter painter(viewport());
  const int height = send(SCI_TEXTHEIGHT);
  QRect rect(0, 0, viewport()->width(), height);
  if (valuesWidth_ > 0) {
    const QRect column = viewport()->rect().adjusted(rect.width() - valuesWidth_, 0, 0, 0);
    painter.fillRect(column, theme().color(Color::Window));
    painter.fillRect(column.left(), 0, 1, column.height(), theme().color(Color::Border));
  }
  for (int index = firstVisibleLine();
       index < layout_.size() && rect.top() <= event->rect().bottom();
       ++index, rect.translate(0, height))
    if (rect.intersects(event->rect()))
      paintSlot(painter, index, rect);
}

void DiffEditor::paintSlot(QPainter& painter, int index, const QRect& rect) const {
  if (layout_[index].folded > 0) {
    paintFold(painter, layout_[index], rect);
  } else if (cellAt(index) != nullptr) {
    paintGutter(painter, index, rect);
    paintHiddenChanges(painter, index, rect.adjusted(0, 0, -valuesWidth_, 0));
    paintLineValue(painter, index, rect);
  } else {
    painter.fillRect(rect, theme().color(Color::Window));
    painter.fillRect(rect, QBrush(theme().color(Color::Border), Qt::BDiagPattern));
  }
  paintMark(painter, index, rect);
  if (index == currentSlot_) {
    QColor color = theme().color(Color::Accent);
    if (currentIsStrong_)
      painter.fillRect(rect.left(), rect.top(), 3, rect.height(), color);
    color.setAlpha(currentIsStrong_ ? 170 : 70);
    painter.fillRect(rect.left(), rect.top(), rect.width(), 1, color);
    painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, color);
  }
}

void DiffEditor::paintMark(QPainter& painter, int index, const QRect& rect) const {
  const diff::Cell* cell = cellAt(index);
  if (const auto mark = cell ? marks_.find(cell->line) : marks_.end(); mark != marks_.end())
    theme()
        .icon(mark->second.icon, mark->second.color)
        .paint(&painter,
               QRect(signEnd_ + 1, rect.top(), qRound(1.5 * columnWidth_), rect.height()));
  const std::uint32_t row = layout_[index].row;
  if (joinedRows_.empty() || row < joinedRows_.front() || row > joinedRows_.back())
    return;
  QColor color = theme().color(Color::Accent);
  const int middle = rect.center().y();
  const int top = row == joinedRows_.front() ? middle : rect.top();
  const int bottom = row == joinedRows_.back() ? middle + 1 : rect.bottom();
  if (joinedRows_.size() > 1)
    painter.fillRect(gutterEnd_ - 2, top, 2, bottom - top + 1, color);
  if (!cell || !std::ranges::binary_search(joinedRows_, row))
    return;
  if (joinedRows_.size() > 1)
    painter.fillRect(gutterEnd_ - 2, middle, 7, 2, color);
  color.setAlpha(26);
  painter.fillRect(rect.adjusted(gutterEnd_, 0, 0, 0), color);
}

/// An arrow at the right edge if a changed token lies beyond it.
void DiffEditor::paintHiddenChanges(QPainter& painter, int index, const QRect& rect) const {
  const auto& spans = cellAt(index)->spans;
  if (spans.empty() ||
      send(SCI_POINTXFROMPOSITION, 0, send(SCI_POSITIONFROMLINE, index) + spans.back().begin) <
          rect.right() - columnWidth_)
    return;
  QRect tab = rect;
  tab.setLeft(rect.right() - qRound(1.6 * columnWidth_));
  painter.fillRect(tab,
                   theme().color(side_ == Side::Before ? Color::RemovedToken : Color::AddedToken));
  theme().icon("chevron-right", Color::Text).paint(&painter, tab.adjusted(2, 0, -2, 0));
}

void DiffEditor::paintFold(QPainter& painter, const Slot& slot, const QRect& rect) const {
  painter.fillRect(rect.adjusted(0, 1, 0, -1), theme().color(Color::Hover));
  theme()
      .icon("arrows-expand")
      .paint(&painter, QRect(blameEnd_, rect.top() + 3, gutterEnd_ - blameEnd_, rect.height() - 6));
  QString text = tr("%1 unchanged lines").arg(slot.folded);
  const auto& rows = comparison_->diff.rows;
  if (const std::size_t next = slot.row + slot.folded; next < rows.size()) {
    if (const auto& cell = cellOf(rows[next], side_)) {
      if (const QString block = blockOf(comparison_->snapshot(side_), cell->line); !block.isEmpty())
        text = tr("%1  ·  then in %2").arg(text, block);
    }
  }
  painter.setFont(labelFont_);
  painter.setPen(theme().color(Color::Muted));
  painter.drawText(gutterEnd_ + 6, baseline(painter, rect), text);
}

void DiffEditor::paintGutter(QPainter& painter, int index, const QRect& rect) const {
  const diff::Row& row = rowAt(index);
  if (row.change != Change::None)
    painter.fillRect(blameEnd_, rect.top(), gutterEnd_ + 6 - blameEnd_, rect.height(),
                     theme().color(surfaceColor(row.change)));
  if (blameVisible_)
    painter.fillRect(0, rect.top(), blameEnd_, rect.height(), theme().color(Color::Window));
  if (const Blame* blame = blameVisible_ ? blameAt(index) : nullptr) {
    painter.setFont(labelFont_);
    painter.setPen(
        theme().color(blame->step == comparison_->position.step ? Color::Accent : Color::Muted));
    painter.drawText(
        8, baseline(painter, rect),
        painter.fontMetrics().elidedText(blame->title, Qt::ElideRight, blameEnd_ - 12));
  }

  painter.setFont(gutterFont_);
  painter.setPen(theme().color(markColor(row.change)));
  const qreal advance = painter.fontMetrics().horizontalAdvance(u'0');
  const QString number = QString::number(cellAt(index)->line + 1);
  const int y = baseline(painter, rect);
  painter.drawText(QPointF(numberEnd_ - advance * number.size(), y), number);
  if (row.change == Change::None)
    return;
  QChar sign = QStringView(u" +−~↑")[int(row.change)];
  // The arrow points to the other end.
  if (row.otherEnd && *row.otherEnd > layout_[index].row)
    sign = u'↓';
  painter.drawText(QPointF(numberEnd_ + columnWidth_, y), sign);
}

} // namespace irstep::ui
