#include "ui/features/overview/chart.h"
#include "ui/session/view/comparison.h"

#include <QPainter>
#include <QPainterPath>

namespace irstep::ui {
namespace {

using Color = Theme::Color;

QPen penOf(const Series& series, const Theme& theme, bool strong) {
  return {theme.color(series.color), strong ? 2.4 : 1.5,
          series.kind == Series::Kind::Used ? Qt::DotLine : Qt::SolidLine, Qt::FlatCap,
          Qt::MiterJoin};
}

QString titleOf(trace::Language language) {
  if (language == trace::Language::Assembly)
    return Chart::tr("Assembly");
  return language == trace::Language::Ir ? "IR" : "MIR";
}

} // namespace

void Chart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme_.color(Color::Surface));
  painter.setPen(theme_.color(Color::Muted));
  if (content_.points.empty()) {
    painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, content_.note);
    return;
  }
  paintPhases(painter);
  paintGrid(painter, plots_[0]);
  if (content_.series.size() > 1) {
    paintGrid(painter, plots_[1]);
  } else if (hasLowerPlot()) {
    painter.drawText(plots_[1].area, Qt::AlignCenter | Qt::TextWordWrap, content_.note);
  } else {
    painter.drawText(rect().adjusted(10, 0, 0, -5), Qt::AlignBottom,
                     fontMetrics().elidedText(content_.note, Qt::ElideRight, width() - 20));
  }
  painter.setRenderHint(QPainter::Antialiasing);
  paintLegends(painter);
  for (std::size_t index = 0; index < content_.series.size(); ++index)
    paintSeries(painter, index);
  paintCurrent(painter);
  paintLabels(painter);
}

void Chart::paintPhases(QPainter& painter) const {
  const auto& points = content_.points;
  const qreal bottom = plots_[1].area.bottom();
  for (std::size_t begin = 0, end = 0; begin < points.size(); begin = end) {
    const trace::Language language = points[begin].language;
    while (end < points.size() && points[end].language == language)
      ++end;
    if (language == trace::Language::Mir)
      for (const Plot& plot : plots_)
        painter.fillRect(
            QRectF(xOf(begin), plot.area.top(), xOf(end) - xOf(begin), plot.area.height()),
            theme_.color(Color::Window));
    const QString title = titleOf(language);
    const qreal left =
        std::min<qreal>(xOf(begin) + 4, width() - fontMetrics().horizontalAdvance(title) - 4);
    painter.fillRect(QRectF(xOf(begin), bottom, 1, 5), theme_.color(Color::Muted));
    // The last phase may be a single step, so its name can reach back.
    if (end == points.size() || xOf(end) - left > fontMetrics().horizontalAdvance(title))
      painter.drawText(QPointF(left, bottom + 5 + fontMetrics().ascent()), title);
  }
}

void Chart::paintGrid(QPainter& painter, const Plot& plot) const {
  for (int value = 0; value <= plot.top; value += plot.tick) {
    const int y = qRound(plot.area.bottom() - plot.area.height() * value / plot.top);
    painter.fillRect(QRectF(plot.area.left(), y, plot.area.width(), 1),
                     theme_.color(value == 0 ? Color::Faint : Color::Hover));
    painter.drawText(QRectF(0, y - 10, plot.area.left() - 6, 20), Qt::AlignRight | Qt::AlignVCenter,
                     QString::number(value));
  }
}

void Chart::paintLegends(QPainter& painter) const {
  qreal x = 0;
  const auto write = [&](const QString& text, Color color, qreal y) {
    painter.setPen(theme_.color(color));
    painter.drawText(QPointF(x, y), text);
    x += painter.fontMetrics().horizontalAdvance(text) + 14;
  };
  for (std::size_t index = 0; index < content_.series.size(); ++index) {
    const Series& series = content_.series[index];
    const qreal y = plotOf(index).area.top() - 7;
    if (index <= 1)
      x = 10;
    if (index == 1)
      write(tr("Peak live registers"), Color::Text, y);
    if (index > 0) {
      painter.setPen(penOf(series, theme_, index == current_.series));
      painter.drawLine(QPointF(x, y - 4), QPointF(x + 14, y - 4));
      x += 18;
    }
    const auto& sample = series.samples[current_.point];
    const QString name = series.kind == Series::Kind::Used ? tr("used") : series.name;
    write(sample ? QString("%1 %2").arg(name).arg(sample->value) : name,
          index == 0 || index == current_.series ? Color::Text : Color::Muted, y);
    if (index == 0)
      write(tr("after %1").arg(stepTitle(*content_.trace, content_.points[current_.point].step)),
            Color::Muted, y);
  }
}

void Chart::paintSeries(QPainter& painter, std::size_t index) const {
  const Series& series = content_.series[index];
  QPainterPath path;
  std::optional<int> last;
  for (std::size_t point = 0; point <= series.samples.size(); ++point) {
    const auto sample = point < series.samples.size() ? series.samples[point] : std::nullopt;
    const auto value = sample ? std::optional(sample->value) : std::nullopt;
    if (value == last)
      continue;
    if (last)
      path.lineTo(xOf(point), yOf(index, *last));
    if (value && last)
      path.lineTo(xOf(point), yOf(index, *value));
    else if (value)
      path.moveTo(xOf(point), yOf(index, *value));
    last = value;
  }
  painter.strokePath(path, penOf(series, theme_, index > 0 && index == current_.series));
}

void Chart::paintCurrent(QPainter& painter) const {
  const auto mark = [&](std::size_t point, Color color) {
    for (const Plot& plot : plots_)
      painter.fillRect(QRectF(qRound(xOf(point)), plot.area.top(), 1, plot.area.height()),
                       theme_.color(color));
  };
  if (hovered_)
    mark(*hovered_, Color::Faint);
  mark(current_.point, Color::Text);
  for (std::size_t index = 0; index < content_.series.size(); ++index)
    if (const auto& sample = content_.series[index].samples[current_.point]) {
      const qreal radius = hasFocus() && index == current_.series ? 5 : 3.5;
      painter.setPen(QPen(theme_.color(Color::Surface), 1));
      painter.setBrush(theme_.color(content_.series[index].color));
      painter.drawEllipse(QPointF(xOf(current_.point), yOf(index, sample->value)), radius, radius);
    }
}

void Chart::paintLabels(QPainter& painter) const {
  for (const Label& label : labels_) {
    painter.setPen(theme_.color(Color::Muted));
    painter.drawLine(label.leader());
    painter.setPen(QPen(theme_.color(content_.series[label.series].color), 1.5));
    painter.setBrush(theme_.color(Color::Surface));
    painter.drawEllipse(label.anchor, 2.5, 2.5);
  }
  for (const Label& label : labels_) {
    const QColor color = theme_.color(content_.series[label.series].color);
    const bool lit = hovered_ == label.point || current_.point == label.point;
    painter.setPen(lit ? color : theme_.color(Color::Border));
    painter.setBrush(theme_.color(Color::Raised));
    painter.drawRoundedRect(label.box, 4, 4);
    painter.setPen(color);
    painter.drawText(label.box, Qt::AlignCenter, label.text);
  }
}

} // namespace irstep::ui
