#include "ui/features/help/pass_note_bar.h"

#include "ui/session/input/log_text.h"
#include "ui/session/pipeline/pass_notes.h"
#include "ui/session/run/notice.h"

#include <QPainter>
#include <QTextLayout>

namespace irstep::ui {
namespace {

constexpr int lines = 2;
constexpr QMargins margins(12, 4, 12, 3);

} // namespace

PassNoteBar::PassNoteBar(const Selection& selection, Theme& theme, QWidget* parent)
    : QWidget(parent), selection_(selection), theme_(theme) {
  setObjectName("passNote");
  setAccessibleName(tr("What this pass does"));
  setFixedHeight(lines * QFontMetrics(theme.uiFont()).lineSpacing() + margins.top() +
                 margins.bottom());
  connect(&selection, &Selection::positionChanged, this, &PassNoteBar::describeStep);
}

void PassNoteBar::describeStep() {
  QString note;
  pass_.clear();
  if (selection_.isValid()) {
    const trace::Step& step = selection_.trace()->steps()[selection_.step()];
    pass_ = toQString(step.pass);
    isDoubt_ = !step.doubt.empty();
    if (selection_.trace()->command().origin == trace::Origin::Log)
      note = caveatOf(step);
    if (note.isEmpty())
      note = noteOnPass(pass_);
    if (note.isEmpty() && step.scope != trace::Scope::Loop && !step.detail.empty())
      note = tr("LLVM calls it “%1”.").arg(toQString(step.detail));
    else if (note.isEmpty())
      note = tr("irstep has no description of this pass.");
  }
  setAccessibleDescription(note);
  setToolTip(note.isEmpty() ? note : Qt::convertFromPlainText(note, Qt::WhiteSpaceNormal));
  update();
}

void PassNoteBar::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme_.color(Theme::Color::Window));
  painter.fillRect(0, 0, width(), 1, theme_.color(Theme::Color::Border));
  QRect room = rect().marginsRemoved(margins);

  QFont bold = font();
  bold.setWeight(QFont::DemiBold);
  const QString title = QFontMetrics(bold).elidedText(pass_, Qt::ElideRight, room.width() / 2);
  painter.setFont(bold);
  painter.setPen(theme_.color(Theme::Color::Text));
  painter.drawText(room, Qt::AlignTop, title);
  const int indent = QFontMetrics(bold).horizontalAdvance(title) + 8;

  QTextLayout layout(accessibleDescription(), font());
  layout.beginLayout();
  QTextLine first = layout.createLine();
  first.setLineWidth(room.width() - indent);
  layout.endLayout();
  painter.setFont(font());
  painter.setPen(theme_.color(isDoubt_ ? Theme::Color::Warning : Theme::Color::Muted));
  painter.drawText(room.adjusted(indent, 0, 0, 0), Qt::AlignTop,
                   layout.text().left(first.textLength()));
  room.setTop(room.top() + fontMetrics().lineSpacing());
  painter.drawText(room, Qt::AlignTop,
                   fontMetrics().elidedText(layout.text().mid(first.textLength()), Qt::ElideRight,
                                            room.width()));
}

} // namespace irstep::ui
