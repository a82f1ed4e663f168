#include "ui/features/diff/overview_strip.h"

#include "ui/features/diff/gutter.h"

#include <QMouseEvent>
#include <QPainter>

namespace irstep::ui {

OverviewStrip::OverviewStrip(Theme& theme, QWidget* parent)
    : QScrollBar(Qt::Vertical, parent), theme_(theme) {
  setObjectName("overviewStrip");
  setAccessibleName(tr("Overview of changes"));
  setFixedWidth(16);
  setContextMenuPolicy(Qt::NoContextMenu);
}

void OverviewStrip::setChanges(const Sheet& sheet) {
  runs_.clear();
  for (int index = 0; index < sheet.layout.size(); ++index) {
    const diff::Change change = sheet.rowAt(index).change;
    if (!runs_.empty() && runs_.back().end == index && runs_.back().change == change)
      ++runs_.back().end;
    else if (change != diff::Change::None)
      runs_.push_back({index, index + 1, change});
  }
  update();
}

qreal OverviewStrip::pixelsPerSlot() const {
  return qreal(height()) / std::max(1, maximum() + pageStep());
}

QRectF OverviewStrip::thumb() const {
  const qreal length = std::max(pageStep() * pixelsPerSlot(), 12.0);
  return {1, std::min(value() * pixelsPerSlot(), height() - length), width() - 1.0, length};
}

void OverviewStrip::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme_.color(Theme::Color::Surface));
  painter.fillRect(0, 0, 1, height(), theme_.color(Theme::Color::Border));

  const qreal scale = pixelsPerSlot();
  for (const Run& run : runs_) {
    // Removals keep to the left and additions to the right, so colour is not the only sign.
    const int left = run.change == diff::Change::Added ? 8 : 4;
    const int right = run.change == diff::Change::Removed ? 9 : 13;
    painter.fillRect(left, qRound(run.begin * scale), right - left,
                     std::max(2, qRound((run.end - run.begin) * scale)),
                     theme_.color(markColor(run.change)));
  }
  if (maximum() > 0) {
    // Over the marks, which can fill the whole strip.
    QColor shade = theme_.color(Theme::Color::Muted);
    painter.setPen(shade);
    shade.setAlpha(60);
    painter.setBrush(shade);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.drawRoundedRect(thumb().toRect().toRectF().adjusted(1.5, 0.5, -1.5, -0.5), 2, 2);
  }
}

void OverviewStrip::mousePressEvent(QMouseEvent* event) {
  const qreal y = event->position().y();
  const bool onThumb = y >= thumb().top() && y <= thumb().bottom();
  grip_ = onThumb ? y / pixelsPerSlot() - value() : pageStep() / 2.0;
  mouseMoveEvent(event);
}

void OverviewStrip::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons().testFlag(Qt::LeftButton))
    setValue(qRound(event->position().y() / pixelsPerSlot() - grip_));
}

} // namespace irstep::ui
