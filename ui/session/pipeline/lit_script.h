#pragma once

#include <QString>

#include <vector>

namespace irstep::ui {

/// A RUN line of a lit test, with those that continue it.
struct ScriptLine {
  /// Where it starts in the test, from 1.
  int number = 0;
  /// After `%if`, `DEFINE:` and what LLVM's own suite defines. Paths such as `%s` and `%t` stay, as
  /// does whatever is unknown.
  QString text;
  /// Why there is no text, as a clause.
  QString problem;
};

/// Reads a test as lit would with the installed LLVM. The work is linear in the text's size,
/// however its definitions nest.
std::vector<ScriptLine> litScript(const QString& text);

} // namespace irstep::ui
