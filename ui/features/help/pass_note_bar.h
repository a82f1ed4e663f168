#pragma once

#include "ui/base/theme/theme.h"
#include "ui/session/view/selection.h"

#include <QWidget>

namespace irstep::ui {

/// Says what the selected pass does. Its height is fixed and it paints its own words, so that
/// stepping never lays the window out anew.
class PassNoteBar : public QWidget {
public:
  PassNoteBar(const Selection& selection, Theme& theme, QWidget* parent = nullptr);

protected:
  void paintEvent(QPaintEvent* event) override;

private:
  void describeStep();

  const Selection& selection_;
  Theme& theme_;
  QString pass_;
  bool isDoubt_ = false;
};

} // namespace irstep::ui
