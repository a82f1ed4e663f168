#include "core/check/judge/witness.h"

#include "core/check/judge/deeds.h"
#include "core/check/judge/input_text.h"

#include <fmt/format.h>

namespace irstep::check {

/// What is returned is that of `item`.
std::string outcomeOf(Observation& run, const llvm::Function& entry, unsigned item) {
  const Stop& stop = run.stop;
  const auto shown = llvm::find_if(run.deeds, [&](const Deed& deed) {
    return deed.kind == Deed::Kind::Return && deed.item == item && !deed.value.empty();
  });
  switch (stop.ending) {
  case Ending::Returned:
    if (shown != run.deeds.end())
      return "returns " + run.memory.print(shown->value, *shown->type, entry);
    if (run.value.empty())
      return "returns";
    return "returns " + run.memory.print(run.value, *entry.getReturnType(), entry);
  case Ending::Halted:
    return "calls a function that does not return";
  case Ending::Unwound:
    return "throws";
  case Ending::Undefined:
    return fmt::format("undefined behaviour: {}", stop.reason);
  case Ending::Undecided:
    return fmt::format("depends on a free choice: {}", stop.reason);
  case Ending::Unsupported:
    return fmt::format("cannot be run: {}", stop.reason);
  case Ending::OutOfFuel:
    return fmt::format("is still running after {} instructions", run.fuelUsed);
  case Ending::Diverged:
    break;
  }
  return "stops at a call that is not the original's next, or that sees other memory";
}

namespace {

constexpr std::size_t shownRounds = 8;
constexpr std::uint32_t none = History::none;

/// The entry in which a run showed the difference.
std::uint32_t culpritOf(const History& history, const Difference& difference, Side side) {
  if (difference.addresses) {
    const auto [before, after] = *difference.addresses;
    const std::uint64_t address = side == Side::Before ? before : after;
    const auto writes = llvm::reverse(history.writes);
    const auto last = llvm::find_if(
        writes, [&](const History::Write& write) { return address - write.address < write.size; });
    if (last != writes.end() && last->entry != none)
      return last->entry;
  }
  if (difference.event && *difference.event < history.events.size())
    return history.events[*difference.event];
  return history.entries.empty() ? none : history.entries.size() - 1;
}

/// Follows the operands of the result's culprit back to the first value that went wrong.
class Origins {
public:
  Origins(const History& before, const History& after) : before_(before), after_(after) {
    for (const History::Line& line : before.lines)
      if (line.named)
        namesakes_[line.name] = &line;
  }

  /// The entry of the original for the same named value in the same round.
  std::uint32_t counterpart(std::uint32_t index) const {
    const History::Entry& entry = after_.entries[index];
    const History::Line& line = after_.lines[entry.line];
    const History::Line* namesake = namesakes_.lookup(line.name);
    if (namesake == nullptr || namesake->type != line.type)
      return none;
    const std::vector<std::uint32_t>& rounds = namesake->rounds;
    // A value that runs more often now may be numbered otherwise.
    if (entry.round >= rounds.size() || before_.entries[rounds[entry.round]].round != entry.round ||
        line.count > namesake->count)
      return none;
    return rounds[entry.round];
  }

