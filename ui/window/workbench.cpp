#include "ui/window/workbench.h"

#include "ui/base/editor/code_editor.h"
#include "ui/base/shell/tool_strip.h"
#include "ui/features/banks/legend.h"
#include "ui/features/banks/registers_pane.h"
#include "ui/features/banks/rules_pane.h"
#include "ui/features/compare/detour_bar.h"
#include "ui/features/compare/runs_pane.h"
#include "ui/features/decisions/decisions_pane.h"
#include "ui/features/decisions/experiment_bar.h"
#include "ui/features/diff/diff_view.h"
#include "ui/features/findings/findings_pane.h"
#include "ui/features/findings/reduction_view.h"
#include "ui/features/gpus/gpus_pane.h"
#include "ui/features/help/pass_note_bar.h"
#include "ui/features/history/history_pane.h"
#include "ui/features/history/search_pane.h"
#include "ui/features/input/input_pane.h"
#include "ui/features/lists/lists.h"

#include <QApplication>
#include <QBoxLayout>
#include <QListView>
#include <QPlainTextEdit>
#include <QSettings>
#include <QStackedWidget>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>

namespace irstep::ui {
namespace {

/// `grows` is the part that gets the room when the window is resized.
void fill(QSplitter& splitter, const QString& name, QWidget* first, QWidget* second, int grows,
          const QList<int>& sizes) {
  splitter.setObjectName(name);
  splitter.setHandleWidth(1);
  splitter.setChildrenCollapsible(false);
  splitter.addWidget(first);
  splitter.addWidget(second);
  splitter.setStretchFactor(grows, 1);
  splitter.setSizes(sizes);
}

} // namespace

Workbench::Workbench(Session& session, Theme& theme, QSettings& settings, QWidget* parent)
    : QSplitter(parent), session_(session), experiment_(new Experiment(session, this)),
      functions_(new FunctionList(session.selection(), theme)),
      passes_(new PassList(session.selection(), theme)),
      diff_(new DiffView(session.selection(), theme)),
      input_(new InputPane(session.document(), theme)),
      decisions_(new DecisionsPane(*experiment_, session.selection(), *diff_, theme)),
      registers_(new RegistersPane(session, *diff_, theme)),
      rules_(new RulesPane(session, theme, settings)), gpus_(new GpusPane(session, theme)),
      legend_(new BankLegend(*diff_, theme)), history_(new HistoryPane(session.selection(), theme)),
      search_(new SearchPane(session.selection(), theme)), log_(new QPlainTextEdit),
      lists_(new QSplitter(Qt::Vertical)), right_(new QSplitter(Qt::Vertical)), tabs_(new QTabBar),
      tools_(new QHBoxLayout), pages_(new QStackedWidget), panes_(new QTabWidget) {
  log_->setObjectName("log");
  log_->setReadOnly(true);
  log_->setFont(theme.codeFont());
  log_->setPlaceholderText(tr("LLVM printed nothing."));
  panes_->addTab(decisions_, tr("Decisions"));
  panes_->addTab(registers_, tr("Registers"));
  panes_->addTab(rules_, tr("Bank rules"));
  panes_->addTab(gpus_, tr("Compare GPUs"));
  panes_->addTab(history_, tr("History"));
  panes_->addTab(search_, tr("Search"));
  panes_->addTab(log_, tr("Log"));
  addRunsPane();
  auto* hide = new QToolButton;
  hide->setIcon(theme.icon("x-lg"));
  hide->setToolTip(tr("Hide these panes (Ctrl+J)"));
  panes_->setCornerWidget(hide);
  fill(*lists_, "lists", functions_, passes_, 1, {230, 400});
  lists_->setStretchFactor(0, 1);
  fill(*right_, "panes", makeCentre(theme), panes_, 0, {470, 140});
  fill(*this, "sides", lists_, right_, 1, {310, 900});

  connect(hide, &QToolButton::clicked, this, [this] { setPanesShown(false); });
  connect(experiment_, &Experiment::decisionsChanged, this, &Workbench::offerDecisions);
  connect(experiment_, &Experiment::substituteChanged, this, &Workbench::showDiff);
  connect(diff_, &DiffView::historyRequested, this, &Workbench::showHistory);
  connect(diff_, &DiffView::searchRequested, this, &Workbench::search);
  connect(diff_, &DiffView::zoomChanged, &input_->editor(), &CodeEditor::setZoom);
  connect(&input_->editor(), &CodeEditor::zoomChanged, diff_, &DiffView::setZoom);
  connect(functions_, &FilteredList::chosen, this, &Workbench::leaveInput);
  connect(passes_, &FilteredList::chosen, this, &Workbench::leaveInput);
  connect(&session_, &Session::finished, this, &Workbench::showResult);
  connect(&session_, &Session::pipelineChanged, this, [this] {
    leaveInput();
    log_->clear();
    panes_->setTabText(panes_->indexOf(log_), tr("Log"));
  });
  connectGpuPanes();
  addFindings(theme);
}

void Workbench::addRunsPane() {
  detours_ = new Detours(session_, this);
  runs_ = new RunsPane(session_, *detours_, *diff_);
  addPane(runs_, tr("Compare runs"));
  connect(runs_, &RunsPane::wanted, this, [this] {
    showDiff();
    showPane(runs_);
    enlargePanes(30);
  });
}

void Workbench::connectGpuPanes() {
  connect(panes_, &QTabWidget::tabBarClicked, this,
          [this](int index) { makeRoomFor(panes_->widget(index)); });
  connect(decisions_, &DecisionsPane::bankRuleWanted, this, [this](const QString& row) {
    showBankRules();
    rules_->addRow(row);
  });
  connect(decisions_, &DecisionsPane::bankRowWanted, this, [this](const QString& place) {
    showBankRules();
    rules_->showRow(place);
  });
  connect(gpus_, &GpusPane::decisionOpened, this, [this](std::uint32_t decision) {
    showDecisions();
    decisions_->goToDecision(decision);
  });
}

bool Workbench::isBusy() const {
  return experiment_->isBusy() || detours_->isBusy() || runs_->isBusy() || registers_->isBusy() ||
         rules_->isBusy() || gpus_->isBusy() ||
         std::ranges::any_of(waits_, [](const auto& isBusy) { return isBusy(); });
}

QWidget* Workbench::makeCentre(Theme& theme) {
  tabs_->addTab(tr("Diff"));
  tabs_->addTab(tr("Input"));
  tabs_->setTabToolTip(1, tr("Edit the input (Ctrl+E)"));
  tabs_->setFocusPolicy(Qt::NoFocus);
  pages_->addWidget(diff_);
  pages_->addWidget(input_);
  connect(tabs_, &QTabBar::currentChanged, pages_, &QStackedWidget::setCurrentIndex);
  auto* bar = new ToolStrip(tools_);
  tools_->setContentsMargins(0, 2, 8, 0);
  tools_->setSpacing(2);
  tools_->addWidget(tabs_, 0, Qt::AlignBottom);
  tools_->addSpacing(16);
  legend_->setParent(bar);
  auto* centre = new QWidget;
  auto* layout = new QVBoxLayout(centre);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(bar);
  layout->addWidget(new DetourBar(session_, *detours_, *runs_, theme));
  layout->addWidget(new ExperimentBar(*experiment_, theme));
  layout->addWidget(pages_, 1);
  layout->addWidget(new PassNoteBar(session_.selection(), theme));
  return centre;
}

QToolButton* Workbench::addTool(QAction* action, bool withText) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setFocusPolicy(Qt::NoFocus);
  button->setToolButtonStyle(withText ? Qt::ToolButtonTextBesideIcon : Qt::ToolButtonIconOnly);
  button->setProperty("hasWords", withText);
  tools_->addWidget(button);
  return button;
}

