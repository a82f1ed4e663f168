#pragma once

#include <QStringList>

#include <optional>

/// compile_commands.json is someone else's data. Only flags known to do no harm are taken from it.
namespace irstep::ui {

constexpr qint64 maxDatabaseMegabytes = 120;

/// What clang is given besides the file.
struct ClangFlags {
  /// As a shell would split it.
  QString text = "-O2";
  /// Where relative paths start; empty for the file's folder.
  QString directory;
  /// The compile_commands.json that they came from, if any.
  QString database;
  /// Its flags that wait for the user's leave.
  QStringList withheld;
  /// Files that the user allowed the code to read, though they are no headers.
  QStringList allowedFiles;
};

/// The flags of a compiler's command for `file`, without those about outputs.
ClangFlags flagsOfCommand(const QStringList& words, const QString& directory, const QString& file);

/// None if it has no entry for the file. Throws `trace::Error` if it cannot be read.
std::optional<ClangFlags> readDatabase(const QString& database, const QString& file);

/// Those in the file's folder, its parents and their `build*` folders, the nearest first.
QStringList databasesNear(const QString& file);

} // namespace irstep::ui
