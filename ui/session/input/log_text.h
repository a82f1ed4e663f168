#pragma once

#include "core/trace/model.h"

#include <QString>

namespace irstep::ui {

/// Whether the decoded text is to be imported, and not run.
bool isLog(QByteArrayView bytes);
/// The same, of the start of a file: a build can print much before its first dump. A folder can
/// only be the dumps of a run, and the importer says so if it is not.
bool isLogFile(const QString& path, bool evenOneDump = false);

/// What the log leaves open about a step of an imported trace; empty if nothing.
QString caveatOf(const trace::Step& step);

} // namespace irstep::ui
