#include "core/check/search/witness.h"

#include "core/check/search/input_text.h"

#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/IR/ValueSymbolTable.h>

#include <fmt/format.h>

namespace irstep::check {
namespace {

constexpr std::size_t shownRounds = 8;
constexpr std::uint32_t none = History::none;

std::string outcomeOf(Machine& machine, const llvm::Function& entry) {
  const Stop& stop = machine.stop();
  switch (stop.ending) {
  case Ending::Returned:
    if (machine.result().empty())
      return "returns";
    return "returns " + printIn(machine, machine.result(), *entry.getReturnType(), entry);
  case Ending::Halted:
    return "calls a function that does not return";
  case Ending::Undefined:
    return fmt::format("undefined behaviour: {}", stop.reason);
  case Ending::Undecided:
    return fmt::format("depends on a free choice: {}", stop.reason);
  case Ending::Unsupported:
    return fmt::format("cannot be run: {}", stop.reason);
  case Ending::OutOfFuel:
    return fmt::format("is still running after {} instructions", machine.fuelUsed());
  case Ending::Diverged:
    break;
  }
  return "stops at a call that is not the original's next, or that sees other memory";
}

/// The entry in which a run showed the difference.
std::uint32_t culpritOf(const History& history, const Difference& difference, Side side) {
  if (difference.addresses) {
    const auto [before, after] = *difference.addresses;
    if (const std::uint32_t writer = history.writerOf(side == Side::Before ? before : after);
        writer != none)
      return writer;
  }
  if (difference.event && *difference.event < history.events.size())
    return history.events[*difference.event];
  return history.entries.empty() ? none : history.entries.size() - 1;
}

/// Follows the operands of the result's culprit back to the first value that went wrong.
class Origins {
public:
  Origins(const History& before, const History& after) : before_(before), after_(after) {}

