#include "ui/base/editor/code_editor.h"

#include "ui/base/editor/glossary.h"
#include "ui/base/editor/lexer.h"
#include "ui/base/editor/matches.h"
#include "ui/base/text.h"
#include "ui/base/theme/bank_look.h"

#include <QScrollBar>
#include <QToolTip>
#include <QWheelEvent>
#include <Qsci/qscicommandset.h>

namespace irstep::ui {
namespace {

using Color = Theme::Color;

constexpr std::pair<Token, Color> tokenColors[] = {
    {Token::Keyword, Color::SyntaxKeyword}, {Token::Opcode, Color::SyntaxOpcode},
    {Token::Type, Color::SyntaxType},       {Token::Global, Color::SyntaxGlobal},
    {Token::Number, Color::SyntaxNumber},   {Token::String, Color::SyntaxString},
    {Token::Label, Color::SyntaxLabel},     {Token::Metadata, Color::SyntaxMetadata},
    {Token::Comment, Color::SyntaxComment}};

constexpr int firstBankStyle = 12;
constexpr int errorStyle = 19;
constexpr int errorIndicator = 8;
constexpr int errorMarker = 20;

} // namespace

CodeEditor::CodeEditor(Theme& theme, QWidget* parent) : QsciScintilla(parent), theme_(theme) {
  setUtf8(true);
  setFrameShape(QFrame::NoFrame);
  setTabWidth(8);
  setIndentationWidth(2);
  setIndentationsUseTabs(false);
  setAutoIndent(true);
  setCaretWidth(2);
  setScrollWidth(1);
  setScrollWidthTracking(true);
  setMarginWidth(1, 0);
  send(SCI_SETMARGINLEFT, 0, 6);
  send(SCI_SETMODEVENTMASK, SC_MOD_INSERTTEXT | SC_MOD_DELETETEXT);
  send(SCI_SETBUFFEREDDRAW, 0); // Qt buffers the whole window already.
  send(SCI_SETLAYOUTCACHE, SC_CACHE_PAGE);
  send(SCI_SETPOSITIONCACHE, 8192);
  send(SCI_ANNOTATIONSETVISIBLE, ANNOTATION_STANDARD);
  // These keys are the window's, and the editor would take them first.
  for (const auto command :
       {QsciCommand::ZoomIn, QsciCommand::ZoomOut, QsciCommand::LineCut, QsciCommand::LineDelete,
        QsciCommand::LineCopy, QsciCommand::LineTranspose, QsciCommand::SelectionDuplicate,
        QsciCommand::SelectionLowerCase, QsciCommand::SelectionUpperCase})
    standardCommands()->find(command)->setKey(0);
  for (const QKeyCombination key : {Qt::ALT | Qt::Key_Home, Qt::ALT | Qt::Key_End})
    if (QsciCommand* command = standardCommands()->boundTo(key.toCombined()))
      command->setKey(0);

  connect(&theme, &Theme::changed, this, [this] { applyTheme(); });
  connect(this, &QsciScintilla::textChanged, this, [this] { decorated_.clear(); });
  connect(this, &QsciScintilla::linesChanged, this, [this] { updateMargins(); });
  connect(this, &QsciScintillaBase::SCN_ZOOM, this, [this] { updateMargins(); });
  connect(&theme, &Theme::zoomChanged, this, [this](int points) { send(SCI_SETZOOM, points); });
  send(SCI_SETZOOM, theme.zoom());
  CodeEditor::applyTheme();
}

void CodeEditor::setLanguage(text::Language language) {
  if (std::exchange(language_, language) != language)
    redecorate();
}

int CodeEditor::zoom() const {
  return send(SCI_GETZOOM);
}

long CodeEditor::markError(int line, int column) {
  clearError();
  const int index = std::clamp(line - 1, 0, lines() - 1);
  const std::string_view bytes = lineBytes(index);
  const std::size_t begin = std::clamp(column - 1, 0, std::max(0, int(bytes.size()) - 1));
  const std::size_t end = std::min(bytes.find_first_of(" ,()", begin + 1), bytes.size());
  fillIndicator(errorIndicator, index, begin, end - begin);
  send(SCI_MARKERADD, index, errorMarker);
  return send(SCI_POSITIONFROMLINE, index) + long(begin);
}

void CodeEditor::showError(int line, int column, const QString& message) {
  const long position = markError(line, column);
  const int index = int(send(SCI_LINEFROMPOSITION, position));
  send(SCI_ANNOTATIONSETTEXT, index, message.toUtf8().constData());
  send(SCI_ANNOTATIONSETSTYLE, index, errorStyle);
  selectAndShow(position, 0);
  // SCI_VERTICALCENTRECARET would leave the scroll bar where it was.
  setFirstVisibleLine(index - send(SCI_LINESONSCREEN) / 2);
}

void CodeEditor::clearError() {
  send(SCI_SETINDICATORCURRENT, errorIndicator);
  send(SCI_INDICATORCLEARRANGE, 0, length());
  send(SCI_MARKERDELETEALL, errorMarker);
  send(SCI_ANNOTATIONCLEARALL);
}

void CodeEditor::selectAndShow(long position, long length) {
  send(SCI_SETEMPTYSELECTION, position);
  send(SCI_SETCURRENTPOS, position + length);
  const long below = send(SCI_LINEFROMPOSITION, position) - firstVisibleLine();
  if (below < 0 || below >= send(SCI_LINESONSCREEN))
    setFirstVisibleLine(firstVisibleLine() + below - send(SCI_LINESONSCREEN) / 2);
  const int offset = offsetToShow(position, length);
  // The width grows only as lines are painted, and the offset cannot pass it.
  if (offset > 0)
    setScrollWidth(std::max(scrollWidth(), offset + viewport()->width()));
  send(SCI_SETXOFFSET, offset);
}

int CodeEditor::offsetToShow(long position, long length) const {
  const long offset = send(SCI_GETXOFFSET);
  const long left = send(SCI_POINTXFROMPOSITION, 0, position);
  const long right = send(SCI_POINTXFROMPOSITION, 0, position + length);
  const long width = viewport()->width() - send(SCI_GETMARGINRIGHT);
  if (right + offset < width)
    return 0;
  if (left >= marginWidth(0) + send(SCI_GETMARGINLEFT) && right < width)
    return offset;
  return std::max(0L, offset + left - width / 2);
}

void CodeEditor::highlightMatches(const QString& text, bool matchCase) {
  match_ = text.toUtf8();
  matchCase_ = matchCase;
  redecorate();
}

long CodeEditor::send(unsigned message, long first, long second) const {
  return SendScintilla(message, static_cast<unsigned long>(first), second);
}

long CodeEditor::send(unsigned message, long first, const char* second) const {
  return SendScintilla(message, static_cast<std::uintptr_t>(first), second);
}

long CodeEditor::scintillaColor(Color name) const {
  const QColor color = theme_.color(name);
  return color.blue() << 16 | color.green() << 8 | color.red();
}

std::string_view CodeEditor::allBytes() const {
  return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)),
          std::size_t(length())};
}

