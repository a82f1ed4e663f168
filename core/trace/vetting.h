#pragma once

#include <span>
#include <string>
#include <vector>

namespace irstep::trace {

/// The arguments of a command that someone else wrote, split by what may run unasked.
struct VettedArguments {
  std::vector<std::string> safe;
  /// Those not known to be harmless: they may load a plugin, run a program, or read or write a
  /// file.
  std::vector<std::string> withheld;
};

/// The input and the output must have been taken out.
VettedArguments vet(std::span<const std::string> arguments);

/// `mcpu` for `-mcpu=gfx900` and `--mcpu`; empty for a word that is no flag.
std::string flagName(std::string_view argument);

/// Whether a flag of LLVM's or ours, named without dashes, takes the next word if it has no `=`.
bool needsValue(std::string_view name);

} // namespace irstep::trace
