#pragma once

#include "core/trace/model.h"

#include <QString>

namespace irstep::ui {

/// Whether some line starts as the banner of a dump does.
bool isLog(QByteArrayView bytes);
/// The same, of the start of a file: a build can print much before its first dump.
bool isLogFile(const QString& path);

/// What the log leaves open about a step of an imported trace; empty if nothing.
QString caveatOf(const trace::Step& step);

} // namespace irstep::ui
