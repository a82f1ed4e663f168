#pragma once

#include "ui/session/decisions/experiment.h"

#include <QFrame>

class QLabel;
class QPushButton;

namespace irstep::ui {

/// Stands above the panes for as long as they show an experiment, and has the way out.
class ExperimentBar : public QFrame {
public:
  ExperimentBar(Experiment& experiment, Theme& theme, QWidget* parent = nullptr);

private:
  void refresh();
  [[nodiscard]] QString warning() const;

  Experiment& experiment_;
  QLabel* title_;
  QLabel* text_;
  QLabel* warning_;
  QPushButton* previous_;
  QPushButton* next_;
  QPushButton* runWhole_;
};

} // namespace irstep::ui
