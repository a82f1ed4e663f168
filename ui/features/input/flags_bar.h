#pragma once

#include "ui/base/theme/theme.h"
#include "ui/session/session.h"

#include <QFrame>

class QComboBox;
class QLineEdit;
class QPushButton;

namespace irstep::ui {

/// clang's flags, above the text of a source file, and the language of a scratchpad. It hides for
/// any other input.
class FlagsBar : public QFrame {
  Q_OBJECT

public:
  FlagsBar(Session& session, Theme& theme, QWidget* parent = nullptr);

  void focusFlags();
  void chooseDatabase();
  void showIr();

signals:
  void runWanted();
  void saveIrWanted();

private:
  void showFlags();

  Session& session_;
  Theme& theme_;
  QComboBox* languages_;
  QLineEdit* flags_;
  QPushButton* origin_;
};

} // namespace irstep::ui
