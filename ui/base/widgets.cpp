#include "ui/base/widgets.h"

namespace irstep::ui {
namespace {

QBoxLayout* fill(QBoxLayout* layout, Parts parts, const QWidget* grows) {
  for (QWidget* part : parts)
    part ? layout->addWidget(part, part == grows ? 1 : 0) : layout->addStretch(1);
  return layout;
}

template <class Button>
Button* makeAnyButton(const QString& text, const QString& tip, const std::function<void()>& act) {
  auto* button = new Button;
  button->setText(text);
  button->setToolTip(tip);
  button->setFocusPolicy(Qt::TabFocus);
  if (act)
    QObject::connect(button, &Button::clicked, button, act);
  return button;
}

} // namespace

QLabel* makeLabel(const char* role, const QString& text) {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  label->setProperty("role", role);
  return label;
}

QLabel* makeText(const char* role, const QString& text) {
  QLabel* label = makeLabel(role, text);
  label->setWordWrap(true);
  label->setMinimumWidth(1); // A long word must not widen the window.
  return label;
}

QPushButton* makeButton(const QString& text, const QString& tip, const std::function<void()>& act) {
  return makeAnyButton<QPushButton>(text, tip, act);
}

QToolButton* makeTool(const QIcon& icon, const QString& tip, const std::function<void()>& act,
                      const QString& words) {
  auto* button = makeAnyButton<QToolButton>(words, tip, act);
  button->setIcon(icon);
  button->setAccessibleName(words.isEmpty() ? tip : words);
  if (!words.isEmpty())
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  return button;
}

QLineEdit* makeFilter(const QIcon& icon, const QString& hint) {
  auto* field = new QLineEdit;
  field->setPlaceholderText(hint);
  field->setClearButtonEnabled(true);
  field->addAction(icon, QLineEdit::LeadingPosition);
  return field;
}

QBoxLayout* layOutRow(QWidget& owner, Parts parts, const QWidget* grows) {
  auto* row = new QHBoxLayout(&owner);
  row->setContentsMargins(10, 3, 6, 4);
  return fill(row, parts, grows);
}

QBoxLayout* layOutColumn(QWidget& owner, Parts parts, const QWidget* grows) {
  auto* column = new QVBoxLayout(&owner);
  column->setContentsMargins({});
  column->setSpacing(0);
  return fill(column, parts, grows);
}

QFrame* makeRow(const char* role, Parts parts, const QWidget* grows) {
  auto* frame = new QFrame;
  frame->setProperty("role", role);
  layOutRow(*frame, parts, grows);
  return frame;
}

QFrame* makeColumn(const char* role, Parts parts, const QWidget* grows) {
  auto* frame = new QFrame;
  frame->setProperty("role", role);
  layOutColumn(*frame, parts, grows);
  return frame;
}

QSplitter* makeSplit(QWidget* left, QWidget* right, int leftPercent) {
  auto* split = new QSplitter;
  split->setHandleWidth(1);
  split->setChildrenCollapsible(false);
  split->addWidget(left);
  split->addWidget(right);
  split->setSizes({100 * leftPercent, 100 * (100 - leftPercent)});
  return split;
}

int ask(QWidget& window, const QString& title, const QString& question,
        QMessageBox::StandardButtons buttons) {
  QMessageBox box(QMessageBox::NoIcon, title, question, buttons, &window);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(buttons.testFlag(QMessageBox::Discard) ? QMessageBox::Save
                                                              : QMessageBox::Cancel);
  return box.exec();
}

void layOutListAndPage(QWidget& pane, QWidget* header, QWidget* list, QTextBrowser* page,
                       int listPercent) {
  page->setOpenLinks(false);
  page->document()->setDocumentMargin(9);
  QWidget* body = makeSplit(list, page, listPercent);
  layOutColumn(pane, {header, body}, body);
  pane.setFocusProxy(list);
}

} // namespace irstep::ui
