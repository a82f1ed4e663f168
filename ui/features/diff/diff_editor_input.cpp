#include "ui/features/diff/diff_editor.h"

#include <QContextMenuEvent>

namespace irstep::ui {

int DiffEditor::slotAt(QPoint point) const {
  const int index = firstVisibleLine() + point.y() / send(SCI_TEXTHEIGHT);
  return point.y() >= 0 && index < layout_.size() ? index : -1;
}

DiffEditor::Target DiffEditor::targetAt(QPoint point) const {
  const int index = slotAt(point);
  if (index >= 0 && layout_[index].folded > 0)
    return Target::Fold;
  if (point.x() < blameEnd_)
    return blameAt(index) != nullptr ? Target::Blame : Target::Text;
  if (point.x() < gutterEnd_ && cellAt(index) != nullptr && rowAt(index).otherEnd)
    return Target::Move;
  return Target::Text;
}

QString DiffEditor::definitionAt(QPoint point) const {
  const int index = slotAt(point);
  const diff::Cell* cell = cellAt(index);
  const long position = send(SCI_CHARPOSITIONFROMPOINTCLOSE, point.x(), point.y());
  if (cell == nullptr || position < 0 || !definitions_ || language() == trace::Language::Assembly)
    return {};
  const std::string_view text = cell->text;
  constexpr std::string_view digits = "0123456789";
  const std::size_t begin =
      text.find_last_not_of(digits, position - send(SCI_POSITIONFROMLINE, index));
  if (begin == std::string_view::npos || (text[begin] != '#' && text[begin] != '!'))
    return {};
  return definitions_(text.substr(begin, text.find_first_not_of(digits, begin + 1) - begin));
}

QString DiffEditor::hoverText(QPoint point) const {
  const int index = slotAt(point);
  switch (targetAt(point)) {
  case Target::Fold:
    return tr("Click to unfold");
  case Target::Blame:
    return tr("Last touched by step %1. Click to go there.").arg(blameAt(index)->title);
  case Target::Move: {
    const diff::Row& other = comparison_->diff.rows[*rowAt(index).otherEnd];
    return (side_ == Side::Before ? tr("Moved to line %1. Click to go there.")
                                  : tr("Moved from line %1. Click to go there."))
        .arg(cellOf(other, opposite(side_))->line + 1);
  }
  case Target::Text:
    break;
  }
  if (point.x() >= viewport()->width() - valuesWidth_)
    return lineValueAt(index) ? lineValueAt(index)->hover : QString();
  if (QString definition = definitionAt(point); !definition.isEmpty())
    return definition;
  QStringList parts{CodeEditor::hoverText(point)};
  if (const auto mark = cellAt(index) ? marks_.find(cellAt(index)->line) : marks_.end();
      mark != marks_.end())
    parts.prepend(mark->second.text);
  parts.removeAll(QString());
  return parts.join("\n\n");
}

void DiffEditor::keyPressEvent(QKeyEvent* event) {
  const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (event->key() == Qt::Key_F12) {
    emit definitionRequested();
  } else if (event->key() == Qt::Key_Tab || event->key() == Qt::Key_Backtab) {
    event->ignore();
  } else if (enter && caretSlot() < layout_.size()) {
    if (layout_[caretSlot()].folded > 0)
      emit foldActivated(caretSlot());
    else if (rowAt(caretSlot()).otherEnd)
      emit moveActivated(caretSlot());
  } else {
    CodeEditor::keyPressEvent(event);
    reportScroll();
    reportCaret(false);
  }
}

void DiffEditor::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton)
    return;
  setFocus();
  const int index = slotAt(event->pos());
  switch (targetAt(event->pos())) {
  case Target::Fold:
    emit foldActivated(index);
    return;
  case Target::Move:
    emit moveActivated(index);
    return;
  case Target::Blame:
    emit blameActivated(side_, blameAt(index)->step, cellAt(index)->line);
    return;
  case Target::Text:
    break;
  }
  if (event->modifiers() == Qt::ControlModifier) {
    send(SCI_SETEMPTYSELECTION, send(SCI_POSITIONFROMPOINT, event->pos().x(), event->pos().y()));
    reportCaret(true);
    emit definitionRequested();
  } else if ((event->pos().x() < gutterEnd_ ||
              event->pos().x() >= viewport()->width() - valuesWidth_) &&
             index >= 0) {
    select(index);
    reportCaret(true);
  } else {
    CodeEditor::mousePressEvent(event);
    reportCaret(true);
  }
}

void DiffEditor::mouseMoveEvent(QMouseEvent* event) {
  CodeEditor::mouseMoveEvent(event);
  if (event->buttons() != Qt::NoButton)
    return;
  if (targetAt(event->pos()) != Target::Text)
    viewport()->setCursor(Qt::PointingHandCursor);
  else
    viewport()->setCursor(event->pos().x() < gutterEnd_ ? Qt::ArrowCursor : Qt::IBeamCursor);
}

void DiffEditor::mouseReleaseEvent(QMouseEvent* event) {
  CodeEditor::mouseReleaseEvent(event);
  reportCaret(false);
}

void DiffEditor::contextMenuEvent(QContextMenuEvent* event) {
  if (event->reason() == QContextMenuEvent::Mouse) {
    const long position = send(SCI_POSITIONFROMPOINT, event->x(), event->y());
    if (position < send(SCI_GETSELECTIONSTART) || position > send(SCI_GETSELECTIONEND))
      send(SCI_SETEMPTYSELECTION, position);
  }
  reportCaret(true);
  emit menuRequested(event->globalPos());
}

} // namespace irstep::ui
