#pragma once

#include "core/trace/trace.h"

/// The files that someone else's inline assembly asked for, and that were not read.
namespace irstep::trace {

constexpr std::string_view withholdIncludesFlag = "--withhold-includes";

/// A line for the run's log.
std::string warningOfInclude(std::string_view path);
/// The paths in those lines. What cannot be printed is escaped.
std::vector<std::string> withheldIncludes(const Trace& trace);

} // namespace irstep::trace
