#include "ui/base/editor/find_bar.h"

#include "ui/base/editor/code_editor.h"
#include "ui/base/editor/matches.h"
#include "ui/base/widgets.h"

#include <QKeyEvent>

namespace irstep::ui {
namespace {

using Direction = FindRequest::Direction;

FindResult findIn(CodeEditor& editor, const FindRequest& request) {
  editor.highlightMatches(request.text, request.matchCase);
  const std::string needle = request.text.toStdString();
  const auto starts = matchesIn(editor.allBytes(), needle, request.matchCase);
  if (starts.empty())
    return {};
  const std::size_t here = editor.SendScintilla(QsciScintilla::SCI_GETSELECTIONSTART);
  const std::size_t index = request.choose(starts, here, editor.hasSelectedText());
  editor.selectAndShow(starts[index], needle.size());
  return {int(index) + 1, int(starts.size())};
}

bool isEscape(const QEvent* event) {
  return (event->type() == QEvent::KeyPress || event->type() == QEvent::ShortcutOverride) &&
         static_cast<const QKeyEvent*>(event)->key() == Qt::Key_Escape;
}

} // namespace

FindBar::FindBar(CodeEditor& editor, Theme& theme, QWidget* parent)
    : FindBar([&editor](const FindRequest& request) { return findIn(editor, request); }, theme,
              parent) {
  editor.installEventFilter(this);
  connect(this, &FindBar::dismissed, &editor, [&editor] { editor.setFocus(); });
  connect(&editor, &QsciScintilla::textChanged, this, &FindBar::forgetResult);
}

FindBar::FindBar(Finder finder, Theme& theme, QWidget* parent)
    : QFrame(parent), finder_(std::move(finder)),
      field_(withName("findField", makeFilter(theme.icon("search"), tr("Find")))),
      matchCase_(makeTool(theme.icon("type"), tr("Match case"), [this] { find(Direction::Here); })),
      result_(withName("findResult", makeLabel("muted"))) {
  setProperty("role", "bar");
  field_->setFixedWidth(300);
  field_->installEventFilter(this);
  connect(field_, &QLineEdit::textEdited, this, [this] { find(Direction::Here); });
  matchCase_->setCheckable(true);
  layOutRow(*this,
            {field_, matchCase_,
             makeTool(theme.icon("chevron-up"), tr("Previous match (Shift+Enter)"),
                      [this] { findPrevious(); }),
             makeTool(theme.icon("chevron-down"), tr("Next match (Enter)"), [this] { findNext(); }),
             result_, makeTool(theme.icon("x-lg"), tr("Close (Esc)"), [this] { dismiss(); })},
            result_);
  hide();
}

void FindBar::open(const QString& text) {
  if (!text.isEmpty() && !text.contains('\n'))
    field_->setText(text);
  show();
  field_->setFocus();
  field_->selectAll();
  find(Direction::Here);
}

void FindBar::findNext() {
  find(Direction::Next);
}

void FindBar::findPrevious() {
  find(Direction::Previous);
}

void FindBar::dismiss() {
  finder_({});
  emit dismissed();
  hide();
}

void FindBar::forgetResult() {
  result_->clear();
}

bool FindBar::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (isHidden() || !isEscape(event))
    return false;
  event->accept();
  if (event->type() == QEvent::KeyPress)
    dismiss();
  return true;
}

void FindBar::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
    find(event->modifiers().testFlag(Qt::ShiftModifier) ? Direction::Previous : Direction::Next);
  else if (isEscape(event))
    dismiss();
  else
    QFrame::keyPressEvent(event);
}

void FindBar::find(Direction direction) {
  show();
  const FindResult found = finder_({field_->text(), matchCase_->isChecked(), direction});
  if (field_->text().isEmpty()) {
    field_->setFocus();
    result_->clear();
  } else {
    result_->setText(found.count == 0 ? tr("No matches")
                                      : tr("%1 of %2").arg(found.current).arg(found.count));
  }
}

} // namespace irstep::ui
