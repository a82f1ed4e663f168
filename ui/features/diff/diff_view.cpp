#include "ui/features/diff/diff_view.h"

#include "core/diff/history.h"
#include "ui/features/diff/pane_pair.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QTimer>
#include <QToolButton>
#include <QVBoxLayout>

namespace irstep::ui {
namespace {

/// How long a key press waits for its result, so that both go into one frame.
constexpr int patience = 10;

std::vector<Blame> blameOf(const trace::Trace& trace, const Comparison& comparison, Side side,
                           const std::stop_token& stop) {
  std::vector<Blame> result;
  if (!comparison.showsCode(side))
    return result;
  const auto touches = diff::blame(trace, comparison.position.unit, comparison.on(side).step,
                                   {.hideDebugInfo = comparison.position.hideDebug}, stop);
  for (const diff::Touch& touch : touches.value_or(std::vector<diff::Touch>()))
    result.push_back({touch.step, stepTitle(trace, touch.step)});
  return result;
}

} // namespace

DiffView::DiffView(Selection& selection, Theme& theme, QWidget* parent)
    : QWidget(parent), selection_(selection), panes_(new PanePair(theme)),
      findBar_(new FindBar([this](const FindRequest& request) { return panes_->find(request); },
                           theme)) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(findBar_);
  layout->addWidget(panes_, 1);
  setFocusProxy(panes_);
  addCompareButtons(theme);

  for (const Side side : bothSides) {
    DiffEditor* editor = &panes_->editor(side);
    editor->installEventFilter(findBar_);
    editor->setDefinitions([this](std::string_view key) {
      return sameRun_ ? toQString(selection_.trace()->definition(key)) : QString();
    });
    connect(editor, &DiffEditor::definitionRequested, this, &DiffView::goToDefinition);
    connect(editor, &DiffEditor::menuRequested, this, &DiffView::showMenu);
    connect(editor, &DiffEditor::blameActivated, this, &DiffView::goToBlame);
  }
  connect(&editor(Side::After), &CodeEditor::zoomChanged, this, &DiffView::zoomChanged);
  connect(findBar_, &FindBar::dismissed, this, [this] { editor(panes_->activeSide()).setFocus(); });
  connect(panes_, &PanePair::caretMoved, this, [this] {
    publishLine();
    lookUpValue(false);
    emit caretMoved();
  });
  connect(&comparing_, &Jobs::failed, this, [this](const QString& message) {
    panes_->display(
        PaneNotice{"exclamation-octagon", tr("This step cannot be shown"), message, {}, true});
  });

  connect(&selection, &Selection::traceChanged, this, [this] {
    sameRun_ = false;
    ahead_.reset();
  });
  connect(&selection, &Selection::positionChanged, this, [this] { setSubstitute({}); });
  connect(&selection, &Selection::hideDebugChanged, this, &DiffView::refresh);
  connect(&selection, &Selection::lineChanged, this, [this] {
    if (selection_.line() != currentLine() && !substitute_)
      goToLine(selection_.line());
  });
  connect(&selection, &Selection::traceGrew, this, [this] {
    if (isSettled() && !panes_->comparison())
      refresh();
  });
  refresh();
}

CodeEditor& DiffView::editor(Side side) const {
  return panes_->editor(side);
}
bool DiffView::isSettled() const {
  return !comparing_.isBusy();
}
int DiffView::zoom() const {
  return editor(Side::After).zoom();
}
bool DiffView::isFolding() const {
  return panes_->isFolding();
}
QString DiffView::selectedText() const {
  return panes_->editor(panes_->activeSide()).selectedCode();
}

bool DiffView::nextChange() {
  return panes_->goToChange(1);
}
bool DiffView::previousChange() {
  return panes_->goToChange(-1);
}
void DiffView::find() {
  findBar_->open(selectedText());
}
void DiffView::findNext() {
  findBar_->findNext();
}
void DiffView::findPrevious() {
  findBar_->findPrevious();
}
void DiffView::goToDefinition() {
  lookUpValue(true);
}
void DiffView::zoomIn() {
  setZoom(zoom() + 1);
}
void DiffView::zoomOut() {
  setZoom(zoom() - 1);
}
void DiffView::resetZoom() {
  setZoom(0);
}
void DiffView::setZoom(int points) {
  editor(Side::After).setZoom(points);
}
void DiffView::setFolding(bool fold) {
  panes_->setFolding(fold);
}

