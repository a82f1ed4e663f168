#pragma once

#include "core/trace/model.h"

#include <filesystem>
#include <span>

namespace irstep::trace {

class Trace;

/// Writes a trace that was read, with `command` and `sources` in place of those that it has.
/// Throws `Error`.
void saveCopy(const Trace& trace, const std::filesystem::path& path, const Command& command,
              std::span<const SourceFile> sources, std::span<const std::filesystem::path> inputs);

/// Whether the input's debug information holds source text. No copy can leave that out, since a
/// replay needs the input as it was.
bool embedsSource(const Trace& trace);

} // namespace irstep::trace
