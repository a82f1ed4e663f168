#pragma once

#include "core/diff/matching.h"

namespace irstep::diff {

/// Whether two items read the same, provided that their names without a partner are paired.
bool readSame(const Matching& matching, Pair items);

/// What an item says, in a form that is quick to compare with the other side's items. It holds
/// until more names are paired.
class Profile {
public:
  Profile(const Matching& matching, bool isBefore, std::uint32_t index);

  /// From 0 to 100: the share of words and operands in common. It is 0, whatever the words, for
  /// items that work on different things.
  [[nodiscard]] std::uint32_t similarity(const Profile& other) const;

private:
  enum class Role : std::uint8_t {
    Word,
    Opcode,
    Label,
    /// A value, register or symbol.
    Subject,
    /// A value without a partner, which may yet turn out to be any other such value.
    Unknown,
  };
  struct Feature {
    std::uint64_t hash;
    Role role;
  };

  static std::uint32_t weightOf(Role role) { return role == Role::Word ? 1 : 3; }
  void add(std::uint64_t hash, Role role);

  std::vector<Feature> features_;
  std::uint64_t opcode_;
  std::uint32_t weight_ = 0;
  bool hasSubject_ = false;
};

} // namespace irstep::diff