void DiffView::copy() {
  if (const QString text = selectedText(); !text.isEmpty())
    QGuiApplication::clipboard()->setText(text);
}

void DiffView::setBlameVisible(bool visible) {
  blameVisible_ = visible;
  for (const Side side : bothSides)
    panes_->editor(side).setBlameVisible(visible);
  refreshBlame();
}

void DiffView::setBanksVisible(bool visible) {
  for (const Side side : bothSides)
    panes_->editor(side).setBanksVisible(visible);
}

const Comparison* DiffView::comparison() const {
  return isSettled() ? panes_->comparison().get() : nullptr;
}

void DiffView::setSubstitute(std::optional<Substitute> substitute) {
  substitute_ = std::move(substitute);
  refresh();
}

void DiffView::setMarks(Side side, LineMarks marks) {
  panes_->editor(side).setMarks(std::move(marks));
}

void DiffView::setValues(Side side, LineValues values) {
  // A short function is best followed whole. In a long one, the changes would be lost.
  constexpr std::size_t mostToUnfold = 60;
  std::vector<Place> places;
  for (const auto& [line, value] : values)
    if (value.isFirstDifference || values.size() <= mostToUnfold)
      if (const auto row = diff::rowOf(panes_->comparison()->diff, side, line))
        places.push_back({*row, side});
  if (panes_->editor(side).setLineValues(std::move(values)))
    panes_->reveal(places);
}

void DiffView::setJoinedLines(std::span<const SelectedLine> lines) {
  std::vector<Place> places;
  for (const auto [side, line] : lines)
    if (const auto row = diff::rowOf(panes_->comparison()->diff, side, line))
      places.push_back({*row, side});
  panes_->join(places);
}

void DiffView::refresh() {
  findingValue_.cancel();
  blaming_.cancel();
  lookingAhead_.cancel();
  comparing_.cancel();
  if (!selection_.isValid()) {
    const bool hasSteps = selection_.trace() && !selection_.trace()->steps().empty();
    panes_->display(PaneNotice{"file-earmark-code", tr("Nothing to show yet"),
                               hasSteps ? tr("Choose a function.")
                                        : tr("Run a pipeline to see its steps here.")});
    emit shown();
    return;
  }
  const Comparison::Position position{*selection_.unit(), selection_.step(), selection_.against(),
                                      selection_.hideDebug()};
  if (!substitute_ && ahead_ && ahead_->position == position) {
    display(std::move(ahead_));
    return;
  }
  comparing_.run(
      [trace = selection_.trace(), position, substitute = substitute_,
       previous = sameRun_ ? panes_->comparison() : nullptr](const std::stop_token&) {
        return substitute ? makeComparison(*substitute, position)
                          : makeComparison(*trace, position, previous.get());
      },
      [this](std::shared_ptr<const Comparison> comparison) { display(std::move(comparison)); });
  comparing_.waitFor(patience);
  // The last step can stay until this one is ready, but a notice is no longer true.
  if (!isSettled() && !panes_->comparison())
    panes_->display(PaneNotice{"hourglass-split", tr("Comparing…")});
}

void DiffView::display(std::shared_ptr<const Comparison> comparison) {
  findingValue_.cancel();
  valueName_.clear();
  valueIsDefined_ = false;
  endComparison_->setVisible(comparison->position.against.has_value());
  const auto& old = panes_->comparison();
  const bool forward = !old || old->position.unit != comparison->position.unit ||
                       old->position.step <= comparison->position.step;
  panes_->display(std::move(comparison), std::exchange(sameRun_, !substitute_) && !substitute_);
  findBar_->forgetResult();
  if (selection_.line() && !substitute_)
    goToLine(selection_.line());
  else
    publishLine();
  refreshBlame();
  // After the paint, which it would slow on a small machine.
  QTimer::singleShot(0, this, [this, forward] { lookAhead(forward); });
  emit shown();
}

void DiffView::lookAhead(bool forward) {
  const auto& here = panes_->comparison();
  if (!here || !isSettled() || substitute_)
    return;
  std::optional<trace::StepNumber> next;
  for (const trace::Revision& revision : selection_.trace()->unit(here->position.unit).revisions)
    if (revision.changed && (forward ? !next && revision.step > here->position.step
                                     : revision.step < here->position.step))
      next = revision.step;
  if (!next)
    return;
  Comparison::Position position = here->position;
  position.step = *next;
  lookingAhead_.run(
      [trace = selection_.trace(), position, here](const std::stop_token&) {
        return makeComparison(*trace, position, here.get());
      },
      [this](std::shared_ptr<const Comparison> comparison) { ahead_ = std::move(comparison); });
}

