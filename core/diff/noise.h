#pragma once

#include "core/diff/diff.h"

#include <span>

namespace irstep::diff {

/// For each line, whether it is assembly's bookkeeping: a directive known to give neither code nor
/// data, debug information, or a temporary label that only such lines name.
std::vector<bool> findDirectives(const trace::Snapshot& snapshot);

/// What a reader of a diff can do without: in MIR, implicit physical registers, liveness flags and
/// source locations; in assembly, directives.
///
/// No change is noise. An added or removed line has none but its location. If the two sides of a
/// line differ in one kind of it, such as `killed` or the implicit operands, both keep all of that
/// kind.
class Noise {
public:
  Noise() = default;
  Noise(const Diff& diff, const trace::Snapshot& before, const trace::Snapshot& after);

  /// Parts of a cell's text, in order. The line reads well without them.
  [[nodiscard]] std::span<const Span> in(std::uint32_t row, Side side) const;
  /// Whether the whole row is noise.
  [[nodiscard]] bool covers(std::uint32_t row) const { return row < rows_.size() && rows_[row]; }

private:
  std::vector<Span> spans_;
  /// Into `spans_`: two for each row, and the end. Empty unless a side is MIR.
  std::vector<std::uint32_t> starts_;
  std::vector<bool> rows_;
};

} // namespace irstep::diff
