#include "ui/features/compare/edit_dialog.h"

#include "ui/base/editor/code_editor.h"
#include "ui/base/widgets.h"
#include "ui/session/view/comparison.h"
#include "ui/session/view/demangle.h"

#include <QShortcut>

namespace irstep::ui {

EditDialog::EditDialog(Session& session, Detours& detours, Theme& theme, QWidget* parent)
    : QDialog(parent), session_(session), detours_(detours), heading_(makeText("heading")),
      hint_(makeText("muted")), editor_(new CodeEditor(theme)),
      problem_(withName("editProblem", makeText("error"))),
      revert_(makeButton(tr("Start over"), tr("Back to the code as it was. Ctrl+Z undoes this"),
                         [this] { setText(original_); })),
      submit_(makeButton(tr("Go on from here (Ctrl+Enter)"), {}, [this] { submit(); })) {
  setObjectName("editDialog");
  setWindowTitle(tr("Edit the Code"));
  problem_->setMargin(6);
  QWidget* close = makeButton(
      tr("Close"), tr("What you typed is kept for when you come back (Esc)"), [this] { reject(); });
  QLayout* layout = layOutColumn(
      *this, {heading_, hint_, editor_, problem_, makeRow("", {nullptr, revert_, close, submit_})},
      editor_);
  layout->setContentsMargins(10, 10, 10, 6);
  layout->setSpacing(6);
  submit_->setDefault(true);

  for (const char* keys : {"Ctrl+Return", "Ctrl+Enter", "F5"})
    connect(new QShortcut(QKeySequence(keys), this), &QShortcut::activated, this,
            &EditDialog::submit);
  connect(editor_, &QsciScintilla::textChanged, this,
          [this] { revert_->setEnabled(text() != original_); });
  connect(&detours, &Detours::editAccepted, this, &QDialog::accept);
  connect(&detours, &Detours::editRefused, this, &EditDialog::showRefusal);
}

QByteArray EditDialog::text() const {
  const std::string_view bytes = editor_->allBytes();
  return {bytes.data(), qsizetype(bytes.size())};
}

void EditDialog::setText(const QByteArray& text) {
  editor_->clearError();
  problem_->hide();
  editor_->SendScintilla(QsciScintilla::SCI_SETTEXT, text.constData());
}

void EditDialog::start() {
  const Selection& selection = session_.selection();
  const trace::Trace& trace = *selection.trace();
  position_ = {*selection.unit(), selection.step()};
  const trace::Language language = trace.revisionAt(position_.unit, position_.step)->language;
  heading_->setText(tr("%1 after step %2")
                        .arg(briefName(demangle(trace.unit(position_.unit).name)),
                             stepTitle(trace, position_.step)));
  hint_->setText(
      language == trace::Language::Mir
          ? tr("The rest of the pipeline runs on your version. Instructions can change; the blocks "
               "and the frame stay.")
          : tr("The rest of the pipeline runs on your version. The input stays as it is."));
  original_ = detours_.textToEdit(position_);
  editor_->setLanguage(language);
  editor_->setReadOnly(false);
  setText(drafts_.value(original_, original_));
  editor_->SendScintilla(QsciScintilla::SCI_EMPTYUNDOBUFFER);
  submit_->setEnabled(true);
  resize(parentWidget()->window()->size() * 0.8);
  open();
  editor_->setFocus();
}

void EditDialog::submit() {
  if (!submit_->isEnabled())
    return;
  editor_->clearError();
  problem_->hide();
  editor_->setReadOnly(true);
  submit_->setEnabled(false);
  detours_.edit(position_, text());
}

void EditDialog::showRefusal(const QString& reason, int line, int column) {
  editor_->setReadOnly(false);
  submit_->setEnabled(true);
  problem_->setText(line == 0 ? reason : tr("Line %1, column %2: ").arg(line).arg(column) + reason);
  problem_->show();
  if (line != 0)
    editor_->showError(line, column, reason);
  editor_->setFocus();
}

void EditDialog::done(int result) {
  drafts_[original_] = text();
  detours_.cancel();
  QDialog::done(result);
}

} // namespace irstep::ui
