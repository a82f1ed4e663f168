#include "core/import/stored_unit.h"

#include "core/diff/tokens.h"
#include "core/import/text.h"
#include "core/trace/holes.h"

#include <utility>

namespace irstep::import {
namespace {

namespace hole = trace::hole;
using trace::ItemId;
using trace::ItemVersion;

std::uint64_t hashOf(std::span<const Operand> references, Definitions* definitions) {
  if (!definitions)
    return 0;
  std::uint64_t hash = 1;
  for (const Operand reference : references)
    hash = diff::mix(hash, definitions->contentOf(reference));
  return hash;
}

std::vector<Operand> distinctReferences(const Code& code) {
  std::vector<Operand> references;
  std::unordered_set<std::uint64_t> seen;
  for (const Operand operand : code.operands)
    if (operand.isReference() && seen.insert(operand.key()).second)
      references.push_back(operand);
  return references;
}

std::vector<Partner> oneToOne(std::size_t size) {
  std::vector<Partner> partners(size);
  for (std::uint32_t index = 0; index < size; ++index)
    partners[index] = {index, 1};
  return partners;
}

/// The diff does not see through renumbering in a comment, so values keep the numbers that they
/// had in the loop before.
void keepNumbers(Code& loop, const Code& old, std::span<const Partner> partners) {
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  std::unordered_set<std::uint32_t> taken;
  const auto keep = [&](std::uint32_t now, std::uint32_t before) {
    if (now != unnumbered && before != unnumbered && !numbers.contains(now) &&
        taken.insert(before).second)
      numbers[now] = before;
  };
  for (std::size_t index = 0; index < partners.size(); ++index)
    if (partners[index].weight != 0)
      keep(loop.pieces[index].number, old.pieces[partners[index].piece].number);
  for (std::size_t index = 0; index < partners.size(); ++index) {
    if (partners[index].weight <= 1)
      continue;
    const auto now = loop.operandsOf(loop.pieces[index]);
    const auto before = old.operandsOf(old.pieces[partners[index].piece]);
    for (std::size_t at = 0; now.size() == before.size() && at < now.size(); ++at)
      if (now[at].kind == Operand::Kind::Value && before[at].kind == Operand::Kind::Value)
        keep(now[at].number, before[at].number);
  }
  const auto renumber = [&](std::uint32_t& number) {
    for (std::uint32_t free = number; !numbers.contains(number); ++free)
      keep(number, free);
    number = numbers[number];
  };
  for (Piece& piece : loop.pieces)
    if (piece.number != unnumbered)
      renumber(piece.number);
  for (Operand& operand : loop.operands)
    if (operand.kind == Operand::Kind::Value)
      renumber(operand.number);
}

std::string spell(Operand operand) {
  constexpr std::array sigils{"%", "#", "!", "", ""};
  return sigils.at(std::size_t(operand.kind)) + std::to_string(operand.number);
}

bool takesOperand(char character) {
  return character == hole::value || character == hole::metadata || character == numberHole;
}

std::string textOf(const Code& loop) {
  std::string text;
  for (const Piece& piece : loop.pieces) {
    const std::string name = piece.number == unnumbered ? std::string(loop.in(piece.name))
                                                        : "%" + std::to_string(piece.number);
    auto operand = loop.operandsOf(piece).begin();
    for (const char character : loop.in(piece.shape)) {
      if (character == hole::padding)
        break;
      if (takesOperand(character))
        text += spell(*operand++);
      else if (character == hole::self || character == hole::label)
        text += trimFront(name, character == hole::label ? "%" : "");
      else
        text += character;
    }
    text += '\n';
  }
  return text;
}

} // namespace

void StoredUnit::update(std::string_view text, trace::Language language, Definitions* definitions) {
  const std::uint64_t textHash = hashText(text);
  if (std::exchange(textHash_, textHash) == textHash &&
      hashOf(logReferences_, definitions) == definitionsHash_)
    return;
  Code code;
  if (language == trace::Language::Mir)
    code = parseMir(text);
  else
    code = id_ == trace::UnitId::Globals ? parseGlobals(text) : parseIr(text);
  logReferences_ = definitions ? distinctReferences(code) : std::vector<Operand>();
  // Only then is it known what the references stood for just before.
  const bool followsModule =
      std::exchange(definitionsHash_, hashOf(logReferences_, definitions)) != 0;
  const std::uint64_t meaning = code.meaning();
  const bool same =
      std::exchange(meaning_, meaning) == meaning && code.pieces.size() == code_.pieces.size();
  const std::vector<Partner> partners =
      same ? oneToOne(code.pieces.size()) : pairPieces(code_, code);
  const bool redefined = references_.renumber(code, code_, partners, definitions);
  store(std::move(code), partners, !same || behind_ || (redefined && followsModule));
}

StoredUnit::Fit StoredUnit::updateLoop(const Code& loop) {
  if (behind_ || code_.language != trace::Language::Ir)
    return Fit::DoesNotFit;
  std::optional<Code> code = splice(code_, loop, references_);
  if (!code)
    return Fit::DoesNotFit;
  const std::uint64_t meaning = code->meaning();
  definitionsHash_ = textHash_ = 0;
  if (std::exchange(meaning_, meaning) == meaning)
    return Fit::Same;
  const std::vector<Partner> partners = pairPieces(code_, *code);
  store(std::move(*code), partners, true);
  return Fit::Changed;
}

bool StoredUnit::holds(const Code& loop) {
  if (code_.language != trace::Language::Ir)
    return false;
  const std::optional<Code> code = splice(code_, loop, references_);
  return code && code->meaning() == meaning_;
}

ItemVersion StoredUnit::storePiece(const Code& code, const Piece& piece, bool countedByReader,
                                   std::span<const ItemId> values) {
  std::string_view shape = code.in(piece.shape);
  const std::span<const Operand> operands = code.operandsOf(piece);
  const auto fitsItsHole = [&](Operand operand) {
    if (operand.kind == Operand::Kind::Value)
      return operand.number < values.size() && values[operand.number] != ItemId::None;
    return operand.kind == Operand::Kind::Metadata && code.language == trace::Language::Ir;
  };
  thread_local std::vector<std::uint32_t> fillings;
  fillings.clear();
  for (const Operand operand : operands)
    if (fitsItsHole(operand))
      fillings.push_back(operand.kind == Operand::Kind::Value
                             ? std::uint32_t(values[operand.number])
                             : operand.number);
  std::string text;
  if (fillings.size() != operands.size()) {
    auto operand = operands.begin();
    for (const char character : shape) {
      const bool isHole = takesOperand(character);
      if (isHole && !fitsItsHole(*operand))
        text += spell(*operand);
      else
        text += character;
      operand += isHole ? 1 : 0;
    }
    shape = text;
  }
  std::string name(code.in(piece.name));
  if (piece.number != unnumbered && !countedByReader)
    name = "%" + std::to_string(piece.number);
  if (code.language == trace::Language::Mir && piece.kind == trace::ItemKind::Block)
    name = "%bb." + std::to_string(operands.front().number);
  return encoder_.addItem(
      {piece.id, piece.kind, encoder_.intern(shape), encoder_.intern(name), fillings},
      piece.version);
}

void StoredUnit::store(Code code, std::span<const Partner> partners, bool changed) {
  std::vector<ItemId> values(code.pieces.size());
  for (std::size_t index = 0; index < partners.size(); ++index) {
    Piece& piece = code.pieces[index];
    const Piece* old = partners[index].weight == 0 ? nullptr : &code_.pieces[partners[index].piece];
    piece.id = old ? old->id : encoder_.newIdentity();
    piece.version = old ? old->version : ItemVersion::None;
    if (piece.number < values.size())
      values[piece.number] = piece.id;
  }
  std::vector<ItemVersion> items;
  items.reserve(code.pieces.size());
  std::uint32_t next = 0;
  for (Piece& piece : code.pieces) {
    const bool counted = piece.number == next;
    next += counted ? 1 : 0;
    items.push_back(piece.version = storePiece(code, piece, counted, values));
  }
  encoder_.setState(id_, code.language, items, !changed);
  code_ = std::move(code);
  excerpt_ = {};
  behind_ = false;
}

void StoredUnit::fallBehind(std::string_view note, Code loop) {
  const Code& old = excerpt_.pieces.empty() ? code_ : excerpt_;
  const std::vector<Partner> partners = pairPieces(old, loop);
  references_.renumber(loop, old, partners, nullptr);
  if (!excerpt_.pieces.empty())
    keepNumbers(loop, excerpt_, partners);
  const std::string comment = std::string(note) + '\n' + textOf(loop);
  excerpt_ = std::move(loop);
  note = comment;
  std::vector<ItemVersion> items;
  items.reserve(code_.pieces.size());
  for (const Piece& piece : code_.pieces)
    items.push_back(piece.version);
  while (!note.empty()) {
    std::string line = "; " + std::string(takeLine(note));
    std::ranges::replace_if(line, [](char each) { return each > 0 && each <= numberHole; }, '?');
    items.push_back(
        encoder_.addItem({.id = encoder_.newIdentity(), .text = encoder_.intern(line)}));
  }
  encoder_.setState(id_, code_.language, items);
  behind_ = true;
  definitionsHash_ = textHash_ = 0;
}

void StoredUnit::remove() {
  encoder_.deleteUnit(id_);
  code_ = excerpt_ = {};
  meaning_ = definitionsHash_ = textHash_ = 0;
  behind_ = false;
}

} // namespace irstep::import
