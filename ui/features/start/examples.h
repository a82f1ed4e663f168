#pragma once

#include "ui/session/input/document.h"

#include <vector>

namespace irstep::ui {

struct Example {
  QString title;
  QString summary;
  /// Its first RUN line is its command.
  Source source;
  /// The pass to open on, since the first change is often a dull one.
  std::string pass;
  /// The name of a command of the menus that shows what the example is about; may be empty.
  QString action;
};

/// As `resources/examples/index.json` lists them.
std::vector<Example> examples();

} // namespace irstep::ui
