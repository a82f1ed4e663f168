#pragma once

#include "core/trace/model.h"

#include <filesystem>
#include <map>
#include <set>

/// Takes source text, recorded commands and the user's folders out of IR, MIR and assembly. It
/// works on text, so that it serves for code that does not verify, and for LLVM's messages about
/// code. Nothing goes for its looks alone: only what stands in a place that is meant for it, and
/// folders that are known to be the user's. Strings that a program holds as numbers stay.
namespace irstep::trace {

class Trace;

constexpr std::string_view omitted = "…";

/// Absolute folders. A relative one could be any word, so it comes with its file: `src/f.c`.
using Folders = std::set<std::string>;

Folders foldersOfFile(const std::string& directory, const std::string& name);
/// Those of the module's source and of its `DIFile`s.
Folders foldersIn(std::string_view code);
/// Those that the input's text and the command name, and the home folder.
Folders foldersOf(const Trace& trace);
/// The module's `source_filename` without its folder; empty if it has none.
std::string sourceNameIn(std::string_view code);

enum class Escapes : std::uint8_t { None, Ir, Assembly };

class Scrubber {
public:
  enum class Use : std::uint8_t {
    /// `…` stands for what is left out.
    Reading,
    /// The code stays valid and its sizes hold: a folder turns into as many underscores.
    Running,
  };

  /// Home folders count too, and all folders below any of these. The system's do not.
  Scrubber(const Folders& folders, Use use);

  /// Code, or a message that may quote some.
  std::string text(std::string_view text);
  /// Sections that hold no code, only facts on the source, shrink to one line.
  Snapshot state(const Snapshot& state);
  /// A bare symbol. The masks of different folders are numbered, so two symbols stay two.
  std::string symbol(std::string_view name);

private:
  std::string withoutFolders(std::string_view line);
  std::string masked(std::string_view text, Escapes escapes);
  [[nodiscard]] std::string withoutSpelledFolders(std::string line) const;
  /// From where to where folders stand, in text whose separators are all `/`.
  [[nodiscard]] std::map<std::size_t, std::size_t> foldersAt(std::string_view plain) const;

  Folders folders_;
  Use use_;
  /// For each mask, the number of each folder that it stands for.
  std::map<std::string, std::map<std::string, std::size_t>> numbers_;
};

/// For running.
std::string withoutSource(std::string_view text, const Folders& folders);

struct SeparatedSource {
  std::string ir;
  /// Each under the name that `ir` now has for it.
  std::vector<SourceFile> files;
};

/// Moves embedded source out of the IR, and leaves its code as it is. A file under `home` is then
/// named from there, one of the system keeps its path, and any other only its name, under a number
/// if that is taken.
SeparatedSource separateSource(std::string_view ir, const std::filesystem::path& home);

/// Whether the path is one that all users of a machine share.
bool isOfSystem(std::string_view path);

} // namespace irstep::trace