void Workbench::addLegend() {
  tools_->addWidget(legend_);
}

void Workbench::setBanksVisible(bool visible) {
  diff_->setBanksVisible(visible);
  legend_->setVisible(visible);
}

void Workbench::addToolGap() {
  tools_->addStretch();
}

void Workbench::showResult() {
  const auto& trace = session_.selection().trace();
  const Compiled& compiled = session_.compiler().result();
  const QString log = compiled.log + (trace ? logOf(*trace) : QString());
  // Flags such as -print-after-all fill the log with more than a text widget can lay out.
  constexpr qsizetype limit = 500'000;
  log_->setPlainText(
      log.size() > limit ? tr("[Only the end of the log is shown.]\n") + log.right(limit) : log);
  input_->editor().clearError();
  if (compiled.error ||
      (trace && trace->ending() && trace->ending()->line != 0 && !session_.isStale()))
    showParseError();
  else if (trace && trace->steps().empty())
    showInput();
  else if (trace && trace->failure())
    showDiff();
  panes_->setTabText(panes_->indexOf(log_), log.isEmpty() ? tr("Log") : tr("Log •"));
  if (trace && trace->steps().empty() && trace->ending() && trace->ending()->line == 0 &&
      !log.isEmpty())
    panes_->setCurrentWidget(log_);
  if (compiled.error && !log.isEmpty())
    panes_->setCurrentWidget(log_);
}

