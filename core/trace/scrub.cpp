#include "core/trace/scrub.h"

#include "core/trace/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <ranges>
#include <utility>

namespace irstep::trace {
namespace {

namespace fs = std::filesystem;

using Text = std::string_view;
using Texts = std::span<const Text>;
using Use = Scrubber::Use;

constexpr auto npos = Text::npos;

// What is private.

/// Debug information, BPF's copy of source lines, recorded commands, embedded modules, and the
/// files of a coverage map.
constexpr Text closedSections[] = {
    ".debug",   ".zdebug",  "__DWARF",          ".BTF",        ".GCC.command.line",
    ".llvmcmd", ".llvmbc",  ".llvm.offloading", ".llvm.lto",   "__TEXT,__command_line",
    "__LLVM",   ".lcovmap", "__llvm_covmap",    ".hip_fatbin", ".nv_fatbin"};
/// Named metadata whose nodes hold a command, or a shader's files and macros.
constexpr Text closedLists[] = {"!llvm.commandline", "!dx.source.",    "!llvm.dbg.contents",
                                "!llvm.dbg.defines", "!llvm.dbg.args", "!llvm.dbg.mainFileName"};
constexpr Text closedFields[] = {"source:",       "flags:",    "sysroot:",           "includePath:",
                                 "configMacros:", "apinotes:", "splitDebugFilename:"};
constexpr Text fileFields[] = {"filename:", "source_filename ="};
constexpr Text homes[] = {"/home/", "/var/home/", "/Users/", "/mnt/c/Users/"};

constexpr Text sectionSwitches[] = {
    ".section", ".pushsection", ".popsection", ".previous", ".text",           ".data",
    ".bss",     ".csect",       ".dwsect",     ".toc",      ".amdgpu_metadata"};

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

std::size_t endOfName(Text text, std::size_t at) {
  while (isInName(letterAt(text, at)))
    ++at;
  return at;
}

Text trimmed(Text text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

Text firstWordOf(Text line) {
  return trimmed(line).substr(0, trimmed(line).find_first_of(" \t="));
}

/// A string of debug information that was not written by LLVM can have line ends in it.
std::vector<Text> linesOf(Text text) {
  std::vector<Text> lines;
  for (std::size_t at = 0; at <= text.size(); at += lines.back().size() + 1) {
    Text line = text.substr(at, text.find('\n', at) - at);
    while (line.starts_with('!') && std::ranges::count(line, '"') % 2 != 0 &&
           text.find('"', at + line.size()) != npos)
      line = text.substr(at, text.find('\n', text.find('"', at + line.size())) - at);
    lines.push_back(line);
  }
  return lines;
}

/// What a spelling stands for.
struct Letters {
  Letters(Text spelling, Escapes escapes) {
    for (std::size_t at = 0; at < spelling.size(); ++at) {
      starts.push_back(at);
      unsigned char letter = spelling[at];
      const auto takeCode = [&](std::size_t size, int base) {
        const Text digits = spelling.substr(at + 1, size);
        unsigned char code = 0;
        if (digits.size() != size ||
            std::from_chars(digits.begin(), digits.end(), code, base).ptr != digits.end())
          return false;
        letter = code;
        at += size;
        return true;
      };
      if (letter == '\\' && escapes != Escapes::None) {
        const std::size_t known = Text("\\\"nrtbf").find(char(letterAt(spelling, at + 1)));
        if (known == 0 || (known != npos && escapes == Escapes::Assembly)) {
          letter = "\\\"\n\r\t\b\f"[known];
          ++at;
        } else if (escapes != Escapes::Assembly || !takeCode(3, 8)) {
          takeCode(2, 16);
        }
      }
      text += char(letter);
    }
    starts.push_back(spelling.size());
  }

  std::string text;
  /// Where each letter is spelled, and then the end.
  std::vector<std::size_t> starts;
};

std::string escaped(Text text) {
  std::string literal;
  for (const unsigned char each : text)
    if (each == '\\' || each == '"' || each < ' ' || each > '~')
      literal += fmt::format("\\{:02X}", each);
    else
      literal += char(each);
  return literal;
}

/// With `/` for each separator, and no drive.
std::string plainPath(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path.find(":/") == 1 ? path.substr(2) : path;
}

std::string lastNameOf(Text path, Escapes escapes, Use use) {
  const Letters letters(path, escapes);
  const std::size_t name = letters.starts[letters.text.find_last_of("/\\") + 1];
  return fmt::format("{}{}", name != 0 && use == Use::Reading ? "…/" : "", path.substr(name));
}

/// Rewrites each quoted string by `inside(what is before it, the string, what is after it)`, and
/// the text around them by `outside`.
std::string rewritten(Text line, const auto& inside, const auto& outside) {
  std::string result;
  std::size_t copied = 0;
  for (std::size_t open = line.find('"'); open != npos; open = line.find('"', copied + 1)) {
    std::size_t close = open + 1;
    while (close < line.size() && line[close] != '"')
      close = std::min(close + (line[close] == '\\' ? 2 : 1), line.size());
    result.append(outside(line.substr(copied, open + 1 - copied)));
    result.append(inside(trimmed(line.substr(0, open)), line.substr(open + 1, close - open - 1),
                         line.substr(close)));
    copied = close;
  }
  return result.append(outside(line.substr(copied)));
}

/// The string that follows `field`, as in `!DIFile(filename: "f.c")`.
std::optional<std::string> fieldOf(Text line, Text field) {
  std::optional<std::string> value;
  const auto note = [&](Text before, Text string, Text /*after*/) {
    if (before.ends_with(field))
      value = Letters(string, Escapes::Ir).text;
    return Text();
  };
  if (line.find(field) != npos)
    rewritten(line, note, std::identity());
  return value;
}

/// Cuts the folders off each `path:LINE:COLUMN`. From `list` on the text holds only locations,
/// which need no column.
std::string withShortLocations(Text text, std::size_t list, Use use) {
  constexpr Text leads[] = {"; ", "# ", "// ", "@ ", "@[ ", "! ", ": ", " at ", "\"", "\t"};
  std::string result;
  std::size_t copied = 0;
  for (std::size_t colon = 0; (colon = text.find(':', colon + 1)) != npos;) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789", colon + 1), text.size());
    if (end == colon + 1 ||
        !(colon > list || (letterAt(text, end) == ':' && std::isdigit(letterAt(text, end + 1)))))
      continue;
    std::size_t begin = colon;
    while (begin > copied && !endsWithAny(text.substr(0, begin), leads))
      --begin;
    result.append(text.substr(copied, begin - copied));
    result.append(lastNameOf(text.substr(begin, colon - begin), Escapes::None, use));
    copied = colon;
  }
  return result.append(text.substr(copied));
}

/// Empties the places that are meant for what is private. It takes the lines of one text in order,
/// since earlier lines say what later ones hold.
class Places {
public:
  explicit Places(Use use) : use_(use) {}

