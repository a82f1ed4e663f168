#pragma once

#include "ui/base/theme/theme.h"

#include <unordered_map>

namespace irstep::ui {

/// An icon in the margin, and the plain text that hovering over the line shows.
struct LineMark {
  QString icon;
  Theme::Color color = Theme::Color::Muted;
  QString text;
};

/// By index into `Snapshot::lines`.
using LineMarks = std::unordered_map<std::uint32_t, LineMark>;

/// What a line gave when its function was run. All of it is plain text.
struct LineValue {
  QString text;
  /// Such as `×4`.
  QString count;
  QString hover;
  bool isFirstDifference = false;

  bool operator==(const LineValue&) const = default;
};

/// By index into `Snapshot::lines`.
using LineValues = std::unordered_map<std::uint32_t, LineValue>;

} // namespace irstep::ui
