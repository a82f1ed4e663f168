#include "core/diff/listing.h"

#include <algorithm>
#include <bit>

namespace irstep::diff {
namespace {

using trace::ItemKind;
using trace::Language;

std::string_view keyOf(std::string_view spelling) {
  return spelling.substr(spelling.starts_with('%') ? 1 : 0);
}

bool isDebugItem(const trace::Snapshot& snapshot, const trace::Item& item) {
  if (item.kind == ItemKind::Debug || item.lineCount == 0)
    return item.kind == ItemKind::Debug;
  const std::string_view text = snapshot.lines[item.firstLine].text;
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  if (snapshot.language == Language::Assembly)
    return has("DEBUG_VALUE:") || has("DEBUG_LABEL:");
  return text.starts_with('!') &&
         (text.starts_with("!llvm.dbg.") || has("= !DI") || has("= distinct !DI"));
}

} // namespace

Listing::Listing(const trace::Snapshot& snapshot)
    : snapshot_(&snapshot), entries_(snapshot.items.size()),
      slots_(std::bit_ceil(2 * snapshot.items.size() + 16), absent) {
  std::size_t bytes = 0;
  for (const trace::Line& line : snapshot.lines)
    bytes += line.text.size();
  tokens_.reserve(bytes / 3);
  names_.reserve(size());
  lineStarts_.reserve(snapshot.lines.size() + 1);
  for (const trace::Line& line : snapshot.lines) {
    lineStarts_.push_back(tokens_.size());
    tokenize(line.text, snapshot.language, item(line.item).kind, tokens_);
  }
  lineStarts_.push_back(tokens_.size());

  std::uint32_t block = absent;
  for (std::uint32_t index = 0; index < size(); ++index) {
    if (item(index).kind == ItemKind::Block)
      block = index;
    const bool closes =
        item(index).kind == ItemKind::Definition ||
        (item(index).kind == ItemKind::Text && snapshot.language != Language::Assembly);
    entries_[index].block = closes ? absent : block;
    readDefinitions(index);
  }
  mentionStarts_.reserve(size() + 1);
  for (std::uint32_t index = 0; index < size(); ++index) {
    mentionStarts_.push_back(mentions_.size());
    describe(index);
  }
  mentionStarts_.push_back(mentions_.size());
}

std::size_t Listing::slotOf(std::string_view key) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = mix(hashOf(key), 0) & mask;
  while (slots_[slot] != absent && names_[slots_[slot]].key != key)
    slot = (slot + 1) & mask;
  return slot;
}

std::uint32_t Listing::find(std::string_view spelling) const {
  return slots_[slotOf(keyOf(spelling))];
}

std::uint32_t Listing::intern(std::string_view spelling) {
  if (2 * names_.size() >= slots_.size()) {
    slots_.assign(2 * slots_.size(), absent);
    for (std::uint32_t name = 0; name < names_.size(); ++name)
      slots_[slotOf(names_[name].key)] = name;
  }
  std::uint32_t& slot = slots_[slotOf(keyOf(spelling))];
  if (slot == absent) {
    slot = names_.size();
    names_.push_back({.key = keyOf(spelling), .loose = true});
  }
  return slot;
}

void Listing::define(std::uint32_t name, std::uint32_t index) {
  Name& found = names_[name];
  if (found.definer == index)
    return;
  if (found.definitions++ == 0)
    found.definer = index;
  found.loose = snapshot_->language == Language::Mir && item(index).kind != ItemKind::Block;
  if (entries_[index].result == absent)
    entries_[index].result = name;
}

void Listing::readDefinitions(std::uint32_t index) {
  const trace::Item& found = item(index);
  if (found.kind == ItemKind::Header)
    return;
  if (found.name.starts_with('%') && found.kind != ItemKind::Global)
    define(intern(found.name), index);
  for (std::uint32_t line = found.firstLine; line < found.firstLine + found.lineCount; ++line)
    for (const Token& token : tokensOfLine(line))
      if (token.defines && token.kind == TokenKind::Name)
        define(intern(token.in(snapshot_->lines[line].text)), index);
}

void Listing::resolve(Token& token, std::string_view line) {
  const std::string_view spelling = token.in(line);
  token.name = find(spelling);
  if (token.name == absent) {
    // In IR this is a named type, and in assembly a label of some other function.
    if (snapshot_->language == Language::Assembly ||
        (snapshot_->language == Language::Ir && !token.defines && !isNumbered(spelling))) {
      token.kind = TokenKind::Word;
      return;
    }
    token.name = intern(spelling);
  }
  token.hash = hashOf("%");
  names_[token.name].used |= !token.defines;
  mentions_.push_back(token.name);
}

void Listing::describe(std::uint32_t index) {
  const trace::Item& found = item(index);
  Entry& entry = entries_[index];
  entry.debug = isDebugItem(*snapshot_, found);
  entry.shape = mix(0, std::uint64_t(found.kind) + 1);
  for (std::uint32_t line = found.firstLine; line < found.firstLine + found.lineCount; ++line) {
    for (std::uint32_t at = lineStarts_[line]; at < lineStarts_[line + 1]; ++at) {
      Token& token = tokens_[at];
      if (token.kind == TokenKind::Name)
        resolve(token, snapshot_->lines[line].text);
      if (!token.debug)
        entry.shape = mix(entry.shape, token.hash);
    }
  }
  entry.head = headOf(index);
}

std::uint64_t Listing::headOf(std::uint32_t index) const {
  const trace::Item& found = item(index);
  const std::span<const Token> tokens = tokensOfItem(index);
  if (tokens.empty())
    return 0;
  if (found.kind == ItemKind::Global) {
    const auto symbol = std::ranges::find(tokens, TokenKind::Symbol, &Token::kind);
    if (!tokens[0].defines && symbol != tokens.end())
      return symbol->hash;
    return tokens[0].defines ? tokens[0].hash : entries_[index].shape;
  }
  const bool isMir = snapshot_->language == Language::Mir && found.kind != ItemKind::BlockInfo;
  const std::string_view text = snapshot_->lines[found.firstLine].text;
  for (const Token& token : tokensOfLine(found.firstLine)) {
    if (token.kind != TokenKind::Word || token.hash == hashOf("tail") ||
        token.hash == hashOf("musttail") || token.hash == hashOf("notail"))
      continue;
    // Flags and register classes come first, in lower case.
    if (!isMir || std::ranges::any_of(token.in(text), [](char c) { return c >= 'A' && c <= 'Z'; }))
      return token.hash;
  }
  return tokens[0].hash;
}

std::string Listing::spell(std::uint32_t name) const {
  const std::string_view key = names_[name].key;
  const bool bare = key.starts_with('@') ||
                    (snapshot_->language == Language::Assembly && !key.starts_with("bb."));
  return std::string(bare ? "" : "%").append(key);
}

std::string Listing::withoutDebugInfo(std::uint32_t line) const {
  const std::string_view text = snapshot_->lines[line].text;
  std::string result;
  std::uint32_t copied = 0;
  std::uint32_t previousEnd = 0;
  for (const Token& token : tokensOfLine(line)) {
    if (token.debug) {
      result += text.substr(copied, previousEnd - copied);
      copied = token.end;
    }
    previousEnd = token.end;
  }
  return result.append(text.substr(copied));
}

} // namespace irstep::diff
