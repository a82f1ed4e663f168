#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace irstep::import {

constexpr auto none = std::string_view::npos;

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool startsWithOneOf(std::string_view text, std::string_view characters) {
  return !text.empty() && std::ranges::count(characters, text.front()) != 0;
}

inline bool dropFront(std::string_view& text, std::string_view front) {
  const bool found = text.starts_with(front);
  text.remove_prefix(found ? front.size() : 0);
  return found;
}

inline bool dropBack(std::string_view& text, std::string_view back) {
  const bool found = text.ends_with(back);
  text.remove_suffix(found ? back.size() : 0);
  return found;
}

constexpr bool isBlank(char character) {
  return character == ' ' || character == '\t';
}

inline std::string_view trimFront(std::string_view text) {
  return {std::ranges::find_if_not(text, isBlank), text.end()};
}

inline std::string_view trimFront(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

inline std::string_view trimBack(std::string_view text, std::string_view characters = " \t") {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

/// Takes the text up to the separator, or all of it, and drops the separator.
inline std::string_view takeUntil(std::string_view& text, std::string_view separator) {
  const std::size_t end = std::min(text.find(separator), text.size());
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(end + separator.size(), text.size()));
  return taken;
}

inline std::string_view takeLine(std::string_view& text) {
  return takeUntil(text, "\n");
}

constexpr bool isDigit(char character) {
  return character >= '0' && character <= '9';
}

constexpr bool isLetter(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

constexpr bool isNameCharacter(char character) {
  return isDigit(character) || isLetter(character) || character == '.' || character == '_' ||
         character == '$' || character == '-';
}

/// The name at the front, as LLVM spells it after a sigil: plain, or with its quotes.
inline std::string_view nameAt(std::string_view text) {
  if (text.starts_with('"'))
    return text.substr(0, text.find('"', 1) + 1);
  return {text.begin(), std::ranges::find_if_not(text, isNameCharacter)};
}

/// No count of LLVM's gets here, and the trace keeps the bits above for itself.
constexpr std::uint32_t numberLimit = 1U << 28;

/// Takes the number at the front.
inline std::optional<std::uint32_t> takeNumber(std::string_view& text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || number >= numberLimit)
    return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

inline std::uint64_t hashText(std::string_view text) {
  return std::hash<std::string_view>()(text);
}

} // namespace irstep::import
