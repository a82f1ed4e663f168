#include "ui/features/banks/rule_editor.h"

#include "ui/base/editor/glossary.h"
#include "ui/base/editor/lexer.h"
#include "ui/session/view/registers.h"

#include <QRegularExpression>

namespace irstep::ui {
namespace {

Token tokenOf(const QString& word) {
  static const QRegularExpression type(R"(\A(any|wide|(v\d+)?[spb]\d+)\z)");
  if (word.startsWith('#'))
    return Token::Comment;
  if (word.startsWith("G_") || word.startsWith("llvm."))
    return Token::Opcode;
  if (word == "uniform" || word == "divergent" || word == "if" || word == "then")
    return Token::Keyword;
  return type.match(word).hasMatch() ? Token::Type : Token::Plain;
}

} // namespace

RuleEditor::RuleEditor(Theme& theme, QWidget* parent) : CodeEditor(theme, parent) {
  // A dropped file is opened by the window, not typed into the text.
  setAcceptDrops(false);
  viewport()->setAcceptDrops(false);
  // A row and its error are often wider than half of the pane.
  setWrapMode(WrapWord);
  setWrapIndentMode(WrapIndentIndented);
}

void RuleEditor::selectLine(int line) {
  const int index = std::clamp(line - 1, 0, lines() - 1);
  selectAndShow(send(SCI_POSITIONFROMLINE, index), long(lineBytes(index).size()));
  send(SCI_VERTICALCENTRECARET);
}

QString RuleEditor::explanationAt(int line, std::size_t column) const {
  const std::string_view row = lineBytes(line);
  return explainOperation(row.substr(0, row.find('#')), column);
}

void RuleEditor::decorate(int line) {
  static const QRegularExpression words(R"(#.*|\w+(\.\w+)*|[^\w#]+)");
  const std::string_view bytes = lineBytes(line);
  // As Latin-1, so that positions are in bytes.
  const QString text = QString::fromLatin1(bytes.data(), qsizetype(bytes.size()));
  for (const QRegularExpressionMatch& word : words.globalMatch(text)) {
    const QString name = word.captured().section('.', 0, 0);
    if (name == "sgpr" || name == "vgpr" || name == "vcc" || name == "agpr") {
      styleAs(bankNamed(name.toStdString()).value(), line, word.capturedStart(),
              word.capturedLength());
    } else {
      send(SCI_STARTSTYLING, send(SCI_POSITIONFROMLINE, line) + word.capturedStart());
      send(SCI_SETSTYLING, word.capturedLength(), long(tokenOf(word.captured())));
    }
  }
}

} // namespace irstep::ui
