#pragma once

#include <QStringList>

#include <optional>
#include <vector>

namespace irstep::ui {

/// One program of a shell line.
struct Stage {
  /// Without quotes and redirections.
  QStringList words;
  /// What follows `<`.
  QString standardInput;
  /// It reads the output of the stage before it.
  bool piped = false;
  /// What follows `>` or `>>`.
  QString standardOutput;
  bool appends = false;
};

/// Splits a line as a shell would, but expands and runs nothing. `default<O2>` and `pass<a;b>`
/// need no quotes. None if a quote is left open.
std::optional<std::vector<Stage>> splitStages(const QString& line);

/// The words as one line that a shell, and `splitStages`, would split into the same words.
QString joinWords(const QStringList& words);

} // namespace irstep::ui
