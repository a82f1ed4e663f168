#include "core/trace/renderer.h"

#include "core/trace/holes.h"
#include "core/trace/origin.h"
#include "core/trace/unnamed_globals.h"

#include <algorithm>
#include <charconv>
#include <set>

namespace irstep::trace {
namespace {

constexpr std::size_t commentColumn = 50;
/// A definition's version is its number with `definitionBit`, and for metadata with `metadataBit`.
/// It is also its identity, apart from those that the recorder counts up from 1.
constexpr std::uint32_t definitionBit = 1U << 31;
constexpr std::uint32_t metadataBit = 1U << 30;
/// The line above the definitions.
constexpr std::uint32_t partition = ~0U;

std::string keyOf(std::uint32_t definition) {
  return (definition & metadataBit ? '!' : '#') + std::to_string(definition % metadataBit);
}

void noteUnnamedGlobals(const Renderer::Stored& item, Snapshot& snapshot) {
  const std::vector<std::uint32_t> numbers = unnamedGlobalsIn(item.text);
  if (numbers.empty())
    return;
  std::size_t next =
      std::ranges::count(item.text, hole::value) + std::ranges::count(item.text, hole::metadata);
  for (const std::uint32_t number : numbers)
    snapshot.unnamedGlobals.push_back(
        {number, next < item.operands.size() ? ItemId(item.operands[next++]) : ItemId::None});
}

} // namespace

Renderer::Stored Renderer::stored(std::uint32_t version) const {
  if (version == partition)
    return {.id = ItemId(version),
            .text = trace_.command().origin == Origin::Log ? doubtOfDefinitions : " "};
  if (version & definitionBit) {
    const auto& [key, text] = *trace_.definitions_.find(keyOf(version));
    return {.id = ItemId(version), .name = key, .text = text};
  }
  const Trace::StoredItem& item = trace_.items_[version];
  return {item.id,
          item.kind,
          item.name == 0 && item.isValue && language_ == Language::Ir,
          trace_.strings_[item.name],
          trace_.strings_[item.text],
          {item.operands, item.operandCount}};
}

Snapshot Renderer::render(std::span<const std::uint32_t> items) {
  Snapshot snapshot{.exists = true, .language = language_};
  snapshot.items.reserve(items.size() + items.size() / 8);
  snapshot.lines.reserve(items.size() + items.size() / 2);
  nameItems(items);
  std::vector<std::uint32_t> references;
  for (const std::uint32_t version : items) {
    const Stored item = stored(version);
    const std::string_view text = append(item, snapshot);
    if ((language_ == Language::Ir || language_ == Language::Mir) && item.kind != ItemKind::Debug)
      findReferences(text, references);
    // A log does not tell which instruction is which, so its identities only save space.
    if (trace_.command().origin == Origin::Log)
      snapshot.items.back().id = ItemId::None;
  }
  for (const std::uint32_t version : definitionsFor(std::move(references))) {
    const Stored item = stored(version);
    snapshot.append(item.id, item.kind, std::string(item.name), item.text);
  }
  return snapshot;
}

Snapshot Renderer::renderParts(std::span<const Part> parts) {
  Snapshot snapshot{.exists = true, .language = language_, .replacements = trace_.replacements_};
  snapshot.items.reserve(parts.size());
  snapshot.lines.reserve(parts.size() + parts.size() / 2);
  for (std::uint32_t position = 0; position < parts.size(); ++position)
    addName(position, stored(parts[position].version), parts[position].number);
  std::ranges::sort(positions_);
  for (const Part& part : parts) {
    Stored item = stored(part.version);
    if (!part.hasLines)
      item.text = {};
    if (part.version & definitionBit)
      snapshot.append(item.id, item.kind, std::string(item.name), item.text);
    else
      append(item, snapshot);
  }
  return snapshot;
}

std::string_view Renderer::append(const Stored& item, Snapshot& snapshot) {
  const std::string_view name = nameAt(snapshot.items.size());
  std::string_view text = item.text;
  if (language_ == Language::Ir) {
    fillHoles(item, name, filled_);
    text = filled_;
    if (item.kind != ItemKind::Debug)
      noteUnnamedGlobals(item, snapshot);
  }
  snapshot.append(item.id, item.kind, std::string(name), text);
  return text;
}

std::vector<ItemText> Renderer::renderSome(std::span<const std::uint32_t> items,
                                           std::span<const std::uint32_t> positions) {
  Sieve wanted;
  for (const std::uint32_t position : positions) {
    const Stored item = stored(items[position]);
    wanted[std::size_t(item.id) % wanted.size()] = true;
    for (const std::uint32_t operand : item.operands)
      wanted[operand % wanted.size()] = true;
  }
  if (language_ == Language::Ir && wanted.any())
    nameItems(items, wanted);
  std::vector<ItemText> texts;
  for (const std::uint32_t position : positions) {
    const Stored item = stored(items[position]);
    ItemText& text = texts.emplace_back(ItemText{item.id, item.kind});
    if (language_ == Language::Ir)
      fillHoles(item, nameAt(position), text.text);
    else
      text.text = item.text;
  }
  return texts;
}

void Renderer::nameItems(std::span<const std::uint32_t> items, const Sieve& wanted) {
  std::uint32_t nextNumber = 0;
  for (std::uint32_t position = 0; position < items.size(); ++position) {
    const Trace::StoredItem& item = trace_.items_[items[position]];
    if (wanted[std::size_t(item.id) % wanted.size()])
      addName(position, stored(items[position]), nextNumber);
    nextNumber += item.name == 0 && item.isValue ? 1 : 0;
  }
  std::ranges::sort(positions_);
}

void Renderer::addName(std::uint32_t position, const Stored& item, std::uint32_t number) {
  if (item.name.empty() && !item.isNumbered)
    return;
  positions_.emplace_back(item.id, names_.size());
  names_.emplace_back(position,
                      item.isNumbered ? '%' + std::to_string(number) : std::string(item.name));
}

std::string_view Renderer::nameAt(std::uint32_t position) const {
  const auto found =
      std::ranges::lower_bound(names_, position, {}, &decltype(names_)::value_type::first);
  return found != names_.end() && found->first == position ? std::string_view(found->second) : "";
}

std::string_view Renderer::nameOf(ItemId id) const {
  const auto found = std::ranges::lower_bound(positions_, std::pair(id, 0U));
  if (found == positions_.end() || found->first != id)
    return "<badref>"; // LLVM's word for a value outside the function, which only broken IR has.
  return names_[found->second].second;
}

void Renderer::fillHoles(const Stored& item, std::string_view ownName, std::string& text) const {
  text.clear();
  std::size_t used = 0;
  const auto nextOperand = [&] { return used < item.operands.size() ? item.operands[used++] : 0; };
  const auto isHole = [](char each) { return each >= hole::value && each <= hole::padding; };
  for (std::string_view rest = item.text;;) {
    const std::size_t plain = std::ranges::find_if(rest, isHole) - rest.begin();
    text += rest.substr(0, plain);
    if (plain == rest.size())
      return;
    switch (rest[plain]) {
    case hole::value:
      text += nameOf(ItemId(nextOperand()));
      break;
    case hole::self:
      text += ownName;
      break;
    case hole::metadata:
      text.append("!").append(std::to_string(nextOperand()));
      break;
    case hole::label:
      text += ownName.substr(ownName.empty() ? 0 : 1);
      break;
    default: {
      const std::size_t column = text.size() - (text.rfind('\n') + 1);
      text.append(column < commentColumn ? commentColumn - column : 1, ' ');
    }
    }
    rest.remove_prefix(plain + 1);
  }
}

void Renderer::findReferences(std::uint32_t version, std::vector<std::uint32_t>& found) const {
  constexpr char starts[] = {'#', '!', hole::metadata};
  const Stored item = stored(version);
  if (item.kind == ItemKind::Debug || std::ranges::none_of(starts, [&](char each) {
        return item.text.find(each) != item.text.npos;
      }))
    return;
  std::string text;
  fillHoles(item, {}, text);
  findReferences(text, found);
}

void Renderer::findReferences(std::string_view text, std::vector<std::uint32_t>& found) const {
  // The unit of globals lists its metadata nodes itself.
  const bool hasMetadata = unit_ != UnitId::Globals && text.find('!') != std::string_view::npos;
  if (!hasMetadata && text.find('#') == std::string_view::npos)
    return;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (character == '"')
      quoted = !quoted;
    if (quoted || (character != '#' && (character != '!' || !hasMetadata)))
      continue;
    std::uint32_t number = 0;
    if (std::from_chars(text.begin() + at + 1, text.end(), number).ec != std::errc() ||
        number >= metadataBit)
      continue;
    const std::uint32_t version = number | definitionBit | (character == '!' ? metadataBit : 0);
    if (trace_.definitions_.contains(keyOf(version)))
      found.push_back(version);
  }
}

std::vector<std::uint32_t> Renderer::definitionsFor(std::vector<std::uint32_t> open) const {
  std::set<std::uint32_t> all;
  while (!open.empty()) {
    const std::uint32_t version = open.back();
    open.pop_back();
    if (all.insert(version).second)
      findReferences(stored(version).text, open);
  }
  std::vector<std::uint32_t> versions(all.empty() ? 0 : 1, partition);
  versions.insert(versions.end(), all.begin(), all.end());
  return versions;
}

} // namespace irstep::trace
