#include "core/diff/similarity.h"

namespace irstep::diff {

bool readSame(const Matching& matching, Pair items) {
  if (matching.before.entry(items.before).shape != matching.after.entry(items.after).shape)
    return false;
  return std::ranges::equal(
      matching.before.namesIn(items.before), matching.after.namesIn(items.after),
      [&](std::uint32_t before, std::uint32_t after) {
        return matching.names.afterOf(before) == after || matching.names.isFree({before, after});
      });
}

Profile::Profile(const Matching& matching, bool isBefore, std::uint32_t index) {
  const Listing& listing = isBefore ? matching.before : matching.after;
  opcode_ = listing.entry(index).head;
  // Bounds the cost of comparing huge switches and initializers.
  constexpr std::size_t mostTokens = 96;
  std::span<const Token> tokens = listing.tokensOfItem(index);
  tokens = tokens.first(std::min(tokens.size(), mostTokens));
  features_.reserve(tokens.size());
  bool implicit = false;
  for (const Token& token : tokens) {
    // Nearly every instruction of a target has the same implicit operands.
    implicit |= token.hash == hashOf("implicit") || token.hash == hashOf("implicit-def");
    if (token.debug || token.kind == TokenKind::Punctuation)
      continue;
    if (token.kind != TokenKind::Name) {
      const bool isSubject = token.kind == TokenKind::Symbol && !implicit;
      add(token.hash,
          isSubject ? Role::Subject : (token.hash == opcode_ ? Role::Opcode : Role::Word));
      continue;
    }
    const std::uint32_t partner =
        isBefore ? matching.names.afterOf(token.name) : matching.names.beforeOf(token.name);
    const bool isLabel = listing.isLabel(token.name);
    if (partner != absent)
      add(mix(1, isBefore ? partner : token.name), isLabel ? Role::Label : Role::Subject);
    else if (!token.defines)
      add(isLabel ? 1 : 2, isLabel ? Role::Label : Role::Unknown);
  }
  std::ranges::sort(features_, {}, &Feature::hash);
}

void Profile::add(std::uint64_t hash, Role role) {
  features_.push_back({hash, role});
  weight_ += weightOf(role);
  hasSubject_ |= role == Role::Subject || role == Role::Unknown;
}

std::uint32_t Profile::similarity(const Profile& other) const {
  const bool sameOpcode = opcode_ == other.opcode_;
  std::uint32_t common = 0;
  bool sharesSubject = false;
  bool sharesLabel = false;
  auto left = features_.begin();
  auto right = other.features_.begin();
  while (left != features_.end() && right != other.features_.end()) {
    if (left->hash < right->hash) {
      ++left;
    } else if (right->hash < left->hash) {
      ++right;
    } else {
      const Role role = left->role;
      common += role == Role::Unknown ? 1 : std::min(weightOf(role), weightOf(right->role));
      sharesSubject |= role == Role::Subject || (role == Role::Unknown && sameOpcode);
      sharesLabel |= role == Role::Label;
      ++left;
      ++right;
    }
  }
  const bool related =
      sharesSubject ||
      (hasSubject_ && other.hasSubject_ ? sameOpcode && sharesLabel : sameOpcode || sharesLabel);
  return related && common != 0 ? 200 * common / (weight_ + other.weight_) : 0;
}

} // namespace irstep::diff
