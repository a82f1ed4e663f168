#include "app/cli/commands.h"
#include "app/cli/lookup.h"
#include "app/cli/output.h"
#include "app/cli/parser.h"
#include "core/trace/edits.h"

#include <algorithm>

namespace irstep::cli {
namespace {

using trace::StepNumber;
using trace::UnitId;

struct Entry {
  StepNumber step = 0;
  std::optional<UnitId> unit;
  bool changed = false;
};

std::vector<Entry> entriesOf(const trace::Trace& trace) {
  std::vector<Entry> entries;
  for (StepNumber step = 0; step < trace.steps().size(); ++step) {
    for (const UnitId unit : trace.changedUnits(step))
      entries.push_back({step, unit, true});
    if (trace.changedUnits(step).empty())
      entries.push_back({step, trace.steps()[step].unit, step == 0});
  }
  return entries;
}

std::vector<Entry> entriesOf(const trace::Trace& trace, UnitId unit) {
  std::vector<Entry> entries;
  for (const StepNumber step : trace.stepsOf(unit)) {
    const bool changed = std::ranges::count(trace.changedUnits(step), unit) != 0;
    const bool isWholeModule = trace.steps()[step].scope == trace::Scope::Module;
    entries.push_back(
        {step, changed || !isWholeModule ? std::optional(unit) : std::nullopt, changed});
  }
  return entries;
}

void printStepAsJson(const trace::Trace& trace, const Entry& entry) {
  const trace::Step& step = trace.steps()[entry.step];
  const bool isGlobals = entry.unit == UnitId::Globals;
  const trace::Revision* revision =
      entry.unit ? trace.revisionAt(*entry.unit, entry.step) : nullptr;
  Json object;
  object["step"] = entry.step;
  object["pass"] = step.pass;
  object["function"] = entry.unit && !isGlobals ? Json(trace.unit(*entry.unit).name) : Json();
  object["changed"] = entry.changed;
  object["globals"] = isGlobals;
  object["language"] = revision && revision->exists ? Json(nameOf(revision->language)) : Json();
  object["deleted"] = revision && !revision->exists && revision->step == entry.step;
  object["parameters"] = step.parameters;
  object["detail"] = step.detail;
  object["doubt"] = step.doubt;
  object["scope"] = nameOf(step.scope);
  object["microseconds"] = step.microseconds;
  object["inserted"] = step.inserted;
  object["skipped"] = step.skipped;
  object["edited"] = trace::isEdit(step);
  object["failure"] = nullptr;
  if (const auto& failure = trace.failure(); failure && step.failed)
    object["failure"] = {{"kind", nameOf(failure->kind)},
                         {"summary", failure->summary},
                         {"message", failure->message}};
  printJson(object);
}

std::string_view outcomeOf(const trace::Trace& trace, const Entry& entry) {
  if (trace.steps()[entry.step].failed)
    return "FAILED";
  if (trace.steps()[entry.step].skipped)
    return "skipped";
  if (entry.step == 0 || !entry.changed || !entry.unit)
    return "";
  const trace::Revision* before = trace.revisionAt(*entry.unit, entry.step - 1);
  if (!before || !before->exists)
    return "created";
  return trace.revisionAt(*entry.unit, entry.step)->exists ? "changed" : "deleted";
}

void printStep(const trace::Trace& trace, const Entry& entry) {
  const trace::Step& step = trace.steps()[entry.step];
  std::string line = fmt::format("{:>6}  {:<7}  {:<32}  {}", entry.step, outcomeOf(trace, entry),
                                 step.pass, entry.unit ? trace.unit(*entry.unit).name : "");
  if (step.scope == trace::Scope::Loop && !step.detail.empty())
    line += fmt::format("  (loop {})", step.detail);
  else if (trace.command().origin == trace::Origin::Log &&
           step.doubt.find(step.detail) == std::string_view::npos)
    line += fmt::format("  ({})", step.detail);
  if (!step.doubt.empty())
    line += fmt::format("  ({})", step.doubt);
  if (step.inserted)
    line += "  (inserted)";
  fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  if (const auto& failure = trace.failure(); failure && step.failed)
    fmt::print("\n{}\n{}{}", failure->summary, failure->message,
               failure->message.empty() || failure->message.ends_with('\n') ? "" : "\n");
}

} // namespace

int runSteps(const Invocation& invocation) {
  std::string path;
  std::optional<std::string> function;
  bool onlyChanged = false;
  bool json = false;
  Parser parser(invocation);
  parser.add("trace", path, traceHelp);
  parser.add("--function", function, functionHelp);
  parser.add("--changed", onlyChanged, "Only the steps that changed something");
  parser.add("--json", json, jsonHelp);
  parser.parse();

  const trace::Trace trace = openTrace(path);
  for (const Entry& entry :
       function ? entriesOf(trace, requireUnit(trace, *function)) : entriesOf(trace))
    if (entry.changed || !onlyChanged)
      (json ? printStepAsJson : printStep)(trace, entry);
  if (!trace.ending())
    fmt::print(stderr, "irstep-cli: note: the recording is still running, or was cut short\n");
  else if (onlyChanged && trace.failure())
    fmt::print(stderr, "irstep-cli: note: step {} failed: {}\n", trace.steps().size() - 1,
               trace.failure()->summary);
  return 0;
}

} // namespace irstep::cli
