#include "ui/input/document.h"

#include "ui/compile/dialect.h"

#include <QFileInfo>
#include <QSaveFile>

namespace irstep::ui {
namespace {

bool isBitcode(const QByteArray& bytes) {
  return bytes.startsWith("BC\xC0\xDE") || bytes.startsWith("\xDE\xC0\x17\x0B");
}

[[noreturn]] void fail(const QString& sentence, const QString& path, const QString& cause) {
  throw trace::Error(sentence.arg(path, cause).toStdString());
}

} // namespace

trace::InputFormat Source::format() const {
  if (isBitcode(bytes))
    return trace::InputFormat::Bitcode;
  if (!dialectOfName(name).isEmpty())
    return trace::InputFormat::Ir;
  const bool yaml =
      (bytes.left(6).contains("---") || bytes.contains("\n---")) && bytes.contains("\nname:");
  return yaml || name.endsWith(".mir", Qt::CaseInsensitive) ? trace::InputFormat::Mir
                                                            : trace::InputFormat::Ir;
}

QString Source::text() const {
  return isBitcode(bytes) ? QString() : QString(QStringDecoder(QStringDecoder::Utf8)(bytes));
}

Source readSource(const QString& path) {
  const QString sentence = QObject::tr("Cannot open %1: %2.");
  const QFileInfo info(path);
  if (info.exists() && !info.isFile())
    fail(sentence, path,
         info.isDir() ? QObject::tr("it is a folder") : QObject::tr("it is not a regular file"));
  if (info.size() > maxInputMegabytes << 20)
    fail(sentence, path,
         QObject::tr("it is larger than the limit of %1 MB").arg(maxInputMegabytes));
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly))
    fail(sentence, path, file.errorString());
  return {info.fileName(), info.absoluteFilePath(), file.readAll()};
}

void writeAtomically(const QString& path, const QByteArray& bytes) {
  QSaveFile file(path);
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.commit())
    fail(QObject::tr("Cannot save %1: %2."), path, file.errorString());
}

Document::Document(QObject* parent) : QObject(parent) {
  // A writer empties the file first, or moves another into its place.
  settle_.setSingleShot(true);
  settle_.setInterval(150);
  connect(&settle_, &QTimer::timeout, this, &Document::checkFile);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, this, [this] { settle_.start(); });
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
    if (watcher_.files().isEmpty() && !settle_.isActive())
      settle_.start();
  });
}

void Document::reset(Source source) {
  source_ = std::move(source);
  saved_ = source_.bytes;
  inConflict_ = false;
  watch();
  emit replaced();
  emit statusChanged();
}

void Document::edit(QByteArray bytes) {
  source_.bytes = std::move(bytes);
  emit statusChanged();
}

void Document::saveAs(const QString& path) {
  writeAtomically(path, source_.bytes);
  source_.name = QFileInfo(path).fileName();
  source_.path = QFileInfo(path).absoluteFilePath();
  saved_ = source_.bytes;
  inConflict_ = false;
  watch();
  emit statusChanged();
}

void Document::reload() {
  reset(readSource(source_.path));
  emit reloaded();
}

void Document::watch() {
  if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
    watcher_.removePaths(watched);
  if (!source_.path.isEmpty())
    watcher_.addPaths({source_.path, QFileInfo(source_.path).path()});
}

void Document::checkFile() {
  if (source_.path.isEmpty())
    return;
  watch();
  Source onDisk;
  try {
    onDisk = readSource(source_.path);
  } catch (const trace::Error&) {
    return; // The text stays, and the folder's watch tells when the file is back.
  }
  if (onDisk.bytes == saved_)
    return;
  if (isModified() && onDisk.bytes != source_.bytes) {
    saved_ = onDisk.bytes;
    inConflict_ = true;
    emit conflictFound();
    return;
  }
  reset(std::move(onDisk));
  emit reloaded();
}

} // namespace irstep::ui
