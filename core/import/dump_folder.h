#pragma once

#include "core/import/scanner.h"

#include <filesystem>
#include <map>

namespace irstep::import {

/// What `-ir-dump-directory` wrote: a file for each dump.
struct DumpFolder {
  /// Module by module, in the order in which the passes ran.
  std::vector<std::filesystem::path> files;
  /// Those whose times hint that another run wrote them than the file before.
  std::set<std::filesystem::path> afterSeams;
  /// The files' numbers leave out no pass.
  bool hasEveryPass = true;
};

/// Ignores other files. Throws `trace::Error` if there are no dumps, or if their numbers or times
/// show several runs.
DumpFolder listDumps(const std::filesystem::path& folder);

/// Finds dumps of a folder that do not go on from those before, as one run's would.
class Seams {
public:
  bool liesBefore(const Dump& dump);

private:
  /// The lines of the module that no pass changes, and the types of each function.
  std::optional<std::string> module_;
  std::string origin_;
  std::map<std::string, std::string> types_;
  bool isWritten_ = false;
};

} // namespace irstep::import
