#include "ui/features/diff/pane_pair.h"

#include "ui/base/editor/matches.h"
#include "ui/features/diff/overview_strip.h"

#include <QBoxLayout>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QToolButton>

namespace irstep::ui {

PanePair::PanePair(Theme& theme, QWidget* parent)
    : QWidget(parent),
      panes_{new SidePane(Side::Before, sheet_, theme), new SidePane(Side::After, sheet_, theme)},
      splitter_(new QSplitter), strip_(new OverviewStrip(theme)) {
  splitter_->setChildrenCollapsible(false);
  splitter_->setHandleWidth(1);
  for (const Side side : bothSides) {
    splitter_->addWidget(&pane(side));
    connectEditor(side);
    QWidget* buttons = buttons_.at(std::size_t(side));
    auto* row = new QHBoxLayout(buttons);
    row->setContentsMargins({});
    row->setSpacing(1);
    pane(side).header().addButtons(buttons);
  }
  splitter_->setSizes({10000, 10000});
  auto* corner = new QFrame;
  corner->setProperty("role", "bar");
  corner->setFixedHeight(PaneHeader::fixedHeight);
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins({});
  grid->setSpacing(0);
  grid->addWidget(splitter_, 0, 0, 2, 1);
  grid->addWidget(corner, 0, 1);
  grid->addWidget(strip_, 1, 1);
  grid->setColumnStretch(0, 1);
  setFocusProxy(&editor(Side::After));
  connect(strip_, &QScrollBar::valueChanged, this, [this](int top) {
    if (!steering_)
      scrollTo(top, editor(Side::After).xOffset());
  });
  connect(editor(Side::After).verticalScrollBar(), &QScrollBar::rangeChanged, this,
          &PanePair::updateStrip);
}

void PanePair::connectEditor(Side side) {
  DiffEditor* source = &editor(side);
  connect(source, &DiffEditor::scrolled, this, [this, source] {
    if (!steering_ && source->isVisible())
      scrollTo(source->firstVisibleLine(), source->xOffset());
  });
  connect(source, &DiffEditor::refitted, this, &PanePair::rewrap);
  connect(source, &DiffEditor::caretMoved, this, [this, source, side] {
    const Excerpt excerpt = source->excerptAt(source->caretSlot());
    active_ = excerpt ? excerpt.side : side;
    sheet_.current.reset();
    if (excerpt)
      sheet_.current = {sheet_.layout[source->caretSlot()].row, active_};
    refresh();
    emit caretMoved();
  });
  connect(source, &DiffEditor::foldActivated, this, [this, source](int index) {
    const std::uint32_t row = sheet_.layout[index].row;
    changeLayout([&] { sheet_.layout.unfold(index); });
    if (!sheet_.current)
      source->select(sheet_.layout.indexOf(row));
  });
  connect(source, &DiffEditor::moveActivated, this,
          [this](int index) { goToOtherEnd(sheet_.layout[index].row); });
}

void PanePair::addButton(Side side, QToolButton* button) {
  button->setProperty("role", "small");
  button->setIconSize({14, 14});
  button->setFixedSize(24, PaneHeader::fixedHeight - 3);
  button->setFocusPolicy(Qt::TabFocus);
  buttons_.at(std::size_t(side))->layout()->addWidget(button);
}

Side PanePair::activeSide() const {
  return !comparison() || comparison()->showsCode(active_) ? active_ : opposite(active_);
}

bool PanePair::isInView(int index) const {
  return index >= topSlot() && index < topSlot() + slotsInView();
}

bool PanePair::isChange(int index) const {
  return index >= 0 && index < sheet_.layout.size() &&
         sheet_.rowAt(index).change != diff::Change::None;
}

Place PanePair::placeIn(std::uint32_t row) const {
  const Side side = activeSide();
  return {row, cellOf(comparison()->diff.rows[row], side) ? side : opposite(side)};
}

void PanePair::display(std::shared_ptr<const Comparison> next, bool sameRun) {
  const int oldTop = topSlot();
  const int oldOffset = editor(Side::After).xOffset();
  const auto old = std::exchange(sheet_.comparison, std::move(next));
  const RowLayout oldLayout = std::exchange(sheet_.layout, {});
  const auto oldCurrent = std::exchange(sheet_.current, std::nullopt);
  sheet_.notes = {};
  const bool related = sameRun && old && old->position.unit == comparison()->position.unit;
  if (related && oldCurrent)
    sheet_.current = follow(*old, *oldCurrent, *comparison());
  layOut();
  load();
  scrollTo(related ? carriedTop(*old, oldLayout, oldTop, oldCurrent) : 0, related ? oldOffset : 0);
  showFirstChange();
  if (!sheet_.current)
    for (const Side side : bothSides)
      editor(side).select(topSlot());
}

void PanePair::display(const PaneNotice& notice) {
  sheet_.comparison.reset();
  sheet_.layout = {};
  sheet_.notes = {};
  sheet_.current.reset();
  pane(Side::Before).hide();
  pane(Side::After).display(sheet_, notice);
  load();
}

int PanePair::carriedTop(const Comparison& from, const RowLayout& fromLayout, int top,
                         std::optional<Place> fromCurrent) const {
  const int end = std::min(top + slotsInView(), fromLayout.size());
  if (sheet_.current) {
    if (const int index = fromLayout.indexOf(*fromCurrent); index >= top && index < end)
      return sheet_.layout.indexOf(*sheet_.current) - (index - top);
  }
  if (top == 0)
    return 0;
  std::optional<int> inFold;
  for (int index = top; index < end; ++index) {
    const std::uint32_t row = fromLayout[index].row;
    if (fromLayout.indexOf(row) != index)
      continue;
    const Side side = from.diff.rows[row].after ? Side::After : Side::Before;
    if (const auto place = follow(from, {row, side}, *comparison())) {
      const int found = sheet_.layout.indexOf(place->row);
      if (!sheet_.layout.hides(place->row))
        return found - (index - top);
      inFold = inFold.value_or(found);
    }
  }
  return inFold.value_or(0);
}

void PanePair::showFirstChange() {
  if (!comparison()->hasChanges)
    return;
  for (int index = topSlot(); isInView(index); ++index)
    if (isChange(index))
      return;
  int first = 0;
  while (!isChange(first))
    ++first;
  scrollTo(first - std::min<int>(RowLayout::context + 1, slotsInView() / 3),
           editor(Side::After).xOffset());
}

void PanePair::load(diff::Span selected) {
  const QScopedValueRollback guard(steering_, true);
  for (const Side side : bothSides)
    editor(side).load();
  strip_->setChanges(sheet_);
  if (sheet_.current)
    editorOf(sheet_.current->side).select(sheet_.layout.indexOf(*sheet_.current), selected);
}

void PanePair::changeLayout(const std::function<void()>& change) {
  if (sheet_.layout.size() == 0)
    return;
  const std::uint32_t top = sheet_.layout[std::min(topSlot(), sheet_.layout.size() - 1)].row;
  const int offset = editor(Side::After).xOffset();
  const diff::Span selected = activeEditor().selectedBytes();
  change();
  load(selected);
  scrollTo(sheet_.layout.indexOf(top), offset);
}

void PanePair::layOut() {
  const QScopedValueRollback guard(steering_, true);
  for (const Side side : bothSides)
    pane(side).display(sheet_, comparison()->on(side).notice);
  if (const bool single = comparison()->on(Side::Before).role.isEmpty() || sheet_.isUnified();
      single != pane(Side::Before).isHidden()) {
    if (editor(Side::Before).hasFocus())
      editor(Side::After).setFocus();
    pane(Side::Before).setHidden(single);
    splitter_->refresh(); // Wrapping and scrolling need the new sizes now.
  }
  if (PaneHeader& header = pane(sheet_.isUnified() ? Side::After : Side::Before).header();
      buttons_.front()->parent() != &header)
    header.addButtons(buttons_.front());
  sheet_.layout = RowLayout(*comparison(), {sheet_.options.foldUnchanged, sheet_.options.foldNoise,
                                            sheet_.isUnified(), columns()});
  if (sheet_.current)
    sheet_.layout.reveal({&*sheet_.current, 1});
}

RowLayout::Columns PanePair::columns() const {
  RowLayout::Columns columns{};
  for (const Side side : bothSides)
    if (sheet_.options.wrap && comparison()->showsCode(side))
      columns.at(std::size_t(side)) = editorOf(side).fitColumns();
  // Lines that read the same should break at the same word, unless the user widened one pane.
  if (const int least = std::ranges::min(columns);
      least > 0 && std::ranges::max(columns) - least <= 4)
    columns.fill(least);
  return columns;
}

void PanePair::rewrap() {
  if (steering_ || !sheet_.options.wrap || sheet_.layout.size() == 0)
    return;
  const QScopedValueRollback guard(steering_, true);
  if (const RowLayout::Columns now = columns(); now != sheet_.layout.columns())
    changeLayoutAroundCurrent([&] { sheet_.layout.wrapAt(now); });
}

bool PanePair::changeLayoutAroundCurrent(const std::function<void()>& change) {
  const int shift = sheet_.current ? sheet_.layout.indexOf(*sheet_.current) - topSlot() : -1;
  changeLayout(change);
  if (shift < 0 || shift >= slotsInView())
    return false;
  scrollTo(sheet_.layout.indexOf(*sheet_.current) - shift, editor(Side::After).xOffset());
  return true;
}

void PanePair::setOption(bool DiffOptions::* option, bool on) {
  if (sheet_.options.*option == on)
    return;
  // What is selected is read off the editors as they were.
  const bool stayed = changeLayoutAroundCurrent([&] {
    sheet_.options.*option = on;
    layOut();
  });
  sheet_.options.*option = on;
  if (!stayed && comparison() && option == &DiffOptions::foldUnchanged)
    showFirstChange();
}

void PanePair::scrollTo(int topSlot, int xOffset) {
  const QScopedValueRollback guard(steering_, true);
  for (const Side side : bothSides)
    editor(side).scrollTo(std::max(topSlot, 0), xOffset);
  updateStrip();
}

void PanePair::updateStrip() {
  const QScopedValueRollback guard(steering_, true);
  strip_->setPageStep(slotsInView());
  strip_->setRange(0, std::max(0, sheet_.layout.size() - slotsInView()));
  strip_->setValue(topSlot());
}

void PanePair::resizeEvent(QResizeEvent* /*event*/) {
  updateStrip();
}

void PanePair::refresh() {
  for (const Side side : bothSides)
    editor(side).refresh();
}

void PanePair::reveal(std::span<const Place> places) {
  if (std::ranges::any_of(places, [&](Place place) { return sheet_.layout.hides(place.row); }))
    changeLayout([&] { sheet_.layout.reveal(places); });
}

void PanePair::join(std::span<const Place> places) {
  reveal(places);
  for (const Side side : bothSides) {
    std::vector<std::uint32_t> rows;
    for (const Place place : places)
      if (place.side == side)
        rows.push_back(place.row);
    std::ranges::sort(rows);
    if (rows != sheet_.on(side).joinedRows)
      set(side, &Sheet::Notes::joinedRows, std::move(rows));
  }
  // With no change and no current line, nothing else says where to look.
  if (places.empty() || sheet_.current || comparison()->hasChanges)
    return;
  if (const int last = sheet_.layout.indexOf(std::ranges::max(places, {}, &Place::row).row);
      !isInView(last))
    scrollTo(last - slotsInView() + 2, editor(Side::After).xOffset());
}

void PanePair::goTo(Place place, diff::Span bytes) {
  reveal({&place, 1});
  DiffEditor& target = editorOf(place.side);
  const Excerpt shown = target.excerptAt(sheet_.layout.indexOf(place));
  if (shown.hides(bytes))
    changeLayout([&] { sheet_.layout.unfold(sheet_.layout.indexOf(place)); });
  const int index = sheet_.layout.indexOf(place);
  sheet_.current = place;
  active_ = place.side;
  if (editorOf(opposite(active_)).hasFocus())
    target.setFocus();
  editorOf(opposite(active_)).select(index);
  target.select(index, bytes);
  if (!isInView(index))
    scrollTo(index - slotsInView() / 3, target.xOffset());
  if (bytes.end > 0)
    target.scrollToColumns(index, bytes);
  refresh();
  emit caretMoved();
}

void PanePair::goToOtherEnd(std::uint32_t row) {
  goTo(placeIn(*comparison()->diff.rows[row].otherEnd));
}

bool PanePair::goToChange(int direction) {
  const bool fromCurrent = sheet_.current && isInView(sheet_.layout.indexOf(sheet_.current->row));
  int index = fromCurrent ? sheet_.layout.indexOf(sheet_.current->row) + direction
                          : topSlot() - (direction < 0 ? 1 : 0);
  for (; index >= 0 && index < sheet_.layout.size(); index += direction) {
    if (isChange(index) && !isChange(index - 1)) {
      const std::uint32_t row = sheet_.layout[index].row;
      goTo(placeIn(row));
      showColumnsOfChange(row);
      return true;
    }
  }
  return false;
}

void PanePair::showColumnsOfChange(std::uint32_t row) {
  for (const Side side : {active_, opposite(active_)}) {
    if (const auto& cell = cellOf(comparison()->diff.rows[row], side);
        cell && !cell->spans.empty()) {
      const std::uint32_t column = cell->spans.front().begin;
      editorOf(side).scrollToColumns(sheet_.layout.indexOf(Place{row, side}), {column, column + 1});
      return;
    }
  }
  scrollTo(topSlot(), 0);
}

FindResult PanePair::find(const FindRequest& request) {
  for (const Side side : bothSides)
    editor(side).highlightMatches(request.text, request.matchCase);
  if (sheet_.layout.size() == 0)
    return {};
  const std::string needle = request.text.toStdString();
  const Side preferred = sheet_.isUnified() ? Side::After : activeSide();
  std::vector<std::pair<Place, std::uint32_t>> matches;
  for (std::uint32_t index = 0; index < comparison()->diff.rows.size(); ++index) {
    const diff::Row& row = comparison()->diff.rows[index];
    // A line that reads the same on both sides is found once.
    const bool twins = row.before && row.after && row.before->text == row.after->text;
    for (const Side side : bothSides)
      if (cellOf(row, side) && comparison()->showsCode(side) && (!twins || side == preferred))
        for (const std::size_t column :
             matchesIn(cellOf(row, side)->text, needle, request.matchCase))
          matches.emplace_back(Place{index, side}, column);
  }
  if (matches.empty())
    return {};
  const DiffEditor& active = activeEditor();
  const std::pair here = sheet_.current
                             ? std::pair(*sheet_.current, active.selectedBytes().begin)
                             : std::pair(Place{sheet_.layout[topSlot()].row, Side::Before}, 0U);
  const std::size_t chosen = request.choose(matches, here, active.hasSelectedText());
  const auto [place, column] = matches[chosen];
  goTo(place, {column, column + std::uint32_t(needle.size())});
  return {int(chosen) + 1, int(matches.size())};
}

} // namespace irstep::ui
