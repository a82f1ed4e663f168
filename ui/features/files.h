#pragma once

#include "ui/session/session.h"

class QMimeData;
class QSettings;

namespace irstep::ui {

/// Opening and saving, with their dialogs. Nothing here drops unsaved edits without asking.
class Files : public QObject {
  Q_OBJECT

public:
  Files(Session& session, QSettings& settings, QWidget& window);

  /// The latest first.
  [[nodiscard]] QStringList recent() const;
  void clearRecent();
  void remember(const QString& path);

  /// With no suffix, in the language of the last one.
  void newScratchpad(const QString& suffix = {});
  void openByDialog();
  void openDumpFolderByDialog();
  void openLessonByDialog();
  void openPath(const QString& path);
  /// A file or text, from the clipboard or a drop.
  static bool canOpen(const QMimeData& data);
  void openData(const QMimeData& data);
  void paste();
  void close();

  /// Each tells whether it saved.
  bool save();
  bool saveAs();
  void saveTrace(bool withSource = false);
  /// Asks where, offering that name.
  void saveBytes(const QString& name, const QByteArray& bytes, trace::FileKind kind);
  void reload();
  /// The input's name, with another ending.
  [[nodiscard]] QString nameWith(const QString& ending) const;
  /// Empty if the user cancels.
  [[nodiscard]] QString askWhereToSave(const QString& title, const QString& name,
                                       const QString& filter) const;

  /// Whether the document may now be replaced.
  bool settleEdits();

signals:
  /// The document may be replaced by it.
  void lessonChosen(const QString& path);
  void recentChanged();
  void said(const QString& message);

private:
  [[nodiscard]] QString folder() const;
  void rememberLanguage();
  bool saveTo(const QString& path);
  bool attempt(const std::function<void()>& action);

  Session& session_;
  QSettings& settings_;
  QWidget& window_;
};

} // namespace irstep::ui
