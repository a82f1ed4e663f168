#pragma once

#include <string>

namespace irstep::test {

/// A MIR file of random, valid functions in which moves and copies feed all kinds of instructions.
/// `cpu` is one of gfx700, gfx803, gfx900, gfx908, gfx90a, gfx942, gfx1030, gfx1100 and gfx1200,
/// in wave64.
std::string randomFoldInput(std::string_view cpu, unsigned seed, unsigned functions);

/// A MIR file with a function for every `stride`th ALU opcode, whose sources are moves and copies.
std::string opcodeSweepInput(std::string_view cpu, unsigned seed, unsigned stride);

} // namespace irstep::test
