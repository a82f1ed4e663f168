#pragma once

#include "ui/base/text.h"

#include <QHelpEvent>
#include <QLabel>
#include <QPainter>
#include <QToolTip>

namespace irstep::ui {

/// Plain text on one line, which takes the room that is left. Its tooltip has all of it.
class ElidedLabel : public QLabel {
public:
  ElidedLabel() {
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  }

protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter(this).drawText(rect(), Qt::AlignVCenter,
                            fontMetrics().elidedText(text().simplified(), Qt::ElideRight, width()));
  }

  bool event(QEvent* event) override {
    if (event->type() != QEvent::ToolTip || text().isEmpty())
      return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainTooltip(text()), this);
    return true;
  }
};

} // namespace irstep::ui
