#include "ui/session/input/document.h"

#include "core/text/encoding.h"
#include "ui/session/input/dialect.h"

#include <QFileInfo>

namespace irstep::ui {
namespace {

bool isBitcode(const QByteArray& bytes) {
  return bytes.startsWith("BC\xC0\xDE") || bytes.startsWith("\xDE\xC0\x17\x0B");
}

std::pair<QDateTime, qint64> stampOf(const QFileInfo& file) {
  return {file.metadataChangeTime(), file.size()};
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

bool Source::isOnDisk() const {
  return !path.isEmpty() && stamp.first.isValid() && stamp == stampOf(QFileInfo(path)) &&
         (bytes.isSharedWith(onDisk) || bytes == onDisk);
}

QString Source::text() const {
  return isBitcode(bytes) ? QString() : QString::fromUtf8(bytes);
}

Source sourceOfBytes(QString name, QString path, std::string_view bytes) {
  text::TextDecoder decoder;
  const std::string_view text = decoder.decode(bytes, true);
  return {std::move(name), std::move(path), QByteArray(text.data(), qsizetype(text.size())),
          decoder.encoding()};
}

Source readSource(const QString& path) {
  const QString sentence = QObject::tr("Cannot open %1: %2.");
  const QFileInfo info(path);
  if (info.exists() && !info.isFile())
    fail(sentence, path,
         info.isDir() ? QObject::tr("it is a folder") : QObject::tr("it is not a regular file"));
  if (std::uint64_t(info.size()) > text::maxInputMegabytes << 20)
    fail(sentence, path,
         QObject::tr("it is larger than the limit of %1 MB").arg(text::maxInputMegabytes));
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly))
    fail(sentence, path, file.errorString());
  const auto stamp = stampOf(info);
  const QByteArray bytes = file.readAll();
  Source source =
      sourceOfBytes(info.fileName(), info.absoluteFilePath(), {bytes.begin(), bytes.end()});
  source.onDisk = source.bytes;
  source.stamp = stamp;
  return source;
}

void writeFile(const QString& path, const QByteArray& bytes, trace::FileKind kind) {
  trace::Destination(QFile::encodeName(path).toStdString(), kind)
      .commit({bytes.begin(), bytes.end()});
}

Document::Document(QObject* parent) : QObject(parent) {
  // A writer empties the file first, or moves another into its place.
  settle_.setSingleShot(true);
  settle_.setInterval(40);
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
  constexpr qsizetype longestKey = 4;
  const bool isWhole = QByteArrayView(source_.bytes).trimmed().isEmpty() &&
                       QByteArrayView(bytes).trimmed().size() > longestKey;
  source_.bytes = std::move(bytes);
  emit statusChanged();
  emit edited(isWhole);
}

void Document::rename(const QString& name) {
  source_.name = name;
  emit statusChanged();
}

void Document::saveAs(const QString& path) {
  writeFile(path,
            QByteArray::fromStdString(
                text::fromUtf8({source_.bytes.cbegin(), source_.bytes.cend()}, source_.encoding)),
            trace::FileKind::Text);
  if (source_.path != QFileInfo(path).absoluteFilePath())
    source_.name = QFileInfo(path).fileName();
  source_.path = QFileInfo(path).absoluteFilePath();
  source_.stamp = stampOf(QFileInfo(path));
  saved_ = source_.onDisk = source_.bytes;
  inConflict_ = false;
  watch();
  emit statusChanged();
}

void Document::reload() {
  takeVersion(readSource(source_.path));
}

void Document::takeVersion(Source source) {
  source.name = source_.name;
  reset(std::move(source));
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
  source_.onDisk = onDisk.bytes;
  source_.stamp = onDisk.stamp;
  if (onDisk.bytes == saved_)
    return;
  if (isModified() && onDisk.bytes != source_.bytes) {
    saved_ = onDisk.bytes;
    inConflict_ = true;
    emit conflictFound();
    return;
  }
  takeVersion(std::move(onDisk));
}

} // namespace irstep::ui
