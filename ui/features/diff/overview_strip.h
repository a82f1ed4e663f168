#pragma once

#include "ui/features/diff/sheet.h"

#include <QScrollBar>

namespace irstep::ui {

/// The scroll bar of both panes, with a mark for each change.
class OverviewStrip : public QScrollBar {
public:
  explicit OverviewStrip(Theme& theme, QWidget* parent = nullptr);

  void setChanges(const Sheet& sheet);

protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

private:
  struct Run {
    int begin;
    int end;
    diff::Change change;
  };

  [[nodiscard]] qreal pixelsPerSlot() const;
  [[nodiscard]] QRectF thumb() const;

  Theme& theme_;
  std::vector<Run> runs_;
  /// How far below the top of the view the user took hold, in slots.
  qreal grip_ = 0;
};

} // namespace irstep::ui
