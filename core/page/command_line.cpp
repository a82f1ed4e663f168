#include "core/page/command_line.h"

#include "core/page/redaction.h"
#include "core/trace/opt_stage.h"
#include "core/trace/vetting.h"

#include <fmt/format.h>

#include <algorithm>

namespace irstep::page {
namespace {

using Text = std::string_view;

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

} // namespace

std::string commandLineOf(const trace::Trace& trace) {
  const trace::Command& command = trace.command();
  std::string optStage;
  std::string optFlags;
  std::string input;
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
      else if (isShown && word == trace.input().path)
        input = ' ' + forShell(lastNameOf(word));
      else if (command.tool == "llc" && trace::isOnlyForOpt(name) &&
               (word.find('=') != std::string::npos || !trace::needsValue(name)))
        optFlags += ' ' + forShell(word);
      else if (isShown)
        line += ' ' + forShell(shownWord(word, previous));
      previous = word;
    }
  return optStage.empty()
             ? line + optFlags + input
             : fmt::format("opt {}{}{} | {}", forShell(optStage), optFlags, input, line);
}

} // namespace irstep::page
