#include "app/cli/lookup.h"

#include "core/names/names.h"
#include "core/replay/subprocess.h"
#include "core/trace/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace irstep::cli {
namespace {

/// The share of the pairs of adjacent letters in `wanted` that `name` has too. It finds misspelt
/// names, and plain names inside mangled ones.
double nearness(std::string_view wanted, std::string_view name) {
  const auto sameLetter = [](unsigned char left, unsigned char right) {
    return std::tolower(left) == std::tolower(right);
  };
  double found = 0;
  for (std::size_t at = 0; at + 1 < wanted.size(); ++at)
    found += std::ranges::search(name, wanted.substr(at, 2), sameLetter).empty() ? 0 : 1;
  const double whole = std::ranges::search(name, wanted, sameLetter).empty() ? 0 : 1;
  return whole + (wanted.size() < 2 ? 0 : found / double(wanted.size() - 1));
}

std::string withMeaning(std::string_view symbol) {
  const std::string meaning = names::demangle(symbol);
  return meaning == symbol ? meaning : fmt::format("{}  is  {}", symbol, meaning);
}

std::string suggestions(const trace::Trace& trace, std::string_view wanted) {
  constexpr std::size_t most = 5;
  wanted.remove_prefix(wanted.starts_with('@') ? 1 : 0);
  const bool few = trace.units().size() <= most + 1;
  std::vector<std::tuple<double, std::size_t, std::string_view>> ranked;
  for (const trace::Unit& unit : trace.units())
    if (const double score = nearness(wanted, unit.name); few || score >= 0.5)
      ranked.emplace_back(-score, unit.name.size(), unit.name);
  if (ranked.empty())
    return "; 'irstep-cli steps' lists the functions under step 0";
  std::ranges::sort(ranked);
  if (!few && ranked.size() > most)
    ranked.resize(most);
  std::string text = few ? "; it has:" : "; the nearest names are:";
  for (const auto& entry : ranked)
    text.append("\n  ").append(withMeaning(std::get<std::string_view>(entry)));
  return text;
}

} // namespace

trace::Trace openTrace(const std::string& path) {
  trace::Trace trace = trace::load(path);
  if (trace.steps().empty()) {
    const bool explained = trace.ending() && !trace.ending()->error.empty();
    throw std::runtime_error(
        fmt::format("{} has no steps: {}", path,
                    explained ? trace.ending()->error : "the recording ended before the first"));
  }
  return trace;
}

trace::UnitId requireUnit(const trace::Trace& trace, std::string_view name) {
  const std::vector<trace::UnitId> found = names::findFunctions(trace, name);
  if (found.size() == 1)
    return found.front();
  if (found.empty())
    throw std::runtime_error(
        fmt::format("the trace has no function '{}'{}", name, suggestions(trace, name)));
  constexpr std::size_t most = 10;
  std::string message =
      fmt::format("'{}' fits {} functions; name one of them:", name, found.size());
  for (const trace::UnitId unit : std::span(found).first(std::min(found.size(), most)))
    message.append("\n  ").append(withMeaning(trace.unit(unit).name));
  throw std::runtime_error(found.size() > most ? message + "\n  and others" : message);
}

void requireStep(const trace::Trace& trace, trace::StepNumber step) {
  if (step >= trace.steps().size())
    throw std::runtime_error(fmt::format("there is no step {}: the trace has steps 0 to {}", step,
                                         trace.steps().size() - 1));
}

trace::Snapshot requireSnapshot(const trace::Trace& trace, trace::UnitId unit,
                                trace::StepNumber step) {
  requireStep(trace, step);
  trace::Snapshot snapshot = trace.snapshot(unit, step);
  if (snapshot.exists)
    return snapshot;
  const std::vector<trace::Revision>& revisions = trace.unit(unit).revisions;
  std::string message =
      fmt::format("'{}' does not exist after step {}", trace.unit(unit).name, step);
  if (const trace::Revision* last = trace.revisionAt(unit, step))
    message += fmt::format(": step {} ({}) deleted it", last->step, trace.steps()[last->step].pass);
  else if (!revisions.empty())
    message += fmt::format(": step {} ({}) creates it", revisions.front().step,
                           trace.steps()[revisions.front().step].pass);
  throw std::runtime_error(message);
}

std::string spellPass(const trace::Trace& trace, trace::StepNumber step) {
  const trace::Step& found = trace.steps()[step];
  if (step == 0 || found.parameters.empty())
    return std::string(found.pass);
  return fmt::format("{}<{}>", found.pass, found.parameters);
}

} // namespace irstep::cli
