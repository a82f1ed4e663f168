#include "ui/features/findings/findings_pane.h"

#include "ui/base/widgets.h"
#include "ui/features/findings/finding_pages.h"
#include "ui/session/pipeline/shell_words.h"
#include "ui/session/view/shown_code.h"

#include <QProgressBar>
#include <QStandardPaths>

namespace irstep::ui {
namespace {

using Task = Investigation::Task;

/// The same text again would only lose the reader's place.
void setPage(QTextBrowser& page, const QString& html) {
  if (page.property("source html") == html)
    return;
  page.setProperty("source html", html);
  page.setHtml(html);
}

} // namespace

FindingsPane::FindingsPane(Investigation& investigation, Selection& selection, ShownCode& code,
                           Theme& theme, QWidget* parent)
    : QWidget(parent), investigation_(investigation), selection_(selection), code_(code),
      theme_(theme) {
  QWidget* header = makeHeader();
  QWidget* verdictSide = makeVerdictSide();
  QWidget* body = makeSplit(verdictSide, makeStepSide(), 44);
  layOutColumn(*this, {header, body}, body);
  setFocusProxy(verdictPage_);

  connect(&investigation, &Investigation::changed, this, &FindingsPane::refresh);
  connect(&investigation, &Investigation::progressed, this, &FindingsPane::showHeadline);
  connect(&investigation, &Investigation::succeeded, this, &FindingsPane::present);
  connect(&theme, &Theme::changed, this, &FindingsPane::refresh);
  connect(&selection, &Selection::traceChanged, input_, &QLineEdit::clear);
  connect(&selection, &Selection::positionChanged, this, [this] {
    // An input is kept from step to step, but means nothing to another function.
    if (std::exchange(inputUnit_, selection_.unit()) != selection_.unit())
      input_->clear();
    showInput();
    inputError_->hide();
    wantsDifference_ = false;
    showStep();
  });
  connect(&code, &ShownCode::shown, this, [this] {
    showValues();
    if (wantsDifference_)
      goToDifference();
  });
  refresh();
}

QLineEdit* FindingsPane::makeField(const char* name, const QString& title, const QString& hint) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setAccessibleName(title);
  field->setPlaceholderText(hint);
  field->setFont(theme_.codeFont());
  field->setMaxLength(std::numeric_limits<int>::max());
  field->setAcceptDrops(false);
  return field;
}

QTextBrowser* FindingsPane::makePage(const char* name) {
  auto* page = new QTextBrowser;
  page->setObjectName(name);
  page->setOpenLinks(false);
  page->setMinimumHeight(24);
  page->document()->setDocumentMargin(9);
  connect(page, &QTextBrowser::anchorClicked, this, &FindingsPane::follow);
  return page;
}

QWidget* FindingsPane::makeHeader() {
  icon_ = new QLabel;
  title_ = makeLabel("heading");
  detail_ = makeLabel("muted");
  detail_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  progress_ = new QProgressBar;
  progress_->setFixedWidth(180);
  progress_->setTextVisible(false);
  check_ = withName("checkRun", makeButton({}, tr("Check every step that changed the code (F6)"),
                                           [this] { check(); }));
  reduce_ = withName(
      "reduceFault",
      makeButton(tr("Reduce"),
                 tr("Shrink the pipeline and the input to a lit test, and write a bug report"),
                 [this] { reduce(); }));
  reduce_->setProperty("role", "primary");
  stop_ = withName("stopFinding", makeButton(tr("Stop"), tr("Stop (Shift+F5)"),
                                             [this] { investigation_.stop(); }));
  QFrame* header =
      makeRow("bar", {icon_, title_, detail_, progress_, check_, reduce_, stop_}, detail_);
  header->setObjectName("findingsHeader");
  return header;
}

QWidget* FindingsPane::makeVerdictSide() {
  verdictPage_ = makePage("verdictPage");
  testCommand_ = makeField("testCommand", tr("Your test command"), tr("./test.sh {}"));
  testCommand_->setToolTip(tr(
      "For code that irstep cannot run, and whole programs.\n{} stands for a file with the "
      "output:\nbitcode from "
      "opt, assembly from llc. The command exits with 0 if that is good.\nNo shell is involved."));
  connect(testCommand_, &QLineEdit::returnPressed, this, &FindingsPane::bisect);
  connect(testCommand_, &QLineEdit::textChanged, this, &FindingsPane::showHeadline);
  bisect_ =
      withName("bisectRun", makeButton(tr("Bisect"), tr("Find the pass from which your test fails"),
                                       [this] { bisect(); }));
  QWidget* side =
      makeColumn("page",
                 {verdictPage_,
                  makeRow("page", {makeLabel("muted", tr("Your own test")), testCommand_, bisect_},
                          testCommand_)},
                 verdictPage_);
  return side;
}

