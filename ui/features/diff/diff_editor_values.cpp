#include "ui/features/diff/diff_editor.h"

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

bool DiffEditor::setLineValues(LineValues values) {
  if (values == lineValues_)
    return false;
  lineValues_ = std::move(values);
  fitValues();
  viewport()->update();
  return true;
}

const LineValue* DiffEditor::lineValueAt(int index) const {
  const diff::Cell* cell = cellAt(index);
  const auto found = cell ? lineValues_.find(cell->line) : lineValues_.end();
  return found == lineValues_.end() ? nullptr : &found->second;
}

void DiffEditor::fitValues() {
  qsizetype longest = 0;
  for (const auto& [line, value] : lineValues_)
    longest = std::max(longest, labelOf(value).size() + value.count.size() + 1);
  const int wanted = qCeil(QFontMetricsF(gutterFont_).horizontalAdvance('0') * qreal(longest));
  const int width =
      longest == 0 ? 0 : std::min(wanted + 2 * padding, viewport()->width() * widestPercent / 100);
  if (std::exchange(valuesWidth_, width) != width)
    send(SCI_SETMARGINRIGHT, 0, std::max(width, 1));
}

void DiffEditor::resizeEvent(QResizeEvent* event) {
  CodeEditor::resizeEvent(event);
  fitValues();
}

void DiffEditor::paintLineValue(QPainter& painter, int index, const QRect& rect) const {
  const LineValue* value = lineValueAt(index);
  if (!value)
    return;
  QRect box = rect.adjusted(rect.width() - valuesWidth_, 0, 0, 0);
  QFont font = gutterFont_;
  font.setBold(value->isFirstDifference);
  Color color = value->text.contains("poison") || value->text.contains("undef") ? Color::Warning
                                                                                : Color::Text;
  if (value->isFirstDifference) {
    painter.fillRect(box, theme().color(Color::Error));
    color = Color::Surface;
  }
  box.adjust(padding, 0, -padding, 0);
  painter.setFont(font);
  if (!value->count.isEmpty()) {
    painter.setPen(theme().color(Color::Muted));
    painter.drawText(box, Qt::AlignRight | Qt::AlignVCenter, value->count);
    box.setRight(box.right() - painter.fontMetrics().horizontalAdvance(value->count) - 4);
  }
  painter.setPen(theme().color(color));
  painter.drawText(box, Qt::AlignVCenter | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(labelOf(*value), Qt::ElideRight, box.width()));
}

} // namespace irstep::ui
