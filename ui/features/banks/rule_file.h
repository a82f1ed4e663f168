#pragma once

#include "ui/session/input/document.h"

class QSettings;
class QWidget;

namespace irstep::ui {

/// The file of the user's bank rules: one that they chose, or else one beside the settings. Each
/// function that could lose rows asks first, and is false if it was cancelled or failed.
class RuleFile : public QObject {
  Q_OBJECT

public:
  /// The key under which the settings hold the file that was last in use.
  static constexpr const char* setting = "bankRules/file";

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

signals:
  void failed(const QString& message);

private:
  bool saveTo(const QString& path);
  [[nodiscard]] QString defaultPath() const;

  QSettings& settings_;
  QWidget& window_;
  Document document_;
};

} // namespace irstep::ui
