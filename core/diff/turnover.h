#pragma once

#include "core/diff/narrowing.h"

#include <map>

namespace irstep::diff {

/// Goes through the states of the globals, of which there can be as many as there are globals, and
/// tells which items go and come. No line there depends on another, as a function's do through the
/// numbers of values, so this need not pass over the rest as a `Narrower` does.
class Turnover {
public:
  /// The items that the other state lacks, or has in another order.
  struct Change {
    Narrowed::Side gone;
    Narrowed::Side come;
  };

  explicit Turnover(const trace::Trace& trace) : trace_(trace) {}

  /// `before` must not be earlier than the last call's `after`. Nothing unless both states are IR
  /// that was recorded.
  std::optional<Change> between(trace::StepNumber before, trace::StepNumber after);

private:
  using Parts = std::array<std::vector<trace::Renderer::Part>, 2>;

  /// Gives what goes and what comes, with each one's position as its number.
  Parts goTo(trace::StepNumber step);
  /// Tells whether a definition got its first mention, or lost its last.
  bool countMentions(std::span<const trace::Renderer::Part> parts, int change);
  [[nodiscard]] trace::Renderer renderer() const {
    return {trace_, trace::UnitId::Globals, trace::Language::Ir};
  }

  const trace::Trace& trace_;
  std::optional<trace::StepNumber> step_;
  std::vector<std::uint32_t> items_;
  /// How often those refer to each definition.
  std::map<std::uint32_t, int> mentions_;
  std::vector<std::uint32_t> definitions_;
};

} // namespace irstep::diff
