#pragma once

#include "ui/session/lessons/lesson.h"
#include "ui/session/view/selection.h"

#include <QTemporaryDir>
#include <QVariant>

#include <deque>

class QSettings;

namespace irstep::ui {

class Session;
class Workbench;

/// Moves the window as a lesson's cues say, and puts back what it borrowed when the lesson ends.
class Director : public QObject {
  Q_OBJECT

public:
  Director(Session& session, Workbench& workbench, QSettings& settings);

  /// Opens the input in place of the document. False if the user keeps their unsaved bank rules,
  /// for which the lesson would put a file of its own in the pane.
  bool begin(const Lesson& lesson);
  void end();

  /// Drops what is left of the cue before.
  void follow(const Cue& cue);
  [[nodiscard]] bool isBusy() const { return !moves_.empty(); }
  /// What the last cue names and the window lacks, as plain text.
  [[nodiscard]] const QStringList& problems() const { return problems_; }

  /// They take the panel's room, and their counts tell what a pass will do.
  void setListsShown(bool shown);
  [[nodiscard]] bool areListsShown() const;

signals:
  /// The window is where the cue says, or as near as it gets.
  void arrived();

private:
  void advance();
  void run();
  void goToStep();
  void switchRulesOff();
  void select();
  void selectLine(Side side, const QString& text);
  void showViews();
  void borrowRules();
  void keepUsersRuleFile();

  Session& session_;
  Workbench& bench_;
  QSettings& settings_;
  Cue cue_;
  /// Each waits until the window has caught up with the one before.
  std::deque<void (Director::*)()> moves_;
  QTimer pace_;
  QStringList problems_;
  /// Set between `begin` and `end`.
  std::optional<bool> hadPanes_;
  /// Outlasts the lesson, since the command on show may name the file in it.
  std::optional<QTemporaryDir> scratch_;
  bool borrowsRules_ = false;
  QVariant usersRuleFile_;
};

} // namespace irstep::ui
