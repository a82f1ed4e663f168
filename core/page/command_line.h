#pragma once

#include "core/trace/model.h"

#include <span>

namespace irstep::page {

/// The command as its user would type it in the input's folder: without other folders, macros,
/// where the output went, and the flags that only steer the recording. Empty for a log.
/// clang's IR, which need never have been a file, goes by its source and those of `clangFlags` that
/// shape the code.
std::string commandLineOf(const trace::Command& command, const trace::Input& input,
                          std::span<const std::string> clangFlags);

} // namespace irstep::page
