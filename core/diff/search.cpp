#include "core/diff/history.h"

#include <algorithm>
#include <cctype>

namespace irstep::diff {
namespace {

std::optional<std::uint32_t> firstLineWith(const trace::Snapshot& snapshot, const Query& query) {
  const auto sameLetter = [](unsigned char left, unsigned char right) {
    return std::tolower(left) == std::tolower(right);
  };
  for (std::uint32_t line = 0; line < snapshot.lines.size(); ++line) {
    const std::string& text = snapshot.lines[line].text;
    if (query.ignoreCase ? !std::ranges::search(text, query.text, sameLetter).empty()
                         : text.find(query.text) != std::string::npos)
      return line;
  }
  return std::nullopt;
}

} // namespace

std::optional<std::vector<Hit>> search(const trace::Trace& trace, const Query& query,
                                       const std::stop_token& stop) {
  std::vector<Hit> hits;
  if (query.text.empty())
    return hits;
  std::vector<bool> present(trace.units().size());
  for (trace::StepNumber step = 0; step < trace.steps().size(); ++step) {
    for (const trace::UnitId unit : trace.changedUnits(step)) {
      if (stop.stop_requested())
        return std::nullopt;
      if (hits.size() >= query.limit)
        return hits;
      if (query.unit && unit != *query.unit)
        continue;
      trace::Snapshot snapshot = trace.snapshot(unit, step);
      std::optional<std::uint32_t> line = firstLineWith(snapshot, query);
      const bool appeared = line.has_value();
      if (appeared == present[std::size_t(unit)])
        continue;
      present[std::size_t(unit)] = appeared;
      if (!appeared) {
        snapshot = trace.snapshot(unit, step - 1);
        line = firstLineWith(snapshot, query);
      }
      // Without a line, the text went by mere renumbering, which is no step's doing.
      if (line) {
        const std::string& text = snapshot.lines[*line].text;
        hits.push_back({step, unit, appeared, *line,
                        text.substr(std::min(text.find_first_not_of(" \t"), text.size()))});
      }
    }
  }
  return hits;
}

} // namespace irstep::diff
