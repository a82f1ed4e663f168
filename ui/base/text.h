#pragma once

#include <QFile>
#include <QJsonDocument>

#include <string_view>

namespace irstep::ui {

inline QString tr(const char* text) {
  return QObject::tr(text);
}

inline QString toQString(std::string_view text) {
  return QString::fromUtf8(text.data(), qsizetype(text.size()));
}

/// For a tooltip, which would otherwise take text with angle brackets for markup.
inline QString plainTooltip(const QString& text) {
  constexpr int longest = 2000;
  const QString shown = text.size() > longest ? text.left(longest) + u'…' : text;
  return QString("<div style='white-space:%1'>%2</div>")
      .arg(shown.size() > 100 ? "pre-wrap" : "pre", shown.toHtmlEscaped());
}

/// One of `resources/`, such as `:/examples/index.json`.
inline QJsonDocument jsonResource(const QString& path) {
  QFile file(path);
  file.open(QIODevice::ReadOnly);
  return QJsonDocument::fromJson(file.readAll());
}

} // namespace irstep::ui
