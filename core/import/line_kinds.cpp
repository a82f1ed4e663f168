#include "core/import/line_kinds.h"

#include "core/import/text.h"

#include <initializer_list>

namespace irstep::import {
namespace {

using Words = std::initializer_list<std::string_view>;

bool isAnyOf(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

bool startsWithAny(std::string_view line, Words starts) {
  return !line.empty() && std::ranges::any_of(starts, [&](std::string_view start) {
    return line.front() == start.front() && line.starts_with(start);
  });
}

constexpr bool isCapital(char character) {
  return character >= 'A' && character <= 'Z';
}

/// What follows `%name = `, with any of those sigils; empty if the line does not start so.
std::string_view definedAs(std::string_view line, std::string_view sigils) {
  if (!startsWithOneOf(line, sigils))
    return {};
  line.remove_prefix(1 + nameAt(line.substr(1)).size());
  return dropFront(line, " = ") ? line : "";
}

bool hasOperands(std::string_view line) {
  return std::ranges::any_of(Words{" %", " $", " !", " @", " &", " #", " = "},
                             [&](std::string_view sign) { return contains(line, sign); });
}

} // namespace

bool isLabel(std::string_view line) {
  const std::string_view name = nameAt(line);
  line.remove_prefix(name.size());
  return !name.empty() && dropFront(line, ":") &&
         (line.empty() || trimFront(line).starts_with("; "));
}

std::optional<std::size_t> indentOfInstruction(std::string_view line) {
  if (line.starts_with('%'))
    return definedAs(line, "%").empty() ? std::nullopt : std::optional(2);
  const std::string_view word = nameAt(line);
  if (line.substr(word.size()).starts_with(':'))
    return std::nullopt;
  if (isAnyOf(word,
              {"br", "store", "call", "tail", "ret", "switch", "unreachable", "invoke", "resume",
               "fence", "musttail", "notail", "callbr", "indirectbr", "catchret", "cleanupret"}) ||
      line == "]" || startsWithAny(line, {"], !", "<badref>"}))
    return 2;
  const bool isCase = word.size() > 1 && word[0] == 'i' && isDigit(word[1]);
  if (line.starts_with("#dbg_") || (isCase && contains(line, ", label ")))
    return 4;
  if (line.starts_with("to label ") || isAnyOf(word, {"cleanup", "catch", "filter"}))
    return 10;
  return std::nullopt;
}

bool endsBlock(std::string_view line) {
  return isAnyOf(nameAt(line), {"br", "ret", "unreachable", "resume", "to", "indirectbr",
                                "catchret", "cleanupret"}) ||
         line.starts_with(']') || definedAs(line, "%").starts_with("catchswitch ");
}

bool isGlobalLine(std::string_view line) {
  return !definedAs(line, "@!$").empty() || definedAs(line, "%").starts_with("type ") ||
         startsWithAny(line, {"declare ", "attributes #", "target datalayout = ",
                              "target triple = ", "source_filename = ", "module asm "});
}

bool opensCode(std::string_view line) {
  return (line.starts_with("define ") && contains(line, "@")) ||
         startsWithAny(line, {"; ModuleID = ", "; Function Attrs: ", "; Preheader:", "; Loop:",
                              "# Machine code for function "});
}

bool takeSlotIndex(std::string_view& line) {
  std::string_view rest(std::ranges::find_if_not(line, isDigit), line.end());
  if (rest.size() == line.size() || !(dropFront(rest, "B\t") || dropFront(rest, "B ")))
    return false;
  line = rest;
  return true;
}

std::optional<std::size_t> indentOfMachineNote(std::string_view line) {
  if (line.starts_with("bb."))
    return line.ends_with(':') ? std::optional(0) : std::nullopt;
  if (startsWithAny(line, {"; predecessors: ", "Function Live Ins:", "Frame Objects:",
                           "Jump Tables:", "%jump-table.", "Constant Pool:", "save/restore points",
                           "save points", "restore points", "%bb."}))
    return 0;
  if (line == "}" ||
      startsWithAny(line, {"successors:", "liveins:", "fi#", "cp#", "Irreducible loop header "}))
    return 2;
  return std::nullopt;
}

bool isMachineInstruction(std::string_view line, bool isInPlace) {
  const std::size_t equals = line.find('=', 1);
  const bool hasResults = equals != std::string_view::npos && line[equals - 1] == ' ';
  if (startsWithOneOf(line, "%$"))
    return hasResults;
  const std::string_view word = nameAt(line);
  if (word.empty() || !isLetter(word[0]) || line.substr(word.size()).starts_with(':'))
    return false;
  if (hasResults)
    return true;
  // Flags come before the opcode.
  const auto isOpcode = [](char each) { return isCapital(each) || each == '_'; };
  return !isMessage(line) && (isInPlace || std::ranges::any_of(line, isOpcode));
}

bool isMessage(std::string_view line) {
  std::string_view rest = line;
  const std::string_view first = takeUntil(rest, " ");
  if (first.empty())
    return false;
  // The source line and the marks below a diagnostic, a CI system's command, and what PowerShell
  // makes of an empty line.
  if (startsWithAny(
          trimFront(trimFront(line, "0123456789")),
          {"|", "--> ", "= note: ", "##[", "LLVM ERROR: ", "System.Management.Automation."}))
    return true;
  if (line.starts_with('[')) // [12/345] or [ 45%]
    return trimFront(line.substr(1), "0123456789/% ").starts_with("] ") &&
           line.find_first_of("/%") < line.find(']');
  if (rest.empty() || startsWithOneOf(rest, "%$!@"))
    return false;
  if (first.ends_with(':')) // warning: or a.c:1:2: or make[1]:
    return !isLabel(line) && first != "::";
  const bool isProse = first.size() > 1 && isCapital(first[0]) && !isDigit(rest[0]) &&
                       trimFront(first.substr(1), "abcdefghijklmnopqrstuvwxyz").empty();
  const bool isCommand = rest.size() > 1 && rest[0] == '-' && !isDigit(rest[1]);
  return (isProse || isCommand || line.ends_with(" generated.")) && !hasOperands(line);
}

bool opensPowerShellNote(std::string_view line) {
  const auto dropCount = [&] {
    const std::size_t size = line.size();
    line = trimBack(line, "0123456789");
    return line.size() != size && trimBack(line).ends_with(':');
  };
  if (!dropCount())
    return false;
  line.remove_suffix(line.size() - line.rfind(':'));
  line = trimBack(line.substr(0, line.rfind(' ') + 1));
  return dropCount();
}

bool breaksOff(std::string_view line) {
  // These have names without quotes, in which any sign may stand.
  if (startsWithAny(line, {"bb.", "# ", "(function: ", "(loop: "}))
    return false;
  int depth = 0;
  bool quoted = false;
  // A function, a bundle and a switch go on below.
  for (const char character : trimBack(line, "{[")) {
    quoted = quoted != (character == '"');
    if (quoted)
      continue;
    if (character == ';' && depth <= 0)
      return line.ends_with(',');
    depth += int(character == '(' || character == '[' || character == '{' || character == '<') -
             int(character == ')' || character == ']' || character == '}' || character == '>');
  }
  const std::string_view lastWord = line.substr(line.rfind(' ') + 1);
  return quoted || depth > 0 || line.ends_with(',') ||
         isAnyOf(lastWord, {"%", "$", "!", "@", "#", "=", "::"});
}

} // namespace irstep::import
