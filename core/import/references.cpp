#include "core/import/references.h"

#include "core/diff/tokens.h"
#include "core/import/text.h"

#include <fmt/core.h>

#include <map>

namespace irstep::import {
namespace {

/// Metadata can refer to itself, so its content is read only this deep.
constexpr int deepestNode = 4;

bool isTuple(std::string_view node) {
  return node.starts_with("!{") || node.starts_with("distinct !{");
}

/// Calls `onText` and `onNode` in turn, with the text between the nodes and with each node.
template <typename OnText, typename OnNode>
void splitAtNodes(std::string_view text, OnText onText, OnNode onNode) {
  std::size_t start = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    quoted ^= text[at] == '"';
    std::string_view rest = text.substr(at + 1);
    if (const auto number = quoted || text[at] != '!' ? std::nullopt : takeNumber(rest)) {
      onText(text.substr(start, at - start));
      onNode(Operand{Operand::Kind::Metadata, *number});
      start = text.size() - rest.size();
    }
  }
  onText(text.substr(start));
}

std::vector<Operand> referencesOf(const Code& code, const Piece& piece) {
  std::vector<Operand> references;
  std::ranges::copy_if(code.operandsOf(piece), std::back_inserter(references),
                       &Operand::isReference);
  return references;
}

/// The comment above a function or a declaration, which spells out its attribute group.
std::string_view attributesOf(const Code& code, const Piece& piece) {
  std::string_view shape = code.in(piece.shape);
  return shape.starts_with(';') ? takeLine(shape) : "";
}

struct Vote {
  Operand reference;
  std::uint32_t number = 0;
  std::uint32_t weight = 0;
};

/// Which of the trace's numbers each reference had on the lines that use it, the surest first.
std::vector<Vote> votesOf(const Code& now, const Code& old, std::span<const Partner> partners) {
  std::map<std::pair<std::uint64_t, std::uint32_t>, Vote> tally;
  for (std::size_t index = 0; index < partners.size(); ++index) {
    const Piece& piece = now.pieces[index];
    if (partners[index].weight == 0 ||
        std::ranges::none_of(now.operandsOf(piece), &Operand::isReference))
      continue;
    const Piece& former = old.pieces[partners[index].piece];
    const std::vector<Operand> references = referencesOf(now, piece);
    const std::vector<Operand> numbers = referencesOf(old, former);
    const bool newAttributes = attributesOf(now, piece) != attributesOf(old, former);
    for (std::size_t at = 0; references.size() == numbers.size() && at < numbers.size(); ++at) {
      const Operand reference = references[at];
      if (reference.kind != numbers[at].kind ||
          (newAttributes && reference.kind == Operand::Kind::Attributes))
        continue;
      const Vote vote{reference, numbers[at].number};
      tally.try_emplace({reference.key(), vote.number}, vote).first->second.weight +=
          partners[index].weight;
    }
  }
  std::vector<Vote> votes;
  votes.reserve(tally.size());
  for (const auto& [key, vote] : tally)
    votes.push_back(vote);
  std::ranges::sort(votes, std::greater(), [](const Vote& vote) {
    return std::tuple(vote.weight, vote.reference.key(), vote.number);
  });
  return votes;
}

} // namespace

Definitions::Definitions(std::string_view globals) {
  std::string_view layout = "target datalayout = \"\"";
  std::string_view triple = "target triple = \"\"";
  std::vector<Operand> named;
  while (!globals.empty()) {
    const std::string_view line = takeLine(globals);
    std::string_view rest = line;
    const bool isGroup = dropFront(rest, "attributes #");
    const bool isNode = !isGroup && dropFront(rest, "!");
    if (const auto number = isGroup || isNode ? takeNumber(rest) : std::nullopt) {
      dropFront(rest, " = ");
      texts_[Operand{isGroup ? Operand::Kind::Attributes : Operand::Kind::Metadata, *number}
                 .key()] = rest;
    } else if (line.starts_with("target ")) {
      (line.starts_with("target triple") ? triple : layout) = line;
    } else if (line.find_first_of("@;d!") == 0) {
      listed_.append(line).push_back('\n');
      if (isNode)
        splitAtNodes(rest, [](std::string_view) {}, [&](Operand node) { named.push_back(node); });
    }
  }
  listed_.insert(0, fmt::format("{}\n{}\n", layout, triple));
  std::unordered_set<std::uint32_t> seen;
  for (const Operand node : named)
    if (isTuple(textOf(node)) && seen.insert(node.number).second)
      listed_ += fmt::format("!{} = {}\n", node.number, textOf(node));
}

