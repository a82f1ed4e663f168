#pragma once

#include "core/trace/model.h"

#include <filesystem>
#include <set>

/// Takes source text and the user's folders out of IR and MIR. It works on text, so that it serves
/// for code that does not verify, and for LLVM's messages about code.
namespace irstep::trace {

using Folders = std::set<std::string>;

/// The absolute folders of the module's source and of its `DIFile`s.
Folders foldersIn(std::string_view code);

/// Embedded source, macros and recorded flags go, and each file keeps only its name. Wherever else
/// one of `folders` stands, as in the string of an `assert`, it turns into as many underscores, so
/// that sizes hold. The system's folders stay.
std::string withoutSource(std::string_view text, const Folders& folders);
std::string withoutSource(std::string_view code);

struct SeparatedSource {
  std::string ir;
  /// Each under the name that `ir` now has for it.
  std::vector<SourceFile> files;
};

/// Moves embedded source out of the IR. A file under `home` is then named from there, one of the
/// system keeps its path, and any other only its name, under a number if that is taken.
SeparatedSource separateSource(std::string_view ir, const std::filesystem::path& home);

/// Whether the path is one that all users of a machine share.
bool isOfSystem(std::string_view path);

} // namespace irstep::trace
