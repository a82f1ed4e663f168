#pragma once

#include <filesystem>
#include <vector>

namespace irstep::import {

/// What `-ir-dump-directory` wrote: a file for each dump.
struct DumpFolder {
  /// Module by module, in the order in which the passes ran.
  std::vector<std::filesystem::path> files;
  /// The files' numbers leave out no pass.
  bool hasEveryPass = true;
};

/// Ignores other files. Throws `trace::Error` if there are no dumps, or if their numbers or times
/// show several runs.
DumpFolder listDumps(const std::filesystem::path& folder);

} // namespace irstep::import