std::optional<SelectedLine> DiffView::currentLine() const {
  const auto place = panes_->current();
  if (!place)
    return {};
  return SelectedLine{place->side,
                      cellOf(panes_->comparison()->diff.rows[place->row], place->side)->line};
}

int DiffView::currentColumn() const {
  return panes_->editor(panes_->activeSide()).caretColumn();
}

void DiffView::publishLine() {
  if (isSettled())
    selection_.setLine(substitute_ ? std::nullopt : currentLine());
}

void DiffView::goToLine(std::optional<SelectedLine> line) {
  const auto& comparison = panes_->comparison();

  if (!isSettled() || !comparison)
    return;
  const auto row = line && comparison->showsCode(line->side)
                       ? diff::rowOf(comparison->diff, line->side, line->line)
                       : std::nullopt;
  if (row && cellOf(comparison->diff.rows[*row], line->side)) {
    panes_->goTo({*row, line->side});
  } else {
    panes_->clearCurrent();
    publishLine();
  }
}

void DiffView::lookUpValue(bool goToDefinition) {
  using Values = std::array<std::optional<diff::Value>, 2>;
  const auto line = currentLine();
  const Side side = panes_->activeSide();
  findingValue_.run(
      [comparison = panes_->comparison(), line, side,
       column = panes_->editor(side).caretColumn()](const std::stop_token&) {
        Values values;
        if (line)
          values[0] = diff::valueAt(comparison->snapshot(side), line->line, column);
        if (values[0])
          values[1] = diff::counterpart(comparison->diff, side, values[0]->name,
                                        comparison->snapshot(opposite(side)));
        return values;
      },
      [this, line, side, goToDefinition](Values values) {
        const auto definition =
            values[0] ? diff::definitionFor(*values[0], line->line) : std::nullopt;
        valueName_ = values[0] ? toQString(values[0]->name) : QString();
        valueIsDefined_ = definition.has_value();
        panes_->editor(side).setValue(std::move(values[0]));
        panes_->editor(opposite(side)).setValue(std::move(values[1]));
        if (!goToDefinition || !definition)
          return;
        const diff::Diff& diff = panes_->comparison()->diff;
        const auto row = diff::rowOf(diff, side, definition->line);
        if (row && cellOf(diff.rows[*row], side)->line == definition->line)
          panes_->goTo({*row, side}, definition->span.begin,
                       definition->span.end - definition->span.begin);
      });
  findingValue_.waitFor(patience);
}

void DiffView::refreshBlame() {
  blaming_.cancel();
  if (!blameVisible_ || substitute_ || !isSettled() || !panes_->comparison())
    return;
  blaming_.run(
      [trace = selection_.trace(), comparison = panes_->comparison()](const std::stop_token& stop) {
        return std::array{blameOf(*trace, *comparison, Side::Before, stop),
                          blameOf(*trace, *comparison, Side::After, stop)};
      },
      [this](std::array<std::vector<Blame>, 2> blame) {
        for (const Side side : bothSides)
          panes_->editor(side).setBlame(std::move(blame.at(std::size_t(side))));
      });
}

void DiffView::goToBlame(Side side, trace::StepNumber step, std::uint32_t line) {
  if (!isSettled())
    return;
  const Comparison& comparison = *panes_->comparison();
  const trace::UnitId unit = comparison.position.unit;
  // Only the line's history knows its number at that step.
  findingValue_.run(
      [trace = selection_.trace(), unit, from = comparison.on(side).step, step, line,
       options = diff::Options{comparison.position.hideDebug}](const std::stop_token& stop) {
        std::optional<SelectedLine> there;
        if (const auto history = diff::historyOf(*trace, unit, from, line, options, stop))
          for (const diff::Event& event : history->events)
            if (event.step == step)
              there = SelectedLine{event.side, event.line};
        return there;
      },
      [this, unit, step](std::optional<SelectedLine> there) {
        selection_.goTo(unit, step, there);
      });
}

} // namespace irstep::ui
