#include "ui/features/diff/gutter.h"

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

void Gutter::fit(const QFont& font, qreal columnWidth) {
  font_ = font;
  labelFont_ = theme_.uiFont();
  labelFont_.setPointSizeF(font.pointSizeF());
  columnWidth_ = columnWidth;
  const std::size_t lineCount =
      sheet_.comparison ? sheet_.comparison->snapshot(side_).lines.size() : 0;
  const int digits = std::max<int>(3, std::to_string(lineCount).size());
  blameEnd_ = sheet_.blameVisible ? qRound(17 * columnWidth_) : 0;
  numberEnd_ = blameEnd_ + qRound((digits + 0.6) * columnWidth_);
  signEnd_ = numberEnd_ + qRound(2.2 * columnWidth_);
  end_ = signEnd_ + (sheet_.on(side_).marks.empty() ? 0 : qRound(2.4 * columnWidth_));
}

const Blame* Gutter::blameAt(int index) const {
  const diff::Cell* cell = sheet_.cellAt(side_, index);
  const std::vector<Blame>& all = sheet_.on(side_).blame;
  return cell && cell->line < all.size() && !cell->text.empty() ? &all[cell->line] : nullptr;
}

const LineMark* Gutter::markAt(int index) const {
  const diff::Cell* cell = sheet_.cellAt(side_, index);
  const LineMarks& marks = sheet_.on(side_).marks;
  return cell && marks.contains(cell->line) ? &marks.at(cell->line) : nullptr;
}

Gutter::Target Gutter::targetAt(int index, int x) const {
  if (index >= 0 && sheet_.layout[index].folded > 0)
    return Target::Fold;
  if (x < blameEnd_)
    return blameAt(index) != nullptr ? Target::Blame : Target::None;
  if (x < end_ && sheet_.cellAt(side_, index) != nullptr && sheet_.rowAt(index).otherEnd)
    return Target::Move;
  return Target::None;
}

QString Gutter::hoverText(int index, int x) const {
  switch (targetAt(index, x)) {
  case Target::Fold:
    return QObject::tr("Click to unfold");
  case Target::Blame:
    return QObject::tr("Last touched by step %1. Click to go there.").arg(blameAt(index)->title);
  case Target::Move: {
    const diff::Row& other = sheet_.comparison->diff.rows[*sheet_.rowAt(index).otherEnd];
    return (side_ == Side::Before ? QObject::tr("Moved to line %1. Click to go there.")
                                  : QObject::tr("Moved from line %1. Click to go there."))
        .arg(cellOf(other, opposite(side_))->line + 1);
  }
  case Target::None:
    break;
  }
  return {};
}

void Gutter::paint(QPainter& painter, int index, const QRect& rect) const {
  if (sheet_.layout[index].folded > 0)
    paintFold(painter, sheet_.layout[index], rect);
  else if (sheet_.cellAt(side_, index) != nullptr)
    paintColumns(painter, index, rect);
  if (const LineMark* mark = markAt(index))
    theme_.icon(mark->icon, mark->color)
        .paint(&painter,
               QRect(signEnd_ + 1, rect.top(), qRound(1.5 * columnWidth_), rect.height()));

  const std::vector<std::uint32_t>& rows = sheet_.on(side_).joinedRows;
  const std::uint32_t row = sheet_.layout[index].row;
  if (rows.empty() || row < rows.front() || row > rows.back())
    return;
  QColor color = theme_.color(Color::Accent);
  const int middle = rect.center().y();
  const int top = row == rows.front() ? middle : rect.top();
  const int bottom = row == rows.back() ? middle + 1 : rect.bottom();
  if (rows.size() > 1)
    painter.fillRect(end_ - 2, top, 2, bottom - top + 1, color);
  if (!sheet_.cellAt(side_, index) || !std::ranges::binary_search(rows, row))
    return;
  if (rows.size() > 1)
    painter.fillRect(end_ - 2, middle, 7, 2, color);
  color.setAlpha(26);
  painter.fillRect(rect.adjusted(end_, 0, 0, 0), color);
}

void Gutter::paintFold(QPainter& painter, const Slot& slot, const QRect& rect) const {
  painter.fillRect(rect.adjusted(0, 1, 0, -1), theme_.color(Color::Hover));
  theme_.icon("arrows-expand")
      .paint(&painter, QRect(blameEnd_, rect.top() + 3, end_ - blameEnd_, rect.height() - 6));
  QString text = QObject::tr("%1 unchanged lines").arg(slot.folded);
  const auto& rows = sheet_.comparison->diff.rows;
  if (const std::size_t next = slot.row + slot.folded; next < rows.size()) {
    if (const auto& cell = cellOf(rows[next], side_)) {
      if (const QString block = blockOf(sheet_.comparison->snapshot(side_), cell->line);
          !block.isEmpty())
        text = QObject::tr("%1  ·  then in %2").arg(text, block);
    }
  }
  painter.setFont(labelFont_);
  painter.setPen(theme_.color(Color::Muted));
  painter.drawText(end_ + 6, baseline(painter, rect), text);
}

void Gutter::paintColumns(QPainter& painter, int index, const QRect& rect) const {
  const diff::Row& row = sheet_.rowAt(index);
  if (row.change != Change::None)
    painter.fillRect(blameEnd_, rect.top(), end_ + 6 - blameEnd_, rect.height(),
                     theme_.color(surfaceColor(row.change)));
  if (sheet_.blameVisible)
    painter.fillRect(0, rect.top(), blameEnd_, rect.height(), theme_.color(Color::Window));
  if (const Blame* blame = sheet_.blameVisible ? blameAt(index) : nullptr) {
    painter.setFont(labelFont_);
    painter.setPen(theme_.color(blame->step == sheet_.comparison->position.step ? Color::Accent
                                                                                : Color::Muted));
    painter.drawText(
        8, baseline(painter, rect),
        painter.fontMetrics().elidedText(blame->title, Qt::ElideRight, blameEnd_ - 12));
  }

  painter.setFont(font_);
  painter.setPen(theme_.color(markColor(row.change)));
  const qreal advance = painter.fontMetrics().horizontalAdvance(u'0');
  const QString number = QString::number(sheet_.cellAt(side_, index)->line + 1);
  const int y = baseline(painter, rect);
  painter.drawText(QPointF(numberEnd_ - advance * number.size(), y), number);
  if (row.change == Change::None)
    return;
  QChar sign = QStringView(u" +−~↑")[int(row.change)];
  // The arrow points to the other end.
  if (row.otherEnd && *row.otherEnd > sheet_.layout[index].row)
    sign = u'↓';
  painter.drawText(QPointF(numberEnd_ + columnWidth_, y), sign);
}

} // namespace irstep::ui
