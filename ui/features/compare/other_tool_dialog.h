#pragma once

#include "ui/features/compare/other_tool.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;
class QSettings;

namespace irstep::ui {

class Session;

/// Asks which program is to run the session's command, and stays until that has given a trace.
class OtherToolDialog : public QDialog {
  Q_OBJECT

public:
  OtherToolDialog(Session& session, QSettings& settings, QWidget* parent);

  void reject() override;

signals:
  /// `compare` is false if the trace is to be shown alone.
  void imported(const Recorded& recorded, const QString& program, bool compare);

private:
  void run(bool compare);
  void finish(const Recorded& recorded, const QString& error);
  void showState(const QString& error = {});

  Session& session_;
  QSettings& settings_;
  QString settingsKey_;
  OtherTool tool_;
  bool compare_ = true;
  bool isTrusted_ = false;
  QComboBox* program_;
  QPlainTextEdit* error_;
  QProgressBar* progress_;
  QPushButton* trustButton_ = nullptr;
  QPushButton* compareButton_ = nullptr;
  QPushButton* showButton_ = nullptr;
  QPushButton* cancelButton_ = nullptr;
};

} // namespace irstep::ui
