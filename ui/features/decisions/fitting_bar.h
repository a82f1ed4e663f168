#pragma once

#include <QBoxLayout>
#include <QEvent>
#include <QFrame>

#include <functional>

namespace irstep::ui {

/// A row of controls that takes a brief form where the full one would be cut off.
class FittingBar : public QFrame {
public:
  /// `dress` puts the controls into the one form or the other.
  explicit FittingBar(std::function<void(bool isBrief)> dress)
      : dress_(std::move(dress)), row_(new QHBoxLayout(this)) {
    setProperty("role", "bar");
    setProperty("compact", true);
  }

  void add(QWidget* control, int stretch = 0) {
    row_->addWidget(control, stretch);
    control->installEventFilter(this);
  }

  /// To be called when a control's text has changed.
  void fit() {
    setMinimumWidth(widthOf(true));
    if (widthOf(false) > width())
      dress_(true);
  }

protected:
  bool event(QEvent* event) override {
    if (event->type() == QEvent::Resize || event->type() == QEvent::Show)
      fit();
    return QFrame::event(event);
  }

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (isVisible() &&
        (event->type() == QEvent::ShowToParent || event->type() == QEvent::HideToParent))
      fit();
    return false;
  }

private:
  int widthOf(bool isBrief) {
    dress_(isBrief);
    for (int index = 0; index < row_->count(); ++index)
      row_->itemAt(index)->widget()->updateGeometry();
    return row_->minimumSize().width();
  }

  std::function<void(bool isBrief)> dress_;
  QHBoxLayout* row_;
};

} // namespace irstep::ui
