#include "core/page/redaction.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <utility>

namespace irstep::page {
namespace {

using Text = std::string_view;
using Texts = std::span<const Text>;

constexpr auto npos = Text::npos;

constexpr Text extensions[] = {
    "c",    "cc",   "cpp",     "cxx",      "c++",   "cppm", "h",    "hh", "hpp", "hxx",   "inc",
    "inl",  "ipp",  "tcc",     "def",      "i",     "ii",   "m",    "mm", "cl",  "clcpp", "cu",
    "cuh",  "hip",  "hlsl",    "hlsli",    "glsl",  "rs",   "zig",  "jl", "py",  "swift", "go",
    "d",    "f",    "f90",     "mlir",     "ll",    "bc",   "mir",  "s",  "o",   "so",    "dwo",
    "gcda", "gcno", "profraw", "profdata", "rules", "txt",  "yaml", "log"};

/// Debug information, BPF's copy of source lines, recorded commands, embedded modules, and the
/// files of a coverage map.
constexpr Text closedSections[] = {
    ".debug",   ".zdebug",  "__DWARF",          ".BTF",        ".GCC.command.line",
    ".llvmcmd", ".llvmbc",  ".llvm.offloading", ".llvm.lto",   "__TEXT,__command_line",
    "__LLVM",   ".lcovmap", "__llvm_covmap",    ".hip_fatbin", ".nv_fatbin"};
constexpr Text sectionSwitches[] = {
    ".section", ".pushsection", ".popsection", ".previous", ".text",           ".data",
    ".bss",     ".csect",       ".dwsect",     ".toc",      ".amdgpu_metadata"};
/// Named metadata whose nodes hold a command, or a shader's files and macros.
constexpr Text closedLists[] = {"!llvm.commandline ", "!dx.source.",     "!llvm.dbg.contents ",
                                "!llvm.dbg.defines ", "!llvm.dbg.args ", "!llvm.dbg.mainFileName "};
constexpr Text closedFields[] = {"source: ",      "directory: ",    "flags: ",   "sysroot: ",
                                 "includePath: ", "configMacros: ", "apinotes: "};
constexpr Text fileFields[] = {"filename: ", "splitDebugFilename: ", "source_filename = "};

bool startsWithAny(Text text, Texts starts) {
  return std::ranges::any_of(starts, [&](Text start) { return text.starts_with(start); });
}

bool endsWithAny(Text text, Texts ends) {
  return std::ranges::any_of(ends, [&](Text end) { return text.ends_with(end); });
}

/// 0 outside the text.
unsigned char letterAt(Text text, std::size_t at) {
  return at < text.size() ? text[at] : 0;
}

bool isInName(unsigned char letter) {
  return std::isalnum(letter) || letter >= 0x80 || Text("._+-~").find(char(letter)) != npos;
}

bool startsLineNumber(Text rest) {
  return rest.starts_with(':') && std::isdigit(letterAt(rest, 1));
}

Text trimmed(Text text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// The part of a text that gives way to `…`.
struct Cut {
  std::size_t begin;
  std::size_t end;
};

/// A path from the root, whose first separator is at `at`. Names can hold spaces, so it runs to
/// the last separator before something that no path holds.
std::optional<Cut> absolutePathAt(Text text, std::size_t at) {
  const bool hasDrive = letterAt(text, at - 1) == ':' && std::isalpha(letterAt(text, at - 2)) &&
                        !std::isalnum(letterAt(text, at - 3));
  const bool hasRoot = text[at] == '/' && isInName(letterAt(text, at + 1)) &&
                       (at == 0 || Text(" \t\"'`=(,;:@").find(text[at - 1]) != npos ||
                        text.substr(0, at).ends_with("-I"));
  if (!hasDrive && !hasRoot)
    return {};
  constexpr Text stringEnds[] = {"\"", "\\00", "\\0A"};
  constexpr Text otherEnds[] = {": ", ";", " /", " @[", "' ", "'.", "':"};
  std::size_t last = at;
  std::size_t end = at + 1;
  for (; end < text.size(); ++end) {
    const Text rest = text.substr(end);
    if (startsWithAny(rest, stringEnds) || startsWithAny(rest, otherEnds) ||
        startsLineNumber(rest) || (rest.starts_with(" -") && !rest.starts_with(" - ")))
      break;
    if (rest[0] == '/' || (hasDrive && rest[0] == '\\'))
      last = end;
  }
  if (last == at)
    return {};
  const Text name = text.substr(last, end - last);
  const std::size_t begin = hasDrive ? at - 2 : at;
  if (std::isalpha(letterAt(name, std::min(name.find('.'), name.size()) + 1)) ||
      startsLineNumber(text.substr(end)))
    return Cut{begin, last};
  const bool fillsString = startsWithAny(text.substr(end), stringEnds);
  return Cut{begin, fillsString ? end : last + std::min(name.find(' '), name.size())};
}

/// The folders before a file's name that follows `at`. They start no earlier than `from`.
std::optional<Cut> relativePathAt(Text text, std::size_t at, std::size_t from) {
  std::size_t end = at + 1;
  while (isInName(letterAt(text, end)) || letterAt(text, end) == ' ')
    ++end;
  const Text name = text.substr(at + 1, end - at - 1);
  const bool isPlace = text[at] == '/' && startsLineNumber(text.substr(end)) &&
                       name.find(' ') == npos && std::isalpha(letterAt(name, 0));
  if (!isInName(letterAt(text, at - 1)) && letterAt(text, at - 1) != '\\' &&
      letterAt(text, at - 1) != ')')
    return {};
  if (letterAt(text, end) == '/' ||
      !(isPlace || isFileName(name) || isFileName(name.substr(0, name.find(' ')))))
    return {};
  constexpr Text leads[] = {"\"",  ";",  "=",   "\t", ": ",   "# ",
                            "// ", "@ ", "@[ ", "! ", " at ", " '"};
  std::size_t begin = at;
  while (begin > from && !endsWithAny(text.substr(0, begin), leads))
    --begin;
  return Cut{std::min(text.find_first_not_of(' ', begin), at), at};
}

std::string withoutFolders(Text text) {
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.find_first_of("/\\", at)) != npos; ++at) {
    std::optional<Cut> cut = absolutePathAt(text, at);
    if (!cut)
      cut = relativePathAt(text, at, copied);
    if (!cut || cut->begin < copied)
      continue;
    if (const Text kept = text.substr(copied, cut->begin - copied);
        text.substr(cut->begin, cut->end - cut->begin) != omitted) {
      result.append(kept).append(omitted);
      copied = cut->end;
    }
    at = cut->end;
  }
  return result.append(text.substr(copied));
}

/// Microsoft's symbol for a string spells out its start, with `?1` and `?2` for the separators.
std::string withoutSpelledPaths(std::string line) {
  constexpr Text mark = "??_C@_";
  for (std::size_t at = 0; (at = line.find(mark, at)) != npos;) {
    at += mark.size();
    for (int field = 0; field < 2; ++field) // The length, and a checksum.
      at = std::min(line.find('@', at), line.size() - 1) + 1;
    const Text spelled = Text(line).substr(at, line.find('@', at) - at);
    if (spelled.find("?1") != npos || spelled.find("?2") != npos)
      line.replace(at, spelled.size(), omitted);
  }
  return line;
}

/// Rewrites each quoted string by `rewrite(what is before it, the string, what is after it)`.
std::string withStrings(Text line, const auto& rewrite) {
  std::string result;
  std::size_t copied = 0;
  for (std::size_t open = line.find('"'); open != npos; open = line.find('"', copied + 1)) {
    std::size_t close = open + 1;
    while (close < line.size() && line[close] != '"')
      close = std::min(close + (line[close] == '\\' ? 2 : 1), line.size());
    result.append(line.substr(copied, open + 1 - copied));
    result.append(
        rewrite(line.substr(0, open), line.substr(open + 1, close - open - 1), line.substr(close)));
    copied = close;
  }
  return result.append(line.substr(copied));
}

/// Of a quoted path, in which a backslash is escaped.
std::string lastNameOf(Text path) {
  std::size_t last = 0;
  for (const Text separator : {"/", "\\\\", "\\5C"})
    if (const std::size_t at = path.rfind(separator); at != npos)
      last = std::max(last, at + separator.size());
  return (last == 0 ? "" : std::string(omitted) + '/') + std::string(path.substr(last));
}

/// Takes the lines of one text in order, since earlier lines say what later ones hold.
class Redactor {
public:
  /// None for a line that is left out whole.
  std::optional<std::string> take(Text line) {
    const Text code = trimmed(line);
    const Text word = code.substr(0, code.find_first_of(" \t"));
    if (std::ranges::find(sectionSwitches, word) != std::end(sectionSwitches)) {
      const Text name = trimmed(code.substr(word.size()));
      isClosed_ = word == ".dwsect" ||
                  startsWithAny(name.substr(name.starts_with('"') ? 1 : 0), closedSections);
      isMarked_ = false;
    } else if (isClosed_ || word == ".info") { // AIX records the command by `.info`.
      if (std::exchange(isMarked_, true))
        return {};
      return '\t' + std::string(omitted);
    }
    if (startsWithAny(code, closedLists))
      for (const auto piece : std::views::split(code.substr(word.size()), '!')) {
        const Text rest(piece.begin(), piece.end());
        closedNodes_.insert('!' + std::string(rest.substr(0, rest.find_first_of(",}"))));
      }
    if (line.find_first_of("\"/\\?") == npos)
      return std::string(line);
    return withoutSpelledPaths(withoutFolders(withoutClosedStrings(line, word)));
  }

private:
  [[nodiscard]] std::string withoutClosedStrings(Text line, Text word) const {
    constexpr Text section = ", section \"";
    const std::size_t placed = word.starts_with('@') ? line.find(section) : npos;
    const bool isClosedData =
        placed != npos && startsWithAny(line.substr(placed + section.size()), closedSections);
    const bool isClosedNode = closedNodes_.contains(word) || line.find("!DIMacro(") != npos;
    const bool isFile = word == ".file";
    return withStrings(line, [&](Text before, Text string, Text after) {
      if (isClosedNode || (isClosedData && before.ends_with(" c")) ||
          endsWithAny(before, closedFields) ||
          (isFile && (before.ends_with(" source ") || after.starts_with("\" \""))))
        return std::string(string.empty() ? "" : omitted);
      const bool isPath = isFile || word == ".cv_file" || endsWithAny(before, fileFields);
      return isPath ? lastNameOf(string) : std::string(string);
    });
  }