std::string_view CodeEditor::lineBytes(int line) const {
  const long begin = send(SCI_POSITIONFROMLINE, line);
  return allBytes().substr(begin, send(SCI_GETLINEENDPOSITION, line) - begin);
}

void CodeEditor::fillIndicator(int indicator, int line, std::size_t begin, std::size_t length) {
  send(SCI_SETINDICATORCURRENT, indicator);
  send(SCI_INDICATORFILLRANGE, send(SCI_POSITIONFROMLINE, line) + begin, length);
}

void CodeEditor::clearIndicator(int indicator, int line) {
  send(SCI_SETINDICATORCURRENT, indicator);
  send(SCI_INDICATORCLEARRANGE, send(SCI_POSITIONFROMLINE, line), send(SCI_LINELENGTH, line));
}

void CodeEditor::defineBox(int indicator, Color color, int fillAlpha, int outlineAlpha) {
  send(SCI_INDICSETSTYLE, indicator, INDIC_FULLBOX);
  send(SCI_INDICSETFORE, indicator, scintillaColor(color));
  send(SCI_INDICSETALPHA, indicator, fillAlpha);
  send(SCI_INDICSETOUTLINEALPHA, indicator, outlineAlpha);
  send(SCI_INDICSETUNDER, indicator, 1);
}

