#include "ui/features/compare/other_tool_dialog.h"

#include "ui/session/pipeline/shell_words.h"
#include "ui/session/session.h"

#include <QtWidgets>

namespace irstep::ui {
namespace {

Source inputForOtherTool(const Session& session) {
  const Source input = session.reading().input();
  return isSourceCode(input) && session.shownRecording().trace ? session.shownSource() : input;
}

} // namespace

OtherToolDialog::OtherToolDialog(Session& session, QSettings& settings, QWidget* parent)
    : QDialog(parent), session_(session), settings_(settings),
      settingsKey_("otherPrograms/" + session.pipeline().tool), tool_(session.recorder()),
      program_(new QComboBox), error_(new QPlainTextEdit), progress_(new QProgressBar) {
  const Pipeline& pipeline = session.pipeline();
  const Source source = inputForOtherTool(session);
  setWindowTitle(tr("Run Another %1").arg(pipeline.tool));
  setMinimumWidth(620);
  program_->setObjectName("otherProgram");
  program_->setAccessibleName(tr("Program"));
  program_->setEditable(true);
  program_->setCompleter(nullptr);
  program_->setInsertPolicy(QComboBox::NoInsert);
  program_->addItems(settings.value(settingsKey_).toStringList());
  program_->lineEdit()->setPlaceholderText(
      tr("A name such as %1-19, or a path").arg(pipeline.tool));
  program_->lineEdit()->selectAll();
  auto* browse = new QPushButton(tr("&Browse…"));
  browse->setAutoDefault(false);
  auto* explanation = new QLabel(
      tr("It runs with “%1” and the flags that print each step. irstep then imports its log.")
          .arg(joinWords(stockArguments(pipeline, source.name, source.format()))));
  if (pipeline.tool == "llc")
    explanation->setText(explanation->text() +
                         tr(" It also gets -no-integrated-as, so that inline assembly reads no "
                            "files of yours."));
  explanation->setTextFormat(Qt::PlainText);
  explanation->setWordWrap(true);
  explanation->setProperty("role", "muted");
  error_->setObjectName("otherError");
  error_->setReadOnly(true);
  error_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  progress_->setRange(0, 0);
  auto* buttons = new QDialogButtonBox;
  trustButton_ = buttons->addButton(tr("I &trust it: run in full"), QDialogButtonBox::ResetRole);
  trustButton_->setAutoDefault(false);
  compareButton_ = buttons->addButton(tr("&Compare with Ours"), QDialogButtonBox::ActionRole);
  showButton_ = buttons->addButton(tr("&Show Its Run"), QDialogButtonBox::ActionRole);
  cancelButton_ = buttons->addButton(tr("Cancel"), QDialogButtonBox::RejectRole);
  compareButton_->setProperty("role", "primary");

  auto* row = new QHBoxLayout;
  row->addWidget(program_, 1);
  row->addWidget(browse);
  auto* layout = new QVBoxLayout(this);
  layout->addLayout(row);
  layout->addWidget(explanation);
  layout->addWidget(error_, 1);
  layout->addWidget(progress_);
  layout->addWidget(buttons);

  connect(browse, &QPushButton::clicked, this, [this] {
    if (const QString path = QFileDialog::getOpenFileName(this, windowTitle()); !path.isEmpty())
      program_->setEditText(path);
  });
  connect(program_, &QComboBox::editTextChanged, this, [this] { showState(); });
  connect(compareButton_, &QPushButton::clicked, this, [this] { run(true); });
  connect(showButton_, &QPushButton::clicked, this, [this] { run(false); });
  connect(buttons, &QDialogButtonBox::rejected, this, &OtherToolDialog::reject);
  connect(&tool_, &OtherTool::failed, this, &OtherToolDialog::showState);
  connect(&tool_, &OtherTool::trustWanted, this, [this](const QString& reason) {
    showState(reason);
    trustButton_->show();
    // They would only be refused again, and a second Enter must not give trust.
    compareButton_->setEnabled(false);
    showButton_->setEnabled(false);
    cancelButton_->setDefault(true);
  });
  connect(trustButton_, &QPushButton::clicked, this, [this] {
    isTrusted_ = true;
    run(compare_);
  });
  connect(&tool_, &OtherTool::finished, this, &OtherToolDialog::finish);
  showState();
}

void OtherToolDialog::run(bool compare) {
  compare_ = compare;
  QString program = program_->currentText().trimmed();
  if (program.startsWith("~/"))
    program.replace(0, 1, QDir::homePath());
  tool_.run(program, session_.pipeline(), inputForOtherTool(session_), isTrusted_);
  if (tool_.isBusy())
    showState();
}

void OtherToolDialog::finish(const Recorded& recorded, const QString& error) {
  constexpr int remembered = 8;
  const QString program = program_->currentText().trimmed();
  QStringList programs = settings_.value(settingsKey_).toStringList();
  programs.removeAll(program);
  programs.prepend(program);
  settings_.setValue(settingsKey_, programs.mid(0, remembered));
  // A run that ends early for a reason that its trace does not tell would pass for a whole one.
  if (!error.isEmpty() && !recorded.trace->failure())
    return showState(error + '\n' + logOf(*recorded.trace).right(4000));
  accept();
  emit imported(recorded, QFileInfo(program).fileName(), compare_);
}

void OtherToolDialog::showState(const QString& error) {
  const bool busy = tool_.isBusy();
  error_->setPlainText(error.trimmed());
  error_->setVisible(!error.isEmpty());
  progress_->setVisible(busy);
  trustButton_->hide();
  compareButton_->setDefault(true);
  program_->setEnabled(!busy);
  for (QPushButton* button : {compareButton_, showButton_})
    button->setEnabled(!busy && !program_->currentText().trimmed().isEmpty());
  cancelButton_->setText(busy ? tr("Stop") : tr("Cancel"));
  if (!busy)
    program_->setFocus();
  adjustSize();
}

void OtherToolDialog::reject() {
  if (!tool_.isBusy())
    return QDialog::reject();
  tool_.cancel();
  showState();
}

} // namespace irstep::ui
