#pragma once

#include "core/trace/snapshot.h"

namespace irstep::diff {

constexpr std::string_view digits = "0123456789";

constexpr std::uint32_t absent = ~0U;

enum class TokenKind : std::uint8_t {
  Punctuation,
  Word,
  /// Names something that keeps its name: `@puts`, `$vgpr0`, `%stack.1`.
  Symbol,
  /// `#3` or `!7`.
  Reference,
  /// Names something that can be renumbered: a value, a label, a virtual register, `@3`.
  Name,
};

struct Token {
  /// Of the text. `Listing` gives all names the same, so that hashes of lines ignore renumbering.
  std::uint64_t hash = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  /// For a `Name`, an index into `Listing::names`.
  std::uint32_t name = absent;
  TokenKind kind = TokenKind::Word;
  bool defines = false;
  /// Part of a source location.
  bool debug = false;

  [[nodiscard]] std::string_view in(std::string_view line) const {
    return line.substr(begin, end - begin);
  }
};

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  const std::uint64_t product = (hash ^ value) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 29);
}

/// FNV-1a, which can label the cases of a switch.
constexpr std::uint64_t hashOf(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char character : text)
    hash = (hash ^ static_cast<unsigned char>(character)) * 0x100000001b3;
  return hash;
}

/// Appends the tokens of one line. What only follows from other lines has none: slot indexes and
/// lists of predecessors. In IR a named type can still pass for a `Name` here.
void tokenize(std::string_view line, trace::Language language, trace::ItemKind kind,
              std::vector<Token>& tokens);

/// Where the comment that lists a block's predecessors starts; the line's size if it has none.
std::size_t predecessorsAt(std::string_view line);

/// Whether LLVM made the name up by counting: `%5`, `@3`, `%bb.2`, `.LBB0_1`.
bool isNumbered(std::string_view name);

} // namespace irstep::diff
