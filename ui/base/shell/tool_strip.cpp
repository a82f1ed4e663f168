#include "ui/base/shell/tool_strip.h"

#include <QEvent>
#include <QLayout>
#include <QToolButton>

namespace irstep::ui {

ToolStrip::ToolStrip(QLayout* layout) {
  setProperty("role", "bar");
  setLayout(layout);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

bool ToolStrip::event(QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest)
    fitWords();
  return QFrame::event(event);
}

/// Changes one button. That asks for a new layout, which leads here again.
void ToolStrip::fitWords() {
  const int spare = width() - layout()->sizeHint().width();
  QToolButton* lastWithWords = nullptr;
  QToolButton* firstWithout = nullptr;
  for (QToolButton* button : findChildren<QToolButton*>(Qt::FindDirectChildrenOnly)) {
    if (button->toolButtonStyle() != Qt::ToolButtonIconOnly)
      lastWithWords = button;
    else if (!firstWithout && button->property("hasWords").toBool())
      firstWithout = button;
  }
  // More than a button needs around its words, or they would come and go for ever.
  const int padding = 2 * fontMetrics().height();
  if (spare < 0 && lastWithWords)
    lastWithWords->setToolButtonStyle(Qt::ToolButtonIconOnly);
  else if (firstWithout && spare > fontMetrics().horizontalAdvance(firstWithout->text()) + padding)
    firstWithout->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
}

} // namespace irstep::ui
