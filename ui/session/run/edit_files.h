#pragma once

#include "ui/session/pipeline/pipeline.h"

#include <QHash>
#include <QTemporaryDir>

namespace irstep::ui {

/// The text of edits, under the short names that a command shows: `--replace=12:edit-1`.
class EditFiles {
public:
  /// Gives the name. Throws `trace::Error`.
  QString add(const QByteArray& text);
  /// With the paths of the files in place of their names. Other paths are the user's, and stay.
  [[nodiscard]] Pipeline resolved(Pipeline pipeline) const;

private:
  std::optional<QTemporaryDir> folder_;
  QHash<QString, QString> paths_;
};

} // namespace irstep::ui
