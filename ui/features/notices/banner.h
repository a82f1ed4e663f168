#pragma once

#include "ui/base/theme/theme.h"
#include "ui/session/run/notice.h"

#include <QFrame>

class QHBoxLayout;
class QLabel;

namespace irstep::ui {

/// A notice across the window, with a button for each remedy. It is hidden while there is none.
class Banner : public QFrame {
  Q_OBJECT

public:
  explicit Banner(Theme& theme, QWidget* parent = nullptr);

  void setNotice(const Notice& notice);
  [[nodiscard]] QString text() const;

signals:
  void commandChosen(const QString& command);

private:
  Theme& theme_;
  QLabel* icon_;
  QLabel* text_;
  QLabel* detail_;
  QHBoxLayout* buttons_;
};

} // namespace irstep::ui
