#pragma once

#include "ui/session/session.h"

#include <QElapsedTimer>
#include <QStatusBar>

class QLabel;
class QProgressBar;

namespace irstep::ui {

/// How far a run has got, or what it came to.
class StatusBar : public QStatusBar {
  Q_OBJECT

public:
  explicit StatusBar(Session& session, QWidget* parent = nullptr);

private:
  void refresh();
  [[nodiscard]] QString progress() const;
  [[nodiscard]] QString summary() const;

  Session& session_;
  QLabel* text_;
  QLabel* version_;
  QProgressBar* bar_;
  QTimer tick_;
  QElapsedTimer sinceNews_;
  bool hasNews_ = false;
};

} // namespace irstep::ui
