#include "core/import/recognition.h"

#include "core/import/banner.h"
#include "core/import/line_kinds.h"
#include "core/import/pasted_text.h"
#include "core/import/text.h"

namespace irstep::import {
namespace {

/// Whether code comes soon after a banner, under its prefix.
bool leadsToCode(std::string_view text, std::string_view prefix) {
  constexpr int mostLines = 8;
  std::string buffer;
  for (int count = 0; count < mostLines; ++count) {
    const std::string_view line = plainLine(takeLine(text), buffer);
    if (opensCode(trimFront(withoutPrefix(line, prefix).value_or(line))))
      return true;
  }
  return false;
}

/// What a person writes beside a dump, and no tool does.
bool isSentence(std::string_view line) {
  return startsWithOneOf(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") && !contains(line, ": ") &&
         line != "Stack dump:";
}

/// Whether LLVM can read the text once its banner and any sentences are out of the way, as far as
/// single lines tell.
bool isOnlyIr(std::string_view text) {
  std::string buffer;
  bool sawCode = false;
  for (bool inFunction = false; !text.empty();) {
    const std::string_view raw = trimFront(trimBack(takeLine(text), " \t\r"));
    const std::string_view line = plainLine(raw, buffer);
    if ((line != raw && !line.starts_with(';')) || line == "; Loop:" ||
        (line.starts_with("# ") && !findBanner(line)))
      return false;
    if (!inFunction && !line.starts_with(';') && !isGlobalLine(line) && !isSentence(line) &&
        (isMessage(line) || indentOfInstruction(line) || startsWithOneOf(line, "+-")) &&
        !findBanner(line))
      return false;
    sawCode |= opensCode(line) || isGlobalLine(line);
    inFunction = line.starts_with("define ") || (inFunction && line != "}");
  }
  return sawCode;
}

} // namespace

bool isLog(std::string_view text, bool evenOneDump) {
  std::string buffer;
  int banners = 0;
  for (std::size_t at = text.find("***"); at != none; at = text.find("***", text.find('\n', at))) {
    std::string_view rest = text.substr(text.rfind('\n', at) + 1);
    const std::string_view line = plainLine(takeLine(rest), buffer);
    const std::optional<std::size_t> start = findBanner(line);
    if (!start)
      continue;
    const std::string_view prefix = line.substr(0, *start);
    const std::string_view marks = trimFront(prefix);
    if (marks.starts_with(';') || marks.starts_with("//"))
      continue;
    if (marks.empty() ? ++banners == (evenOneDump ? 1 : 2) : leadsToCode(rest, prefix))
      return true;
  }
  return banners == 1 && !isOnlyIr(text);
}

} // namespace irstep::import
