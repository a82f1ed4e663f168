#include "ui/features/decisions/later_folds.h"

#include "ui/session/decisions/instructions.h"

namespace irstep::ui {
namespace {

struct MachineState {
  explicit MachineState(trace::Snapshot made) : snapshot(std::move(made)) {}

  /// How many of an instruction's registers hold the constant.
  [[nodiscard]] std::ptrdiff_t readsOf(std::uint32_t item, std::string_view constant) const {
    return std::ranges::count(code[item].reads, constant,
                              [&](std::string_view read) { return code.constantIn(read); });
  }

  trace::Snapshot snapshot;
  Instructions code{snapshot};
};

struct Refusal {
  std::uint32_t decision = 0;
  /// In the state that was read last.
  std::uint32_t item = 0;
  std::string constant;
};

std::vector<Refusal> refusedConstants(const StepDecisions& decisions, const MachineState& after) {
  std::vector<Refusal> refusals;
  for (std::uint32_t index = 0; index < decisions.size(); ++index) {
    const auto use = after.code.find(decisions.itemOf(index));
    if (!use || decisions.at(index).outcome != trace::Outcome::Refused)
      continue;
    for (const trace::Fact& fact : decisions.factsOf(index))
      if (const auto move = fact.name == "Definition" ? after.code.find(fact.item) : std::nullopt)
        if (const std::string_view constant = after.code.constantIn(after.code[*move].result);
            !constant.empty() && after.readsOf(*use, constant) != 0)
          refusals.push_back({index, *use, std::string(constant)});
  }
  return refusals;
}

/// A pass that changes an encoding builds a new instruction, which defines the same register.
std::unordered_map<std::string_view, std::optional<std::uint32_t>>
newDefinitions(const MachineState& before, const MachineState& after) {
  std::unordered_map<std::string_view, std::optional<std::uint32_t>> made;
  for (std::uint32_t item = 0; item < after.snapshot.items.size(); ++item)
    if (const Instructions::Parts& parts = after.code[item];
        !parts.result.empty() && !before.code.find(after.snapshot.items[item].id))
      if (const auto [entry, isNew] = made.emplace(parts.result, item); !isNew)
        entry->second.reset();
  return made;
}

} // namespace

LaterFolds findLaterFolds(const trace::Trace& trace, const StepDecisions& decisions,
                          const std::stop_token& stop) {
  const auto [unit, step] = decisions.position();
  auto before = std::make_unique<MachineState>(trace.snapshot(unit, step));
  std::vector<Refusal> open = refusedConstants(decisions, *before);
  LaterFolds folds;
  for (const trace::Revision& revision : trace.unit(unit).revisions) {
    if (revision.step <= step)
      continue;
    if (open.empty() || stop.stop_requested() || revision.language != trace::Language::Mir)
      break;
    auto after = std::make_unique<MachineState>(trace.snapshot(unit, revision.step));
    auto made = newDefinitions(*before, *after);
    std::vector<Refusal> stillOpen;
    for (const auto& [decision, was, constant] : open) {
      const Instructions::Parts& old = before->code[was];
      const auto kept = after->code.find(before->snapshot.items[was].id);
      // What is left of a rebuilt instruction may stay, and define another register.
      const auto item = kept && after->code[*kept].result == old.result ? kept
                        : made[old.result]                              ? made[old.result]
                                                                        : kept;
      if (!item)
        continue;
      const Instructions::Parts& now = after->code[*item];
      const std::ptrdiff_t reads = after->readsOf(*item, constant);
      if (reads < before->readsOf(was, constant) && now.reads.size() < old.reads.size() &&
          std::ranges::count(now.numbers, constant) > std::ranges::count(old.numbers, constant))
        folds[decision] = {revision.step, std::string(trace.steps()[revision.step].pass),
                           after->snapshot.items[*item].firstLine};
      else if (reads != 0)
        stillOpen.push_back({decision, *item, constant});
    }
    open = std::move(stillOpen);
    before = std::move(after);
  }
  return folds;
}

} // namespace irstep::ui
