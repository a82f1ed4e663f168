#pragma once

#include "ui/base/theme/theme.h"
#include "ui/features/start/examples.h"

#include <QScrollArea>

class QLabel;
class QPushButton;
class QVBoxLayout;

namespace irstep::ui {

/// What the window shows while nothing is open.
class StartPage : public QScrollArea {
  Q_OBJECT

public:
  explicit StartPage(Theme& theme, QWidget* parent = nullptr);

  void setRecentFiles(const QStringList& paths);
  void setFinishedLessons(const QStringList& paths);

signals:
  void openRequested();
  void newRequested();
  void pasteRequested();
  void fileChosen(const QString& path);
  void exampleChosen(const Example& example);

private:
  QLayout* makeButtons(Theme& theme);
  QLayout* makeLessons();
  QLayout* makeCards(Theme& theme);

  Theme& theme_;
  std::vector<QPushButton*> lessons_;
  QLabel* recentHeading_;
  QVBoxLayout* recent_;
};

} // namespace irstep::ui
