#pragma once

#include "ui/features/files.h"
#include "ui/features/pipeline/pickers.h"

#include <QMainWindow>

class QSplitter;
class QStackedWidget;

namespace irstep::ui {

class Banner;
class Menus;
class PipelineBar;
class Player;
class StartPage;
class Workbench;

/// Puts the parts together.
class MainWindow : public QMainWindow {
  Q_OBJECT

public:
  /// `recorder` is the path of irstep-cli.
  MainWindow(const QString& recorder, Theme& theme, QSettings& settings);
  ~MainWindow() override;

  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] Workbench& workbench() const { return *workbench_; }
  [[nodiscard]] Player& player() const { return *player_; }
  /// Nothing runs, and all that is shown has caught up with the selection.
  [[nodiscard]] bool isSettled() const;

protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

private:
  void connectParts();
  void addLessonPanel(Theme& theme);
  void showDocument();
  void showQuestion();
  void apply(Remedy remedy);

  QSettings& settings_;
  Session session_;
  Files files_;
  Pickers pickers_;
  PipelineBar* bar_;
  Banner* question_;
  Banner* outcome_;
  QStackedWidget* pages_;
  StartPage* start_;
  Workbench* workbench_;
  Player* player_;
  /// The lesson, if there is one, and the workbench.
  QSplitter* desk_;
  Menus* menus_ = nullptr;
  /// What `question_` last asked, so that a dismissed question stays dismissed.
  QString asked_;
};

} // namespace irstep::ui