std::string_view Definitions::textOf(Operand reference) const {
  const auto found = texts_.find(reference.key());
  return found == texts_.end() ? std::string_view() : found->second;
}

std::uint64_t Definitions::contentOf(Operand reference, int depth) {
  const std::string_view text = textOf(reference);
  if (text.empty() || depth == deepestNode)
    return 0;
  const auto [entry, added] = contents_.try_emplace(reference.key() | std::uint64_t(depth) << 40);
  std::uint64_t& hash = entry->second;
  if (added)
    splitAtNodes(
        text, [&](std::string_view part) { hash = diff::mix(hash, hashText(part)); },
        [&](Operand node) {
          // Debug nodes reach all the types of a program.
          if (isTuple(text))
            hash = diff::mix(hash, contentOf(node, depth + 1));
        });
  return hash;
}

std::uint32_t References::unusedNumber(Operand wanted) {
  std::uint32_t& next = next_.at(wanted.kind == Operand::Kind::Metadata ? 1 : 0);
  if (contents_.contains(wanted.key()))
    wanted.number = next;
  contents_[wanted.key()] = 0;
  next = std::max(next, wanted.number + 1);
  return wanted.number;
}

std::uint32_t References::numberByContent(Operand reference, Definitions& definitions) {
  const auto [entry, added] = definitions.numbers_.try_emplace(reference.key());
  if (!added)
    return entry->second;
  const std::uint64_t content = definitions.contentOf(reference);
  const auto known = byContent_.find(content);
  const bool reuse = content != 0 && known != byContent_.end() &&
                     !definitions.given_.contains(Operand{reference.kind, known->second}.key());
  entry->second = reuse ? known->second : unusedNumber(reference);
  byContent_.try_emplace(content, entry->second);
  definitions.given_.insert(Operand{reference.kind, entry->second}.key());
  return entry->second;
}

void References::define(Operand reference, std::uint32_t number, Definitions& definitions) {
  for (std::vector pending{std::pair(reference, number)}; !pending.empty();) {
    const Operand next = pending.back().first;
    const std::uint32_t own = pending.back().second;
    pending.pop_back();
    const std::string_view source = definitions.textOf(next);
    std::uint64_t& content = contents_[Operand{next.kind, own}.key()];
    if (content != 0 || source.empty())
      continue;
    content = definitions.contentOf(next);
    const bool isGroup = next.kind == Operand::Kind::Attributes;
    const std::string key = fmt::format("{}{}", isGroup ? '#' : '!', own);
    std::string text = (isGroup ? "attributes " : "") + key + " = ";
    splitAtNodes(
        source, [&](std::string_view part) { text += part; },
        [&](Operand node) {
          const std::uint32_t inner =
              node.key() == next.key() ? own : numberByContent(node, definitions);
          text += fmt::format("!{}", inner);
          if (isTuple(source))
            pending.emplace_back(node, inner);
        });
    encoder_.define(key, text, !isGroup && !isTuple(source));
  }
}

bool References::renumber(Code& now, const Code& old, std::span<const Partner> partners,
                          Definitions* definitions) {
  std::unordered_map<std::uint64_t, std::uint32_t> numbers;
  std::unordered_set<std::uint64_t> taken;
  const auto give = [&](Operand reference, std::uint32_t number) {
    numbers[reference.key()] = number;
    taken.insert(Operand{reference.kind, number}.key());
    if (definitions)
      define(reference, number, *definitions);
  };
  bool redefined = false;
  for (const Vote& vote : votesOf(now, old, partners)) {
    const std::uint64_t wanted = Operand{vote.reference.kind, vote.number}.key();
    if (numbers.contains(vote.reference.key()) || taken.contains(wanted))
      continue;
    const std::uint64_t content = definitions ? definitions->contentOf(vote.reference) : 0;
    if (content != 0 && contents_[wanted] != 0 && contents_[wanted] != content)
      redefined = true;
    else
      give(vote.reference, vote.number);
  }
  for (Operand& operand : now.operands) {
    if (!operand.isReference())
      continue;
    if (!numbers.contains(operand.key())) {
      const std::uint32_t known = definitions ? numberByContent(operand, *definitions) : 0;
      const bool isFree = definitions && !taken.contains(Operand{operand.kind, known}.key());
      give(operand, isFree ? known : unusedNumber(operand));
    }
    operand.number = numbers[operand.key()];
  }
  return redefined;
}

} // namespace irstep::import
