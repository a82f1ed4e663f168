#pragma once

#include "ui/base/theme/theme.h"
#include "ui/features/compare/detours.h"

#include <QDialog>

class QLabel;
class QPushButton;

namespace irstep::ui {

class CodeEditor;

/// Edits a function after a step. It stays open until the recorder takes the text, and whatever
/// was typed comes back when the same code is edited again.
class EditDialog : public QDialog {
  Q_OBJECT

public:
  EditDialog(Session& session, Detours& detours, Theme& theme, QWidget* parent);

  /// At the selected place.
  void start();
  void done(int result) override;

private:
  void submit();
  void showRefusal(const QString& reason, int line, int column);
  void setText(const QByteArray& text);
  [[nodiscard]] QByteArray text() const;

  Session& session_;
  Detours& detours_;
  Position position_;
  QByteArray original_;
  /// By the code that they started from.
  QHash<QByteArray, QByteArray> drafts_;
  QLabel* heading_;
  QLabel* hint_;
  CodeEditor* editor_;
  QLabel* problem_;
  QPushButton* revert_;
  QPushButton* submit_;
};

} // namespace irstep::ui
