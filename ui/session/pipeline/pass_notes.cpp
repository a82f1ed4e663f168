#include "ui/session/pipeline/pass_notes.h"

#include "ui/base/text.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>

namespace irstep::ui {
namespace {

QHash<QString, QString> readNotes() {
  QHash<QString, QString> notes;
  for (const QFileInfo& file : QDir(":/passes").entryInfoList()) {
    const QJsonObject rows = jsonResource(file.filePath()).object();
    for (const QString& names : rows.keys())
      for (const QString& name : names.split(", "))
        notes.insert(name, rows[names].toString());
  }
  return notes;
}

} // namespace

QString noteOnPass(const QString& pass) {
  static const QHash<QString, QString> notes = readNotes();
  return notes.value(pass);
}

} // namespace irstep::ui
