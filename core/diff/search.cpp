#include "core/diff/history.h"
#include "core/diff/tokens.h"
#include "core/diff/turnover.h"

#include <algorithm>
#include <cctype>

namespace irstep::diff {
namespace {

/// Those of a query that could be in the number of a value.
struct Digits {
  [[nodiscard]] bool canBePartOf(std::string_view number) const {
    return number.find(text) != std::string_view::npos && (!startsIt || number.starts_with(text)) &&
           (!endsIt || number.ends_with(text));
  }

  std::string_view text;
  bool startsIt = false;
  bool endsIt = false;
};

/// Follows how many lines of one unit have the text.
class Sightings {
public:
  Sightings(const trace::Trace& trace, trace::UnitId unit, const Query& query)
      : trace_(trace), query_(query), narrower_(trace, unit), turnover_(trace) {
    const std::string_view text = query.text;
    for (std::size_t at = 0; at < text.size(); ++at)
      if (const std::size_t end = std::min(text.find_first_not_of(digits, at), text.size());
          end != at && (at == 0 || text[at - 1] == '%'))
        numbers_.push_back({text.substr(at, end - at), at != 0, end != text.size()});
  }

  std::optional<Hit> goTo(trace::StepNumber step) {
    // What has since come or gone by mere renumbering is no step's doing.
    if (last_ && trace_.revisionAt(narrower_.unit(), step - 1)->step > *last_)
      countAfter(step - 1);
    const bool wasThere = count_ != 0;
    std::optional<trace::Snapshot> whole = countAfter(step);
    const bool isThere = count_ != 0;
    if (isThere == wasThere)
      return std::nullopt;
    if (!isThere || !whole)
      whole = trace_.snapshot(narrower_.unit(), isThere ? step : step - 1);
    const auto line = std::ranges::find_if(whole->lines, [&](auto& each) { return has(each); });
    if (line == whole->lines.end())
      return std::nullopt;
    return Hit{step, narrower_.unit(), isThere, std::uint32_t(line - whole->lines.begin()),
               line->text.substr(std::min(line->text.find_first_not_of(" \t"), line->text.size()))};
  }

private:
  [[nodiscard]] bool has(const trace::Line& line) const {
    const auto sameLetter = [](unsigned char left, unsigned char right) {
      return std::tolower(left) == std::tolower(right);
    };
    return query_.ignoreCase ? !std::ranges::search(line.text, query_.text, sameLetter).empty()
                             : line.text.find(query_.text) != std::string::npos;
  }
  [[nodiscard]] std::ptrdiff_t countIn(const trace::Snapshot& code) const {
    return std::ranges::count_if(code.lines, [&](const trace::Line& line) { return has(line); });
  }

  /// Gives the whole state, if it had to read that.
  std::optional<trace::Snapshot> countAfter(trace::StepNumber step) {
    const std::optional<trace::StepNumber> last = std::exchange(last_, step);
    if (const auto gain = last ? gainBetween(*last, step) : std::nullopt) {
      count_ += *gain;
      return std::nullopt;
    }
    trace::Snapshot whole = trace_.snapshot(narrower_.unit(), step);
    count_ = countIn(whole);
    return whole;
  }

  /// None if only the whole states can tell.
  std::optional<std::ptrdiff_t> gainBetween(trace::StepNumber before, trace::StepNumber after) {
    if (narrower_.unit() == trace::UnitId::Globals) {
      if (const std::optional<Turnover::Change> change = turnover_.between(before, after))
        return countIn(change->come.excerpt) - countIn(change->gone.excerpt);
    } else if (const std::optional<Narrowed> narrowed = cut(before, after)) {
      return countIn(narrowed->after.excerpt) - countIn(narrowed->before.excerpt);
    }
    return std::nullopt;
  }

  /// A line can gain or lose the text when a value that it names is renumbered.
  std::optional<Narrowed> cut(trace::StepNumber before, trace::StepNumber after) {
    std::optional<Narrowed> narrowed = narrower_.cut(before, after);
    if (!narrowed || numbers_.empty())
      return narrowed;
    std::vector<trace::ItemId> kept;
    for (const Side side : {Side::Before, Side::After})
      for (std::size_t number = 0; const Outline::Entry& entry : narrower_.outline(side).entries)
        if (entry.isNumbered && mayBeInText(number++))
          kept.push_back(entry.id);
    return kept.empty() ? std::move(narrowed) : narrower_.cut(before, after, kept);
  }

  bool mayBeInText(std::size_t number) {
    while (known_.size() <= number)
      known_.push_back(std::ranges::any_of(numbers_, [&](const Digits& each) {
        return each.canBePartOf(std::to_string(known_.size()));
      }));
    return known_[number];
  }

  const trace::Trace& trace_;
  const Query& query_;
  Narrower narrower_;
  Turnover turnover_;
  std::vector<Digits> numbers_;
  /// The answers of `mayBeInText`.
  std::vector<bool> known_;
  std::optional<trace::StepNumber> last_;
  std::ptrdiff_t count_ = 0;
};

} // namespace

std::optional<std::vector<Hit>> search(const trace::Trace& trace, const Query& query,
                                       const std::stop_token& stop) {
  std::vector<Hit> hits;
  if (query.text.empty())
    return hits;
  std::map<trace::UnitId, Sightings> units;
  for (trace::StepNumber step = 0; step < trace.steps().size(); ++step) {
    for (const trace::UnitId unit : trace.changedUnits(step)) {
      if (stop.stop_requested())
        return std::nullopt;
      if (hits.size() >= query.limit)
        return hits;
      if (query.unit && unit != *query.unit)
        continue;
      if (auto hit = units.try_emplace(unit, trace, unit, query).first->second.goTo(step))
        hits.push_back(std::move(*hit));
    }
  }
  return hits;
}

} // namespace irstep::diff
