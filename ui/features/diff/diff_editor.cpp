#include "ui/features/diff/diff_editor.h"

#include "ui/session/view/registers.h"

#include <QMimeData>
#include <QScrollBar>

namespace irstep::ui {
namespace {

using Color = Theme::Color;
using diff::Change;

enum Indicator { ChangedToken = 10, ChangedText, ValueUse, ValueDefinition };

} // namespace

DiffEditor::DiffEditor(Side side, const RowLayout& layout, Theme& theme, QWidget* parent)
    : CodeEditor(theme, parent), side_(side), layout_(layout) {
  setObjectName(side == Side::Before ? "beforeEditor" : "afterEditor");
  setAccessibleName(side == Side::Before ? tr("Before") : tr("After"));
  setReadOnly(true);
  setAcceptDrops(false); // A file dropped here is for the window.
  viewport()->setAcceptDrops(false);
  setScrollWidthTracking(false);
  send(SCI_SETUNDOCOLLECTION, 0);
  send(SCI_SETMODEVENTMASK, 0);
  send(SCI_SETCARETPERIOD, 0);
  send(SCI_SETVSCROLLBAR, 0);
  // With a bar on one side only, the sides would differ in how far down they scroll.
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this,
          [this](int /*least*/, int most) { horizontalScrollBar()->setEnabled(most > 0); });
  DiffEditor::applyTheme();

  // The scroll bars report in time for the same frame, but miss PageDown and jumps of the caret.
  for (const QScrollBar* bar : {verticalScrollBar(), horizontalScrollBar()})
    connect(bar, &QScrollBar::valueChanged, this, &DiffEditor::reportScroll);
  connect(this, &QsciScintillaBase::SCN_UPDATEUI, this, [this](int updated) {
    if ((updated & (SC_UPDATE_V_SCROLL | SC_UPDATE_H_SCROLL)) != 0)
      reportScroll();
  });
}

void DiffEditor::load(std::shared_ptr<const Comparison> comparison) {
  if (comparison != comparison_) {
    value_.reset();
    blame_.clear();
    marks_.clear();
    lineValues_.clear();
    joinedRows_.clear();
  }
  comparison_ = std::move(comparison);
  std::string text;
  for (int index = 0; index < layout_.size(); ++index) {
    if (index > 0)
      text += '\n';
    if (const diff::Cell* cell = cellAt(index))
      text += cell->text;
  }
  // Either would put the sides out of step, and inline assembly can hold them.
  for (const char stray : {'\r', '\0'})
    for (auto at = text.find(stray); at != std::string::npos; at = text.find(stray, at))
      text[at] = ' ';
  send(SCI_MARKERDELETEALL, -1);
  send(SCI_SETREADONLY, 0);
  send(SCI_SETTEXT, 0, text.c_str());
  send(SCI_SETREADONLY, 1);
  reportedCaret_ = 0;
  if (comparison_)
    setLanguage(comparison_->snapshot(side_).language);
  updateMargins();
  redecorate();
}

void DiffEditor::setCurrentSlot(int index, bool strong) {
  currentSlot_ = index;
  currentIsStrong_ = strong;
  viewport()->update();
}

void DiffEditor::setValue(std::optional<diff::Value> value) {
  if (!value && !value_)
    return;
  value_ = std::move(value);
  redecorate();
}

void DiffEditor::setBlameVisible(bool visible) {
  blameVisible_ = visible;
  updateMargins();
}

void DiffEditor::setBanksVisible(bool visible) {
  banksVisible_ = visible;
  redecorate();
}

void DiffEditor::setBlame(std::vector<Blame> blame) {
  blame_ = std::move(blame);
  viewport()->update();
}

void DiffEditor::setMarks(LineMarks marks) {
  if (marks.empty() && marks_.empty())
    return;
  marks_ = std::move(marks);
  updateMargins();
  viewport()->update();
}

void DiffEditor::setJoinedRows(std::vector<std::uint32_t> rows) {
  if (rows == joinedRows_)
    return;
  joinedRows_ = std::move(rows);
  viewport()->update();
}

