#include "ui/session/run/edit_files.h"

#include "ui/session/input/document.h"

#include <QDir>

namespace irstep::ui {

QString EditFiles::add(const QByteArray& text) {
  if (!folder_ || !folder_->isValid())
    folder_.emplace(QDir::temp().filePath("irstep-XXXXXX"));
  if (!folder_->isValid())
    throw trace::Error(QObject::tr("Cannot make a folder for the edit: %1.")
                           .arg(folder_->errorString())
                           .toStdString());
  const QString name = QString("edit-%1").arg(paths_.size() + 1);
  writeFile(folder_->filePath(name), text);
  paths_[name] = folder_->filePath(name);
  return name;
}

Pipeline EditFiles::resolved(Pipeline pipeline) const {
  for (QString& argument : pipeline.arguments)
    if (const QString name = argument.section(':', 1);
        flagName(argument) == "replace" && paths_.contains(name))
      argument = argument.section(':', 0, 0) + ':' + paths_[name];
  return pipeline;
}

} // namespace irstep::ui
