#include "ui/features/diff/diff_editor.h"

#include "ui/session/view/registers.h"

#include <QContextMenuEvent>
#include <QMimeData>
#include <QPainter>
#include <QScrollBar>

namespace irstep::ui {
namespace {

using Color = Theme::Color;
using diff::Change;
using Target = Gutter::Target;

enum Indicator { ChangedToken = 10, ChangedText, ValueUse, ValueDefinition };

} // namespace

DiffEditor::DiffEditor(Side side, const Sheet& sheet, Theme& theme, QWidget* parent)
    : CodeEditor(theme, parent), side_(side), sheet_(sheet), gutter_(side, sheet, theme),
      values_(side, sheet, theme) {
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

void DiffEditor::load() {
  std::string text;
  for (int index = 0; index < sheet_.layout.size(); ++index) {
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
  if (sheet_.comparison)
    setLanguage(sheet_.comparison->snapshot(side_).language);
  updateMargins();
  redecorate();
}

void DiffEditor::refresh() {
  updateMargins();
  redecorate();
  decorateLinesInView();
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
    const Slot& slot = sheet_.layout[index];
    if (const diff::Cell* cell = cellAt(index)) {
      const long start = send(SCI_POSITIONFROMLINE, index);
      const long from = std::max(begin - start, 0L);
      code += (cell->text + '\n').substr(from, end - start - from);
    } else if (index < last || last == sheet_.layout.size() - 1) {
      for (const diff::Row& row :
           std::span(sheet_.comparison->diff.rows).subspan(slot.row, slot.folded))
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
  QFont font = theme().codeFont();
  font.setPointSize(font.pointSize() + zoom());
  columnWidth_ = QFontMetricsF(font).horizontalAdvance('0');
  font.setPointSizeF(font.pointSizeF() * 0.9);
  gutter_.fit(font, columnWidth_);
  values_.fit(font, viewport()->width());
  // Setting this drops all that Scintilla has measured, even if it is no change.
  if (marginLineNumbers(0))
    setMarginLineNumbers(0, false);
  send(SCI_SETMARGINWIDTHN, 0, gutter_.width());
  // The same on both sides, or one could not follow the other.
  send(SCI_SETSCROLLWIDTH,
       qRound(((sheet_.comparison ? sheet_.comparison->width : 0) + 2) * columnWidth_));
  if (const int right = std::max(values_.width(), 1); right != send(SCI_GETMARGINRIGHT))
    send(SCI_SETMARGINRIGHT, 0, right);
}

void DiffEditor::resizeEvent(QResizeEvent* event) {
  CodeEditor::resizeEvent(event);
  updateMargins();
}

bool DiffEditor::isProse(int line) const {
  const trace::Snapshot& snapshot = sheet_.comparison->snapshot(side_);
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
  if (const Change change = sheet_.rowAt(line).change;
      change != Change::None && send(SCI_MARKERGET, line) == 0)
    send(SCI_MARKERADD, line, int(change));
  for (const diff::Span span : cell->spans) {
    fill(ChangedToken, span);
    fill(ChangedText, span);
  }
  colorRegisters(line, *cell);
  clearIndicator(ValueUse, line);
  clearIndicator(ValueDefinition, line);
  if (const auto& value = sheet_.on(side_).value)
    for (const diff::Occurrence& occurrence :
         std::ranges::equal_range(value->occurrences, cell->line, {}, &diff::Occurrence::line))
      fill(occurrence.isDefinition ? ValueDefinition : ValueUse, occurrence.span);
}

void DiffEditor::colorRegisters(int line, const diff::Cell& cell) {
  const auto& registers = sheet_.comparison->on(side_).registers;
  if (!sheet_.banksVisible || !registers)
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

int DiffEditor::slotAt(QPoint point) const {
  const int index = firstVisibleLine() + point.y() / send(SCI_TEXTHEIGHT);
  return point.y() >= 0 && index < sheet_.layout.size() ? index : -1;
}

QString DiffEditor::definitionAt(QPoint point) const {
  const int index = slotAt(point);
  const diff::Cell* cell = cellAt(index);
  const long position = send(SCI_CHARPOSITIONFROMPOINTCLOSE, point.x(), point.y());
  if (cell == nullptr || position < 0 || !sheet_.definitionOf ||
      language() == trace::Language::Assembly)
    return {};
  const std::string_view text = cell->text;
  constexpr std::string_view digits = "0123456789";
  const std::size_t begin =
      text.find_last_not_of(digits, position - send(SCI_POSITIONFROMLINE, index));
  if (begin == std::string_view::npos || (text[begin] != '#' && text[begin] != '!'))
    return {};
  return sheet_.definitionOf(text.substr(begin, text.find_first_not_of(digits, begin + 1) - begin));
}

QString DiffEditor::hoverText(QPoint point) const {
  const int index = slotAt(point);
  if (gutter_.targetAt(index, point.x()) != Target::None)
    return gutter_.hoverText(index, point.x());
  if (point.x() >= viewport()->width() - values_.width())
    return values_.valueAt(index) ? values_.valueAt(index)->hover : QString();
  if (QString definition = definitionAt(point); !definition.isEmpty())
    return definition;
  QStringList parts{CodeEditor::hoverText(point)};
  if (const LineMark* mark = gutter_.markAt(index))
    parts.prepend(mark->text);
  parts.removeAll(QString());
  return parts.join("\n\n");
}

void DiffEditor::keyPressEvent(QKeyEvent* event) {
  const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (event->key() == Qt::Key_F12) {
    emit definitionRequested();
  } else if (event->key() == Qt::Key_Tab || event->key() == Qt::Key_Backtab) {
    event->ignore();
  } else if (enter && caretSlot() < sheet_.layout.size()) {
    if (sheet_.layout[caretSlot()].folded > 0)
      emit foldActivated(caretSlot());
    else if (sheet_.rowAt(caretSlot()).otherEnd)
      emit moveActivated(caretSlot());
  } else {
    CodeEditor::keyPressEvent(event);
    reportScroll();
    reportCaret(false);
  }
}

void DiffEditor::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton)
    return;
  setFocus();
  const int index = slotAt(event->pos());
  switch (gutter_.targetAt(index, event->pos().x())) {
  case Target::Fold:
    emit foldActivated(index);
    return;
  case Target::Move:
    emit moveActivated(index);
    return;
  case Target::Blame:
    emit blameActivated(side_, gutter_.blameAt(index)->step, cellAt(index)->line);
    return;
  case Target::None:
    break;
  }
  if (event->modifiers() == Qt::ControlModifier) {
    send(SCI_SETEMPTYSELECTION, send(SCI_POSITIONFROMPOINT, event->pos().x(), event->pos().y()));
    reportCaret(true);
    emit definitionRequested();
  } else if ((event->pos().x() < gutter_.width() ||
              event->pos().x() >= viewport()->width() - values_.width()) &&
             index >= 0) {
    select(index);
    reportCaret(true);
  } else {
    CodeEditor::mousePressEvent(event);
    reportCaret(true);
  }
}

void DiffEditor::mouseMoveEvent(QMouseEvent* event) {
  CodeEditor::mouseMoveEvent(event);
  if (event->buttons() != Qt::NoButton)
    return;
  if (gutter_.targetAt(slotAt(event->pos()), event->pos().x()) != Target::None)
    viewport()->setCursor(Qt::PointingHandCursor);
  else
    viewport()->setCursor(event->pos().x() < gutter_.width() ? Qt::ArrowCursor : Qt::IBeamCursor);
}

void DiffEditor::mouseReleaseEvent(QMouseEvent* event) {
  CodeEditor::mouseReleaseEvent(event);
  reportCaret(false);
}

void DiffEditor::contextMenuEvent(QContextMenuEvent* event) {
  if (event->reason() == QContextMenuEvent::Mouse) {
    const long position = send(SCI_POSITIONFROMPOINT, event->x(), event->y());
    if (position < send(SCI_GETSELECTIONSTART) || position > send(SCI_GETSELECTIONEND))
      send(SCI_SETEMPTYSELECTION, position);
  }
  reportCaret(true);
  emit menuRequested(event->globalPos());
}

void DiffEditor::paintEvent(QPaintEvent* event) {
  CodeEditor::paintEvent(event);
  QPainter painter(viewport());
  const int height = send(SCI_TEXTHEIGHT);
  QRect rect(0, 0, viewport()->width(), height);
  values_.paintBackground(painter, viewport()->rect());
  for (int index = firstVisibleLine();
       index < sheet_.layout.size() && rect.top() <= event->rect().bottom();
       ++index, rect.translate(0, height))
    if (rect.intersects(event->rect()))
      paintSlot(painter, index, rect);
}

void DiffEditor::paintSlot(QPainter& painter, int index, const QRect& rect) const {
  if (cellAt(index) != nullptr) {
    paintHiddenChanges(painter, index, rect.adjusted(0, 0, -values_.width(), 0));
    values_.paint(painter, index, rect);
  } else if (sheet_.layout[index].folded == 0) {
    painter.fillRect(rect, theme().color(Color::Window));
    painter.fillRect(rect, QBrush(theme().color(Color::Border), Qt::BDiagPattern));
  }
  gutter_.paint(painter, index, rect);
  if (sheet_.current && sheet_.layout.indexOf(sheet_.current->row) == index) {
    const bool strong = sheet_.current->side == side_;
    QColor color = theme().color(Color::Accent);
    if (strong)
      painter.fillRect(rect.left(), rect.top(), 3, rect.height(), color);
    color.setAlpha(strong ? 170 : 70);
    painter.fillRect(rect.left(), rect.top(), rect.width(), 1, color);
    painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, color);
  }
}

/// An arrow at the right edge if a changed token lies beyond it.
void DiffEditor::paintHiddenChanges(QPainter& painter, int index, const QRect& rect) const {
  const auto& spans = cellAt(index)->spans;
  if (spans.empty() ||
      send(SCI_POINTXFROMPOSITION, 0, send(SCI_POSITIONFROMLINE, index) + spans.back().begin) <
          rect.right() - columnWidth_)
    return;
  QRect tab = rect;
  tab.setLeft(rect.right() - qRound(1.6 * columnWidth_));
  painter.fillRect(tab,
                   theme().color(side_ == Side::Before ? Color::RemovedToken : Color::AddedToken));
  theme().icon("chevron-right", Color::Text).paint(&painter, tab.adjusted(2, 0, -2, 0));
}

} // namespace irstep::ui
