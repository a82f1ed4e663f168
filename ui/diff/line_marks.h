#pragma once

#include "ui/theme/theme.h"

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

} // namespace irstep::ui
