#pragma once

#include "ui/base/theme/theme.h"

/// Pieces of rich text for the pages in the panes. Whoever passes `html` has escaped it.
namespace irstep::ui::markup {

inline QString tinted(const QString& html, Theme::Color color, const Theme& theme) {
  return QString("<span style='color:%1'>%2</span>").arg(theme.color(color).name(), html);
}

inline QString link(const QString& target, const QString& html, const Theme& theme) {
  return QString("<a href=\"%1\" style='text-decoration:none; color:%2'>%3</a>")
      .arg(target.toHtmlEscaped(), theme.color(Theme::Color::Accent).name(), html);
}

inline QString code(const QString& html, const Theme& theme) {
  return QString("<span style=\"font-family:'%1'; font-size:9pt\">%2</span>")
      .arg(theme.codeFont().family(), html);
}

inline QString paragraph(const QString& html, int above = 4) {
  return QString("<p style='margin-top:%1px; margin-bottom:0'>").arg(above) + html + "</p>";
}

inline QString heading(const QString& html, int above = 8) {
  return paragraph("<b>" + html + "</b>", above);
}

} // namespace irstep::ui::markup
