#include "core/import/pasted_text.h"

#include "core/import/text.h"

namespace irstep::import {
namespace {

template <typename Test>
std::string_view takeWhile(std::string_view& text, Test test) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

/// Takes what follows an escape character, in any of the forms of ECMA-48.
void takeEscape(std::string_view& text, std::string& plain) {
  if (startsWithOneOf(text, "]PX^_")) { // A title, a link or a time stamp, up to BEL or ESC \.
    text.remove_prefix(std::min(text.find_first_of("\a\x1b"), text.size()));
    return;
  }
  const char lastInner = dropFront(text, "[") ? '?' : '/';
  std::string_view inner =
      takeWhile(text, [&](char each) { return each >= ' ' && each <= lastInner; });
  const std::string_view last = text.substr(0, 1);
  text.remove_prefix(last.size());
  constexpr std::uint32_t widest = 64;
  if (lastInner == '?' && last == "C") // The cursor moves right.
    plain.append(std::min(takeNumber(inner).value_or(1), widest), ' ');
  else if (last == "m" && inner == "8") // Concealed text.
    text.remove_prefix(std::min(text.find('\x1b'), text.size()));
}

/// LLVM escapes all but ASCII in code, so none of these is its own.
bool takeOddSpace(std::string_view& text, std::string& plain) {
  for (const std::string_view space : {"\u00A0", "\u2002", "\u2003", "\u2007", "\u2009", "\u202F"})
    if (dropFront(text, space)) {
      plain += ' ';
      return true;
    }
  return dropFront(text, "\u200B") || dropFront(text, "\u2060") || dropFront(text, "\uFEFF");
}

/// With no branch in the loop, since nearly every line is plain.
bool isPlain(std::string_view line) {
  unsigned char odd = 0;
  for (const char each : line)
    odd |= static_cast<unsigned char>(static_cast<signed char>(each) < ' ' && each != '\t');
  return odd == 0;
}

/// Digits stand for any digits and letters for any letters. Blanks may be padding.
bool takeSameShape(std::string_view& line, std::string_view sample) {
  while (!(sample = trimFront(sample)).empty()) {
    line = trimFront(line);
    if (!takeWhile(sample, isDigit).empty()) {
      if (takeWhile(line, isDigit).empty())
        return false;
    } else if (!takeWhile(sample, isLetter).empty()) {
      if (takeWhile(line, isLetter).empty())
        return false;
    } else if (dropFront(line, sample.substr(0, 1))) {
      sample.remove_prefix(1);
    } else {
      return false;
    }
  }
  return true;
}

/// Up to the same closing sign, or else as many fields, if that is of a like length.
bool takeSameFields(std::string_view& line, std::string_view sample) {
  sample = trimFront(sample);
  line = trimFront(line);
  const std::size_t size = line.size();
  const auto isWord = [](char each) { return isDigit(each) || isLetter(each); };
  if (line.empty() || (isWord(sample.front()) ? !isWord(line[0]) : line[0] != sample.front()))
    return false;
  if (const char closing = sample.back(); !isWord(closing)) {
    for (auto count = std::ranges::count(sample, closing); count != 0; --count) {
      if (line.find(closing) == none)
        return false;
      line.remove_prefix(line.find(closing) + 1);
    }
  } else {
    const auto takeField = [](std::string_view& text) {
      text = trimFront(text);
      return !takeWhile(text, [](char each) { return !isBlank(each); }).empty();
    };
    for (std::string_view fields = sample; takeField(fields);)
      if (!takeField(line))
        return false;
  }
  constexpr std::size_t slack = 24;
  return 2 * (size - line.size()) >= sample.size() && size - line.size() <= sample.size() + slack;
}

} // namespace

std::string_view plainLine(std::string_view line, std::string& buffer) {
  while (!line.empty() && (isBlank(line.back()) || line.back() == '\r'))
    line.remove_suffix(1);
  if (isPlain(line))
    return line;
  buffer.clear();
  // A progress bar leaves its line open, and goes back to its start.
  std::size_t shown = 0;
  std::size_t start = 0;
  while (!line.empty()) {
    if (dropFront(line, "\x1b")) {
      takeEscape(line, buffer);
    } else if (dropFront(line, "\r")) {
      start = buffer.size();
    } else if (dropFront(line, "\b")) {
      buffer.resize(std::max(buffer.size(), start + 1) - 1);
    } else if ((line.front() >= ' ' && line.front() <= '~') || !takeOddSpace(line, buffer)) {
      if (!contains("\a\x0e\x0f", line.substr(0, 1))) {
        shown = isBlank(line.front()) ? shown : start;
        buffer += line.front();
      }
      line.remove_prefix(1);
    }
  }
  return trimBack(std::string_view(buffer).substr(shown));
}

std::optional<std::string_view> withoutPrefix(std::string_view line, std::string_view sample) {
  const std::string_view marks = trimBack(sample);
  std::string_view rest = line;
  if (!takeSameShape(rest, marks)) {
    rest = line;
    if (!takeSameFields(rest, marks))
      return std::nullopt;
  }
  // The blanks beyond those of the sample are the code's own.
  const std::size_t blanks = rest.size() - trimFront(rest).size();
  return rest.substr(std::min(blanks, sample.size() - marks.size()));
}

} // namespace irstep::import
