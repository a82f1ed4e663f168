#include "core/inside/lineage.h"

#include "app/cli/commands.h"
#include "app/cli/lookup.h"
#include "app/cli/output.h"
#include "app/cli/parser.h"
#include "core/diff/lineage_numbers.h"
#include "core/trace/renderer.h"

#include <map>
#include <set>

namespace irstep::cli {
namespace {

/// Renders only the items that links name, since a long function can have as many steps as blocks.
class Lines {
public:
  explicit Lines(const trace::Trace& trace) : trace_(trace) {}

  /// Forgets all others.
  void read(std::span<const trace::Descent> links) {
    std::map<std::pair<trace::UnitId, trace::StepNumber>, std::set<std::uint32_t>> wanted;
    for (const trace::Descent& link : links)
      for (const trace::Place& place : {link.heir, link.origin})
        wanted[{place.unit, place.step}].insert(place.item);
    found_.clear();
    for (const auto& [revision, items] : wanted)
      readState(revision.first, revision.second, {items.begin(), items.end()});
  }

  [[nodiscard]] Json at(const trace::Place& place) const {
    const auto& [line, text] = found_.at(place);
    return {{"step", place.step},
            {"pass", trace_.steps()[place.step].pass},
            {"function", trace_.unit(place.unit).name},
            {"item", place.item},
            {"line", line + 1},
            {"text", std::string_view(llvm::StringRef(text).trim())}};
  }

private:
  void readState(trace::UnitId unit, trace::StepNumber step,
                 const std::vector<std::uint32_t>& items) {
    const trace::State state = trace_.state(unit, step);
    if (items.back() >= state.items.size())
      throw std::runtime_error("the lineage names an instruction that the trace does not have");
    std::vector<trace::ItemText> texts = trace_.textsOf(state, items);
    const trace::Renderer renderer(trace_, unit, state.language);
    std::size_t line = 0;
    for (std::size_t index = 0, next = 0; index < items.size(); ++index) {
      for (; next < items[index]; ++next)
        if (const std::string_view text = renderer.stored(state.items[next]).text; !text.empty())
          line += 1 + std::ranges::count(text, '\n');
      found_[{unit, step, items[index]}] = {line, std::move(texts[index].text)};
    }
  }

  const trace::Trace& trace_;
  /// The first line and the text.
  std::map<trace::Place, std::pair<std::size_t, std::string>> found_;
};

} // namespace

std::optional<trace::Lineage> findLineage(const trace::Trace& trace, bool trusts) {
  try {
    return inside::askLineage(trace, trusts);
  } catch (const replay::Stopped&) {
    throw;
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "irstep-cli: note: there is no lineage: {}\n", error.what());
    return std::nullopt;
  }
}

int runLineage(const Invocation& invocation) {
  std::string path;
  std::optional<std::string> function;
  std::optional<trace::StepNumber> step;
  bool trusts = false;
  bool isCompact = false;
  bool json = false;
  Parser parser(invocation);
  parser.add("trace", path, traceHelp);
  parser.add("--step", step, "Only this step");
  parser.add("--function", function, functionHelp);
  parser.add("--trust", trusts, trustHelp);
  parser.add("--numbers", isCompact, "Print each link as eight numbers, without its text");
  parser.add("--json", json, jsonHelp);
  parser.parse();

  const trace::Trace trace = openTrace(path);
  const std::optional<trace::UnitId> unit =
      function ? std::optional(requireUnit(trace, *function)) : std::nullopt;
  if (step)
    requireStep(trace, *step);
  Lines lines(trace);
  trace::Place last;
  const trace::Lineage lineage = inside::askLineage(trace, trusts);
  for (const trace::Descent& link : lineage.descents) {
    if (step.value_or(link.heir.step) != link.heir.step ||
        unit.value_or(link.heir.unit) != link.heir.unit)
      continue;
    if (isCompact) {
      fmt::print("{}", diff::numbersOf(link));
      continue;
    }
    const bool isNextStep = link.heir.step != last.step || link.heir.unit != last.unit;
    if (isNextStep)
      lines.read(lineage.madeIn(link.heir.step, link.heir.unit));
    Json row = lines.at(link.heir);
    row["link"] = nameOf(link.kinship);
    row["inferred"] = link.inferred;
    row["from"] = lines.at(link.origin);
    if (json) {
      printJson(row);
    } else {
      if (isNextStep)
        fmt::print("Step {}, {}, in {}\n", link.heir.step, spellPass(trace, link.heir.step),
                   trace.unit(link.heir.unit).name);
      if (link.heir != last)
        fmt::print("  {}\n", row["text"].get<std::string>());
      fmt::print("      {}{}: {}\n", nameOf(link.kinship), link.inferred ? " (inferred)" : "",
                 row["from"]["text"].get<std::string>());
    }
    last = link.heir;
  }
  return 0;
}

} // namespace irstep::cli
