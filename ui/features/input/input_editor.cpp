#include "ui/features/input/input_editor.h"

#include "ui/base/editor/c_style.h"

namespace irstep::ui {

void InputEditor::setLikeC(bool likeC) {
  if (std::exchange(likeC_, likeC) == likeC)
    return;
  useCLexer(*this, likeC);
  // The null lexer would wipe out the colours of IR.
  if (!likeC)
    send(SCI_SETLEXER, SCLEX_CONTAINER);
  applyTheme();
  redecorate();
}

void InputEditor::applyTheme() {
  CodeEditor::applyTheme();
  if (!likeC_)
    return;
  for (int style = 1; style <= QsciLexerCPP::CommentDocKeywordError; ++style) {
    send(SCI_STYLESETFORE, style, scintillaColor(Theme::Color::Text));
    send(SCI_STYLESETBOLD, style, 0L);
    send(SCI_STYLESETUNDERLINE, style, 0L);
  }
  for (const auto& [style, color] : cStyleColors)
    send(SCI_STYLESETFORE, style, scintillaColor(color));
}

void InputEditor::decorate(int line) {
  if (!likeC_)
    return CodeEditor::decorate(line);
  // The base marks matches, but also styles the line as IR, so Scintilla's lexer goes over it
  // again.
  const long styled = send(SCI_LINEFROMPOSITION, send(SCI_GETENDSTYLED));
  CodeEditor::decorate(line);
  send(SCI_COLOURISE, send(SCI_POSITIONFROMLINE, std::min<long>(styled, line)),
       send(SCI_POSITIONFROMLINE, line) + send(SCI_LINELENGTH, line));
}

QString InputEditor::explanationAt(int line, std::size_t column) const {
  return likeC_ ? QString() : CodeEditor::explanationAt(line, column);
}

} // namespace irstep::ui