  void note(Text line) {
    if (startsWithAny(trimmed(line), closedLists))
      for (const auto piece : std::views::split(line, '!')) {
        const Text rest(piece.begin(), piece.end());
        closedNodes_.insert('!' + std::string(rest.substr(0, rest.find_first_of(" ,}"))));
      }
  }

  /// None for a line that is left out whole.
  std::optional<std::string> take(Text line) {
    note(line);
    const Text word = firstWordOf(line);
    if (std::ranges::find(sectionSwitches, word) != std::end(sectionSwitches)) {
      const Text name = trimmed(trimmed(line).substr(word.size()));
      isClosed_ = word == ".dwsect" ||
                  startsWithAny(name.substr(name.starts_with('"') ? 1 : 0), closedSections);
      isMarked_ = false;
    } else if (isClosed_ || word == ".info") { // AIX records the command by `.info`.
      if (std::exchange(isMarked_, true))
        return {};
      return '\t' + std::string(omitted);
    }
    if (line.find_first_of("\"/\\") == npos)
      return std::string(line);
    // The comment does not escape its quotes.
    if (constexpr Text id = "; ModuleID = '"; trimmed(line).starts_with(id)) {
      const std::size_t path = line.find(id) + id.size();
      return std::string(line.substr(0, path)) + lastNameOf(line.substr(path), Escapes::None, use_);
    }
    std::string result = withoutClosedStrings(line, word);
    for (const Text field : use_ == Use::Running ? Texts(closedFields) : Texts())
      if (const std::string empty = fmt::format(", {} \"\"", field); result.find(empty) != npos)
        result.erase(result.find(empty), empty.size());
    return result;
  }

private:
  [[nodiscard]] std::string withoutClosedStrings(Text line, Text word) const {
    const bool isClosedData = word.starts_with('@') &&
                              startsWithAny(fieldOf(line, " section").value_or(""), closedSections);
    const bool isMacro = line.find("!DIMacro(") != npos;
    const bool isFile = word == ".file" || word == ".cv_file";
    const auto inside = [&](Text before, Text string, Text after) -> std::string {
      const bool isData = isClosedData && before.ends_with(" c");
      const bool isClosed =
          isData || isMacro || closedNodes_.contains(word) || endsWithAny(before, closedFields) ||
          before.ends_with("directory:") ||
          (word == ".file" && (before.ends_with(" source") || after.starts_with("\" \"")));
      if (isClosed && use_ == Use::Reading)
        return std::string(string.empty() ? "" : omitted);
      if (isData)
        return std::string(Letters(string, Escapes::Ir).text.size(), '_');
      if (isClosed)
        return isMacro && before.ends_with("name:") ? "MACRO" : "";
      if (isFile || endsWithAny(before, fileFields))
        return lastNameOf(string, isFile ? Escapes::Assembly : Escapes::Ir, use_);
      return std::string(string);
    };
    const bool isLocation = word == ".loc" || word == ".cv_loc";
    const bool isLocated = line.find("debug-location") != npos;
    // The inliner's remarks give a function's name in the place of a file's.
    const bool hasCallSites = line.find(" at callsite ") != npos;
    return rewritten(line, inside, [&](Text text) {
      const std::size_t list = isLocation ? 0 : isLocated ? text.find(';') : npos;
      return hasCallSites ? std::string(text) : withShortLocations(text, list, use_);
    });
  }

