#include "ui/features/graph/canvas.h"

#include <QPainter>

namespace irstep::ui {
namespace {

using Color = Theme::Color;

constexpr double headingHeight = 28;
constexpr double margin = 16;
constexpr double largestZoom = 3;
/// A graph that would need less to fit opens at its first change instead.
constexpr double leastOpeningZoom = 0.14;
constexpr double closeUpZoom = 0.3;

} // namespace

GraphCanvas::GraphCanvas(Theme& theme, QWidget* parent) : QWidget(parent), theme_(theme) {
  setFocusPolicy(Qt::StrongFocus);
  setAccessibleName(tr("Control-flow graph"));
  setAttribute(Qt::WA_OpaquePaintEvent);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  connect(&theme, &Theme::changed, this, qOverload<>(&QWidget::update));
}

bool GraphCanvas::shows(Side side) const {
  return scene_ && !scene_->on(side).heading.isEmpty() && (side == Side::After || beforeShown_);
}

QRectF GraphCanvas::paneOf(Side side) const {
  const double middle = shows(Side::Before) ? width() / 2 : 0;
  return side == Side::Before
             ? QRectF(0, headingHeight, middle, height() - headingHeight)
             : QRectF(middle, headingHeight, width() - middle, height() - headingHeight);
}

QPointF GraphCanvas::originOf(Side side) const {
  return QPointF(paneOf(side).center().x(), headingHeight) + offsets_.at(std::size_t(side));
}

QRectF GraphCanvas::boxOf(BlockPlace place) const {
  const QRectF box = scene_->on(place.side).blocks.at(place.block).box;
  return {originOf(place.side) + box.topLeft() * zoom_, box.size() * zoom_};
}

QPointF GraphCanvas::spotOf(BlockPlace place) const {
  const QRectF box = boxOf(place);
  return {box.center().x() - paneOf(place.side).center().x(), box.top() - headingHeight};
}

std::optional<BlockPlace> GraphCanvas::partnerOf(BlockPlace place) const {
  const auto partner = scene_->on(place.side).changes.partners[place.block];
  if (!partner || scene_->on(opposite(place.side)).blocks.empty())
    return std::nullopt;
  return BlockPlace{opposite(place.side), *partner};
}

std::optional<BlockPlace> GraphCanvas::anchor() const {
  return selected_ ? selected_ : middleBlock();
}

std::optional<BlockPlace> GraphCanvas::middleBlock() const {
  if (!scene_)
    return std::nullopt;
  const Side side = scene_->on(Side::After).blocks.empty() ? Side::Before : Side::After;
  std::optional<BlockPlace> nearest;
  double least = qInf();
  for (std::uint32_t block = 0; block < scene_->on(side).blocks.size(); ++block)
    if (const double distance =
            (boxOf({side, block}).center() - paneOf(side).center()).manhattanLength();
        distance < least) {
      least = distance;
      nearest = {side, block};
    }
  return nearest;
}

/// The other side is lined up on the block's partner, or else on that of the nearest block above.
void GraphCanvas::pin(BlockPlace place, QPointF spot) {
  offsets_.at(std::size_t(place.side)) += spot - spotOf(place);
  for (BlockPlace near = place;; --near.block) {
    if (const auto partner = partnerOf(near)) {
      offsets_.at(std::size_t(partner->side)) += spotOf(near) - spotOf(*partner);
      break;
    }
    if (near.block == 0) {
      offsets_.fill(QPointF(offsets_.at(std::size_t(place.side))));
      break;
    }
  }
  update();
}

void GraphCanvas::display(std::shared_ptr<const Scene> scene, std::optional<Sequel> sequel) {
  const QPointF spot = sequel ? spotOf(sequel->from) : QPointF();
  const bool keepsSelection = sequel && selected_ == sequel->from;
  scene_ = std::move(scene);
  marks_ = {};
  message_.clear();
  select(keepsSelection ? std::optional(sequel->to) : std::nullopt);
  automatic_ = automatic_ || !sequel;
  automatic_ ? frame() : pin(sequel->to, spot);
}

void GraphCanvas::setMessage(const QString& message) {
  message_ = message;
  update();
}

void GraphCanvas::setDivergent(Side side, std::vector<std::uint32_t> blocks) {
  marks_.at(std::size_t(side)).divergent = std::move(blocks);
  update();
}

void GraphCanvas::setBeforeShown(bool shown) {
  beforeShown_ = shown;
  if (selected_ && !shows(selected_->side))
    select(partnerOf(*selected_));
  if (automatic_)
    frame();
  update();
}

void GraphCanvas::select(std::optional<BlockPlace> place) {
  selected_ = place;
  for (GraphMarks& marks : marks_)
    marks.selected = marks.line = std::nullopt;
  for (const auto& side : {place, place ? partnerOf(*place) : std::nullopt})
    if (side)
      marks_.at(std::size_t(side->side)).selected = side->block;
  update();
}

void GraphCanvas::reveal(BlockPlace place) {
  const QRectF pane = paneOf(place.side);
  const QRectF box = boxOf(place);
  QPointF spot = spotOf(place);
  if (!pane.intersects(box.adjusted(4, 4, -4, -4) | QRectF(box.center(), QSizeF(1, 1))))
    spot = {0, std::max(margin, (pane.height() - box.height()) / 2)};
  pin(place, spot);
}

void GraphCanvas::showLine(SelectedLine line) {
  if (!scene_ || scene_->on(line.side).blocks.empty())
    return;
  const auto block = scene_->on(line.side).graph.blockOfLine(line.line);
  std::optional<BlockPlace> place;
  if (block)
    place = shows(line.side) ? BlockPlace{line.side, *block} : partnerOf({line.side, *block});
  select(place);
  if (!place)
    return;
  marks_.at(std::size_t(line.side)).line = line.line;
  automatic_ = false;
  reveal(*place);
}

void GraphCanvas::choose(BlockPlace place) {
  const QRectF box = boxOf(place);
  const QRectF pane = paneOf(place.side);
  if (!pane.contains(box))
    pin(place, {0, std::max(margin, (pane.height() - box.height()) / 2)});
  const SelectedLine line{place.side, scene_->on(place.side).blocks[place.block].line};
  showLine(line);
  emit chosen(line);
}

void GraphCanvas::goToChange(int direction) {
  std::vector<BlockPlace> changes;
  for (const Side side : {Side::After, Side::Before})
    for (std::uint32_t block = 0; shows(side) && block < scene_->on(side).blocks.size(); ++block)
      if (const diff::Change change = scene_->on(side).changes.blocks[block];
          side == Side::After ? change != diff::Change::None : change == diff::Change::Removed)
        changes.push_back({side, block});
  if (changes.empty())
    return;
  if (direction < 0)
    std::ranges::reverse(changes);
  const auto current = std::ranges::find(changes, selected_);
  choose(current == changes.end() || current + 1 == changes.end() ? changes.front() : current[1]);
}

double GraphCanvas::fittingZoom() const {
  double zoom = 1;
  for (const Side side : bothSides)
    if (shows(side) && !scene_->on(side).blocks.empty()) {
      const QSizeF room = (paneOf(side).size() - QSizeF(2 * margin, 2 * margin)).expandedTo({1, 1});
      const QRectF& bounds = scene_->on(side).bounds;
      zoom = std::min({zoom, room.width() / bounds.width(), room.height() / bounds.height()});
    }
  return zoom;
}

void GraphCanvas::fit() {
  if (!scene_)
    return;
  zoom_ = fittingZoom();
  for (const Side side : bothSides) {
    const QRectF& bounds = scene_->on(side).bounds;
    offsets_.at(std::size_t(side)) =
        QPointF(0, margin) - QPointF(bounds.center().x(), bounds.top()) * zoom_;
  }
  update();
}

void GraphCanvas::frame() {
  fit();
  if (!scene_ || zoom_ >= leastOpeningZoom)
    return;
  const Side side = scene_->on(Side::After).blocks.empty() ? Side::Before : Side::After;
  const auto& changes = scene_->on(side).changes.blocks;
  const auto first =
      std::ranges::find_if(changes, [](auto change) { return change != diff::Change::None; });
  const auto block = std::uint32_t(first == changes.end() ? 0 : first - changes.begin());
  zoom_ = closeUpZoom;
  pin({side, block}, {0, block == 0 ? margin : paneOf(side).height() / 3});
}

void GraphCanvas::pan(QPointF distance) {
  automatic_ = false;
  for (QPointF& offset : offsets_)
    offset += distance;
  // Two long layouts drift apart, until the sides show different parts of the function.
  const auto middle = distance.isNull() ? std::nullopt : middleBlock();
  if (const auto partner = middle ? partnerOf(*middle) : std::nullopt;
      partner && !paneOf(partner->side).intersects(boxOf(*partner)) &&
      !(selected_ && paneOf(selected_->side).intersects(boxOf(*selected_))))
    pin(*middle, spotOf(*middle));
  update();
}

void GraphCanvas::zoomAbout(QPointF spot, double factor) {
  const double zoom = std::clamp(zoom_ * factor, std::min(fittingZoom() / 2, zoom_), largestZoom);
  for (QPointF& offset : offsets_)
    offset = spot + (offset - spot) * zoom / zoom_;
  zoom_ = zoom;
  pan({});
}

void GraphCanvas::zoomBy(double factor) {
  const bool inView = selected_ && paneOf(selected_->side).intersects(boxOf(*selected_));
  zoomAbout(inView ? spotOf(*selected_) : QPointF(0, paneOf(Side::After).height() / 2), factor);
}

void GraphCanvas::resizeEvent(QResizeEvent* /*event*/) {
  if (automatic_)
    frame();
}

void GraphCanvas::paintHeading(QPainter& painter, Side side) const {
  const Drawing& drawing = scene_->on(side);
  const QRectF pane = paneOf(side);
  QRectF bar(pane.left(), 0, pane.width(), headingHeight);
  painter.fillRect(bar, theme_.color(Color::Window));
  painter.setPen(theme_.color(Color::Border));
  painter.drawLine(bar.bottomLeft(), bar.bottomRight());
  if (pane.left() > 0)
    painter.drawLine(bar.topLeft(), pane.bottomLeft());
  bar.adjust(10, 0, -10, 0);
  const QString heading =
      fontMetrics().elidedText(drawing.heading, Qt::ElideRight, int(bar.width()));
  painter.setPen(theme_.color(Color::Text));
  painter.drawText(bar, Qt::AlignVCenter, heading);
  bar.setLeft(bar.left() + fontMetrics().horizontalAdvance(heading) + 12);
  painter.setPen(theme_.color(Color::Muted));
  painter.drawText(bar, Qt::AlignVCenter | Qt::AlignRight,
                   fontMetrics().elidedText(drawing.summary(), Qt::ElideRight, int(bar.width())));
  painter.drawText(pane.adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap,
                   drawing.notice);
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme_.color(Color::Surface));
  const GraphLook look(theme_);
  for (const Side side : bothSides) {
    if (!shows(side))
      continue;
    painter.save();
    painter.setClipRect(paneOf(side).toRect());
    painter.translate(originOf(side));
    painter.scale(zoom_, zoom_);
    paintGraph(painter, scene_->on(side), marks(side), look,
               painter.transform().inverted().mapRect(paneOf(side)), zoom_);
    painter.restore();
    paintHeading(painter, side);
  }
  if (message_.isEmpty())
    return;
  QColor veil = theme_.color(Color::Surface);
  veil.setAlpha(215);
  painter.fillRect(rect(), veil);
  painter.setPen(theme_.color(Color::Text));
  painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, message_);
}

} // namespace irstep::ui