QWidget* FindingsPane::makeStepSide() {
  stepPage_ = makePage("stepPage");
  input_ = makeField("stepInput", tr("Input for this step"), tr("name=value …"));
  inputError_ = makeLabel("error");
  inputError_->setObjectName("inputError");
  inputError_->setWordWrap(true);
  inputError_->setContentsMargins(10, 0, 8, 0);
  inputError_->hide();
  connect(input_, &QLineEdit::returnPressed, this, &FindingsPane::runStep);
  connect(input_, &QLineEdit::textEdited, inputError_, &QWidget::hide);
  runStep_ =
      withName("runThisStep",
               makeButton(tr("Run this step"),
                          tr("Run the function before and after the selected pass (Shift+F6)"),
                          [this] { runStep(); }));
  askAlive_ = withName(
      "askAlive",
      makeButton(tr("Ask Alive2"), tr("Get a second opinion on this step from alive-tv"), [this] {
        if (settleTrust())
          investigation_.askAlive();
      }));
  QWidget* side = makeColumn(
      "page",
      {makeRow("page", {makeLabel("muted", tr("Input")), input_, runStep_, askAlive_}, input_),
       inputError_, stepPage_},
      stepPage_);
  askAlive_->setVisible(!QStandardPaths::findExecutable("alive-tv").isEmpty());
  return side;
}

bool FindingsPane::settleTrust() {
  if (!investigation_.canCheck())
    return false;
  const std::shared_ptr<const trace::Trace> trace = selection_.trace();
  const QStringList flags = investigation_.flagsInQuestion();
  if (flags.isEmpty())
    return true;
  const int answer =
      ask(*this, tr("Run the trace’s command?"),
          tr("Checking runs the command in this trace again. These parts of it are not known "
             "to be harmless:\n\n%1\n\nRun them too? Without them, the "
             "replay may not match the trace.")
              .arg(joinWords(flags)),
          QMessageBox::Yes | QMessageBox::No | QMessageBox::Cancel);
  // The answer is about that trace only, and another can arrive while the question is open.
  if (answer == QMessageBox::Cancel || trace != selection_.trace())
    return false;
  if (answer == QMessageBox::Yes)
    investigation_.setTrusted();
  return true;
}

void FindingsPane::check() {
  if (settleTrust())
    investigation_.check();
}

void FindingsPane::bisect() {
  if (bisect_->isEnabled() && settleTrust())
    investigation_.bisect(testCommand_->text().trimmed());
}

void FindingsPane::runStep() {
  if (runStep_->isEnabled() && settleTrust())
    investigation_.runStep(input_->text().trimmed());
}

void FindingsPane::reduce() {
  if (settleTrust())
    investigation_.reduce();
}

void FindingsPane::focusInput() {
  input_->setFocus();
  input_->selectAll();
}

void FindingsPane::focusTestCommand() {
  testCommand_->setFocus();
  testCommand_->selectAll();
}

const report::Witness* FindingsPane::witness() const {
  const auto* trial = selection_.isValid()
                          ? investigation_.trialAt({*selection_.unit(), selection_.step()})
                          : nullptr;
  return trial && trial->witness ? &*trial->witness : nullptr;
}

bool FindingsPane::hasLanes() const {
  return witness() && investigation_.isLaneCode({*selection_.unit(), selection_.step()});
}

void FindingsPane::showLanes() {
  emit diffWanted();
  selection_.setAgainst({});
  selection_.leaveRewrite();
  emit lanesWanted(toQString(witness()->input));
}

void FindingsPane::follow(const QUrl& link) {
  if (link.path() == "fault") {
    goToFault();
  } else if (const auto fault = investigation_.fault(); fault && link.path() == "rewrite") {
    emit diffWanted();
    selection_.goToRewrite(fault->unit, fault->step, investigation_.verdict()->rewrite.value_or(1));
  } else if (link.path() == "harder") {
    if (settleTrust())
      investigation_.checkHarder();
  } else if (link.path() == "reduction") {
    emit reductionWanted();
  } else if (link.path() == "lanes") {
    showLanes();
  } else if (link.path() == "difference") {
    emit diffWanted();
    selection_.setAgainst({});
    selection_.leaveRewrite();
    goToDifference();
  } else if (const auto position =
                 investigation_.positionOf(investigation_.statuses().at(link.path().toUInt()))) {
    emit diffWanted();
    selection_.goTo(position->unit, position->step);
  }
}

void FindingsPane::present(Task task) {
  if (task == Task::Reduce) {
    emit reductionWanted();
  } else if (task == Task::Check || task == Task::Bisect) {
    goToFault();
  } else if (task == Task::RunStep && witness()) {
    emit diffWanted();
    selection_.setAgainst({});
    selection_.leaveRewrite();
    showInput();
    goToDifference();
  }
}