  /// The entry of the original for the same named value in the same round.
  std::uint32_t counterpart(std::uint32_t index) const {
    const History::Entry& entry = after_.entries[index];
    const llvm::Instruction& instruction = *entry.step->instruction;
    const llvm::ValueSymbolTable* names = before_.code.function.getValueSymbolTable();
    const llvm::Value* namesake = names != nullptr ? names->lookup(instruction.getName()) : nullptr;
    const Step* step = namesake != nullptr ? before_.code.stepOf(*namesake) : nullptr;
    if (step == nullptr || namesake->getType() != instruction.getType())
      return none;
    const std::vector<std::uint32_t>& rounds = before_.rounds[before_.positionOf(*step)];
    // A value that runs more often now may be numbered otherwise.
    if (entry.round >= rounds.size() || before_.entries[rounds[entry.round]].round != entry.round ||
        after_.counts[after_.positionOf(*entry.step)] > before_.counts[before_.positionOf(*step)])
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
      llvm::Type& type = *entry.step->instruction->getType();
      const std::uint32_t other = counterpart(index);
      bool wrong = llvm::any_of(entry.value, [](const Lane& lane) { return lane.isPoison(); }) &&
                   !type.isVectorTy();
      if (other != none && !entry.unfinished && !before_.entries[other].unfinished) {
        const Value& expected = before_.entries[other].value;
        // Addresses of allocations differ from run to run.
        const bool moved = type.isPtrOrPtrVectorTy() && !wrong;
        wrong = !moved && !allows(expected, entry.value, type);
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
};

std::vector<LineValue> linesOf(const History& history, Machine& machine,
                               const llvm::Function& entry, std::uint32_t marked) {
  const llvm::Function& function = history.code.function;
  llvm::ModuleSlotTracker slots(function.getParent(), false);
  slots.incorporateFunction(function);
  const auto name = [&](const llvm::Value& value) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    value.printAsOperand(stream, false, slots);
    return text;
  };
  const auto print = [&](std::uint32_t index) -> std::string {
    const History::Entry& done = history.entries[index];
    const llvm::Instruction& instruction = *done.step->instruction;
    if (done.unfinished)
      return outcomeOf(machine, entry);
    const auto value = [&](const Value& shown, const llvm::Value& typed) {
      return printIn(machine, shown, *typed.getType(), entry);
    };
    if (done.step->op == Op::Store)
      return fmt::format("stores {} at {}", value(done.value, *instruction.getOperand(0)),
                         value(done.target, *instruction.getOperand(1)));
    if (done.step->op == Op::Return)
      return done.value.empty() ? "returns"
                                : "returns " + value(done.value, *instruction.getOperand(0));
    if (!done.value.empty())
      return value(done.value, instruction);
    return done.wentTo != nullptr ? "goes to " + name(*done.wentTo) : "done";
  };

  std::vector<LineValue> lines;
  for (const auto& [argument, value] : llvm::zip(function.args(), history.arguments))
    lines.push_back(
        {.name = name(argument), .value = printIn(machine, value, *argument.getType(), entry)});
  for (std::uint32_t position = 0; position < history.rounds.size(); ++position) {
    const std::vector<std::uint32_t>& rounds = history.rounds[position];
    if (rounds.empty())
      continue;
    const llvm::Instruction& instruction = *history.code.steps[position].instruction;
    LineValue& line = lines.emplace_back();
    line.instruction = position;
    line.name = instruction.getType()->isVoidTy() ? "" : name(instruction);
    line.firstDifference =
        marked != none && history.entries[marked].step->instruction == &instruction;
    line.value = print(line.firstDifference ? marked : rounds.back());
    line.count = history.counts[position];
    if (rounds.size() > 1)
      for (const std::uint32_t round : llvm::ArrayRef(rounds).take_front(shownRounds))
        line.rounds.push_back(print(round));
  }
  return lines;
}

std::string whyNothing(Trial& trial, const Verdict& verdict, const llvm::Function& entry) {
  if (!trial.original().finished()) {
    const bool undefined = trial.original().stop().ending == Ending::Undefined;
    return fmt::format("This proves nothing, since before the step {} {}.",
                       undefined ? "there is" : "it", outcomeOf(trial.original(), entry));
  }
  if (llvm::StringRef(verdict.obstacle).starts_with("undefined"))
    return "This proves nothing, since the original breaks a promise about its accesses.";
  return fmt::format("This proves nothing, because of {}.", verdict.obstacle);
}

} // namespace

Witness describe(Trial& trial, const Symbol& entry, const Symbol& function, const Input& input,
                 std::uint64_t fuel, const Verdict& verdict) {
  const auto historyOn = [&](Side side) -> std::unique_ptr<History> {
    Definition* definition = function.on(side);
    if (definition == nullptr || !definition->hasBody())
      return nullptr;
    return std::make_unique<History>(trial.program().codeOf(*definition));
  };
  const std::unique_ptr<History> before = historyOn(Side::Before);
  const std::unique_ptr<History> after = historyOn(Side::After);
  const std::optional<Difference> difference =
      trial.retrace(entry, input, fuel, verdict, before.get(), after.get());

  const llvm::Function& called = *entry.before->function;
  Witness witness{.entry = entry.name,
                  .inputs = printInput(trial.world(), called),
                  .relation = verdict.relation,
                  .kind = verdict.kind};
  witness.input = joinInput(witness.inputs);
  std::uint32_t markedBefore = none;
  std::uint32_t markedAfter = none;
  if (verdict.relation == Relation::Refines) {
    witness.summary = "The code after the step does what the code before it allows.";
  } else if (verdict.relation == Relation::ProvesNothing) {
    witness.summary = whyNothing(trial, verdict, called);
  } else if (difference) {
    witness.summary = difference->describe();
    markedBefore = before ? culpritOf(*before, *difference, Side::Before) : none;
    markedAfter = after ? culpritOf(*after, *difference, Side::After) : none;
  }
  if (before && markedAfter != none) {
    const Origins origins(*before, *after);
    markedAfter = origins.earliest(markedAfter);
    if (const std::uint32_t counterpart = origins.counterpart(markedAfter); counterpart != none)
      markedBefore = counterpart;
  }
  witness.before.outcome = outcomeOf(trial.original(), called);
  witness.after.outcome = outcomeOf(trial.result(), called);
  if (before)
    witness.before.values = linesOf(*before, trial.original(), called, markedBefore);
  if (after)
    witness.after.values = linesOf(*after, trial.result(), called, markedAfter);
  return witness;
}

} // namespace irstep::check
