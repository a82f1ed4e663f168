#include "core/import/stored_unit.h"
#include "core/import/text.h"
#include "core/trace/holes.h"

#include <set>

namespace irstep::import {
namespace {

using trace::ItemKind;
using Block = std::span<const Piece>;

/// The header with the arguments, each block, and the closing brace.
std::vector<Block> blocksOf(const Code& code) {
  std::vector<Block> blocks;
  for (const Piece& piece : code.pieces)
    if (blocks.empty() || piece.kind == ItemKind::Block || piece.kind == ItemKind::Text)
      blocks.emplace_back(&piece, 1);
    else
      blocks.back() = {blocks.back().data(), blocks.back().size() + 1};
  return blocks;
}

class Splicer {
public:
  Splicer(const Code& function, const Code& loop)
      : function_(function), loop_(loop), blocks_(blocksOf(function)), shown_(blocks_.size()),
        numbers_(function.pieces.size(), unnumbered) {}

  std::optional<Code> run(References& references) {
    if (!placeBlocks() || !haveSameEdges())
      return std::nullopt;
    Code before;
    Code after;
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      for (const Piece& piece : shown_[index].empty() ? Block() : blocks_[index])
        before.copy(function_, piece);
      for (const Piece& piece : shown_[index])
        after.copy(loop_, piece);
    }
    const std::vector<Partner> partners = pairPieces(before, after);
    followValues(before, after, partners);
    if (!keepsWhatOthersUse(before, after))
      return std::nullopt;
    references.renumber(after, before, partners, nullptr);
    return assemble(after);
  }

private:
  /// Counts through the function as LLVM would, and takes each block of the dump whose turn it is.
  bool placeBlocks() {
    std::unordered_map<std::string, Block> waiting;
    for (const Block block : blocksOf(loop_))
      waiting.emplace(labelOf(loop_, block.front(), block.front().number), block);
    std::uint32_t next = 0;
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      const Piece& label = blocks_[index].front();
      const bool isBareEntry = label.shape.begin == label.shape.end;
      const auto found =
          label.kind == ItemKind::Block
              ? waiting.find(labelOf(function_, label, isBareEntry ? unnumbered : next))
              : waiting.end();
      if (found != waiting.end()) {
        shown_[index] = found->second;
        waiting.erase(found);
      }
      for (const Piece& piece :
           blocks_[index].first(shown_[index].empty() ? blocks_[index].size() : 1))
        if (piece.number < numbers_.size())
          numbers_[piece.number] = next++;
      for (const Piece& piece : shown_[index])
        if (piece.kind != ItemKind::Block && piece.number != unnumbered && piece.number != next++)
          return false;
    }
    return waiting.empty();
  }

  static std::string labelOf(const Code& code, const Piece& label, std::uint32_t number) {
    const std::string_view name = code.in(label.name);
    return name.empty() ? std::to_string(number) : std::string(name);
  }

  [[nodiscard]] std::uint32_t renumbered(std::uint32_t number) const {
    return number < numbers_.size() ? numbers_[number] : unnumbered;
  }

  /// The predecessors that a label lists, or the targets of a branch, under their new numbers.
  [[nodiscard]] std::multiset<std::string> edgesOf(const Code& code, const Piece& piece) const {
    std::multiset<std::string> edges;
    const std::string_view shape = code.in(piece.shape);
    auto operand = code.operandsOf(piece).begin();
    for (std::size_t at = 0; at < shape.size(); ++at) {
      const char character = shape[at];
      const bool isEdge = piece.kind == ItemKind::Block || shape.substr(0, at).ends_with("label ");
      if (isEdge && character == '%')
        edges.emplace(nameAt(shape.substr(at + 1)));
      if (isEdge && character == trace::hole::value)
        edges.insert(
            std::to_string(&code == &loop_ ? operand->number : renumbered(operand->number)));
      if (character == trace::hole::value || character == trace::hole::metadata ||
          character == numberHole)
        ++operand;
    }
    return edges;
  }

  [[nodiscard]] bool haveSameEdges() const {
    for (std::size_t index = 0; index < blocks_.size(); ++index)
      if (const Block shown = shown_[index]; !shown.empty())
        if (edgesOf(function_, blocks_[index].front()) != edgesOf(loop_, shown.front()) ||
            edgesOf(function_, blocks_[index].back()) != edgesOf(loop_, shown.back()))
          return false;
    return true;
  }

  void followValues(const Code& before, const Code& after, std::span<const Partner> partners) {
    for (std::size_t index = 0; index < partners.size(); ++index) {
      if (partners[index].weight <= 1 || after.pieces[index].kind == ItemKind::Block)
        continue;
      if (const std::uint32_t old = before.pieces[partners[index].piece].number;
          old < numbers_.size())
        numbers_[old] = after.pieces[index].number;
    }
  }

  [[nodiscard]] bool keepsWhatOthersUse(const Code& before, const Code& after) const {
    std::set<std::string_view> gone;
    for (const Piece& piece : before.pieces)
      gone.insert(before.in(piece.name));
    for (const Piece& piece : after.pieces)
      gone.erase(after.in(piece.name));
    const auto usesWhatIsGone = [&](const Piece& piece) {
      std::string_view rest = gone.empty() ? "" : function_.in(piece.shape);
      for (takeUntil(rest, "%"); !rest.empty(); takeUntil(rest, "%"))
        if (gone.contains({rest.data() - 1, nameAt(rest).size() + 1}))
          return true;
      return std::ranges::any_of(function_.operandsOf(piece), [&](Operand operand) {
        return operand.kind == Operand::Kind::Value && renumbered(operand.number) == unnumbered;
      });
    };
    for (std::size_t index = 0; index < blocks_.size(); ++index)
      if (shown_[index].empty() && std::ranges::any_of(blocks_[index], usesWhatIsGone))
        return false;
    return true;
  }

  [[nodiscard]] Code assemble(const Code& shown) const {
    Code result;
    auto next = shown.pieces.begin();
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      const std::size_t first = result.pieces.size();
      for (std::size_t count = shown_[index].size(); count != 0; --count)
        result.copy(shown, *next++);
      if (!shown_[index].empty()) {
        result.pieces[first].number = renumbered(blocks_[index].front().number);
        continue;
      }
      const std::size_t firstOperand = result.operands.size();
      for (const Piece& piece : blocks_[index])
        result.copy(function_, piece).number = renumbered(piece.number);
      for (Operand& operand : std::span(result.operands).subspan(firstOperand))
        if (operand.kind == Operand::Kind::Value)
          operand.number = renumbered(operand.number);
    }
    return result;
  }

  const Code& function_;
  const Code& loop_;
  std::vector<Block> blocks_;
  /// For each block, the one that takes its place; empty if the dump does not show it.
  std::vector<Block> shown_;
  /// The new number for each old one.
  std::vector<std::uint32_t> numbers_;
};

} // namespace

std::optional<Code> splice(const Code& function, const Code& loop, References& references) {
  return Splicer(function, loop).run(references);
}

} // namespace irstep::import
