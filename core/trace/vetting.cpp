#include "core/trace/vetting.h"

#include <algorithm>
#include <cctype>

namespace irstep::trace {
namespace {

using Words = std::initializer_list<std::string_view>;

bool isOneOf(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

bool isWordCharacter(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Whether one of the words stands in the text by itself, as `dot` does in `dot-cfg`.
bool mentions(std::string_view text, Words words) {
  for (auto start = text.begin(); start != text.end();) {
    const auto end = std::find_if_not(start, text.end(), isWordCharacter);
    if (isOneOf({start, end}, words))
      return true;
    start = std::find_if(end, text.end(), isWordCharacter);
  }
  return false;
}

/// Passes that write graphs or coverage notes, or start a viewer.
bool namesPassWithEffects(std::string_view passes) {
  return mentions(passes, {"dot", "view", "show", "export", "dump", "gcov"});
}

bool hasEffects(std::string_view flag) {
  const std::string name = flagName(flag);
  const std::size_t equals = flag.find('=');
  const std::string_view value = equals == std::string_view::npos ? "" : flag.substr(equals + 1);
  if (name.starts_with("passes") || isOneOf(name, {"p", "opt", "run-pass", "insert"}))
    return namesPassWithEffects(value);
  return isOneOf(name, {"load", "load-pass-plugin", "o", "replace", "bank-rules",
                        "exec-on-ir-change", "print-changed"}) ||
         mentions(name,
                  {"plugin", "file",   "files",   "filename",  "path",    "dir",       "directory",
                   "output", "dotcfg", "summary", "summaries", "channel", "assembler", "save",
                   "trace",  "replay", "abilist", "mssa",      "jscop",   "def"}) ||
         namesPassWithEffects(name) || value.find('/') != std::string_view::npos;
}

/// A word that is no flag is a response file or some flag's value, so it may be a file or passes.
bool looksHarmless(std::string_view word) {
  const auto isPlain = [](char each) {
    return isWordCharacter(each) || each == ',' || each == '+' || each == '-';
  };
  return std::ranges::all_of(word, isPlain) && !namesPassWithEffects(word);
}

} // namespace

std::string flagName(std::string_view argument) {
  const std::size_t start = argument.find_first_not_of('-');
  if (start == 0 || start == std::string_view::npos)
    return {};
  return std::string(argument.substr(start, argument.find('=') - start));
}

VettedArguments vet(std::span<const std::string> arguments) {
  VettedArguments result;
  for (auto word = arguments.begin(); word != arguments.end();) {
    const auto first = word++;
    const bool isFlag = first->starts_with('-');
    // A tool would take a zero byte for the end of the word.
    bool safe = isFlag && first->find('\0') == std::string::npos && !hasEffects(*first);
    if (isFlag && first->find('=') == std::string::npos && word != arguments.end() &&
        !word->starts_with('-') && !word->starts_with('@'))
      safe = looksHarmless(*word++) && safe;
    std::vector<std::string>& list = safe ? result.safe : result.withheld;
    list.insert(list.end(), first, word);
  }
  return result;
}

} // namespace irstep::trace
