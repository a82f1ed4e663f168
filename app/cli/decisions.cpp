#include "app/cli/commands.h"
#include "app/cli/lookup.h"
#include "app/cli/output.h"
#include "app/cli/parser.h"
#include "core/diff/locations.h"
#include "core/diff/narrowing.h"
#include "core/diff/remarks.h"
#include "core/trace/remark_facts.h"

#include <algorithm>
#include <map>
#include <utility>

namespace irstep::cli {
namespace {

using trace::Agreement;
using trace::Decision;
using trace::Explanation;
using trace::ItemId;
using trace::Outcome;
using trace::StepNumber;
using trace::UnitId;
using trace::Verdict;

struct Filter {
  std::optional<UnitId> unit;
  std::optional<std::string> rule;
  std::optional<Outcome> outcome;

  [[nodiscard]] bool admits(const Decision& decision) const {
    return (!unit || decision.unit == *unit) && (!rule || decision.rule == *rule) &&
           (!outcome || decision.outcome == *outcome);
  }
};

Outcome parseOutcome(std::string_view name) {
  for (const Outcome outcome : {Outcome::Applied, Outcome::Refused, Outcome::Noted})
    if (nameOf(outcome) == name)
      return outcome;
  throw std::runtime_error(
      fmt::format("there is no outcome '{}': it is applied, refused or noted", name));
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  return first == std::string_view::npos
             ? ""
             : text.substr(first, text.find_last_not_of(" \t\n") + 1 - first);
}

/// The items that some decisions name, in one state of a unit. Steps that leave the unit alone
/// share the state, so one that was read whole is kept until another revision is asked for.
class ItemTexts {
public:
  explicit ItemTexts(const trace::Trace& trace) : locator_(trace) {}

  void load(const trace::Trace& trace, UnitId unit, StepNumber step,
            std::span<const Decision* const> decisions) {
    const trace::Revision* revision = trace.revisionAt(unit, step);
    if (revision && revision == whole_)
      return;
    std::vector<ItemId> named;
    for (const Decision* decision : decisions) {
      named.push_back(decision->item);
      for (const trace::Fact& fact : trace.factsOf(*decision))
        named.push_back(fact.item);
    }
    if (!narrower_ || narrower_->unit() != unit)
      narrower_.emplace(trace, unit);
    std::optional<diff::Narrowed> narrowed = narrower_->cut(step, step, named);
    whole_ = narrowed ? nullptr : revision;
    const trace::Snapshot snapshot =
        narrowed ? std::move(narrowed->after.excerpt) : trace.snapshot(unit, step);
    texts_.clear();
    sources_.clear();
    const std::vector<diff::Location> locations = locator_.locate(unit, snapshot);
    for (std::size_t index = 0; index < snapshot.items.size(); ++index) {
      const trace::Item& item = snapshot.items[index];
      if (item.id == ItemId::None)
        continue;
      texts_[item.id] = item.lineCount == 0 ? item.name : snapshot.textOf(item);
      sources_[item.id] = locator_.spell(locations[index]);
    }
  }

  [[nodiscard]] std::string_view sourceOf(ItemId item) const {
    const auto found = sources_.find(item);
    return found == sources_.end() ? std::string_view() : found->second;
  }

  [[nodiscard]] std::string_view of(ItemId item) const {
    const auto found = texts_.find(item);
    return found == texts_.end() ? "" : trimmed(found->second);
  }

