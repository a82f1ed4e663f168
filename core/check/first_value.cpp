#include "core/check/first_value.h"

#include <llvm/IR/InstIterator.h>

#include <set>

namespace irstep::check {
namespace {

using native::Sighting;

constexpr std::uint64_t inputsTried = 24;

/// The values of one run of the IR, against what the marks of the object code saw on that input.
class Match {
public:
  Match(const History& history, llvm::ArrayRef<Sighting> sightings, MarkOrigins origins)
      : history_(history), ofLine_(history.lines.size()) {
    for (const Sighting& each : sightings)
      for (const std::uint32_t line : origins[each.mark])
        if (line < ofLine_.size())
          ofLine_[line].push_back(&each);
  }

  /// Each mark of an instruction that came from the entry's, and whether it gave the entry's value,
  /// or a part of its own size.
  std::map<std::uint32_t, bool> marksOf(const History::Entry& entry) const {
    const llvm::APInt bits = bitsOf(entry);
    std::map<std::uint32_t, bool> marks;
    for (const Sighting* each : ofLine_[entry.line]) {
      const unsigned width = std::min(bits.getBitWidth(), each->bits.getBitWidth());
      marks[each->mark] |= each->bits.trunc(width) == bits.trunc(width);
    }
    return marks;
  }

  /// Whether one register can be expected to hold all of it, just as the IR has it.
  bool isComparable(const History::Entry& entry) const {
    const llvm::Type& type = *history_.lines[entry.line].type;
    return history_.lines[entry.line].kind == History::Line::Kind::Plain && !entry.value.empty() &&
           !type.isAggregateType() && entry.value.front().width() % 8 == 0 &&
           (!type.isVectorTy() || bitsOf(entry).getBitWidth() >= 64) &&
           llvm::all_of(entry.value,
                        [](const Lane& lane) { return lane.isExact() && lane.provenance == 0; });
  }

  /// What the last instruction for the entry's line gave that is no value of that line.
  const Sighting* wrongOne(const History::Entry& entry, MarkOrigins origins) const {
    const unsigned width = bitsOf(entry).getBitWidth();
    const Sighting* last = nullptr;
    for (const Sighting* each : ofLine_[entry.line])
      if (origins[each->mark].back() == entry.line && each->bits.getBitWidth() >= width)
        last = each;
    for (const Sighting* each : ofLine_[entry.line])
      if (last != nullptr && each->mark == last->mark &&
          llvm::none_of(history_.lines[entry.line].rounds, [&](std::uint32_t round) {
            return llvm::APInt::isSameValue(bitsOf(history_.entries[round]),
                                            each->bits.trunc(width));
          }))
        return each;
    return nullptr;
  }

private:
  static llvm::APInt bitsOf(const History::Entry& entry) {
    llvm::APInt bits = llvm::APInt::getZeroWidth();
    for (const Lane& lane : entry.value)
      bits = lane.bits.concat(bits);
    return bits;
  }

  const History& history_;
  std::vector<std::vector<const Sighting*>> ofLine_;
};

/// What other inputs tell of how the code holds the value of one line.
struct Habit {
  /// It gives it on no input, and mostly to no harm.
  bool isHidden() const { return hits.empty() && harmless > 0; }
  /// Of the marks that ran, only those count that most often give it. Others do by chance.
  bool isGivenBy(const std::map<std::uint32_t, bool>& marks) const {
    std::pair<unsigned, bool> best;
    for (const auto& [mark, gives] : marks)
      best = std::max(best, {hits.lookup(mark), gives});
    return best.second;
  }

  llvm::DenseMap<std::uint32_t, unsigned> hits;
  /// The inputs on which the code is right, less the others.
  int harmless = 0;
};

std::map<std::uint32_t, Habit> habitsOf(Trial& trial, const native::Processor& processor,
                                        const Symbol& function, std::uint64_t fuel,
                                        MarkOrigins origins) {
  std::map<std::uint32_t, Habit> habits;
  for (Input input; input.seed < inputsTried; ++input.seed) {
    const Verdict verdict = trial.judge(function, input, fuel / inputsTried);
    if (verdict.relation == Relation::ProvesNothing)
      continue;
    trial.retrace(function, input, fuel, verdict, &function);
    const History& history = *trial.original().history;
    const Match match(history, processor.sightings, origins);
    for (const History::Entry& entry : history.entries) {
      if (entry.round != 0 || !match.isComparable(entry))
        continue;
      habits[entry.line].harmless += verdict.relation == Relation::Refines ? 1 : -1;
      for (const auto& [mark, gives] : match.marksOf(entry))
        if (gives)
          ++habits[entry.line].hits[mark];
    }
  }
  return habits;
}

} // namespace

void findFirstValue(Trial& trial, const native::Processor& processor, const Symbol& function,
                    const Input& input, std::uint64_t fuel, MarkOrigins origins, Witness& witness) {
  if (!llvm::is_contained({"return-value", "memory", "call"}, witness.kind))
    return;
  std::map<std::uint32_t, Habit> habits = habitsOf(trial, processor, function, fuel, origins);
  trial.retrace(function, input, fuel, trial.judge(function, input, fuel), &function);
  const History& history = *trial.original().history;
  const Match match(history, processor.sightings, origins);

  std::vector<std::uint32_t> pending;
  const auto code =
      llvm::to_vector(llvm::make_pointer_range(llvm::instructions(*function.before->function)));
  for (const LineValue& value : witness.before.values) {
    if (!value.instruction)
      continue;
    const llvm::Instruction* instruction = code[*value.instruction];
    if (witness.kind == "call"
            ? llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction)
            : value.firstDifference)
      for (const std::uint32_t round : history.lines[*value.instruction].rounds)
        llvm::append_range(pending, history.entries[round].sources);
  }
  std::set<std::uint32_t> missing;
  for (llvm::DenseSet<std::uint32_t> seen; !pending.empty();) {
    const std::uint32_t index = pending.back();
    pending.pop_back();
    const History::Entry& entry = history.entries[index];
    const bool counts = match.isComparable(entry) && !habits[entry.line].isHidden();
    if (!seen.insert(index).second ||
        (counts && habits[entry.line].isGivenBy(match.marksOf(entry))))
      continue;
    if (counts)
      missing.insert(index);
    llvm::append_range(pending, entry.sources);
  }
  for (const std::uint32_t index : missing) {
    const History::Entry& entry = history.entries[index];
    const Sighting* wrong = match.wrongOne(entry, origins);
    // The instructions of a phi lie on all its edges.
    if (wrong == nullptr || llvm::isa<llvm::PHINode>(code[entry.line]))
      continue;
    const auto print = [&](const Value& value) {
      return trial.original().memory.print(value, *history.lines[entry.line].type,
                                           *function.before->function);
    };
    Value given;
    for (const Lane& lane : entry.value)
      given.emplace_back(wrong->bits.extractBits(lane.width(), given.size() * lane.width()));
    for (LineValue& value : witness.before.values) {
      value.firstDifference = value.instruction == entry.line;
      value.value = value.firstDifference ? print(entry.value) : value.value;
    }
    witness.after.values = {
        {.instruction = wrong->mark, .value = print(given), .firstDifference = true}};
    return;
  }
}

} // namespace irstep::check
