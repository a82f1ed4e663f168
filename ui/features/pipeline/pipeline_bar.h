#pragma once

#include "ui/features/pipeline/pickers.h"

#include <QFrame>

class QLineEdit;
class QMenu;
class QPushButton;

namespace irstep::ui {

/// The command, the ways to fill it in, and Run.
class PipelineBar : public QFrame {
  Q_OBJECT

public:
  PipelineBar(Session& session, Pickers& pickers, Theme& theme, QWidget* parent = nullptr);

  void run();
  void focusCommand();
  void showSuggestions();
  void pickTarget();
  void pickCpu();
  void copyStockCommand();

signals:
  void openRequested();
  void runStarted();
  /// For the status bar.
  void said(const QString& message);

private:
  /// Reports what is wrong with the text, if it is no pipeline.
  std::optional<Pipeline> typed();
  /// A scratchpad runs unasked, so what was typed here must be run or taken back.
  void commit();
  void popUp(QWidget& anchor, void (PipelineBar::*fill)(QMenu&));
  void fillSuggestions(QMenu& menu);
  void fillModules(QMenu& menu);
  void updateButtons();

  Session& session_;
  Pickers& pickers_;
  Theme& theme_;
  QLineEdit* command_;
  QPushButton* module_;
  QPushButton* target_;
  QPushButton* cpu_;
  QPushButton* run_;
};

} // namespace irstep::ui
