#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

/// Reading and editing the flags of `opt` and `llc`. A value may be in its flag's word or the next.
namespace irstep::hunt {

using Words = std::vector<std::string>;
using Names = std::initializer_list<std::string_view>;

/// Puts each value in its flag's word. No word may be the input.
Words joinValues(std::span<const std::string> flags);

/// The last value of one of these flags; empty if it has none.
std::optional<std::string> valueOf(std::span<const std::string> flags, Names names);

Words without(std::span<const std::string> flags, Names names);

/// As a shell or lit would read them back.
std::string quoteWords(std::span<const std::string> words);

/// The path of a stock tool of the LLVM that we link.
std::string stockTool(std::string_view name);

} // namespace irstep::hunt
