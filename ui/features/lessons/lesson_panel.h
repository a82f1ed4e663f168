#pragma once

#include "ui/base/theme/theme.h"
#include "ui/features/lessons/player.h"

#include <QFrame>

class QLabel;
class QProgressBar;
class QPushButton;
class QScrollArea;
class QToolButton;
class QVBoxLayout;

namespace irstep::ui {

/// The page of the lesson that is being taken. It is hidden while there is none.
class LessonPanel : public QFrame {
  Q_OBJECT

public:
  LessonPanel(Player& player, Theme& theme, QWidget* parent = nullptr);

  /// In points above the usual size, as for the diff.
  void setZoom(int points);
  /// The width at which a line holds about fifty characters.
  [[nodiscard]] int readingWidth() const;

protected:
  void keyPressEvent(QKeyEvent* event) override;

private:
  QWidget* makeHeader();
  void showPage();
  void showControls();
  void showArrival();
  void scrollToNews();
  void addPrediction(QVBoxLayout& column, const Prediction& prediction);
  void addTask(QVBoxLayout& column, const Task& task);
  [[nodiscard]] QPushButton* makeChoice(std::size_t index);
  [[nodiscard]] QLabel* makeProse(const QString& markdown) const;
  [[nodiscard]] QLabel* makeHeading(const QString& text, Theme::Color color, qreal scale = 1) const;
  [[nodiscard]] QFont textFont() const;

  Player& player_;
  Theme& theme_;
  QLabel* title_;
  QToolButton* contents_;
  QToolButton* lists_;
  QProgressBar* progress_;
  QScrollArea* scroll_;
  QLabel* problems_;
  QPushButton* back_;
  QPushButton* next_;
  /// The first of what an answer or a run added to the page; null if nothing did.
  QWidget* news_ = nullptr;
  int zoom_ = 0;
};

} // namespace irstep::ui