void DiffEditor::setDefinitions(std::function<QString(std::string_view)> lookUp) {
  definitions_ = std::move(lookUp);
}

const diff::Row& DiffEditor::rowAt(int index) const {
  return comparison_->diff.rows[layout_[index].row];
}

const diff::Cell* DiffEditor::cellAt(int index) const {
  if (index < 0 || index >= layout_.size() || layout_[index].folded > 0)
    return nullptr;
  const auto& cell = cellOf(rowAt(index), side_);
  return cell ? &*cell : nullptr;
}

const Blame* DiffEditor::blameAt(int index) const {
  const diff::Cell* cell = cellAt(index);
  return cell != nullptr && cell->line < blame_.size() && !cell->text.empty() ? &blame_[cell->line]
                                                                              : nullptr;
}

int DiffEditor::caretSlot() const {
  return send(SCI_LINEFROMPOSITION, send(SCI_GETCURRENTPOS));
}

int DiffEditor::caretColumn() const {
  return std::max(0L, send(SCI_GETSELECTIONSTART) - send(SCI_POSITIONFROMLINE, caretSlot()));
}

void DiffEditor::select(int index, int column, int length) {
  const long begin = send(SCI_POSITIONFROMLINE, index) + column;
  reportedCaret_ = begin + length;
  send(SCI_SETEMPTYSELECTION, begin);
  send(SCI_SETCURRENTPOS, reportedCaret_);
  send(SCI_CHOOSECARETX);
}

void DiffEditor::scrollToColumns(int index, int column, int length) {
  scrollTo(firstVisibleLine(), offsetToShow(send(SCI_POSITIONFROMLINE, index) + column, length));
  emit scrolled();
}

void DiffEditor::scrollTo(int topSlot, int xOffset) {
  if (topSlot != firstVisibleLine())
    setFirstVisibleLine(topSlot);
  if (xOffset != this->xOffset())
    send(SCI_SETXOFFSET, xOffset);
  reportedScroll_ = {this->xOffset(), firstVisibleLine()};
  // Left to the paint, this would ask for a second one.
  decorateLinesInView();
}

QString DiffEditor::selectedCode() const {
  const long begin = send(SCI_GETSELECTIONSTART);
  const long end = send(SCI_GETSELECTIONEND);
  if (begin == end)
    return {};
  const int first = send(SCI_LINEFROMPOSITION, begin);
  const int last = send(SCI_LINEFROMPOSITION, end);
  std::string code;
  for (int index = first; index <= last; ++index) {
    const Slot& slot = layout_[index];
    if (const diff::Cell* cell = cellAt(index)) {
      const long start = send(SCI_POSITIONFROMLINE, index);
      const long from = std::max(begin - start, 0L);
      code += (cell->text + '\n').substr(from, end - start - from);
    } else if (index < last || last == layout_.size() - 1) {
      for (const diff::Row& row : std::span(comparison_->diff.rows).subspan(slot.row, slot.folded))
        if (const auto& hidden = cellOf(row, side_))
          code += hidden->text + '\n';
      if (index == last && slot.folded > 0 && !code.empty())
        code.pop_back();
    }
  }
  return toQString(code);
}

QMimeData* DiffEditor::toMimeData(const QByteArray& text, bool rectangular) const {
  return CodeEditor::toMimeData(rectangular ? text : selectedCode().toUtf8(), rectangular);
}

void DiffEditor::applyTheme() {
  CodeEditor::applyTheme();
  for (const Change change : {Change::Added, Change::Removed, Change::Changed, Change::Moved})
    defineLineColor(int(change), surfaceColor(change));
  defineBox(ChangedToken, side_ == Side::Before ? Color::RemovedToken : Color::AddedToken, 255,
            255);
  // The paler syntax colours would be lost on a marked token.
  send(SCI_INDICSETSTYLE, ChangedText, INDIC_TEXTFORE);
  send(SCI_INDICSETFORE, ChangedText, scintillaColor(Color::Text));
  defineBox(ValueUse, Color::Accent, 35, 110);
  defineBox(ValueDefinition, Color::Accent, 80, 255);
  DiffEditor::updateMargins();
}

