#include "ui/logs/log_text.h"

#include "core/import/importer.h"
#include "ui/session/notice.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace irstep::ui {

bool isLog(QByteArrayView bytes) {
  // A test of LLVM's can have a banner in a CHECK line, and a program in a string.
  static const QRegularExpression lead(R"(^(\x{FEFF}|\x1b\[[0-9;]*[A-Za-z]|.*\r)*([;#] )?$)");
  const std::string_view text(bytes.data(), bytes.size());
  constexpr std::string_view banner = "*** IR Dump ";
  for (std::size_t at = text.find(banner); at != std::string_view::npos;
       at = text.find(banner, text.find('\n', at))) {
    const std::size_t start = text.rfind('\n', at) + 1;
    if (at - start < 400 && lead.match(toQString(text.substr(start, at - start))).hasMatch())
      return true;
  }
  return false;
}

bool isLogFile(const QString& path) {
  constexpr qint64 searched = qint64(8) << 20;
  QFile file(path);
  if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly))
    return false;
  return isLog(file.read(searched));
}

QString caveatOf(const trace::Step& step) {
  const QString detail = toQString(step.detail);
  if (step.pass == import::unattributedPass)
    return QObject::tr("The log does not tell which pass made this change. It was made %1.")
        .arg(detail);
  if (step.pass == import::firstDumpPass)
    return QObject::tr("The log first shows this code here%1. No pass made it.")
        .arg(detail.isEmpty() ? detail : ", " + detail);
  if (step.scope == trace::Scope::Loop || detail.isEmpty())
    return {};
  return QObject::tr("From the log: %1.").arg(detail);
}

} // namespace irstep::ui