void Workbench::showParseError() {
  showInput();
  const std::optional<CompileError>& error = session_.compiler().result().error;
  if (error && error->line != 0)
    input_->showError(error->line, error->column, error->message);
  else if (const auto& trace = session_.selection().trace();
           trace && trace->ending() && !isSourceCode(session_.document().source()))
    input_->showError(int(trace->ending()->line), int(trace->ending()->column),
                      toQString(trace->ending()->error));
}

bool Workbench::isInputShown() const {
  return pages_->currentWidget() == input_;
}

void Workbench::showInput() {
  tabs_->setCurrentIndex(pages_->indexOf(input_));
  input_->setFocus();
}

void Workbench::showDiff() {
  const bool hadFocus = input_->hasFocus();
  tabs_->setCurrentIndex(pages_->indexOf(diff_));
  if (hadFocus)
    focusPasses();
}

void Workbench::leaveInput() {
  if (isInputShown() || pages_->currentWidget() == reduction_)
    showDiff();
}

void Workbench::addPage(QWidget* page, const QString& title, const QString& toolTip) {
  const int index = pages_->insertWidget(pages_->indexOf(input_), page);
  tabs_->setTabToolTip(tabs_->insertTab(index, title), toolTip);
  tabs_->setUsesScrollButtons(false);
  tabs_->updateGeometry(); // A hidden tab bar does not tell its layout that it has grown.
}

void Workbench::showPage(QWidget* page) {
  tabs_->setCurrentIndex(pages_->indexOf(page));
}

void Workbench::addPane(QWidget* pane, const QString& title) {
  panes_->insertTab(panes_->indexOf(log_), pane, title);
}

void Workbench::focusPasses() {
  passes_->view().setFocus();
}

bool Workbench::arePanesShown() const {
  return !panes_->isHidden();
}

void Workbench::setPanesShown(bool shown) {
  panes_->setVisible(shown);
  emit panesShownChanged(shown);
}

void Workbench::showPane(QWidget* pane) {
  panes_->setCurrentWidget(pane);
  setPanesShown(true);
  makeRoomFor(pane);
}

