#include "ui/features/input/scratch_panel.h"

#include "ui/base/editor/code_editor.h"

#include <QLabel>
#include <QStyle>
#include <QVBoxLayout>

namespace irstep::ui {

ScratchPanel::ScratchPanel(Session& session, InputPane& input, QWidget& home)
    : session_(session), input_(input), home_(home), status_(new QLabel) {
  status_->setObjectName("scratchStatus");
  status_->setTextFormat(Qt::PlainText);
  status_->setWordWrap(true);
  status_->setAlignment(Qt::AlignTop);
  status_->setContentsMargins(10, 6, 8, 0);
  // Whatever it says, the text above it must not move.
  status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  status_->setFixedHeight(3 * status_->fontMetrics().lineSpacing() + 8);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(status_);
  hide();
  connect(&session.document(), &Document::replaced, this, &ScratchPanel::placeInput);
  connect(&session, &Session::opened, this, &ScratchPanel::showSlip);
  connect(&session, &Session::finished, this, &ScratchPanel::showSlip);
}

void ScratchPanel::placeInput() {
  const bool isScratch = session_.isScratch();
  if (QWidget* owner = isScratch ? this : &home_; input_.parentWidget() != owner)
    static_cast<QVBoxLayout*>(owner->layout())->insertWidget(0, &input_, 1);
  input_.editor().setAutoIndent(isScratch);
  setVisible(isScratch);
}

void ScratchPanel::showSlip() {
  // The place of an error in a text that has changed since would be wrong.
  if (!session_.isScratch() || session_.isAwaitingPause())
    return;
  const CompileError slip = session_.slip().value_or(CompileError());
  CodeEditor& editor = input_.editor();
  editor.clearError();
  if (slip.line != 0) {
    editor.markError(slip.line, slip.column);
    if (!session_.isLive())
      editor.ensureLineVisible(slip.line - 1);
  }
  QString text = slip.message.section('\n', 0, 0);
  if (slip.line != 0)
    text.prepend(tr("Line %1: ").arg(slip.line));
  if (session_.selection().isValid())
    text += '\n' + tr("The last run that worked is shown.");
  const QString undone = session_.undone().join(", ");
  if (!session_.slip())
    text = undone.isEmpty()
               ? tr("Runs as you type.")
               : tr("The text has changed, so your experiments were undone: %1.").arg(undone);
  const bool isNews = session_.slip() || !undone.isEmpty();
  status_->setText(text);
  status_->setToolTip(isNews ? plainTooltip(session_.slip() ? slip.message : text) : QString());
  status_->setProperty("role", isNews ? "error" : "muted");
  status_->style()->polish(status_);
}

} // namespace irstep::ui
