#pragma once

#include "ui/base/theme/theme.h"

namespace irstep::ui {

/// Rich text for Markdown that someone else wrote. Raw HTML stays text, an image becomes its
/// address in words, and only links to the web stay links, so showing it loads nothing.
QString richTextOf(const QString& markdown, const QFont& font, const Theme& theme);

} // namespace irstep::ui
