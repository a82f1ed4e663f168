#include "ui/session/input/log_text.h"

#include "core/import/importer.h"
#include "core/import/recognition.h"
#include "core/text/encoding.h"
#include "ui/base/text.h"

#include <QFileInfo>

namespace irstep::ui {

bool isLog(QByteArrayView bytes) {
  return import::isLog({bytes.begin(), bytes.end()});
}

bool isLogFile(const QString& path, bool evenOneDump) {
  constexpr qint64 searched = qint64(8) << 20;
  if (QFileInfo(path).isDir())
    return true;
  QFile file(path);
  if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly))
    return false;
  const QByteArray start = file.read(searched);
  text::TextDecoder decoder;
  const bool isTooLargeToRun = std::uint64_t(file.size()) > text::maxInputMegabytes << 20;
  return import::isLog(decoder.decode({start.begin(), start.end()}, true),
                       evenOneDump || isTooLargeToRun);
}

QString caveatOf(const trace::Step& step) {
  const QString detail = toQString(step.detail);
  if (!step.doubt.empty())
    return toQString(step.doubt);
  if (step.pass == import::firstDumpPass)
    return QObject::tr("The log first shows this code here%1. No pass made it.")
        .arg(detail.isEmpty() ? detail : ", " + detail);
  if (step.scope == trace::Scope::Loop || detail.isEmpty())
    return {};
  return QObject::tr("From the log: %1.").arg(detail);
}

} // namespace irstep::ui
