#include "ui/window/main_window.h"

#include "ui/features/banks/rules_pane.h"
#include "ui/features/diff/diff_view.h"
#include "ui/features/lessons/lesson_panel.h"
#include "ui/features/lists/lists.h"
#include "ui/features/lists/pass_model.h"
#include "ui/features/pipeline/pipeline_bar.h"
#include "ui/features/start/start_page.h"
#include "ui/session/lessons/library.h"
#include "ui/session/pipeline/shell_words.h"
#include "ui/window/banner.h"
#include "ui/window/menus.h"
#include "ui/window/status_bar.h"
#include "ui/window/workbench.h"

#include <QCloseEvent>
#include <QGuiApplication>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace irstep::ui {
namespace {

void fitToScreen(QWidget& window) {
  const QSize wanted(1440, 900);
  const QSize room = window.screen()->availableSize() * 0.92;
  // With no display there is no edge to stay within.
  const bool fits =
      wanted.boundedTo(room) == wanted || QGuiApplication::platformName() == "offscreen";
  window.resize(fits ? wanted : wanted.boundedTo(room));
  if (!fits)
    window.setWindowState(Qt::WindowMaximized);
}

} // namespace

MainWindow::MainWindow(const QString& recorder, Theme& theme, QSettings& settings)
    : settings_(settings), session_(recorder), files_(session_, settings, *this),
      pickers_(session_, recorder, theme), bar_(new PipelineBar(session_, pickers_, theme)),
      question_(new Banner(theme)), outcome_(new Banner(theme)), pages_(new QStackedWidget),
      start_(new StartPage(theme)), workbench_(new Workbench(session_, theme, settings)),
      player_(new Player(session_, *workbench_, settings)), desk_(new QSplitter) {
  question_->setObjectName("question");
  outcome_->setObjectName("outcome");
  pages_->addWidget(start_);
  pages_->addWidget(desk_);
  addLessonPanel(theme);
  setCentralWidget(new QWidget);
  auto* layout = new QVBoxLayout(centralWidget());
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(bar_);
  layout->addWidget(question_);
  layout->addWidget(outcome_);
  layout->addWidget(pages_, 1);
  setStatusBar(new StatusBar(session_));
  menus_ = new Menus({session_, files_, pickers_, *bar_, *workbench_, theme, settings, *player_},
                     *menuBar());
  menus_->setParent(this);
  setAcceptDrops(true);
  connectParts();

  if (!restoreGeometry(settings_.value("layout/window").toByteArray()))
    fitToScreen(*this);
  workbench_->restoreLayout(settings_);
  start_->setRecentFiles(files_.recent());
  showDocument();
}

MainWindow::~MainWindow() {
  // These refer to members, which would otherwise go first.
  delete menus_;
  delete statusBar();
  delete player_;
  delete centralWidget();
}

void MainWindow::connectParts() {
  connect(start_, &StartPage::openRequested, &files_, &Files::openByDialog);
  connect(start_, &StartPage::pasteRequested, &files_, &Files::paste);
  connect(start_, &StartPage::fileChosen, &files_, &Files::openPath);
  connect(start_, &StartPage::exampleChosen, &files_, &Files::openExample);
  connect(&files_, &Files::recentChanged, start_,
          [this] { start_->setRecentFiles(files_.recent()); });
  connect(bar_, &PipelineBar::openRequested, &files_, &Files::openByDialog);
  connect(bar_, &PipelineBar::runStarted, workbench_, &Workbench::focusPasses);
  const auto say = [this](const QString& message) {
    statusBar()->showMessage("  " + message, 6000);
  };
  connect(bar_, &PipelineBar::said, this, say);
  connect(&files_, &Files::said, this, say);

  connect(&session_, &Session::opened, workbench_, &Workbench::focusPasses);
  connect(&session_, &Session::outcomeChanged, outcome_,
          [this] { outcome_->setNotice(session_.outcome()); });
  connect(&session_, &Session::stateChanged, question_, [this] { showQuestion(); });
  connect(&session_.document(), &Document::conflictFound, question_, [this] { showQuestion(); });
  connect(&session_.document(), &Document::statusChanged, pages_, [this] { showDocument(); });
  for (Banner* banner : {question_, outcome_})
    connect(banner, &Banner::remedyChosen, this, &MainWindow::apply);
}