  std::uint32_t earliest(std::uint32_t culprit) const {
    std::uint32_t first = culprit;
    llvm::DenseSet<std::uint32_t> seen;
    auto pending = after_.entries[culprit].sources;
    while (!pending.empty()) {
      const std::uint32_t index = pending.pop_back_val();
      if (!seen.insert(index).second)
        continue;
      const History::Entry& entry = after_.entries[index];
      llvm::Type& type = *after_.lines[entry.line].type;
      const std::uint32_t other = counterpart(index);
      bool wrong = llvm::any_of(entry.value, [](const Lane& lane) { return lane.isPoison(); }) &&
                   !type.isVectorTy();
      if (other != none && !entry.unfinished && !before_.entries[other].unfinished &&
          !before_.entries[other].throws) {
        const Value& expected = before_.entries[other].value;
        // Addresses of allocations differ from run to run, and a token has no lanes.
        const bool moved = type.isPtrOrPtrVectorTy() && !wrong;
        wrong = !moved && !entry.value.empty() && !allows(expected, entry.value, type);
        if (!wrong && !moved)
          continue;
      }
      if (wrong)
        first = std::min(first, index);
      llvm::append_range(pending, entry.sources);
    }
    return first;
  }

private:
  const History& before_;
  const History& after_;
  llvm::StringMap<const History::Line*> namesakes_;
};

RunAccount accountOf(Observation& run, const llvm::Function& entry, unsigned item,
                     std::uint32_t marked) {
  RunAccount account{.outcome = outcomeOf(run, entry, item)};
  if (!run.history)
    return account;
  const History& history = *run.history;
  const auto print = [&](std::uint32_t index) -> std::string {
    const History::Entry& done = history.entries[index];
    const History::Line& line = history.lines[done.line];
    if (done.unfinished)
      return account.outcome;
    if (done.throws)
      return done.wentTo != none ? "throws, to " + history.labels[done.wentTo] : "throws";
    std::string value = done.value.empty() && line.kind != History::Line::Kind::Store
                            ? ""
                            : run.memory.print(done.value, *line.type, entry);
    if (line.kind == History::Line::Kind::Store)
      return fmt::format("stores {} at {}", value,
                         run.memory.print(done.target, *line.targetType, entry));
    if (line.kind == History::Line::Kind::Return)
      return value.empty() ? "returns" : "returns " + value;
    if (!value.empty())
      return value;
    return done.wentTo != none ? "goes to " + history.labels[done.wentTo] : "done";
  };
  for (const auto& [line, value] : llvm::zip(history.parameters, history.arguments))
    account.values.push_back(
        {.name = line.name, .value = run.memory.print(value, *line.type, entry)});
  for (const auto& [position, line] : llvm::enumerate(history.lines)) {
    if (line.rounds.empty())
      continue;
    LineValue& shown = account.values.emplace_back();
    shown.instruction = position;
    shown.name = line.name;
    shown.firstDifference = marked != none && history.entries[marked].line == position;
    shown.value = print(shown.firstDifference ? marked : line.rounds.back());
    shown.count = line.count;
    if (line.rounds.size() > 1)
      for (const std::uint32_t round : llvm::ArrayRef(line.rounds).take_front(shownRounds))
        shown.rounds.push_back(print(round));
  }
  return account;
}

std::string whyNothing(Trial& trial, const Verdict& verdict, const llvm::Function& entry) {
  if (!trial.original().finished()) {
    const bool undefined = trial.original().stop.ending == Ending::Undefined;
    return fmt::format("This proves nothing, since before the step {} {}.",
                       undefined ? "there is" : "it", outcomeOf(trial.original(), entry));
  }
  if (llvm::StringRef(verdict.obstacle).starts_with("undefined"))
    return "This proves nothing, since the original breaks a promise about its accesses.";
  return fmt::format("This proves nothing, because of {}.", verdict.obstacle);
}

/// What a difference needs that the input does not spell out.
std::string circumstancesOf(const Observation& original) {
  std::string text;
  for (const auto& [event, reply] : llvm::zip(original.events, original.script.replies))
    if (reply.throws && text.empty())
      text =
          fmt::format(" In this run, {} throws.",
                      event.callee != nullptr ? "@" + event.callee->name : "an unknown function");
  for (const Script::Throw& each : original.script.throws)
    text += fmt::format(" In this run, call {} of @{} throws.", each.count + 1, each.callee->name);
  if (!original.forks.empty())
    text += " The original branches on a free choice, and its other ways differ too.";
  return text;
}

} // namespace

Witness describe(Trial& trial, const Symbol& entry, const Symbol& function, const Input& input,
                 std::uint64_t fuel, const Verdict& verdict) {
  const std::optional<Difference> difference =
      trial.retrace(entry, input, fuel, verdict, &function);
  const std::optional<History>& before = trial.original().history;
  const std::optional<History>& after = trial.result().history;

  const llvm::Function& called = *entry.before->function;
  Witness witness{.entry = entry.name,
                  .inputs = printInput(trial.world(), called),
                  .relation = verdict.relation,
                  .kind = verdict.kind,
                  .doubt = reasonOf(verdict.doubt)};
  witness.input = joinInput(witness.inputs);
  std::uint32_t markedBefore = none;
  std::uint32_t markedAfter = none;
  if (verdict.relation == Relation::Refines) {
    witness.summary = "The code after the step does what the code before it allows.";
  } else if (verdict.relation == Relation::ProvesNothing) {
    witness.summary = whyNothing(trial, verdict, called);
  } else if (difference) {
    witness.summary = difference->describe() + circumstancesOf(trial.original());
    markedBefore = before ? culpritOf(*before, *difference, Side::Before) : none;
    markedAfter = after ? culpritOf(*after, *difference, Side::After) : none;
  }
  const Launch& launch = trial.world().launch(called);
  const unsigned item = difference && difference->item ? *difference->item : launch.firstItem();
  if (before && after && launch.count() > 1)
    witness.summary += fmt::format(" The values shown are those of {}.", nameOfItem(called, item));
  if (before && markedAfter != none) {
    const Origins origins(*before, *after);
    markedAfter = origins.earliest(markedAfter);
    if (const std::uint32_t counterpart = origins.counterpart(markedAfter); counterpart != none)
      markedBefore = counterpart;
  }
  witness.before = accountOf(trial.original(), called, item, markedBefore);
  witness.after = accountOf(trial.result(), called, item, markedAfter);
  return witness;
}

} // namespace irstep::check
