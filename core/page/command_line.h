#pragma once

#include "core/trace/trace.h"

namespace irstep::page {

/// The command as its user would type it in the input's folder: without other folders, macros,
/// where the output went, and the flags that only steer the recording. Empty for a log.
std::string commandLineOf(const trace::Trace& trace);

} // namespace irstep::page
