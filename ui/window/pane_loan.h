#pragma once

#include "ui/window/workbench.h"

namespace irstep::ui {

/// A slot for a page that needs the room of the lower panes for as long as it is shown.
inline auto borrowingPanes(Workbench& bench) {
  return [&bench, borrowed = false](bool shown) mutable {
    if (std::exchange(borrowed, shown && bench.arePanesShown()) || borrowed)
      bench.setPanesShown(!shown);
  };
}

} // namespace irstep::ui