  Use use_;
  bool isClosed_ = false;
  /// A line already stands for what is left out of this section.
  bool isMarked_ = false;
  std::set<std::string, std::less<>> closedNodes_;
};

} // namespace

bool isOfSystem(Text path) {
  constexpr Text starts[] = {"/usr/include/", "/usr/lib/", "/usr/local/include/", "/usr/bin/",
                             "/opt/rocm"};
  return startsWithAny(std::string(path) + '/', starts);
}

Folders foldersOfFile(const std::string& directory, const std::string& name) {
  const fs::path base = plainPath(directory);
  const fs::path file = plainPath(name);
  Folders folders{file.is_absolute() ? file.parent_path() : file};
  if (base.is_absolute())
    folders.insert({base, (base / file).lexically_normal().parent_path()});
  return folders;
}

Folders foldersIn(Text code) {
  Folders folders;
  for (const Text line : linesOf(code))
    for (const Text field : fileFields)
      if (const auto name = fieldOf(line, field))
        folders.merge(foldersOfFile(fieldOf(line, "directory:").value_or(""), *name));
  return folders;
}

Folders foldersOf(const Trace& trace) {
  Folders folders =
      foldersIn(trace.input().format == InputFormat::Bitcode ? Text() : trace.input().bytes);
  const Command& command = trace.command();
  const char* home = std::getenv("HOME");
  folders.insert({command.directory, home ? home : ""});
  for (const auto& words : {command.arguments, command.options, {trace.input().path}})
    for (const std::string& word : words) {
      const std::size_t root = word.find('/');
      if (root == 0 || (root != npos && (word[root - 1] == '=' || word[root - 1] == ':' ||
                                         word.substr(0, root) == "-I")))
        folders.insert(fs::path(word.substr(root)).parent_path());
      else if (word.starts_with("../"))
        folders.insert((fs::path(command.directory) / word).lexically_normal().parent_path());
    }
  return folders;
}

std::string sourceNameIn(Text code) {
  constexpr Text field = "source_filename =";
  code.remove_prefix(std::min(code.find(field), code.size()));
  return lastNameOf(fieldOf(code.substr(0, code.find('\n')), field).value_or(""), Escapes::None,
                    Use::Running);
}

Scrubber::Scrubber(const Folders& folders, Use use) : use_(use) {
  constexpr Text common[] = {"/tmp", "/usr", "/usr/local", "/home", "/dev", "/dev/fd"};
  for (std::string folder : folders) {
    folder = plainPath(folder.erase(folder.find_last_not_of('/') + 1));
    const bool namesFolder =
        folder.starts_with('/') || folder.find('/', folder.find_first_not_of("./")) != npos;
    if (namesFolder && !isOfSystem(folder) && std::ranges::count(common, folder) == 0)
      folders_.insert(folder);
  }
}

std::map<std::size_t, std::size_t> Scrubber::foldersAt(Text plain) const {
  std::map<std::size_t, std::size_t> found;
  const auto startsPath = [&](std::size_t at) {
    return !isInName(letterAt(plain, at - 1)) || plain.substr(0, at).ends_with("-I");
  };
  const auto add = [&](std::size_t begin, std::size_t end) {
    while (letterAt(plain, end) == '/' && letterAt(plain, endOfName(plain, end + 1)) == '/')
      end = endOfName(plain, end + 1);
    const bool hasDrive = letterAt(plain, begin - 1) == ':' &&
                          std::isalpha(letterAt(plain, begin - 2)) && startsPath(begin - 2);
    std::size_t& last = found[hasDrive ? begin - 2 : begin];
    last = std::max(last, end);
  };
  for (const std::string& folder : folders_)
    for (std::size_t at = 0; (at = plain.find(folder, at)) != npos; at += folder.size()) {
      const bool isAbsolute = folder.starts_with('/');
      const std::size_t end = at + folder.size();
      // A full stop may end the sentence. One name alone may be the end of another path.
      if (!isInName(letterAt(plain, end + (letterAt(plain, end) == '.' ? 1 : 0))) &&
          (startsPath(at) || (isAbsolute && folder.rfind('/') != 0)))
        add(at, isAbsolute ? end : at + folder.rfind('/'));
    }
  for (const Text home : homes)
    for (std::size_t at = 0; (at = plain.find(home, at)) != npos; ++at)
      if (startsPath(at) && isInName(letterAt(plain, at + home.size())))
        add(at, endOfName(plain, at + home.size()));
  return found;
}

std::string Scrubber::masked(Text text, Escapes escapes) {
  if (text.find_first_of("/\\") == npos)
    return std::string(text);
  const Letters letters(text, escapes);
  // A string that holds JSON or code escapes its separators once more.
  std::string plain;
  std::vector<std::size_t> indexes;
  for (std::size_t at = 0; at < letters.text.size(); ++at) {
    const char letter = letters.text[at] == '\\' ? '/' : letters.text[at];
    if (letter != '/' || letterAt(letters.text, at - 1) != '\\') {
      plain += letter;
      indexes.push_back(at);
    }
  }
  indexes.push_back(letters.text.size());
  std::string result;
  std::size_t copied = 0;
  for (const auto [begin, end] : foldersAt(plain)) {
    const std::size_t start = letters.starts[indexes[begin]];
    if (start < copied)
      continue;
    const bool isRun = use_ == Use::Running;
    std::string mask =
        isRun ? std::string(indexes[end] - indexes[begin], '_') : std::string(omitted);
    auto& numbers = numbers_[mask];
    const auto known = numbers.try_emplace(plain.substr(begin, end - begin), numbers.size() + 1);
    if (const std::string number = std::to_string(known.first->second); number != "1")
      mask.append(number).erase(0, isRun ? number.size() : 0);
    result.append(text.substr(copied, start - copied)).append(mask);
    copied = letters.starts[indexes[end]];
  }
  return result.append(text.substr(copied));
}

/// Microsoft's symbol for a string spells out its start, after a checksum that keeps it apart.
std::string Scrubber::withoutSpelledFolders(std::string line) const {
  constexpr Text mark = "??_C@_";
  for (std::size_t at = 0; (at = line.find(mark, at)) != npos;) {
    at += mark.size();
    for (int field = 0; field < 2; ++field) // The length, and the checksum.
      at = std::min(line.find('@', at), line.size() - 1) + 1;
    const Text spelled = Text(line).substr(at, line.find('@', at) - at);
    std::string plain;
    for (std::size_t index = 0; index < spelled.size(); ++index) {
      int letter = letterAt(spelled, index);
      const int code = letter == '?' ? letterAt(spelled, ++index) : 0;
      if (code == '$') {
        letter = (letterAt(spelled, index + 1) - 'A') * 16 + letterAt(spelled, index + 2) - 'A';
        index += 2;
      } else if (code != 0) {
        letter = std::isdigit(code) ? letterAt(",//:. \n\t'-", code - '0') : code + 0x80;
      }
      if (letter != 0)
        plain += char(letter);
    }
    const auto breaksOffIn = [&](const std::string& folder) {
      const std::size_t start = plain.find(folder.substr(0, folder.find('/', 1) + 1));
      return start < plain.size() && folder.starts_with(plain.substr(start));
    };
    if (!foldersAt(plain).empty() || (plain.find('/') != npos && !spelled.ends_with("?$AA") &&
                                      std::ranges::any_of(folders_, breaksOffIn)))
      line.replace(at, spelled.size(), use_ == Use::Reading ? omitted : "_");
  }
  return line;
}

std::string Scrubber::withoutFolders(Text line) {
  if (line.find_first_of("/\\?") == npos)
    return std::string(line);
  const Escapes escapes = trimmed(line).starts_with('.') ? Escapes::Assembly : Escapes::Ir;
  return withoutSpelledFolders(rewritten(
      line, [&](Text /*before*/, Text string, Text /*after*/) { return masked(string, escapes); },
      [&](Text text) { return symbol(text); }));
}

std::string Scrubber::symbol(Text name) {
  return masked(name, Escapes::None);
}

std::string Scrubber::text(Text text) {
  const std::vector<Text> lines = linesOf(text);
  Places places(use_);
  for (const Text line : lines)
    places.note(line);
  std::string result;
  for (const Text line : lines) {
    // A crash repeats the recorder's own command. That of a test is the test's.
    constexpr Text arguments = "Program arguments: ";
    if (const std::size_t at = line.find(arguments); at != npos && use_ == Use::Reading)
      result.append(line.substr(0, at + arguments.size())).append(omitted) += '\n';
    else if (const std::optional<std::string> kept = places.take(line))
      result.append(withoutFolders(*kept)) += '\n';
  }
  result.pop_back();
  return result;
}

Snapshot Scrubber::state(const Snapshot& state) {
  Snapshot result{.exists = state.exists, .language = state.language};
  Places places(use_);
  for (const Item& item : state.items) {
    const auto first = std::uint32_t(result.lines.size());
    for (const Line& line : std::span(state.lines).subspan(item.firstLine, item.lineCount))
      if (const std::optional<std::string> text = places.take(line.text))
        result.lines.push_back({withoutFolders(*text), std::uint32_t(result.items.size())});
    const auto count = std::uint32_t(result.lines.size() - first);
    if (count != 0 || item.lineCount == 0)
      result.items.push_back({item.id, item.kind, item.name, first, count});
  }
  return result;
}

std::string withoutSource(Text text, const Folders& folders) {
  return Scrubber(folders, Use::Running).text(text);
}

SeparatedSource separateSource(Text ir, const fs::path& home) {
  std::map<fs::path, std::string> names;
  std::set<std::string> taken;
  const auto nameOf = [&](const fs::path& path) {
    const fs::path inner = path.lexically_relative(home);
    const bool isAtHome = !inner.empty() && *inner.begin() != "..";
    fs::path name = isAtHome ? inner : isOfSystem(path.string()) ? path : path.filename();
    for (int number = 2; !taken.insert(name).second; ++number)
      name = fs::path(std::to_string(number)) / path.filename();
    return name.string();
  };
  SeparatedSource result;
  std::set<std::string> kept;
  Places places(Use::Running);
  for (const Text line : linesOf(ir)) {
    const bool isCode = !line.starts_with('!') && !line.starts_with("; ModuleID") &&
                        !line.starts_with("source_filename");
    std::string text = isCode ? std::string(line) : places.take(line).value_or("");
    if (const auto file = isCode ? std::nullopt : fieldOf(line, "filename:")) {
      const fs::path directory = fieldOf(line, "directory:").value_or("");
      const auto [entry, isNew] = names.try_emplace((directory / *file).lexically_normal());
      const std::string& name = isNew ? entry->second = nameOf(entry->first) : entry->second;
      if (const auto source = fieldOf(line, "source:"); source && kept.insert(name).second)
        result.files.push_back({name, *source});
      const auto rename = [&](Text before, Text string, Text /*after*/) {
        return before.ends_with("filename:") ? escaped(name) : std::string(string);
      };
      text = rewritten(text, rename, std::identity());
    }
    result.ir.append(text) += '\n';
  }
  result.ir.pop_back();
  return result;
}

} // namespace irstep::trace