  bool isClosed_ = false;
  /// A line already stands for what is left out of this section.
  bool isMarked_ = false;
  std::set<std::string, std::less<>> closedNodes_;
};

} // namespace

bool isFileName(Text name) {
  const std::size_t dot = name.rfind('.');
  return dot != npos && dot != 0 && std::ranges::any_of(extensions, [&](Text extension) {
           return std::ranges::equal(extension, name.substr(dot + 1), {}, {},
                                     [](unsigned char letter) { return std::tolower(letter); });
         });
}

trace::Snapshot redacted(const trace::Snapshot& state) {
  trace::Snapshot result{.exists = state.exists, .language = state.language};
  Redactor redactor;
  for (const trace::Item& item : state.items) {
    const auto first = std::uint32_t(result.lines.size());
    for (const trace::Line& line : std::span(state.lines).subspan(item.firstLine, item.lineCount))
      if (std::optional<std::string> text = redactor.take(line.text))
        result.lines.push_back({std::move(*text), std::uint32_t(result.items.size())});
    const auto count = std::uint32_t(result.lines.size() - first);
    if (count != 0 || item.lineCount == 0)
      result.items.push_back({item.id, item.kind, item.name, first, count});
  }
  return result;
}

std::string redacted(Text text) {
  // A crash repeats the recorder's own command.
  constexpr Text arguments = "Program arguments: ";
  std::string result;
  Redactor redactor;
  for (const auto piece : std::views::split(text, '\n')) {
    const Text line(piece.begin(), piece.end());
    if (const std::size_t at = line.find(arguments); at != npos)
      result.append(line.substr(0, at + arguments.size())).append(omitted) += '\n';
    else if (const std::optional<std::string> kept = redactor.take(line))
      result.append(*kept) += '\n';
  }
  if (!result.empty())
    result.pop_back();
  return result;
}

} // namespace irstep::page
