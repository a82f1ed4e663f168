#pragma once

#include <span>
#include <string>
#include <vector>

namespace irstep::hunt {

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
