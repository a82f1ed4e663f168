#pragma once

#include "ui/session/input/document.h"

#include <QTemporaryDir>

class QSettings;
class QWidget;

namespace irstep::ui {

/// The file of the user's bank rules: one that they chose, or else one beside the settings. Each
/// function that could lose rows asks first, and is false if it was cancelled or failed.
class RuleFile : public QObject {
  Q_OBJECT

public:
  RuleFile(QSettings& settings, QWidget& window);

  [[nodiscard]] Document& document() { return document_; }
  [[nodiscard]] QString path() const { return document_.source().path; }

  /// The file that was last in use.
  void restore();
  bool open(const QString& path);
  void openByDialog();
  bool save();
  void saveAs();
  bool settleEdits();
  /// For a lesson: a scratch file stands in for the user's, and is never remembered.
  void setPractice(bool on);

signals:
  void failed(const QString& message);

private:
  bool saveTo(const QString& path);
  [[nodiscard]] QString defaultPath() const;
  [[nodiscard]] bool isPractice() const;

  QSettings& settings_;
  QWidget& window_;
  Document document_;
  /// Outlasts the lesson, since the command on show may name the file in it.
  std::optional<QTemporaryDir> scratch_;
};

} // namespace irstep::ui
