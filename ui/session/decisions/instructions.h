#pragma once

#include "core/trace/snapshot.h"

#include <unordered_map>

namespace irstep::ui {

/// The instructions of IR or MIR, read as far as it takes to recognize one in another state or
/// another run. The snapshot must outlive this.
class Instructions {
public:
  using Words = std::vector<std::string_view>;

  /// Empty for an item that is no instruction.
  struct Parts {
    /// The first value or virtual register that it defines.
    std::string_view result;
    std::string_view opcode;
    /// Of its explicit operands: the values or virtual registers, the integers, and the globals,
    /// physical registers, frame objects and the sub-register that a copy takes.
    Words reads;
    Words numbers;
    Words symbols;
    /// As MIR gives it in a comment.
    std::string_view sourcePlace;
  };

  explicit Instructions(const trace::Snapshot& snapshot);

  /// By index into `Snapshot::items`.
  [[nodiscard]] const Parts& operator[](std::size_t item) const { return parts_[item]; }
  [[nodiscard]] std::optional<std::uint32_t> find(trace::ItemId id) const;
  /// The instruction that computes a value, behind any copies. None if there are several.
  [[nodiscard]] std::optional<std::uint32_t> originOf(std::string_view value) const;
  /// The integer that a move put in a register; empty if none did.
  [[nodiscard]] std::string_view constantIn(std::string_view value) const;

private:
  std::vector<Parts> parts_;
  std::unordered_map<trace::ItemId, std::uint32_t> items_;
  std::unordered_map<std::string_view, std::optional<std::uint32_t>> definitions_;
};

} // namespace irstep::ui
