#pragma once

#include <cstdint>

/// A mark in object code shows irstep a register. It is a trap, and then a word with these fields.
namespace irstep::check::native {

struct Mark {
  static constexpr std::uint32_t tag = 0xa;

  /// As DWARF numbers the general ones. Vector registers follow from `firstVector`.
  std::uint32_t place : 7;
  std::uint32_t number : 21;
  std::uint32_t kind : 4 = tag;
};
static_assert(sizeof(Mark) == 4);

constexpr unsigned firstVector = 64;

} // namespace irstep::check::native
