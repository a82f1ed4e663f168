#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

/// `irstep-cli llc --opt=PIPELINE` stands for a pipe from stock `opt` into stock `llc`.
namespace irstep::trace {

/// Such as `O2` or `Os`.
bool isLevel(std::string_view word);
/// `-O2` for `O2`, and `-passes=sroa` for `sroa`.
std::string optFlagOf(std::string_view pipeline);

/// Whether the flag of this name concerns only the first half.
bool isOnlyForOpt(std::string_view name);

struct StockPipe {
  std::vector<std::string> opt;
  std::vector<std::string> llc;
};

/// None without `--opt`. Each value must be in its flag's word. In one process a flag of LLVM's
/// library holds for both halves, so both tools get it. Neither gets our `--vectorizers`.
std::optional<StockPipe> stockPipeOf(std::span<const std::string> flags);

} // namespace irstep::trace