void Workbench::offerDecisions() {
  const auto& decisions = experiment_->decisions();
  const std::uint32_t count = decisions ? decisions->size() : 0;
  panes_->setTabText(panes_->indexOf(decisions_),
                     count == 0 ? tr("Decisions") : tr("Decisions %1").arg(count));
  const Tally tally = decisions ? tallyOf(decisions->trace(), decisions->position()) : Tally();
  // Whoever goes from step to step by another pane must not lose that pane.
  const QWidget* current = panes_->currentWidget();
  if ((tally.ours() == 0 && !tally.disagrees) || current == registers_ || current == rules_ ||
      current == gpus_ || current == findings_ || current->objectName() == "source" ||
      current->isAncestorOf(QApplication::focusWidget()))
    return;
  panes_->setCurrentWidget(decisions_);
  makeRoomFor(decisions_);
}

void Workbench::makeRoomFor(const QWidget* pane) {
  if (!arePanesShown())
    return;
  if (pane != gpus_ && !sizesWithoutGpus_.isEmpty())
    right_->setSizes(std::exchange(sizesWithoutGpus_, {}));
  if (pane == gpus_ && sizesWithoutGpus_.isEmpty()) {
    sizesWithoutGpus_ = right_->sizes();
    enlargePanes(68);
  } else if ((pane == decisions_ || pane == findings_ || pane == registers_ || pane == rules_) &&
             !std::exchange(madeRoom_, true)) {
    enlargePanes(pane == findings_ ? 38 : 46);
  } else if (pane && pane->objectName() == "source") {
    enlargePanes(42);
  }
}

void Workbench::enlargePanes(int percent) {
  const int wanted = std::min(right_->height(), 800) * percent / 100;
  if (right_->sizes().at(1) < wanted)
    right_->setSizes({right_->height() - wanted, wanted});
}

void Workbench::showDecisions() {
  showPane(decisions_);
  decisions_->setFocus();
}

void Workbench::showRegisters() {
  showPane(registers_);
  registers_->setFocus();
}

void Workbench::explainDivergence() {
  showDiff();
  showPane(registers_);
  registers_->explainCaret();
}

void Workbench::showBankRules() {
  showPane(rules_);
  rules_->setFocus();
}

bool Workbench::isEditingBankRules() const {
  return rules_->isAncestorOf(QApplication::focusWidget());
}

void Workbench::addMissingBankRule() {
  const auto trace = session_.selection().trace();
  const trace::Decision* missing = trace ? missingBankRule(*trace) : nullptr;
  if (!missing)
    return;
  showDiff();
  session_.selection().goTo(missing->unit, missing->step);
  for (std::uint32_t index = 0; index < experiment_->decisions()->size(); ++index)
    if (&experiment_->decisions()->at(index) == missing)
      decisions_->goToDecision(index);
  showBankRules();
  if (const QString row = suggestedRow(trace->factsOf(*missing)); !row.isEmpty())
    rules_->addRow(row);
}

void Workbench::showGpus() {
  showPane(gpus_);
  gpus_->setFocus();
}

void Workbench::showHistory() {
  showPane(history_);
}

void Workbench::showLog() {
  showPane(log_);
}

void Workbench::search(const QString& text) {
  showPane(search_);
  search_->search(text);
}

void Workbench::saveLayout(QSettings& settings) const {
  if (!sizesWithoutGpus_.isEmpty())
    right_->setSizes(sizesWithoutGpus_);
  for (const QSplitter* splitter : std::initializer_list<const QSplitter*>{this, lists_, right_})
    settings.setValue("layout/" + splitter->objectName(), splitter->saveState());
  // The next file should not be compiled for many CPUs unasked.
  settings.setValue("layout/pane", panes_->currentWidget() == gpus_ ? 0 : panes_->currentIndex());
  settings.setValue("view/zoom", diff_->zoom());
}

void Workbench::restoreLayout(const QSettings& settings) {
  for (QSplitter* splitter : std::initializer_list<QSplitter*>{this, lists_, right_})
    splitter->restoreState(settings.value("layout/" + splitter->objectName()).toByteArray());
  panes_->setCurrentIndex(settings.value("layout/pane", panes_->indexOf(history_)).toInt());
  diff_->setZoom(settings.value("view/zoom").toInt());
}

} // namespace irstep::ui
