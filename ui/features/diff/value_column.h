#pragma once

#include "ui/features/diff/sheet.h"

namespace irstep::ui {

/// What each line gave when its function was run, in a column right of the code.
class ValueColumn {
public:
  ValueColumn(Side pane, const Sheet& sheet, const Theme& theme)
      : pane_(pane), sheet_(sheet), theme_(theme) {}

  void fit(const QFont& font, int paneWidth);
  /// 0 while there are no values.
  [[nodiscard]] int width() const { return width_; }
  void paintBackground(QPainter& painter, const QRect& pane) const;
  /// `rect` is the whole line.
  void paint(QPainter& painter, int index, const QRect& rect) const;
  /// A line that stands for both sides gives both values, if they differ.
  [[nodiscard]] std::optional<LineValue> valueAt(int index) const;

private:
  Side pane_;
  const Sheet& sheet_;
  const Theme& theme_;
  QFont font_;
  int width_ = 0;
};

} // namespace irstep::ui
