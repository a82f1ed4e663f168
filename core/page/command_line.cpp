#include "core/page/command_line.h"

#include "core/trace/opt_stage.h"
#include "core/trace/scrub.h"
#include "core/trace/vetting.h"

#include <fmt/format.h>

#include <algorithm>

namespace irstep::page {
namespace {

using Text = std::string_view;
using trace::omitted;

constexpr auto npos = Text::npos;

/// The window and `check` add these, and none changes what the passes do.
constexpr Text unshownFlags[] = {
    "o", "disable-output", "remarks", "pass-timeout", "memory-limit", "inspection-file", "answer"};

Text nameOfFlag(Text word) {
  const std::size_t begin = std::min(word.find_first_not_of('-'), word.size());
  return begin == 0 ? Text() : word.substr(begin, word.find('=') - begin);
}

std::string lastNameOf(Text path) {
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

/// Any other name may be a folder's.
bool isFileName(Text name) {
  constexpr Text endings[] = {".ll",  ".bc",   ".mir",  ".so",   ".rules",
                              ".txt", ".yaml", ".json", ".prof", ".profdata"};
  return std::ranges::any_of(endings, [&](Text ending) { return name.ends_with(ending); });
}

/// `previous` is the word before, which may be the flag whose value this is.
std::string shownWord(Text word, Text previous) {
  for (const Text flag : {"-D", "-I"}) {
    if (previous == flag)
      return std::string(omitted);
    if (word.starts_with(flag) && word != flag)
      return fmt::format("{}{}", flag, omitted);
  }
  const std::size_t separator = word.find_first_of("/\\");
  if (separator == npos)
    return std::string(word);
  const bool isEdit = nameOfFlag(word) == "replace";
  const Text flag = word.substr(0, word.starts_with('-') ? separator : 0);
  const std::string name = lastNameOf(word);
  return fmt::format("{}{}", flag.substr(0, flag.find(isEdit ? ':' : '=') + 1),
                     isEdit || isFileName(name) ? name : omitted);
}

std::string forShell(const std::string& word) {
  if (word.find_first_of(" \t\n\"'\\$`&|;<>()*?![]{}#") == npos)
    return word;
  const std::size_t value = word.starts_with('-') ? word.find('=') + 1 : 0;
  std::string result = word.substr(0, value) + '\'';
  for (const char letter : word.substr(value))
    letter == '\'' ? result += R"('\'')" : result += letter;
  return result + '\'';
}

/// Such as `clang’s IR of a.c (-O2)`. Empty for other IR, and for a file with a name of its own.
std::string originOf(const trace::Input& input, std::span<const std::string> clangFlags) {
  using Path = std::filesystem::path;
  if (input.format != trace::InputFormat::Ir || input.bytes.find("clang version ") == npos)
    return {};
  const std::string source = trace::sourceNameIn(input.bytes);
  if (Path(source).replace_extension(".ll") != lastNameOf(input.path) || source.ends_with(".ll"))
    return {};
  constexpr Text shaping[] = {
      "-O", "-f", "-m", "-std=", "--std=", "-cl-", "-target", "--target", "--offload-arch"};
  std::string flags;
  Text previous;
  for (const std::string& word : clangFlags) {
    if (previous == "-mllvm" || previous == "-target" ||
        std::ranges::any_of(shaping, [&](Text start) { return word.starts_with(start); }))
      flags += (flags.empty() ? "" : " ") + forShell(shownWord(word, previous));
    previous = word;
  }
  return fmt::format("clang’s IR of {}{}", source, flags.empty() ? "" : " (" + flags + ')');
}

} // namespace

std::string commandLineOf(const trace::Command& command, const trace::Input& input,
                          std::span<const std::string> clangFlags) {
  const std::string origin = originOf(input, clangFlags);
  std::string optStage;
  std::string optFlags;
  std::string file;
  std::string line = command.tool;
  Text previous;
  for (const auto* words : {&command.arguments, &command.options})
    for (const std::string& word : *words) {
      const Text name = nameOfFlag(word);
      const bool isShown = previous != "-o" && previous != "--o" &&
                           std::ranges::find(unshownFlags, name) == std::end(unshownFlags);
      if (previous == "--opt" || previous == "-opt")
        optStage = trace::optFlagOf(word);
      else if (name == "opt")
        optStage = trace::optFlagOf(word.substr(word.find('=') + 1));
      else if (isShown && word == input.path)
        file = origin.empty() ? ' ' + forShell(lastNameOf(word)) : "";
      else if (command.tool == "llc" && trace::isOnlyForOpt(name) &&
               (word.find('=') != std::string::npos || !trace::needsValue(name)))
        optFlags += ' ' + forShell(word);
      else if (isShown)
        line += ' ' + forShell(shownWord(word, previous));
      previous = word;
    }
  line = optStage.empty()
             ? line + optFlags + file
             : fmt::format("opt {}{}{} | {}", forShell(optStage), optFlags, file, line);
  return origin.empty() ? line : fmt::format("{} → {}", origin, line);
}

} // namespace irstep::page
