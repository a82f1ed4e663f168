#include "core/diff/turnover.h"

namespace irstep::diff {
namespace {

/// Of two stretches of items that start at those positions.
void addDifferences(std::span<const std::uint32_t> before, std::span<const std::uint32_t> after,
                    Pair start, std::array<std::vector<trace::Renderer::Part>, 2>& parts) {
  const auto [gone, come] = outsideOf(commonRuns(before, after));
  for (const std::uint32_t index : gone)
    parts[0].push_back({before[index], start.before + index});
  for (const std::uint32_t index : come)
    parts[1].push_back({after[index], start.after + index});
}

} // namespace

std::optional<Turnover::Change> Turnover::between(trace::StepNumber before,
                                                  trace::StepNumber after) {
  for (const trace::StepNumber step : {before, after})
    if (const trace::Revision* revision = trace_.revisionAt(trace::UnitId::Globals, step);
        trace_.command().origin == trace::Origin::Log || !revision || !revision->exists ||
        revision->language != trace::Language::Ir)
      return std::nullopt;
  goTo(before);
  const auto sideOf = [&](std::span<const trace::Renderer::Part> parts) {
    Narrowed::Side side{renderer().renderParts(parts)};
    for (const trace::Renderer::Part& part : parts)
      side.positions.push_back(part.number);
    return side;
  };
  const auto [gone, come] = goTo(after);
  return Change{sideOf(gone), sideOf(come)};
}

Turnover::Parts Turnover::goTo(trace::StepNumber step) {
  const auto sizeBefore = std::uint32_t(items_.size());
  const trace::Splice splice =
      trace_.advance(trace::UnitId::Globals, std::exchange(step_, step), step, items_);
  Parts parts;
  addDifferences(splice.before, splice.after, {splice.start, splice.start}, parts);
  const bool gained = countMentions(parts[1], 1);
  if (countMentions(parts[0], -1) || gained) {
    std::vector<std::uint32_t> mentioned;
    mentioned.reserve(mentions_.size());
    for (const auto& [definition, count] : mentions_)
      mentioned.push_back(definition);
    const auto old = std::exchange(definitions_, renderer().definitionsFor(std::move(mentioned)));
    addDifferences(old, definitions_, {sizeBefore, std::uint32_t(items_.size())}, parts);
  }
  return parts;
}

bool Turnover::countMentions(std::span<const trace::Renderer::Part> parts, int change) {
  std::vector<std::uint32_t> references;
  for (const trace::Renderer::Part& part : parts)
    renderer().findReferences(part.version, references);
  const std::size_t distinct = mentions_.size();
  for (const std::uint32_t definition : references) {
    int& count = mentions_[definition];
    count += change;
    if (count == 0)
      mentions_.erase(definition);
  }
  return mentions_.size() != distinct;
}

} // namespace irstep::diff
