#pragma once

#include "ui/features/graph/graph_painter.h"
#include "ui/session/view/selection.h"

#include <QWidget>

namespace irstep::ui {

/// A scene's two graphs side by side. They share a zoom, pan together, and are lined up on the
/// selected block.
class GraphCanvas : public QWidget {
  Q_OBJECT

public:
  explicit GraphCanvas(Theme& theme, QWidget* parent = nullptr);

  [[nodiscard]] const std::shared_ptr<const Scene>& scene() const { return scene_; }
  [[nodiscard]] const GraphMarks& marks(Side side) const { return marks_.at(std::size_t(side)); }
  [[nodiscard]] std::optional<BlockPlace> selected() const { return selected_; }
  /// The block to keep in place: the selected one, or else the nearest to the middle of the view.
  [[nodiscard]] std::optional<BlockPlace> anchor() const;
  [[nodiscard]] double zoom() const { return zoom_; }
  [[nodiscard]] bool shows(Side side) const;
  /// In the widget's coordinates.
  [[nodiscard]] QRectF boxOf(BlockPlace place) const;

  /// With a sequel, its block stays where it was on screen. `scene` may be null.
  void display(std::shared_ptr<const Scene> scene, std::optional<Sequel> sequel = {});
  /// Shown over the graphs, which fade. Empty for none.
  void setMessage(const QString& message);
  void setDivergent(Side side, std::vector<std::uint32_t> blocks);
  void setBeforeShown(bool shown);
  /// Selects the block that holds a line, and brings it into view.
  void showLine(SelectedLine line);
  void goToChange(int direction);
  void zoomBy(double factor);
  void fit();

signals:
  /// The user chose a block, or a line in one.
  void chosen(SelectedLine line);
  /// The user asked for the text of the selected block.
  void activated();

protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
  struct Hit {
    BlockPlace place;
    /// Null on the title, or where no code is shown.
    const diff::Cell* cell = nullptr;
  };

  [[nodiscard]] QRectF paneOf(Side side) const;
  /// Where a side's origin is on screen.
  [[nodiscard]] QPointF originOf(Side side) const;
  /// The middle of a block's top, from the middle of its pane's top.
  [[nodiscard]] QPointF spotOf(BlockPlace place) const;
  [[nodiscard]] std::optional<BlockPlace> partnerOf(BlockPlace place) const;
  [[nodiscard]] std::optional<Hit> hitAt(QPointF point) const;
  [[nodiscard]] std::optional<BlockPlace> middleBlock() const;
  [[nodiscard]] double fittingZoom() const;
  [[nodiscard]] QString tooltipOf(const Hit& hit) const;
  void pin(BlockPlace place, QPointF spot);
  void select(std::optional<BlockPlace> place);
  void choose(BlockPlace place);
  void reveal(BlockPlace place);
  void frame();
  void pan(QPointF distance);
  void zoomAbout(QPointF spot, double factor);
  void moveToNearest(const std::function<bool(BlockPlace)>& isCandidate);
  void moveAlongEdge(bool forward);
  void moveSideways(int direction);
  void paintHeading(QPainter& painter, Side side) const;

  Theme& theme_;
  std::shared_ptr<const Scene> scene_;
  std::array<GraphMarks, 2> marks_;
  std::optional<BlockPlace> selected_;
  /// Of each side's origin, from the middle of its pane's top.
  std::array<QPointF, 2> offsets_;
  double zoom_ = 1;
  /// Until the user takes the view over, each scene is framed anew.
  bool automatic_ = true;
  bool beforeShown_ = true;
  QString message_;
  std::optional<QPointF> grip_;
  bool dragged_ = false;
};

} // namespace irstep::ui
