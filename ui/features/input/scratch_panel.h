#pragma once

#include "ui/features/input/input_pane.h"
#include "ui/session/session.h"

namespace irstep::ui {

/// Holds the input beside the diff while that is a scratchpad, and says how its last edit fared.
class ScratchPanel : public QWidget {
public:
  /// `home` has the input at other times.
  ScratchPanel(Session& session, InputPane& input, QWidget& home);

private:
  void placeInput();
  void showSlip();

  Session& session_;
  InputPane& input_;
  QWidget& home_;
  QLabel* status_;
};

} // namespace irstep::ui