void DiffEditor::updateMargins() {
  gutterFont_ = theme().codeFont();
  gutterFont_.setPointSize(gutterFont_.pointSize() + zoom());
  columnWidth_ = QFontMetricsF(gutterFont_).horizontalAdvance('0');
  gutterFont_.setPointSizeF(gutterFont_.pointSizeF() * 0.9);
  labelFont_ = theme().uiFont();
  labelFont_.setPointSizeF(gutterFont_.pointSizeF());

  const std::size_t lineCount = comparison_ ? comparison_->snapshot(side_).lines.size() : 0;
  const int digits = std::max<int>(3, std::to_string(lineCount).size());
  blameEnd_ = blameVisible_ ? qRound(17 * columnWidth_) : 0;
  numberEnd_ = blameEnd_ + qRound((digits + 0.6) * columnWidth_);
  signEnd_ = numberEnd_ + qRound(2.2 * columnWidth_);
  gutterEnd_ = signEnd_ + (marks_.empty() ? 0 : qRound(2.4 * columnWidth_));
  // Setting this drops all that Scintilla has measured, even if it is no change.
  if (marginLineNumbers(0))
    setMarginLineNumbers(0, false);
  send(SCI_SETMARGINWIDTHN, 0, gutterEnd_);
  // The same on both sides, or one could not follow the other.
  send(SCI_SETSCROLLWIDTH, qRound(((comparison_ ? comparison_->width : 0) + 2) * columnWidth_));
  fitValues();
}

bool DiffEditor::isProse(int line) const {
  const trace::Snapshot& snapshot = comparison_->snapshot(side_);
  return snapshot.language == trace::Language::Mir &&
         snapshot.items[snapshot.lines[cellAt(line)->line].item].kind == trace::ItemKind::Header;
}

void DiffEditor::decorate(int line) {
  const diff::Cell* cell = cellAt(line);
  if (cell == nullptr)
    return;
  CodeEditor::decorate(line);
  const auto fill = [&](Indicator indicator, diff::Span span) {
    if (span.end <= cell->text.size())
      fillIndicator(indicator, line, span.begin, span.end - span.begin);
  };
  if (const Change change = rowAt(line).change;
      change != Change::None && send(SCI_MARKERGET, line) == 0)
    send(SCI_MARKERADD, line, int(change));
  for (const diff::Span span : cell->spans) {
    fill(ChangedToken, span);
    fill(ChangedText, span);
  }
  colorRegisters(line, *cell);
  clearIndicator(ValueUse, line);
  clearIndicator(ValueDefinition, line);
  if (value_)
    for (const diff::Occurrence& occurrence :
         std::ranges::equal_range(value_->occurrences, cell->line, {}, &diff::Occurrence::line))
      fill(occurrence.isDefinition ? ValueDefinition : ValueUse, occurrence.span);
}

void DiffEditor::colorRegisters(int line, const diff::Cell& cell) {
  const auto& registers = comparison_->on(side_).registers;
  if (!banksVisible_ || !registers)
    return;
  send(SCI_SETINDICATORCURRENT, ChangedText);
  for (const Mention& mention : mentionsIn(cell.text))
    if (const auto bank = registers->bankOf(mention.name)) {
      const std::size_t length = mention.end - mention.begin;
      styleAs(*bank, line, mention.begin, length);
      send(SCI_INDICATORCLEARRANGE, send(SCI_POSITIONFROMLINE, line) + mention.begin, length);
    }
}

void DiffEditor::reportScroll() {
  const QPoint now(xOffset(), firstVisibleLine());
  if (std::exchange(reportedScroll_, now) != now)
    emit scrolled();
}

void DiffEditor::reportCaret(bool always) {
  const long caret = send(SCI_GETCURRENTPOS);
  if (std::exchange(reportedCaret_, caret) != caret || always)
    emit caretMoved();
}

} // namespace irstep::ui
