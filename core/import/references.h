#pragma once

#include "core/import/code.h"

#include <array>
#include <unordered_map>
#include <unordered_set>

namespace irstep::import {

/// The attribute groups and metadata nodes of one dump of a module, under the log's numbers.
class Definitions {
public:
  /// The text must outlive this.
  explicit Definitions(std::string_view globals);

  /// What follows the equals sign; empty if there is no such line.
  [[nodiscard]] std::string_view textOf(Operand reference) const;
  /// A hash that no renumbering alters; 0 if there is no such line.
  std::uint64_t contentOf(Operand reference, int depth = 0);
  /// The lines that a recording lists as `<globals>`.
  [[nodiscard]] const std::string& listed() const { return listed_; }

private:
  friend class References;
  std::unordered_map<std::uint64_t, std::string_view> texts_;
  std::unordered_map<std::uint64_t, std::uint64_t> contents_;
  /// The trace's numbers for the log's, and those of them that are given away.
  std::unordered_map<std::uint64_t, std::uint32_t> numbers_;
  std::unordered_set<std::uint64_t> given_;
  std::string listed_;
};

/// LLVM numbers `#3` and `!7` anew for every dump, and says what they stand for only in a module.
/// A trace keeps one number for each, so this follows them by the lines that use them.
class References {
public:
  explicit References(trace::Encoder& encoder) : encoder_(encoder) {}

  /// Puts the trace's numbers into `now`. `old` has them already. Tells whether a line now uses
  /// something that `definitions`, which may be null, defines otherwise than before.
  bool renumber(Code& now, const Code& old, std::span<const Partner> partners,
                Definitions* definitions);

private:
  std::uint32_t unusedNumber(Operand wanted);
  std::uint32_t numberByContent(Operand reference, Definitions& definitions);
  void define(Operand reference, std::uint32_t number, Definitions& definitions);

  trace::Encoder& encoder_;
  /// For each number that is in use, a hash of its definition; 0 while that is unknown.
  std::unordered_map<std::uint64_t, std::uint64_t> contents_;
  std::unordered_map<std::uint64_t, std::uint32_t> byContent_;
  std::array<std::uint32_t, 2> next_{};
};

} // namespace irstep::import
