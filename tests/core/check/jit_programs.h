#pragma once

#include <cstdint>
#include <string>

namespace irstep::check {

/// A module whose `i64 @entry()` hashes every value that it computes. No choice is left open in
/// it, and it has no poison and no undefined behaviour.
std::string wellDefinedProgram(std::uint64_t seed);

/// A module whose short `@entry` takes arguments, and is rich in flags, undef and poison.
std::string looseProgram(std::uint64_t seed);

} // namespace irstep::check
