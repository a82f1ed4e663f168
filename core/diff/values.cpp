#include "core/diff/values.h"

#include "core/diff/listing.h"

#include <algorithm>

namespace irstep::diff {
namespace {

using trace::Language;

/// Most targets spell registers and symbols in assembly as plain words.
bool namesSomething(const Listing& listing, std::uint32_t line, const Token& token) {
  if (token.kind != TokenKind::Word)
    return token.kind != TokenKind::Punctuation;
  const trace::Line& text = listing.snapshot().lines[line];
  if (listing.snapshot().language != Language::Assembly)
    return false;
  const bool isMnemonic = token.begin == listing.tokensOfLine(line).front().begin && !token.defines;
  const bool isNumber =
      std::string_view("0123456789-$#\"").find(text.text[token.begin]) != std::string_view::npos;
  return !isMnemonic && !isNumber;
}

bool declares(const Listing& listing, std::uint32_t line, const Token& token) {
  const trace::Line& text = listing.snapshot().lines[line];
  if (token.kind != TokenKind::Symbol || listing.snapshot().language != Language::Ir ||
      !(text.text.starts_with("define ") || text.text.starts_with("declare ")))
    return false;
  return text.text.find('@') == token.begin;
}

std::optional<Value> collect(const Listing& listing, std::string_view name) {
  const std::uint32_t index = listing.find(name);
  const bool isName = index != absent && listing.spell(index) == name;
  const std::uint64_t hash = hashOf(name);
  Value value{std::string(name)};
  for (std::uint32_t line = 0; line < listing.snapshot().lines.size(); ++line)
    for (const Token& token : listing.tokensOfLine(line))
      if (isName ? token.name == index : token.hash == hash && namesSomething(listing, line, token))
        value.occurrences.push_back(
            {line, {token.begin, token.end}, token.defines || declares(listing, line, token)});
  if (value.occurrences.empty())
    return std::nullopt;
  return value;
}

} // namespace

std::optional<Value> valueAt(const trace::Snapshot& snapshot, std::uint32_t line,
                             std::uint32_t column) {
  if (line >= snapshot.lines.size())
    return std::nullopt;
  const Listing listing(snapshot);
  const std::string_view text = snapshot.lines[line].text;
  const auto holds = [&](const Token& token) {
    return token.begin <= column && column <= token.end;
  };
  for (const Token& token : listing.tokensOfLine(line))
    if (holds(token) && namesSomething(listing, line, token))
      return collect(listing, token.name == absent ? std::string(token.in(text))
                                                   : listing.spell(token.name));

  // A listing leaves the predecessors out, but they are a natural place to jump from.
  const std::size_t comment = predecessorsAt(text);
  if (column < comment)
    return std::nullopt;
  std::vector<Token> tokens;
  tokenize(text, snapshot.language, trace::ItemKind::Text, tokens);
  for (const Token& token : tokens)
    if (holds(token) && token.kind == TokenKind::Name)
      return collect(listing, token.in(text));
  return std::nullopt;
}

std::optional<Value> findValue(const trace::Snapshot& snapshot, std::string_view name) {
  return collect(Listing(snapshot), name);
}

std::optional<Value> counterpart(const Diff& diff, Side side, std::string_view name,
                                 const trace::Snapshot& other) {
  for (const NamePair& pair : diff.names)
    if ((side == Side::Before ? pair.before : pair.after) == name)
      return findValue(other, side == Side::Before ? pair.after : pair.before);
  // A name that can be renumbered and has no partner means something else on the other side.
  const Listing listing(other);
  if (listing.find(name) != absent || (diff.translated && !name.starts_with('@')))
    return std::nullopt;
  return collect(listing, name);
}

std::optional<Occurrence> definitionFor(const Value& value, std::uint32_t line) {
  std::optional<Occurrence> found;
  for (const Occurrence& occurrence : value.occurrences)
    if (occurrence.isDefinition && (!found || occurrence.line < line))
      found = occurrence;
  return found;
}

} // namespace irstep::diff