void CodeEditor::defineLineColor(int marker, Color color) {
  send(SCI_MARKERDEFINE, marker, SC_MARK_BACKGROUND);
  send(SCI_MARKERSETBACK, marker, scintillaColor(color));
}

void CodeEditor::applyTheme() {
  const QFont font = theme_.codeFont();
  send(SCI_STYLESETFONT, STYLE_DEFAULT, font.family().toUtf8().constData());
  send(SCI_STYLESETSIZE, STYLE_DEFAULT, font.pointSize());
  send(SCI_STYLESETFORE, STYLE_DEFAULT, scintillaColor(Color::Text));
  send(SCI_STYLESETBACK, STYLE_DEFAULT, scintillaColor(Color::Surface));
  send(SCI_STYLECLEARALL);
  for (const auto& [token, color] : tokenColors)
    send(SCI_STYLESETFORE, long(token), scintillaColor(color));
  for (std::uint8_t bank = 0; bank < bankCount; ++bank) {
    const BankLook look = lookOf(Bank(bank));
    send(SCI_STYLESETFORE, firstBankStyle + bank, scintillaColor(look.color));
    send(SCI_STYLESETBOLD, firstBankStyle + bank, long(look.bold));
    send(SCI_STYLESETUNDERLINE, firstBankStyle + bank, long(look.underlined));
  }
  send(SCI_STYLESETFORE, STYLE_LINENUMBER, scintillaColor(Color::Faint));
  send(SCI_STYLESETBACK, STYLE_LINENUMBER, scintillaColor(Color::Surface));
  send(SCI_STYLESETFORE, errorStyle, scintillaColor(Color::Error));
  send(SCI_STYLESETBACK, errorStyle, scintillaColor(Color::ErrorSurface));
  send(SCI_SETCARETFORE, scintillaColor(Color::Accent));
  send(SCI_SETSELFORE, 0);
  send(SCI_SETSELBACK, 1, scintillaColor(Color::Accent));
  send(SCI_SETSELALPHA, 70);
  send(SCI_INDICSETSTYLE, errorIndicator, INDIC_SQUIGGLE);
  send(SCI_INDICSETFORE, errorIndicator, scintillaColor(Color::Error));
  defineLineColor(errorMarker, Color::ErrorSurface);
  defineBox(matchIndicator, Color::Match, theme_.mode() == Theme::Mode::Dark ? 50 : 90, 220);
  CodeEditor::updateMargins();
}

void CodeEditor::updateMargins() {
  const std::string widest(std::max<std::size_t>(3, std::to_string(lines()).size()) + 2, '9');
  setMarginLineNumbers(0, true);
  send(SCI_SETMARGINWIDTHN, 0, send(SCI_TEXTWIDTH, STYLE_LINENUMBER, widest.c_str()));
}

/// Scintilla draws each run of one style apart, and that is most of the cost of a paint. So blanks
/// join the run before them, and local names, which are in the plain colour, join the signs.
std::string CodeEditor::stylesOf(std::string_view line) const {
  std::string styles;
  for (const Token token : ui::lex(language_, line)) {
    const bool joins = !styles.empty() && line[styles.size()] == ' ';
    styles += joins ? styles.back() : char(token == Token::Local ? Token::Plain : token);
  }
  return styles;
}