  [[nodiscard]] std::string_view of(const Decision& decision) const {
    const std::string_view text = of(decision.item);
    return text.empty() ? trimmed(decision.instruction) : text;
  }

private:
  const trace::Revision* whole_ = nullptr;
  std::optional<diff::Narrower> narrower_;
  diff::Locator locator_;
  std::unordered_map<ItemId, std::string> texts_;
  std::unordered_map<ItemId, std::string> sources_;
};

/// What one step decided in one unit.
struct Group {
  StepNumber step;
  UnitId unit;
  const Explanation* explanation;
  std::span<const Decision* const> decisions;
  const ItemTexts& texts;
};

std::string describe(const Explanation& explanation) {
  constexpr std::array verdicts{"agrees with LLVM",
                                "DIFFERS from LLVM, so its reasons may not be LLVM's",
                                "FAILED, so this step is not explained"};
  return fmt::format("Our {} {}.{}{}", explanation.twin,
                     verdicts.at(static_cast<std::size_t>(explanation.agreement)),
                     explanation.note.empty() ? "" : " ", explanation.note);
}

Json factsAsJson(const trace::Trace& trace, const Decision& decision, const ItemTexts& texts) {
  Json facts = Json::array();
  for (const trace::Fact& fact : trace.factsOf(decision))
    facts.push_back(
        {{"group", textOrNull(fact.group)},
         {"name", fact.name},
         {"value", fact.value},
         {"instruction", textOrNull(texts.of(fact.item))},
         {"passed",
          fact.verdict == Verdict::None ? Json() : Json(fact.verdict == Verdict::Passed)}});
  return facts;
}

Json relatedAsJson(const trace::Trace& trace, const Decision& decision, const ItemTexts& texts) {
  Json related = Json::array();
  for (const trace::Fact& fact : trace.factsOf(decision)) {
    const bool isNamed = decision.remark && fact.group == trace::remark::related;
    if (isNamed || (fact.item != ItemId::None && fact.item != decision.item))
      related.push_back({{"instruction", textOrNull(texts.of(fact.item))},
                         {"location", textOrNull(isNamed ? fact.value : texts.sourceOf(fact.item))},
                         {"role", fact.name}});
  }
  return related;
}

void printGroupAsJson(const trace::Trace& trace, const Group& group) {
  const std::string_view pass = trace.steps()[group.step].pass;
  const std::string& function = trace.unit(group.unit).name;
  if (group.decisions.empty() && group.explanation->agreement != Agreement::Agrees)
    fmt::print(stderr, "irstep-cli: note: step {}, {} on {}: {}\n", group.step, pass, function,
               describe(*group.explanation));
  for (const Decision* decision : group.decisions) {
    // A remark is LLVM's own, whatever our twin did.
    const Explanation* twin = decision->remark ? nullptr : group.explanation;
    Json object;
    object["step"] = group.step;
    object["pass"] = pass;
    object["function"] = group.unit == UnitId::Globals ? Json() : Json(function);
    object["rule"] = decision->rule;
    object["outcome"] = nameOf(decision->outcome);
    object["instruction"] = textOrNull(group.texts.of(*decision));
    object["reason"] = decision->reason;
    object["agrees"] = twin ? Json(twin->agreement == Agreement::Agrees) : Json();
    object["operand"] = decision->operand < 0 ? Json() : Json(decision->operand);
    object["ordinal"] = decision->ordinal == 0 ? Json() : Json(decision->ordinal);
    object["remark"] = decision->remark;
    object["twin"] = twin ? Json(twin->twin) : Json();
    object["facts"] = factsAsJson(trace, *decision, group.texts);
    object["location"] =
        textOrNull(decision->remark ? diff::factOf(trace, *decision, trace::remark::source)
                                    : group.texts.sourceOf(decision->item));
    object["related"] = relatedAsJson(trace, *decision, group.texts);
    printJson(object);
  }
}

void printFacts(const trace::Trace& trace, const Decision& decision, const ItemTexts& texts) {
  constexpr std::array marks{"-", "✔", "✘"};
  std::string_view group;
  for (const trace::Fact& fact : trace.factsOf(decision)) {
    if (fact.group != std::exchange(group, fact.group) && !group.empty())
      fmt::print("      {}:\n", group);
    fmt::print("      {}{} {}{}{}\n", group.empty() ? "" : "  ",
               marks.at(static_cast<std::size_t>(fact.verdict)), fact.name,
               fact.value.empty() ? "" : ": ", fact.value);
    if (group == trace::remark::related && fact.item != ItemId::None)
      fmt::print("          {}\n", texts.of(fact.item));
  }
}

void printGroup(const trace::Trace& trace, const Group& group) {
  fmt::print("Step {}, {} on {}\n", group.step, spellPass(trace, group.step),
             trace.unit(group.unit).name);
  if (group.explanation)
    fmt::print("  {}\n", describe(*group.explanation));
  for (const Decision* decision : group.decisions) {
    fmt::print("  {} {}{}{}\n", nameOf(decision->outcome), decision->rule,
               decision->remark ? "  (LLVM's remark)" : "",
               decision->ordinal == 0 ? "" : fmt::format("  (change {})", decision->ordinal));
    if (const std::string_view text = group.texts.of(*decision); !text.empty())
      fmt::print("    {}\n", text);
    fmt::print("    {}\n", decision->reason);
    printFacts(trace, *decision, group.texts);
  }
  fmt::print("\n");
}

std::map<UnitId, std::vector<const Decision*>> select(const trace::Trace& trace, StepNumber step,
                                                      const Filter& filter) {
  std::map<UnitId, std::vector<const Decision*>> byUnit;
  for (const Decision& decision : trace.decisions(step))
    if (filter.admits(decision))
      byUnit[decision.unit].push_back(&decision);
  // A twin that decided nothing can still differ, or have failed.
  const std::optional<UnitId> unit = trace.steps()[step].unit;
  if (unit && !filter.rule && !filter.outcome && filter.unit.value_or(*unit) == *unit &&
      trace.explanation(step, *unit))
    byUnit.try_emplace(*unit);
  return byUnit;
}

} // namespace

int runDecisions(const Invocation& invocation) {
  std::string path;
  std::optional<StepNumber> onlyStep;
  std::optional<std::string> function;
  std::optional<std::string> outcome;
  Filter filter;
  bool json = false;
  Parser parser(invocation);
  parser.add("trace", path, traceHelp);
  parser.add("--step", onlyStep, "Only those of this step");
  parser.add("--function", function, functionHelp);
  parser.add("--rule", filter.rule, "Only those of this rule; 'irstep-cli rules' lists them");
  parser.add("--outcome", outcome, "Only those that are applied, refused or noted");
  parser.add("--json", json, jsonHelp);
  parser.parse();

  if (outcome)
    filter.outcome = parseOutcome(*outcome);
  const trace::Trace trace = openTrace(path);
  if (onlyStep)
    requireStep(trace, *onlyStep);
  if (function)
    filter.unit = requireUnit(trace, *function);

  ItemTexts texts(trace);
  bool found = false;
  const StepNumber last = onlyStep.value_or(trace.steps().size() - 1);
  for (StepNumber step = std::max(onlyStep.value_or(1), 1U); step <= last; ++step)
    for (const auto& [unit, decisions] : select(trace, step, filter)) {
      if (!decisions.empty())
        texts.load(trace, unit, step - 1, decisions);
      (json ? printGroupAsJson
            : printGroup)(trace, {step, unit, trace.explanation(step, unit), decisions, texts});
      found = true;
    }
  if (!found && !json)
    fmt::print("{}\n", trace.decisions().empty() ? "The trace holds no decisions."
                                                 : "No decision matches.");
  return 0;
}

} // namespace irstep::cli