void MainWindow::addLessonPanel(Theme& theme) {
  auto* panel = new LessonPanel(*player_, theme);
  desk_->setHandleWidth(1);
  desk_->setChildrenCollapsible(false);
  desk_->addWidget(panel);
  desk_->addWidget(workbench_);
  desk_->setStretchFactor(1, 1);
  // Its bar of tools would otherwise push the window beyond a small screen.
  workbench_->setMinimumWidth(600);
  const auto fit = [this, panel] {
    panel->setZoom(workbench_->diff().zoom());
    desk_->setSizes({panel->readingWidth(), width() - panel->readingWidth()});
  };
  connect(&workbench_->diff(), &DiffView::zoomChanged, panel, fit);
  connect(player_, &Player::opened, panel, fit);
  connect(player_, &Player::opened, &files_, &Files::remember);
  connect(&files_, &Files::lessonChosen, player_, &Player::open);
  connect(player_, &Player::finished, this, [this] {
    start_->setFinishedLessons(finishedLessons(settings_));
    files_.close();
  });
  start_->setFinishedLessons(finishedLessons(settings_));
}

void MainWindow::showDocument() {
  const Document& document = session_.document();
  bar_->setVisible(document.isOpen());
  pages_->setCurrentWidget(document.isOpen() ? static_cast<QWidget*>(desk_) : start_);
  setWindowTitle(document.isOpen() ? document.source().name + "[*] – irstep" : "irstep[*]");
  setWindowModified(document.isModified());
  showQuestion();
}

void MainWindow::showQuestion() {
  Notice notice;
  if (session_.document().isInConflict())
    notice = {tr("%1 has changed on disk").arg(session_.document().source().name),
              tr("You have unsaved edits, so it was not reloaded."),
              false,
              {Remedy::Reload}};
  else if (const QStringList files = session_.withheldIncludes(); !files.isEmpty())
    notice = {session_.withheld().isEmpty()
                  ? tr("The code asks for files of yours, which were taken to be empty")
                  : tr("Files that the code asks for were taken to be empty, and part of "
                       "the command was left out"),
              (files.join(' ') + '\n' + joinWords(session_.withheld())).trimmed(),
              false,
              {Remedy::AllowWithheld}};
  else if (!session_.withheld().isEmpty())
    notice = {tr("Part of the file’s command was left out, as it is not known to be harmless"),
              joinWords(session_.withheld()),
              false,
              {Remedy::AllowWithheld}};
  else
    notice = session_.reading().notice();
  if (const QString words = notice.text + notice.detail; std::exchange(asked_, words) != words)
    question_->setNotice(notice);
}

void MainWindow::apply(Remedy remedy) {
  switch (remedy) {
  case Remedy::ShowInput:
    return workbench_->showParseError();
  case Remedy::ShowFailure:
    workbench_->showDiff();
    return session_.showFailure();
  case Remedy::ShowLog:
    return workbench_->showLog();
  case Remedy::PickCpu:
    return bar_->pickCpu();
  case Remedy::AllowWithheld:
    return session_.allowWithheld();
  case Remedy::UseOurBanks:
    return runWithOurBanks(session_, session_.pipeline());
  case Remedy::AddBankRule:
    return workbench_->addMissingBankRule();
  case Remedy::Reload:
    return files_.reload();
  }
}

bool MainWindow::isSettled() const {
  return !session_.isBusy() && !player_->director().isBusy() && !workbench_->isBusy() &&
         !workbench_->passes().model().isCounting() &&
         (!workbench_->diff().isVisible() || workbench_->diff().isSettled());
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!files_.settleEdits() || !workbench_->bankRules().file().settleEdits())
    return event->ignore();
  player_->close();
  settings_.setValue("layout/window", saveGeometry());
  workbench_->saveLayout(settings_);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  // Text that is dragged within the window is not a new input.
  if (!event->source() && Files::canOpen(*event->mimeData()) &&
      event->possibleActions().testFlag(Qt::CopyAction)) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
  }
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->setDropAction(Qt::CopyAction);
  event->accept();
  files_.openData(*event->mimeData());
}

} // namespace irstep::ui
