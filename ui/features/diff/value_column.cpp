#include "ui/features/diff/value_column.h"

#include <QPainter>

namespace irstep::ui {
namespace {

using Color = Theme::Color;

constexpr int padding = 7;
/// The code keeps the greater part of the pane; hovering gives a value whole.
constexpr int widestPercent = 38;

QString labelOf(const LineValue& value) {
  return value.isFirstDifference ? "≠ " + value.text : value.text;
}

} // namespace

const LineValue* ValueColumn::valueAt(int index) const {
  const diff::Cell* cell = sheet_.cellAt(side_, index);
  const LineValues& values = sheet_.on(side_).values;
  return cell && values.contains(cell->line) ? &values.at(cell->line) : nullptr;
}

void ValueColumn::fit(const QFont& font, int paneWidth) {
  font_ = font;
  qsizetype longest = 0;
  for (const auto& [line, value] : sheet_.on(side_).values)
    longest = std::max(longest, labelOf(value).size() + value.count.size() + 1);
  const int wanted = qCeil(QFontMetricsF(font_).horizontalAdvance('0') * qreal(longest));
  width_ = longest == 0 ? 0 : std::min(wanted + 2 * padding, paneWidth * widestPercent / 100);
}

void ValueColumn::paintBackground(QPainter& painter, const QRect& pane) const {
  const QRect column = pane.adjusted(pane.width() - width_, 0, 0, 0);
  painter.fillRect(column, theme_.color(Color::Window));
  painter.fillRect(column.left(), 0, 1, column.height(), theme_.color(Color::Border));
}

void ValueColumn::paint(QPainter& painter, int index, const QRect& rect) const {
  const LineValue* value = valueAt(index);
  if (!value)
    return;
  QRect box = rect.adjusted(rect.width() - width_, 0, 0, 0);
  QFont font = font_;
  font.setBold(value->isFirstDifference);
  Color color = value->text.contains("poison") || value->text.contains("undef") ? Color::Warning
                                                                                : Color::Text;
  if (value->isFirstDifference) {
    painter.fillRect(box, theme_.color(Color::Error));
    color = Color::Surface;
  }
  box.adjust(padding, 0, -padding, 0);
  painter.setFont(font);
  if (!value->count.isEmpty()) {
    painter.setPen(theme_.color(Color::Muted));
    painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter, value->count);
    box.setRight(box.right() - painter.fontMetrics().horizontalAdvance(value->count) - 4);
  }
  painter.setPen(theme_.color(color));
  painter.drawText(box, Qt::AlignVCenter | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(labelOf(*value), Qt::ElideRight, box.width()));
}

} // namespace irstep::ui
