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

/// A pipeline as `-passes` or `-run-pass` spells it, from which passes can be left out.
class PipelineText {
public:
  explicit PipelineText(std::string_view text);

  /// In order, with their parameters. Adaptors such as `loop(...)` are not among them.
  [[nodiscard]] const std::vector<std::string>& passes() const { return passes_; }
  /// With only the passes of these ascending indexes, and the adaptors around them.
  [[nodiscard]] std::string keeping(std::span<const std::size_t> indexes) const;

private:
  std::vector<std::string> passes_;
  std::vector<std::string> adaptors_;
  /// For each pass, the adaptors around it, outermost first.
  std::vector<std::vector<std::size_t>> nests_;
};

} // namespace irstep::hunt
