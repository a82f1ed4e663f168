#pragma once

#include "core/trace/destination.h"
#include "core/trace/model.h"

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QTimer>

namespace irstep::ui {

/// An input as it is at one moment.
struct Source {
  /// A file name without a folder.
  QString name;
  /// Empty for an example, pasted text or the input that a trace holds.
  QString path;
  /// Bitcode, or text in UTF-8 with no byte order mark.
  QByteArray bytes;
  /// How the file is encoded: see `text::TextDecoder`.
  std::string encoding;
  /// What the file held when it was last read or saved, and its time of change and size then.
  QByteArray onDisk;
  std::pair<QDateTime, qint64> stamp;

  /// The name of its file if it has one. A scratchpad's `name` follows its language.
  [[nodiscard]] QString title() const { return path.isEmpty() ? name : path.section('/', -1); }
  /// By the content, or else by the name. Source code counts as the IR that it becomes.
  [[nodiscard]] trace::InputFormat format() const;
  /// Whether the file holds these bytes. It is not read.
  [[nodiscard]] bool isOnDisk() const;
  /// Empty for bitcode.
  [[nodiscard]] QString text() const;
};

/// Decodes the bytes of a file.
Source sourceOfBytes(QString name, QString path, std::string_view bytes);

/// Throws `trace::Error` with a sentence that names the cause.
Source readSource(const QString& path);

/// Through a `trace::Destination`, so it throws `trace::Error`.
void writeFile(const QString& path, const QByteArray& bytes,
               trace::FileKind kind = trace::FileKind::Scratch);

/// The input that the user edits. It follows its file for as long as it has no unsaved edits.
class Document : public QObject {
  Q_OBJECT

public:
  explicit Document(QObject* parent = nullptr);

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] bool isOpen() const { return !source_.name.isEmpty(); }
  [[nodiscard]] bool isModified() const { return source_.bytes != saved_; }
  /// The file changed while there were unsaved edits.
  [[nodiscard]] bool isInConflict() const { return inConflict_; }

  void reset(Source source);
  void edit(QByteArray bytes);
  /// The name tells the language. The file stays the same.
  void rename(const QString& name);
  /// Both throw `trace::Error`.
  void saveAs(const QString& path);
  void reload();

signals:
  /// The bytes changed, and not through `edit`.
  void replaced();
  /// After `replaced`, if the new bytes are a later version of the same file.
  void reloaded();
  /// `isWhole` if a text came at once into an empty document, as when it is pasted over all.
  void edited(bool isWhole);
  void conflictFound();
  /// The name or `isModified` may differ.
  void statusChanged();

private:
  void watch();
  void takeVersion(Source source);
  void checkFile();

  Source source_;
  QByteArray saved_;
  bool inConflict_ = false;
  QFileSystemWatcher watcher_;
  QTimer settle_;
};

} // namespace irstep::ui
