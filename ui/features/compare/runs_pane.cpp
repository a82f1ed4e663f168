#include "ui/features/compare/runs_pane.h"

#include "ui/base/widgets.h"
#include "ui/session/view/demangle.h"
#include "ui/session/view/shown_code.h"

#include <QFileDialog>
#include <QHeaderView>
#include <QTreeWidget>

namespace irstep::ui {
namespace {

QString summaryOf(const diff::RunComparison& result) {
  const auto count = [&](auto holds) {
    return std::ranges::count_if(result.functions, [&](const diff::FunctionComparison& each) {
      return each.name != trace::globalsName && holds(each);
    });
  };
  const auto parted = count([](const auto& each) { return each.parting.has_value(); });
  QString text = RunsPane::tr("The runs go through the same code.");
  if (result.partingCount() != 0) {
    const auto all = count([](const auto&) { return true; });
    text = parted == 0 ? RunsPane::tr("The runs part only in the globals.")
           : all == 1  ? RunsPane::tr("The runs part in their one function.")
                       : RunsPane::tr("The runs part in %1 of %2 functions.").arg(parted).arg(all);
    text += ' ' + (result.endingCount() == 0 ? RunsPane::tr("The final code is the same.")
                                             : RunsPane::tr("The final code differs."));
  }
  return result.failuresDiffer
             ? text + ' ' + RunsPane::tr("One run fails where the other does not.")
             : text;
}

QString commandOf(const trace::Trace& trace) {
  if (trace.command().origin == trace::Origin::Log)
    return RunsPane::tr("Imported from a log");
  Pipeline pipeline = pipelineOfTrace(trace.command(), trace.input());
  pipeline.takeValues("remarks");
  pipeline.takeValues("pass-timeout");
  return pipeline.text() + "\nLLVM " + toQString(trace.command().llvmVersion);
}

} // namespace

RunsPane::RunsPane(Session& session, const Detours& detours, ShownCode& code, QWidget* parent)
    : QFrame(parent), session_(session), detours_(detours), code_(code),
      summary_(withName("runsSummary", makeText(""))),
      final_(new QPushButton(tr("Show the final code"))), functions_(new QTreeWidget) {
  setObjectName("runs");
  setProperty("role", "page");
  setFocusProxy(functions_);
  functions_->setRootIsDecorated(false);
  functions_->setUniformRowHeights(true);
  functions_->setColumnCount(4);
  functions_->header()->setStretchLastSection(false);
  functions_->header()->setSectionResizeMode(QHeaderView::Stretch);
  functions_->header()->setSectionResizeMode(3, QHeaderView::ResizeToContents);
  QPushButton* previous =
      makeButton(tr("With the previous run"), {}, [this] { compareWithPreviousRun(); });
  QPushButton* file = makeButton(tr("With a trace…"), {}, [this] { askForTrace(); });
  for (QPushButton* button : {final_, previous, file})
    button->setProperty("role", "link");
  layOutColumn(*this, {makeRow("page", {summary_, final_, previous, file}, summary_), functions_},
               functions_);

  final_->setCheckable(true);
  connect(final_, &QPushButton::toggled, this, [this](bool on) {
    final_->setText(on ? tr("Show where they part") : tr("Show the final code"));
    showCurrent();
  });
  connect(functions_, &QTreeWidget::currentItemChanged, this, &RunsPane::showCurrent);
  connect(functions_, &QTreeWidget::itemClicked, this, &RunsPane::showCurrent);
  connect(functions_, &QTreeWidget::itemActivated, this, &RunsPane::showCurrent);
  connect(&jobs_, &Jobs::failed, this, &RunsPane::reset);
  connect(&session, &Session::finished, this, &RunsPane::noteRun);
  connect(&session, &Session::opened, this, [this] {
    latest_.reset();
    previous_.reset();
    emit previousRunChanged();
  });
  const auto forget = [this] {
    reset(tr("Compare this run with another, to find the first step at which they part."));
  };
  connect(&session.selection(), &Selection::traceChanged, this, forget);
  connect(this, &RunsPane::previousRunChanged, previous,
          [this, previous] { previous->setVisible(hasPreviousRun()); });
  previous->hide();
  forget();
}

bool RunsPane::canCompare() const {
  return session_.selection().isValid() && !session_.isBusy();
}

void RunsPane::noteRun() {
  const Selection& selection = session_.selection();
  if (!selection.isValid() || selection.trace() == latest_ || detours_.isUnderWay())
    return;
  previous_ = std::exchange(latest_, selection.trace());
  emit previousRunChanged();
}

void RunsPane::reset(const QString& summary) {
  jobs_.cancel();
  other_.reset();
  result_ = {};
  functions_->clear();
  functions_->setHeaderHidden(true);
  final_->setChecked(false);
  final_->hide();
  summary_->setText(summary);
}

void RunsPane::compareWithPreviousRun() {
  // Undoing an added pass brings an earlier trace back with no run.
  noteRun();
  if (previous_)
    compareWith(previous_, tr("Previous run"));
}

void RunsPane::askForTrace() {
  const QString path = QFileDialog::getOpenFileName(
      window(), tr("Compare with a Trace"), QFileInfo(session_.document().source().path).path(),
      tr("Traces (*.irtrace);;All files (*)"));
  if (!path.isEmpty())
    compareWithFile(path);
}

void RunsPane::compareWithFile(const QString& path) {
  reset(tr("Reading %1…").arg(path));
  emit wanted();
  jobs_.run(
      [path](const std::stop_token&) {
        return std::make_shared<const trace::Trace>(trace::load(path.toStdString()));
      },
      [this, path](std::shared_ptr<const trace::Trace> other) {
        compareWith(std::move(other), QFileInfo(path).fileName());
      });
}

void RunsPane::compareWith(std::shared_ptr<const trace::Trace> other, const QString& label) {
  emit wanted();
  if (!canCompare())
    return reset(tr("There is no finished run to compare."));
  if (other->steps().empty())
    return reset(tr("%1 has no steps: its input did not load.").arg(label));
  reset(tr("Comparing…"));
  other_ = std::move(other);
  label_ = label;
  jobs_.run([first = other_, second = session_.selection().trace()](
                const std::stop_token& stop) { return diff::compareRuns(*first, *second, stop); },
            [this](diff::RunComparison result) {
              result_ = std::move(result);
              list();
            });
}

void RunsPane::list() {
  const trace::Trace& shown = *session_.selection().trace();
  summary_->setText(summaryOf(result_));
  functions_->setHeaderLabels(
      {tr("Function"), tr("%1 (left)").arg(label_), tr("This run (right)"), tr("Final code")});
  functions_->headerItem()->setToolTip(1, plainTooltip(commandOf(*other_)));
  functions_->headerItem()->setToolTip(2, plainTooltip(commandOf(shown)));
  for (const diff::FunctionComparison& function : result_.functions) {
    if (!function.parting)
      break;
    auto* row =
        new QTreeWidgetItem(functions_, {briefName(demangle(function.name)),
                                         toQString(describe(*other_, function.parting->front())),
                                         toQString(describe(shown, function.parting->back())),
                                         function.endsTheSame ? tr("same") : tr("differs")});
    row->setToolTip(0, plainTooltip(demangle(function.name)));
  }
  const bool any = functions_->topLevelItemCount() != 0;
  functions_->setHeaderHidden(!any);
  final_->setVisible(any);
  functions_->setFocus();
  functions_->setCurrentItem(functions_->topLevelItem(0));
}

void RunsPane::showCurrent() {
  const int row = functions_->indexOfTopLevelItem(functions_->currentItem());
  if (!other_ || row < 0)
    return;
  Selection& selection = session_.selection();
  const trace::Trace& shown = *selection.trace();
  const diff::FunctionComparison& function = result_.functions[row];
  const bool atEnd = final_->isChecked();
  const diff::Parting places =
      atEnd ? diff::endsOf(*other_, shown, function.name) : function.parting.value();
  if (const auto unit = places[1].unit) {
    const trace::Revision* last = shown.revisionAt(*unit, places[1].step);
    selection.goTo(*unit, atEnd && last ? last->step : places[1].step);
  }
  auto states = diff::statesAt(*other_, shown, places);
  const auto half = [&](std::size_t side, const QString& role, const trace::Trace& trace) {
    QString title = atEnd ? tr("final code") : toQString(describe(trace, places.at(side)));
    if (places.at(side).unit && !states.at(side).exists)
      title += tr(", without this function");
    return Substitute::State{role, title,
                             std::make_shared<const trace::Snapshot>(std::move(states.at(side)))};
  };
  emit wanted();
  code_.setSubstitute(Substitute{half(0, label_, *other_), half(1, tr("This run"), shown)});
}

} // namespace irstep::ui
