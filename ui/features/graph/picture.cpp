#include "ui/features/graph/graph_painter.h"
#include "ui/session/input/document.h"

#include <QBuffer>
#include <QPainter>
#include <QSvgGenerator>

namespace irstep::ui {
namespace {

using Sides = std::span<const std::pair<const Drawing*, GraphMarks>>;

constexpr double pictureMargin = 40;
constexpr double pictureHeading = 30;
constexpr double longestSide = 32'000;
constexpr double mostPixels = 50e6;

void paintSides(QPainter& painter, Sides sides, const GraphLook& look, QSizeF size, double zoom) {
  painter.fillRect(QRectF({}, size), look[Theme::Color::Surface]);
  QFont font = look.text;
  font.setPixelSize(15);
  double left = pictureMargin;
  for (const auto& [drawing, marks] : sides) {
    painter.setFont(font);
    painter.setPen(look[Theme::Color::Text]);
    painter.drawText(QPointF(left, pictureMargin), drawing->heading);
    painter.save();
    painter.translate(QPointF(left, pictureMargin + pictureHeading) - drawing->bounds.topLeft());
    paintGraph(painter, *drawing, marks, look, drawing->bounds, zoom);
    painter.restore();
    left += drawing->bounds.width() + 2 * pictureMargin;
  }
}

bool writeSvg(QIODevice& file, Sides sides, const GraphLook& look, QSizeF size) {
  QSvgGenerator svg;
  svg.setOutputDevice(&file);
  svg.setResolution(96);
  svg.setSize(size.toSize());
  svg.setViewBox(QRectF({}, size));
  svg.setTitle(QObject::tr("Control-flow graph"));
  svg.setDescription(QObject::tr("Made with irstep"));
  QPainter painter(&svg);
  paintSides(painter, sides, look, size, 1);
  return painter.end();
}

bool writePng(QIODevice& file, Sides sides, const GraphLook& look, QSizeF size) {
  const double scale = std::min({2.0, longestSide / std::max(size.width(), size.height()),
                                 std::sqrt(mostPixels / (size.width() * size.height()))});
  QImage image((size * scale).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
  image.fill(look[Theme::Color::Surface]);
  QPainter painter(&image);
  painter.scale(scale, scale);
  paintSides(painter, sides, look, size, scale);
  return painter.end() && image.save(&file, "PNG");
}

} // namespace

void savePicture(const QString& path, Sides sides, const GraphLook& look) {
  QSizeF size(0, 0);
  for (const auto& [drawing, marks] : sides)
    size = {size.width() + drawing->bounds.width() + 2 * pictureMargin,
            std::max(size.height(), drawing->bounds.height() + 2 * pictureMargin + pictureHeading)};
  const bool isSvg = path.endsWith(".svg", Qt::CaseInsensitive);
  QBuffer picture;
  picture.open(QIODevice::WriteOnly);
  if (!(isSvg ? writeSvg : writePng)(picture, sides, look, size))
    throw std::runtime_error(
        QObject::tr("Cannot draw the picture for %1.").arg(path).toStdString());
  writeFile(path, picture.data(), isSvg ? trace::FileKind::Svg : trace::FileKind::Png);
}

} // namespace irstep::ui
