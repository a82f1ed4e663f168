#include "ui/features/banks/rules_pane.h"

#include "core/text/pass_traits.h"
#include "ui/base/widgets.h"
#include "ui/features/banks/rule_editor.h"
#include "ui/session/view/comparison.h"

#include <QComboBox>
#include <QDir>
#include <QRegularExpression>
#include <QScopedValueRollback>
#include <QStyle>

namespace irstep::ui {
namespace {

constexpr const char* ourLegalizer = "irstep-regbanklegalize";
constexpr const char* builtInFolder = ":/bank-rules/";

QString builtInText(const QString& name) {
  QFile file(builtInFolder + name);
  return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

bool legalizesBanks(const trace::Trace& trace) {
  return std::ranges::any_of(
      trace.steps(), [](const trace::Step& step) { return traits::legalizeBanks.has(step.pass); });
}

std::size_t usesOfRowsIn(const trace::Trace& trace, const QString& path) {
  const std::string prefix = path.toStdString() + ':';
  return std::ranges::count_if(trace.decisions(), [&](const trace::Decision& decision) {
    return decision.rule.starts_with("regbanklegalize.") &&
           !trace.explanation(decision.step, decision.unit) &&
           std::ranges::any_of(trace.factsOf(decision), [&](const trace::Fact& fact) {
             return fact.verdict == trace::Verdict::Passed && fact.name.starts_with(prefix);
           });
  });
}

} // namespace

void runWithOurBanks(Session& session, Pipeline pipeline) {
  if (!pipeline.list("own").contains("all"))
    pipeline.setList("own", pipeline.list("own") << "irstep-regbankselect" << ourLegalizer);
  Wish wish = wishToStay(session.selection());
  // Whoever watches the assembly for the effect of a row stays there.
  const Selection& selection = session.selection();
  if (!selection.isValid() || selection.trace()->failure() || !legalizesBanks(*selection.trace()) ||
      wish.landmark->pass.empty() || wish.landmark->pass.find("regbank") != std::string::npos)
    wish.landmark = Landmark{ourLegalizer};
  session.run(pipeline, std::move(wish));
}

RulesPane::RulesPane(Session& session, Theme& theme, QSettings& settings, QWidget* parent)
    : QWidget(parent), session_(session), file_(settings, *this), editor_(new RuleEditor(theme)),
      reference_(new RuleEditor(theme)), name_(makeLabel("heading")), status_(makeText("muted")),
      builtIn_(new QComboBox),
      wanted_(withName("ruleSearch", makeFilter(theme.icon("search"), tr("Find an opcode")))),
      check_(session.recorder()) {
  editor_->setObjectName("ruleEditor");
  editor_->setAccessibleName(tr("Your bank rules"));
  QWidget* body = makeSplit(editor_, makeReference(), 54);
  layOutColumn(*this, {makeHeader(), body}, body);
  setFocusProxy(editor_);

  connect(editor_, &QsciScintilla::textChanged, this, [this] {
    if (!loading_)
      file_.document().edit(editor_->text().toUtf8());
  });
  connect(&file_.document(), &Document::replaced, this, &RulesPane::load);
  connect(&file_.document(), &Document::statusChanged, this, &RulesPane::showStatus);
  connect(&file_, &RuleFile::failed, this, [this](const QString& message) { say(message, true); });
  connect(&check_, &Recording::finished, this, &RulesPane::finishCheck);
  connect(&session, &Session::finished, this, &RulesPane::finishRun);
}

QWidget* RulesPane::makeHeader() {
  QWidget* open =
      makeTool({}, tr("Edit another file of rules"), [this] { file_.openByDialog(); }, tr("Open…"));
  QWidget* saveAs = makeTool(
      {}, tr("Keep these rows in a file that you choose"), [this] { file_.saveAs(); },
      tr("Save as…"));
  QWidget* run = makeButton(tr("Save and run"), tr("Run our bank passes with these rows (F5)"),
                            [this] { apply(); });
  run->setProperty("role", "primary");
  return withName("rulesHeader", makeRow("bar", {name_, status_, open, saveAs, run}, status_));
}

QWidget* RulesPane::makeReference() {
  reference_->setObjectName("builtInRules");
  reference_->setAccessibleName(tr("Built-in bank rules"));
  reference_->setReadOnly(true);
  for (const QString& name : QDir(builtInFolder).entryList(QDir::Files))
    builtIn_->addItem(tr("Built in: %1").arg(name), name);
  connect(builtIn_, &QComboBox::currentIndexChanged, this,
          [this] { reference_->setText(builtInText(builtIn_->currentData().toString())); });
  connect(wanted_, &QLineEdit::textEdited, this, [this] { findInReference(false); });
  connect(wanted_, &QLineEdit::returnPressed, this, [this] { findInReference(true); });
  return makeColumn("page", {makeRow("page", {builtIn_, wanted_}, wanted_), reference_},
                    reference_);
}

void RulesPane::findInReference(bool onward) {
  const QByteArray wanted = wanted_->text().toUtf8().toLower();
  qsizetype from = reference_->SendScintilla(QsciScintilla::SCI_GETSELECTIONSTART) + int(onward);
  for (int turn = 0; !wanted.isEmpty() && turn <= builtIn_->count(); ++turn, from = 0) {
    const int file = (builtIn_->currentIndex() + turn) % std::max(1, builtIn_->count());
    const QByteArray text = builtInText(builtIn_->itemData(file).toString()).toUtf8().toLower();
    if (const qsizetype at = text.indexOf(wanted, from); at >= 0) {
      builtIn_->setCurrentIndex(file);
      reference_->selectAndShow(at, wanted.size());
      reference_->SendScintilla(QsciScintilla::SCI_VERTICALCENTRECARET);
      return;
    }
  }
  reference_->selectAndShow(reference_->SendScintilla(QsciScintilla::SCI_GETSELECTIONSTART), 0);
}

void RulesPane::showEvent(QShowEvent* event) {
  ensureOpen();
  QWidget::showEvent(event);
}

void RulesPane::ensureOpen() {
  if (reference_->length() == 0)
    reference_->setText(builtInText(builtIn_->currentData().toString()));
  if (file_.document().isOpen())
    return;
  say(tr("Rows that you add here need no rebuild."));
  const auto named = session_.pipeline().value("bank-rules");
  if (!named || !file_.open(*named))
    file_.restore();
}

void RulesPane::load() {
  const QScopedValueRollback guard(loading_, true);
  const Source& source = file_.document().source();
  editor_->clearError();
  editor_->setEolMode(source.bytes.contains("\r\n") ? QsciScintilla::EolWindows
                                                    : QsciScintilla::EolUnix);
  editor_->setText(source.text());
  editor_->SendScintilla(QsciScintilla::SCI_DOCUMENTEND);
}

void RulesPane::showStatus() {
  const Document& document = file_.document();
  name_->setText(document.source().name + (document.isModified() ? tr(" (not saved)") : QString()));
  name_->setToolTip(plainTooltip(file_.path()));
}

void RulesPane::say(const QString& text, bool isError) {
  status_->setText(text);
  status_->setProperty("role", isError ? "error" : "muted");
  status_->style()->polish(status_);
}

void RulesPane::addRow(const QString& row) {
  ensureOpen();
  QStringList lines = editor_->text().remove('\r').split('\n');
  if (!lines.contains(row)) {
    const QString end = editor_->eolMode() == QsciScintilla::EolWindows ? "\r\n" : "\n";
    editor_->append((lines.last().isEmpty() ? QString() : end) + row + end);
    lines = editor_->text().remove('\r').split('\n');
  }
  const int index = int(lines.indexOf(row));
  editor_->selectLine(index + 1);
  // With the row still selected, the first key would replace it.
  editor_->setCursorPosition(index, int(row.size()));
  say(tr("Line %1 is a suggestion. Check its banks, then save and run.").arg(index + 1));
}

void RulesPane::showRow(const QString& place) {
  ensureOpen();
  const QString path = place.section(':', 0, -2);
  const int line = place.section(':', -1).toInt();
  if (const int file = builtIn_->findData(path); file >= 0) {
    builtIn_->setCurrentIndex(file);
    reference_->selectLine(line);
  } else if (QFileInfo(path) == QFileInfo(file_.path()) ||
             // A trace must not choose a file for us to edit; the user's command may.
             (Pipeline(session_.pipeline()).takeValues("bank-rules").contains(path) &&
              file_.open(path))) {
    editor_->selectLine(line);
  } else {
    say(tr("That row is in %1, which is not open.").arg(path));
  }
}

void RulesPane::apply() {
  ensureOpen();
  editor_->clearError();
  if (!file_.save())
    return;
  say(tr("Checking the rows…"));
  // On an empty module, so that a bad row does not cost the run on show.
  check_.record({"opt", {"--bank-rules=" + file_.path()}}, {.name = "empty.ll", .bytes = "\n"});
}

bool RulesPane::markError(const QString& message) {
  const QRegularExpression place(QRegularExpression::escape(file_.path()) + R"(:(\d+): (.*))");
  const QRegularExpressionMatch match = place.match(message);
  if (!match.hasMatch())
    return false;
  // The message quotes the word at fault, if there is one, and lists the choices after a semicolon.
  const int line = match.captured(1).toInt();
  const QString cause = match.captured(2);
  const QByteArray word =
      cause.startsWith('\'') ? cause.section('\'', 1, 1).toUtf8() : QByteArray();
  const qsizetype column = editor_->text(line - 1).toUtf8().indexOf(word);
  editor_->showError(line, int(column) + 1, cause.section(';', 0, 0));
  say(tr("Line %1: %2").arg(line).arg(cause), true);
  return true;
}

void RulesPane::finishCheck(const Recorded& recorded, const QString& problem) {
  const QString error = recorded.trace && recorded.trace->ending()
                            ? toQString(recorded.trace->ending()->error)
                            : problem;
  if (!error.isEmpty()) {
    if (!markError(error))
      say(error, true);
    return;
  }
  Pipeline pipeline = session_.pipeline();
  if (pipeline.tool != "llc" || !session_.triple().startsWith("amdgcn"))
    return say(tr("The rows are valid and saved. They take effect under llc, for amdgcn."));
  if (!pipeline.value("run-pass") && !pipeline.value("new-reg-bank-select")) {
    if (!pipeline.value("global-isel"))
      pipeline.arguments << "-global-isel";
    pipeline.arguments << "-new-reg-bank-select";
  }
  pipeline.takeValues("bank-rules");
  pipeline.arguments << "--bank-rules=" + file_.path();
  say(tr("Running…"));
  runWithOurBanks(session_, pipeline);
}

void RulesPane::finishRun() {
  if (!file_.document().isOpen())
    return;
  if (!Pipeline(session_.pipeline()).takeValues("bank-rules").contains(file_.path()))
    return say(tr("The run on show does not use these rows."));
  const auto& trace = session_.selection().trace();
  if (markError(session_.outcome().detail))
    return;
  if (!trace || !legalizesBanks(*trace))
    return say(tr("The run did not get to bank legalization, so no row was tried."));
  for (const trace::Decision& decision : trace->decisions())
    if (decision.outcome == trace::Outcome::Refused && decision.rule.starts_with("bank-check."))
      return say(tr("The bank checker finds the result wrong. %1").arg(toQString(decision.reason)),
                 true);
  const std::size_t uses = usesOfRowsIn(*trace, file_.path());
  QString text = uses == 1 ? tr("Your rows matched 1 instruction.")
                           : tr("Your rows matched %1 instructions.").arg(uses);
  if (const trace::Decision* missing = missingBankRule(*trace))
    text += ' ' + toQString(missing->reason);
  say(text);
}

} // namespace irstep::ui
