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

std::optional<LineValue> ValueColumn::valueAt(int index) const {
  std::optional<LineValue> shown;
  for (const Side side : sheet_.sidesIn(pane_)) {
    const diff::Cell* cell = sheet_.layout.excerpt(side, index).cell;
    const LineValues& values = sheet_.on(side).values;
    if (!cell || !values.contains(cell->line))
      continue;
    const LineValue& value = values.at(cell->line);
    if (!shown)
      shown = value;
    shown->isFirstDifference |= value.isFirstDifference;
    const auto join = [](const QString& before, QString& after) {
      if (before != after)
        after = before + " → " + after;
    };
    join(value.text, shown->text);
    if (!value.count.isEmpty() && !shown->count.isEmpty())
      join(value.count, shown->count);
    if (value.hover != shown->hover)
      shown->hover = QObject::tr("Before: %1\n\nAfter: %2").arg(value.hover, shown->hover);
  }
  return shown;
}

void ValueColumn::fit(const QFont& font, int paneWidth) {
  font_ = font;
  qsizetype longest = 0;
  for (const Side side : sheet_.sidesIn(pane_)) {
    const qsizetype other = longest > 0 ? longest + 3 : 0;
    for (const auto& [line, value] : sheet_.on(side).values)
      longest = std::max(longest, other + labelOf(value).size() + value.count.size() + 1);
  }
  const int wanted = qCeil(QFontMetricsF(font_).horizontalAdvance('0') * qreal(longest));
  width_ = longest == 0 ? 0 : std::min(wanted + 2 * padding, paneWidth * widestPercent / 100);
}

void ValueColumn::paintBackground(QPainter& painter, const QRect& pane) const {
  const QRect column = pane.adjusted(pane.width() - width_, 0, 0, 0);
  painter.fillRect(column, theme_.color(Color::Window));
  painter.fillRect(column.left(), 0, 1, column.height(), theme_.color(Color::Border));
}

void ValueColumn::paint(QPainter& painter, int index, const QRect& rect) const {
  const std::optional<LineValue> value = valueAt(index);
  if (!value || sheet_.layout[index].part > 0)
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
