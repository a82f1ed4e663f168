#pragma once

#include "ui/base/theme/theme.h"
#include "ui/features/banks/rule_file.h"
#include "ui/session/session.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;

namespace irstep::ui {

class RuleEditor;

/// Runs the session's command with our two bank passes in place of LLVM's, and goes to the second.
void runWithOurBanks(Session& session, Pipeline pipeline);

/// The user's bank rules in an editor, beside the built-in ones.
class RulesPane : public QWidget {
  Q_OBJECT

public:
  RulesPane(Session& session, Theme& theme, QSettings& settings, QWidget* parent = nullptr);

  [[nodiscard]] RuleFile& file() { return file_; }
  [[nodiscard]] bool isBusy() const { return check_.isBusy(); }

  /// Appends the row, unless it is there, and selects it.
  void addRow(const QString& row);
  /// `place` is a file and a line, as in `integer.rules:12`.
  void showRow(const QString& place);
  /// Saves the rows and, if the recorder accepts them, runs with them.
  void apply();

protected:
  void showEvent(QShowEvent* event) override;

private:
  QWidget* makeHeader();
  QWidget* makeReference();
  void ensureOpen();
  void load();
  void showStatus();
  void say(const QString& text, bool isError = false);
  void finishCheck(const Recorded& recorded, const QString& problem);
  void finishRun();
  bool markError(const QString& message);
  void findInReference(bool onward);

  Session& session_;
  RuleFile file_;
  RuleEditor* editor_;
  RuleEditor* reference_;
  QLabel* name_;
  QLabel* status_;
  QComboBox* builtIn_;
  QLineEdit* wanted_;
  Recording check_;
  bool loading_ = false;
};

} // namespace irstep::ui