void FindingsPane::goToFault() {
  const auto fault = investigation_.finding();
  if (!fault)
    return;
  emit diffWanted();
  selection_.goTo(fault->unit, fault->step);
  showInput();
  goToDifference();
}

void FindingsPane::goToDifference() {
  wantsDifference_ = !code_.isSettled();
  if (wantsDifference_)
    return;
  if (investigation_.isInvalidHere() && code_.comparison())
    if (const auto line = lineQuotedBy(investigation_.verdict()->message,
                                       code_.comparison()->snapshot(Side::After)))
      code_.goToLine(SelectedLine{Side::After, *line});
  if (!witness())
    return;
  for (const Side side : bothSides)
    if (const report::LineValue* first = firstDifferenceIn(runOn(side, *witness())))
      code_.goToLine(SelectedLine{side, *first->line - 1});
}

void FindingsPane::refresh() {
  showHeadline();
  setPage(*verdictPage_, verdictPage(investigation_, theme_));
  const auto& [task, problem] = investigation_.problem();
  inputError_->setText(problem);
  inputError_->setVisible((task == Task::RunStep || task == Task::AskAlive) && !problem.isEmpty());
  showStep();
  showValues();
  markPasses();
}

void FindingsPane::showHeadline() {
  const Headline headline = headlineOf(investigation_);
  icon_->setPixmap(theme_.icon(headline.icon, headline.color).pixmap({16, 16}, devicePixelRatio()));
  title_->setText(headline.title);
  detail_->setText(headline.detail);
  const bool busy = investigation_.isBusy();
  progress_->setVisible(busy);
  progress_->setRange(0, int(investigation_.progress().total));
  progress_->setValue(int(investigation_.progress().done));
  stop_->setVisible(busy);
  stop_->setEnabled(!investigation_.isStopping());
  check_->setVisible(!busy);
  check_->setEnabled(investigation_.canCheck());
  check_->setText(investigation_.verdict() ? tr("Check again") : tr("Find miscompile"));
  reduce_->setVisible(investigation_.canReduce());
  bisect_->setEnabled(investigation_.canCheck() && !testCommand_->text().trimmed().isEmpty());
}

void FindingsPane::showInput() {
  const QString input = witness() ? toQString(witness()->input) : QString();
  if (input.isEmpty() || input == input_->text())
    return;
  input_->setText(input);
  input_->setCursorPosition(0);
}

void FindingsPane::showStep() {
  const bool canRun = investigation_.canCheck() && investigation_.whyStepCannotRun().isEmpty();
  runStep_->setEnabled(canRun);
  askAlive_->setEnabled(canRun &&
                        !investigation_.isLaneCode({*selection_.unit(), selection_.step()}));
  setPage(*stepPage_, stepPage(investigation_, selection_, theme_));
}

void FindingsPane::showValues() {
  const Comparison* comparison = code_.comparison();
  if (!comparison)
    return;
  // The values are of the step's own two sides.
  const auto* trial =
      comparison->isSubstitute || comparison->position.against
          ? nullptr
          : investigation_.trialAt({comparison->position.unit, comparison->position.step});
  for (const Side side : bothSides)
    code_.setValues(side, trial && trial->witness ? lineValuesOf(runOn(side, *trial->witness))
                                                  : LineValues());
}

void FindingsPane::markPasses() {
  code_.setStepMarker([&investigation = investigation_](Position position, ListRow& row) {
    const report::Row* status = investigation.statusAt(position);
    if (investigation.fault() && status && status->status == report::Status::Suspect &&
        std::ranges::count(investigation.verdict()->candidates, position.step) != 0) {
      row.badges = {{tr("may be it"), Theme::Color::Error}};
      row.toolTip += '\n' + toQString(investigation.verdict()->summary);
    } else if (investigation.fault() == position) {
      const QString word = investigation.isBisected()
                               ? tr("test fails")
                               : toQString(nameOf(investigation.verdict()->verdict));
      row.badges = {{word, Theme::Color::Error, true}};
      row.toolTip += '\n' + toQString(investigation.verdict()->summary);
    } else if (investigation.finding() == position) {
      row.badges = {{tr("suspect"), Theme::Color::Warning, true}};
      row.toolTip += '\n' + toQString(investigation.verdict()->summary);
    } else if (status && status->status == report::Status::Suspect) {
      row.badges = {{tr("suspect"), Theme::Color::Warning, true}};
      row.toolTip +=
          tr("\nThe runs differ, but that rests on %1.").arg(toQString(status->obstacle));
    } else if (status && status->status == report::Status::Unchecked) {
      row.badges.push_back({"?", Theme::Color::Warning});
      row.toolTip += tr("\nNot checked: %1").arg(toQString(status->obstacle));
    }
  });
}

} // namespace irstep::ui
