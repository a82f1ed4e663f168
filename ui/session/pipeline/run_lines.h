#pragma once

#include "ui/session/input/document.h"
#include "ui/session/pipeline/pipeline.h"

#include <vector>

namespace irstep::ui {

/// A command that a lit test runs on its own text. It is not vetted.
struct RunLine {
  Pipeline pipeline;
  /// Which of `text::splitFileParts` it reads; none for the whole text.
  std::optional<std::size_t> part;
};

struct RunLines {
  /// Each once, in order.
  std::vector<RunLine> usable;
  /// For every other command of `opt` or `llc`, and each line with none, its place and the reason.
  QStringList unusable;
  /// The one of those that the first usable command is piped into, if any.
  QString restOfFirst;
};

RunLines runLinesOf(const Source& test);

} // namespace irstep::ui
