#include "core/diff/sequences.h"
#include "core/diff/tokens.h"
#include "core/import/code.h"

/// Pieces that are unique on both sides anchor the pairing, and it grows from them in both
/// directions. It takes O(n log n), and need not be the best: it saves space and keeps the numbers
/// of references, while diffs of a log pair the lines anew.
namespace irstep::import {
namespace {

constexpr std::uint32_t byPlace = 1;
constexpr std::uint32_t byShape = 3;
constexpr std::uint32_t byOperands = 8;

/// For each piece, a hash of its shape and of the shapes that define its operands.
std::vector<std::uint64_t> contextsOf(const Code& code) {
  std::vector<std::uint64_t> definers(code.pieces.size());
  for (const Piece& piece : code.pieces)
    if (piece.number < definers.size())
      definers[piece.number] = piece.hash;
  std::vector<std::uint64_t> contexts;
  contexts.reserve(code.pieces.size());
  for (const Piece& piece : code.pieces) {
    // Mixed first, or a load from an address would hash as an address from a load.
    std::uint64_t hash = diff::mix(piece.hash, 1);
    for (const Operand& operand : code.operandsOf(piece))
      if (operand.kind == Operand::Kind::Value && operand.number < definers.size())
        hash = diff::mix(hash, definers[operand.number]);
      else if (operand.kind == Operand::Kind::Counted)
        hash = diff::mix(hash, operand.number);
    contexts.push_back(hash);
  }
  return contexts;
}

class Pairing {
public:
  Pairing(const Code& old, const Code& now)
      : old_(old), now_(now), oldContexts_(contextsOf(old)), contexts_(contextsOf(now)),
        partners_(now.pieces.size()), taken_(old.pieces.size()) {}

  std::vector<Partner> run() {
    for (const bool onlyUnique : {true, false}) {
      grow(byOperands);
      anchor(onlyUnique);
      grow(byOperands);
      grow(byShape);
    }
    fillGaps();
    return std::move(partners_);
  }

private:
  bool tryPair(std::uint32_t old, std::uint32_t now, std::uint32_t least) {
    if (old >= taken_.size() || taken_[old] || partners_[now].weight != 0 ||
        old_.pieces[old].kind != now_.pieces[now].kind)
      return false;
    std::uint32_t weight = old_.pieces[old].hash == now_.pieces[now].hash ? byShape : byPlace;
    weight = oldContexts_[old] == contexts_[now] ? byOperands : weight;
    if (weight < least)
      return false;
    partners_[now] = {old, weight};
    taken_[old] = true;
    return true;
  }

  void grow(std::uint32_t least) {
    const auto size = std::uint32_t(partners_.size());
    for (std::uint32_t now = 0; now < size; ++now)
      if (now == 0 || partners_[now - 1].weight != 0)
        tryPair(now == 0 ? 0 : partners_[now - 1].piece + 1, now, least);
    for (std::uint32_t now = size; now-- > 0;)
      if (now + 1 == size || partners_[now + 1].weight != 0)
        tryPair((now + 1 == size ? taken_.size() : partners_[now + 1].piece) - 1, now, least);
  }

  void anchor(bool onlyUnique) {
    std::vector<diff::Keyed> before;
    std::vector<diff::Keyed> after;
    for (std::uint32_t old = 0; old < taken_.size(); ++old)
      if (!taken_[old])
        before.emplace_back(oldContexts_[old], old);
    for (std::uint32_t now = 0; now < partners_.size(); ++now)
      if (partners_[now].weight == 0)
        after.emplace_back(contexts_[now], now);
    for (const diff::Pair pair : diff::pairByKey(std::move(before), std::move(after), onlyUnique))
      if (tryPair(pair.before, pair.after, byOperands) && !onlyUnique)
        partners_[pair.after].weight = byShape;
  }

  /// Lines that were changed in place leave a gap of the same length on both sides.
  void fillGaps() {
    diff::Pair start;
    for (std::uint32_t now = 0; now <= partners_.size(); ++now) {
      if (now < partners_.size() && partners_[now].weight == 0)
        continue;
      const std::uint32_t old = now < partners_.size() ? partners_[now].piece : taken_.size();
      if (old - start.before == now - start.after)
        for (; start.after < now; ++start.after)
          tryPair(start.before++, start.after, byPlace);
      start = {old + 1, now + 1};
    }
  }

  const Code& old_;
  const Code& now_;
  std::vector<std::uint64_t> oldContexts_;
  std::vector<std::uint64_t> contexts_;
  std::vector<Partner> partners_;
  std::vector<bool> taken_;
};

} // namespace

std::vector<Partner> pairPieces(const Code& old, const Code& now) {
  return Pairing(old, now).run();
}

} // namespace irstep::import
