#include "ui/features/graph/canvas.h"

#include <QApplication>
#include <QMouseEvent>
#include <QToolTip>

namespace irstep::ui {
namespace {

constexpr double zoomStep = 1.25;
constexpr double panStep = 80;

} // namespace

std::optional<GraphCanvas::Hit> GraphCanvas::hitAt(QPointF point) const {
  for (const Side side : bothSides) {
    if (!shows(side) || !paneOf(side).contains(point))
      continue;
    const QPointF inside = (point - originOf(side)) / zoom_;
    const auto& blocks = scene_->on(side).blocks;
    const auto found =
        std::ranges::find_if(blocks, [&](const auto& block) { return block.box.contains(inside); });
    if (found == blocks.end())
      continue;
    const double row =
        (inside.y() - found->box.top() - Drawing::titleHeight - 4) / Drawing::lineHeight;
    const bool onCode = zoom_ >= codeZoom && row >= 0 && row < double(found->lines.size());
    return Hit{{side, std::uint32_t(found - blocks.begin())},
               onCode ? found->lines[std::size_t(row)].cell : nullptr};
  }
  return std::nullopt;
}

QString GraphCanvas::tooltipOf(const Hit& hit) const {
  if (hit.cell)
    return toQString(hit.cell->text).trimmed();
  const auto [side, block] = hit.place;
  const Drawing& drawing = scene_->on(side);
  QStringList lines{drawing.blocks[block].title, loopRoleOf(drawing.graph, block)};
  if (const diff::Change change = drawing.changes.blocks[block]; change != diff::Change::None)
    lines << toQString(nameOf(change));
  if (marks(side).isDivergent(block))
    lines << tr("Its branch is divergent: the lanes of a wave may go different ways.");
  for (const graph::Edge& edge : drawing.graph.edges)
    if (edge.from == block)
      lines << (toQString(edge.label) + " → " + drawing.blocks[edge.to].title).trimmed();
  lines.removeAll(QString());
  return lines.join('\n');
}

bool GraphCanvas::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip) {
    const auto& help = static_cast<const QHelpEvent&>(*event);
    const auto hit = hitAt(help.pos());
    QToolTip::showText(help.globalPos(), hit ? plainTooltip(tooltipOf(*hit)) : QString(), this);
    return true;
  }
  // While the graph has the focus, the keys that zoom and walk the diff do so here.
  if (event->type() == QEvent::ShortcutOverride) {
    const int key = static_cast<const QKeyEvent&>(*event).key();
    if (QList<int>{Qt::Key_Plus, Qt::Key_Equal, Qt::Key_Minus, Qt::Key_0, Qt::Key_F7}.contains(
            key)) {
      event->accept();
      return true;
    }
  }
  return QWidget::event(event);
}

void GraphCanvas::moveAlongEdge(bool forward) {
  const auto from = anchor();
  if (!from || !selected_)
    return from ? choose(*from) : void();
  std::optional<BlockPlace> best;
  double least = qInf();
  for (const graph::Edge& edge : scene_->on(from->side).graph.edges) {
    if (edge.isBack || (forward ? edge.from : edge.to) != from->block)
      continue;
    const BlockPlace other{from->side, forward ? edge.to : edge.from};
    const QPointF way = spotOf(other) - spotOf(*from);
    if (const double distance = std::abs(way.x()) + 10 * std::abs(way.y()); distance < least) {
      least = distance;
      best = other;
    }
  }
  if (best)
    choose(*best);
}

void GraphCanvas::moveSideways(int direction) {
  const auto from = anchor();
  if (!from || !selected_)
    return from ? choose(*from) : void();
  std::optional<BlockPlace> best;
  double least = qInf();
  for (std::uint32_t block = 0; block < scene_->on(from->side).blocks.size(); ++block) {
    const QPointF way = spotOf({from->side, block}) - spotOf(*from);
    const double distance = std::abs(way.x()) + 10 * std::abs(way.y());
    if (way.x() * direction > zoom_ && distance < least) {
      least = distance;
      best = {from->side, block};
    }
  }
  if (best)
    choose(*best);
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
  const bool shift = event->modifiers().testFlag(Qt::ShiftModifier);
  switch (event->key()) {
  case Qt::Key_Down:
    return shift ? pan({0, -panStep}) : moveAlongEdge(true);
  case Qt::Key_Up:
    return shift ? pan({0, panStep}) : moveAlongEdge(false);
  case Qt::Key_Left:
    return shift ? pan({panStep, 0}) : moveSideways(-1);
  case Qt::Key_Right:
    return shift ? pan({-panStep, 0}) : moveSideways(1);
  case Qt::Key_PageDown:
    return pan({0, -0.8 * height()});
  case Qt::Key_PageUp:
    return pan({0, 0.8 * height()});
  case Qt::Key_Home:
    if (const auto place = anchor())
      choose({place->side, 0});
    return;
  case Qt::Key_Plus:
  case Qt::Key_Equal:
    return zoomBy(zoomStep);
  case Qt::Key_Minus:
    return zoomBy(1 / zoomStep);
  case Qt::Key_0:
    return zoomBy(1 / zoom_);
  case Qt::Key_F:
    return fit();
  case Qt::Key_F7:
    return goToChange(shift ? -1 : 1);
  case Qt::Key_Escape:
    select({});
    automatic_ = true;
    return frame();
  case Qt::Key_Return:
  case Qt::Key_Enter:
    if (selected_)
      emit activated();
    return;
  default:
    QWidget::keyPressEvent(event);
  }
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
  if (event->modifiers().testFlag(Qt::ControlModifier)) {
    const QRectF pane =
        paneOf(event->position().x() < paneOf(Side::After).left() ? Side::Before : Side::After);
    zoomAbout(event->position() - QPointF(pane.center().x(), pane.top()),
              std::pow(zoomStep, event->angleDelta().y() / 120.0));
    return;
  }
  const QPoint distance =
      event->pixelDelta().isNull() ? event->angleDelta() / 2 : event->pixelDelta();
  pan(event->modifiers().testFlag(Qt::ShiftModifier) ? distance.transposed() : distance);
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::RightButton)
    grip_ = event->position();
  dragged_ = false;
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (!grip_)
    return;
  const QPointF distance = event->position() - *grip_;
  dragged_ = dragged_ || distance.manhattanLength() >= QApplication::startDragDistance();
  if (!dragged_)
    return;
  setCursor(Qt::ClosedHandCursor);
  grip_ = event->position();
  pan(distance);
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
  unsetCursor();
  if (!std::exchange(grip_, std::nullopt) || dragged_)
    return;
  const auto hit = hitAt(event->position());
  if (!hit)
    return select({});
  const auto [side, block] = hit->place;
  const SelectedLine line{side, hit->cell ? hit->cell->line : scene_->on(side).blocks[block].line};
  showLine(line);
  emit chosen(line);
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (!selected_ || !hitAt(event->position()))
    return;
  if (zoom_ >= codeZoom) {
    emit activated();
    return;
  }
  zoomBy(1 / zoom_);
  choose(*selected_);
}

} // namespace irstep::ui