void CodeEditor::setStyles(int line, std::string_view styles) {
  send(SCI_STARTSTYLING, send(SCI_POSITIONFROMLINE, line));
  send(SCI_SETSTYLINGEX, styles.size(), styles.data());
}

std::vector<std::pair<std::uint32_t, std::uint32_t>>
CodeEditor::matchesOf(std::string_view line) const {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> matches;
  for (const std::size_t begin : matchesIn(line, match_.constData(), matchCase_))
    matches.emplace_back(begin, begin + match_.size());
  return matches;
}

void CodeEditor::decorate(int line) {
  setStyles(line, stylesOf(lineBytes(line)));
  clearIndicator(matchIndicator, line);
  for (const auto& [begin, end] : matchesOf(lineBytes(line)))
    fillIndicator(matchIndicator, line, begin, end - begin);
}

void CodeEditor::styleAs(Bank bank, int line, std::size_t begin, std::size_t length) {
  send(SCI_STARTSTYLING, send(SCI_POSITIONFROMLINE, line) + begin);
  send(SCI_SETSTYLING, length, firstBankStyle + long(bank));
}

void CodeEditor::redecorate() {
  decorated_.clear();
  viewport()->update();
}

void CodeEditor::decorateLinesInView() {
  decorated_.resize(lines());
  const long first = send(SCI_DOCLINEFROMVISIBLE, firstVisibleLine());
  const long end = std::min<long>(first + send(SCI_LINESONSCREEN) + 2, lines());
  for (long line = first; line < end; ++line) {
    if (!decorated_[line]) {
      decorated_[line] = true;
      decorate(line);
    }
  }
}

text::Language CodeEditor::languageAt(int line) const {
  while (language_ == text::Language::Mir && line-- > 0)
    if (const std::string_view above = lineBytes(line);
        above.starts_with("---") || above.starts_with("..."))
      return above.find('|') == std::string_view::npos ? language_ : text::Language::Ir;
  return language_;
}

QString CodeEditor::explanationAt(int line, std::size_t column) const {
  return explain(languageAt(line), lineBytes(line), column);
}

QString CodeEditor::hoverText(QPoint point) const {
  const long position = send(SCI_CHARPOSITIONFROMPOINTCLOSE, point.x(), point.y());
  const int line = send(SCI_LINEFROMPOSITION, position);
  if (position < 0 || lineBytes(line).empty())
    return {};
  return explanationAt(line, position - send(SCI_POSITIONFROMLINE, line));
}

bool CodeEditor::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip)
    return QsciScintilla::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const QString text = hoverText(help->pos());
  QToolTip::showText(help->globalPos(), text.isEmpty() ? text : plainTooltip(text), viewport(),
                     QRect(help->pos() - QPoint(12, 10), QSize(24, 20)));
  return true;
}

void CodeEditor::changeEvent(QEvent* event) {
  // QsciScintilla would answer a change of font or palette by resetting our default style.
  QFrame::changeEvent(event); // NOLINT(bugprone-parent-virtual-call)
}

void CodeEditor::paintEvent(QPaintEvent* event) {
  decorateLinesInView();
  QsciScintilla::paintEvent(event);
}

void CodeEditor::wheelEvent(QWheelEvent* event) {
  if (!event->modifiers().testFlag(Qt::ControlModifier)) {
    if (event->modifiers().testFlag(Qt::ShiftModifier))
      horizontalScrollBar()->setValue(horizontalScrollBar()->value() - event->angleDelta().y());
    else
      QsciScintilla::wheelEvent(event);
    return;
  }
  // A touchpad sends many small turns.
  wheelRest_ += event->angleDelta().y();
  theme_.setZoom(zoom() + wheelRest_ / QWheelEvent::DefaultDeltasPerStep);
  wheelRest_ %= QWheelEvent::DefaultDeltasPerStep;
}

} // namespace irstep::ui
