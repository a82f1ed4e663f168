#pragma once

#include "core/trace/model.h"

namespace irstep::trace {

/// Stands for the pass of a step that `--replace` made. No pass has this name.
constexpr std::string_view editName = "edit";

/// Whether the user made the step's changes, and no pass.
inline bool isEdit(const Step& step) {
  return step.pass == editName;
}

} // namespace irstep::trace
