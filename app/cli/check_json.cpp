#include "app/cli/check_output.h"

namespace irstep::cli {
namespace {

Json nameOf(const trace::Trace& trace, std::optional<trace::UnitId> unit) {
  return unit ? Json(trace.unit(*unit).name) : Json();
}

Json toJson(const check::RunAccount& run, const trace::Snapshot& function) {
  Json values = Json::array();
  const auto lines = hunt::linesOf(run, function);
  for (const check::LineValue& value : run.values)
    values.push_back({{"line", lineNumber(lines[values.size()])},
                      {"name", value.name},
                      {"value", value.value},
                      {"count", value.count},
                      {"rounds", value.rounds},
                      {"first_difference", value.firstDifference}});
  return {{"outcome", run.outcome}, {"values", values}};
}

Json witnessOf(const trace::Trace& trace, const hunt::Report& report) {
  if (!report.witness)
    return {};
  const check::Witness& witness = *report.witness;
  const auto functionAt = [&](trace::StepNumber step) {
    return report.unit ? trace.snapshot(*report.unit, step) : trace::Snapshot();
  };
  Json inputs = Json::array();
  for (const check::InputValue& input : witness.inputs)
    inputs.push_back({{"name", input.name}, {"value", input.value}});
  constexpr std::array relations{"refines", "differs", "proves-nothing"};
  return {{"entry", witness.entry},
          {"input", witness.input},
          {"inputs", inputs},
          {"relation", relations.at(std::size_t(witness.relation))},
          {"kind", witness.kind},
          {"summary", witness.summary},
          {"before", toJson(witness.before, functionAt(*report.step - 1))},
          {"after", toJson(witness.after, functionAt(*report.step))}};
}

} // namespace

Json toJson(const trace::Trace& trace, const hunt::Row& row) {
  return {{"step", row.step},
          {"pass", trace.steps()[row.step].pass},
          {"function", nameOf(trace, row.unit)},
          {"status", hunt::nameOf(row.status)},
          {"inputs", row.inputs},
          {"obstacle", row.obstacle}};
}

Json toJson(const trace::Trace& trace, const hunt::Report& report) {
  Json obstacles = Json::array();
  for (const hunt::Obstacle& obstacle : report.obstacles)
    obstacles.push_back({{"reason", obstacle.reason}, {"steps", obstacle.steps}});
  Json result{{"verdict", hunt::nameOf(report.verdict)},
              {"step", report.step ? Json(*report.step) : Json()},
              {"pass", report.step ? Json(trace.steps()[*report.step].pass) : Json()},
              {"function", nameOf(trace, report.unit)},
              {"checked", report.checked},
              {"unchecked", report.unchecked},
              {"partly_checked", report.partlyChecked},
              {"inputs", report.inputs},
              {"summary", report.summary},
              {"message", report.message},
              {"notes", report.notes},
              {"stopped", report.stopped},
              {"obstacles", obstacles},
              {"witness", witnessOf(trace, report)}};
  if (report.alive)
    result["alive"] = {{"verdict", report.alive->verdict}, {"text", report.alive->text}};
  return result;
}

} // namespace irstep::cli
