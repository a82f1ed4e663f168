#include "core/record/query/pressure.h"

#include "core/record/query/liveness.h"
#include "core/record/recorder.h"

#include <fmt/format.h>

namespace irstep::record {
namespace {

/// The facts of a row, by position.
enum PressureColumn : std::uint8_t { Step, File, Live, Used, Item };

} // namespace

std::vector<decision::Facts> measurePressure(Recorder& recorder, llvm::Function& function) {
  const MachineTracker* tracker = recorder.machineTrackerOf(function);
  const llvm::MachineFunction* code = tracker ? recorder.machineCodeOf(function) : nullptr;
  if (!code)
    return {};
  std::vector<decision::Facts> rows;
  // The instruction may be gone when the note is written, so its identity goes as a number.
  for (const Peak& peak : findPeaks(*code))
    rows.push_back(
        {{"step", std::to_string(recorder.lastStep())},
         {"class", peak.name},
         {"live", std::to_string(peak.live)},
         {"used", peak.used ? std::to_string(*peak.used) : ""},
         {"item", std::to_string(fmt::underlying(tracker->identityOf(peak.instruction)))}});
  return rows;
}

std::vector<Pressure> readPressure(const Answer& answer, const trace::Trace& trace,
                                   trace::UnitId unit) {
  std::vector<Pressure> rows;
  trace::Snapshot state;
  for (const trace::Decision& note : answer.rows()) {
    const std::vector<trace::Fact> facts = answer.replay.factsOf(note);
    const auto number = [&](PressureColumn column) {
      return unsigned(std::stoul(std::string(facts.at(column).value)));
    };
    Pressure row{number(Step), std::string(facts.at(File).value), number(Live)};
    if (!facts.at(Used).value.empty())
      row.used = number(Used);
    if (rows.empty() || rows.back().step != row.step) {
      state = answer.replay.snapshot(unit, row.step);
      if (state.text() != trace.snapshot(unit, row.step).text())
        throw std::runtime_error(fmt::format("the replay did not give '{}' as it is after step {}",
                                             trace.unit(unit).name, row.step));
    }
    const auto item = std::ranges::find(state.items, trace::ItemId(number(Item)), &trace::Item::id);
    if (item != state.items.end() && item->id != trace::ItemId::None) {
      row.line = item->firstLine;
      row.instruction = llvm::StringRef(state.lines[item->firstLine].text).trim();
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

} // namespace irstep::record
