#pragma once

#include <QFrame>

namespace irstep::ui {

/// A bar whose buttons give up their words, the last first, before anything in it is clipped.
class ToolStrip : public QFrame {
public:
  explicit ToolStrip(QLayout* layout);

protected:
  bool event(QEvent* event) override;

private:
  void fitWords();
};

} // namespace irstep::ui
