#include "core/check/judge/search.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>

namespace irstep::check {
namespace {

constexpr std::uint64_t shortFuel = 5000;
constexpr std::size_t mostKeptDraws = 256;
constexpr std::size_t mostKeptInputs = 64;
/// A fault seldom shows on each input that runs it.
constexpr std::uint32_t enoughRuns = 8;
/// In budgets.
constexpr std::uint64_t longestSearch = 8;

/// Quick, and good enough for digests that only steer.
std::uint64_t blend(std::uint64_t digest, std::uint64_t word) {
  return (digest ^ (digest >> 29) ^ word) * 0x9e37'79b9'7f4a'7c15 + 1;
}

/// Looks through `depth` levels of operands.
std::uint64_t outlineOf(const llvm::Value& value, unsigned depth) {
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&value))
    return blend(1, argument->getArgNo());
  if (llvm::isa<llvm::Constant>(value))
    return blend(0, reinterpret_cast<std::uintptr_t>(&value));
  std::uint64_t hash =
      blend(blend(0, value.getValueID()), reinterpret_cast<std::uintptr_t>(value.getType()));
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  // A large phi would be hashed anew for each of its users.
  if (instruction != nullptr && (depth > 1 || (depth == 1 && instruction->getNumOperands() <= 4)))
    for (const llvm::Value* operand : instruction->operand_values())
      hash = blend(hash, outlineOf(*operand, depth - 1));
  return hash;
}

/// Equal for blocks that do the same to operands that look alike. It only steers the search, and is
/// only compared within one process.
std::uint64_t outlineOf(const llvm::BasicBlock& block) {
  std::uint64_t hash = 0;
  for (const llvm::Instruction& instruction : block) {
    hash = blend(blend(hash, outlineOf(instruction, 2)), instruction.getRawSubclassOptionalData());
    if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction))
      hash = blend(hash, compare->getPredicate());
  }
  return hash;
}

} // namespace

Search::Search(Trial& trial, const Symbol& entry, const Symbol& focus, std::uint64_t seed,
               std::uint64_t number)
    : trial_(trial), entry_(entry), focus_(focus), number_(number),
      mutator_(*entry.before, mix(seed, entry.key)) {
  findChanges();
  if (&focus != &entry)
    for (const llvm::BasicBlock& block : *entry.before->function)
      mutator_.learnFrom(block);
}

void Search::findChanges() {
  std::vector<std::pair<const llvm::BasicBlock*, std::size_t>> blocks;
  std::unordered_map<std::size_t, int> balance;
  for (const Side side : {Side::Before, Side::After}) {
    const Definition* definition = focus_.on(side);
    if (definition == nullptr || !definition->hasBody())
      continue;
    mutator_.learnFrom(definition->function->getAttributes());
    for (const llvm::BasicBlock& block : *definition->function) {
      blocks.emplace_back(&block, outlineOf(block));
      balance[blocks.back().second] += side == Side::Before ? 1 : -1;
    }
  }
  std::vector<const llvm::BasicBlock*> leading;
  for (const auto& [block, outline] : blocks) {
    mutator_.learnFrom(*block);
    Spot& spot = spots_[block];
    if (balance[outline] == 0)
      continue;
    mutator_.learnFrom(*block);
    // No edge leads to the entry block, so no probe tells of it.
    if (block->isEntryBlock())
      continue;
    spot.changed = true;
    ++neglected_;
    leading.push_back(block);
  }
  while (!leading.empty()) {
    const llvm::BasicBlock* block = leading.back();
    leading.pop_back();
    if (!std::exchange(spots_[block].leadsToChange, true))
      llvm::append_range(leading, llvm::predecessors(block));
  }
}

Search::Spot* Search::spotOf(const llvm::BasicBlock* block) {
  const auto found = block != nullptr ? spots_.find(block) : spots_.end();
  return found != spots_.end() ? &found->second : nullptr;
}

void Search::consider(const Input& input, bool compared, std::uint64_t cost) {
  // A run that proves nothing may still lead somewhere, but must not hide one that does.
  const unsigned shift = compared ? 0 : 16;
  // The first that is compared may take no edge that a run which was cut short did not.
  bool isNew =
      entries_.empty() || (compared && llvm::none_of(entries_, std::mem_fn(&Entry::compared)));
  // Until a run ends well, one that reads more has got further, even with no branch to show it.
  if (const std::size_t draws = trial_.world().draws().size(); compared_ == 0)
    isNew |= draws > std::exchange(mostDraws_, std::max(mostDraws_, draws));
  const std::uint64_t run = trial_.coverage().run;
  for (Probe* probe : trial_.coverage().touched) {
    if (std::exchange(probe->search, number_) != number_)
      probe->seen = 0;
    const unsigned magnitude = probe->hits < 4 ? probe->hits - 1 : llvm::Log2_32(probe->hits) + 1;
    const std::uint32_t bit = 1U << (compared ? std::min(magnitude, 15U) : 0);
    isNew |= (probe->seen & (bit | bit << shift)) == 0;
    probe->seen |= bit << shift;
    Spot* spot = spotOf(probe->block);
    if (spot == nullptr || std::exchange(spot->lastRun, run) == run)
      continue;
    ++spot->attention;
    spot->comparedRuns += compared ? 1 : 0;
    if (spot->changed && compared && spot->comparedRuns == enoughRuns)
      --neglected_;
    // A far cheaper way to a block lets more of its neighbours be tried.
    isNew |= compared && spot->entry && cost * 2 < entries_[*spot->entry].cost;
  }
  // Code with no branches gives nothing to go by, so now and then any input is kept.
  if (isNew || (compared && entries_.size() < 48 && mutator_.random() % 64 == 0))
    keep(input, compared, cost);
}

void Search::keep(const Input& input, bool compared, std::uint64_t cost) {
  Entry& entry = entries_.emplace_back(
      Entry{.sample = {.input = input, .ending = trial_.original().stop.ending},
            .compared = compared,
            .cost = cost});
  for (const Probe* probe : trial_.coverage().touched) {
    entry.probes.push_back(probe);
    Spot* spot = spotOf(probe->block);
    if (spot == nullptr)
      continue;
    entry.reach += spot->changed ? 1 : 0;
    const Entry* old = spot->entry ? &entries_[*spot->entry] : nullptr;
    if (old == nullptr || (compared && !old->compared)) {
      targetsAreStale_ = true;
      if (spot->leadsToChange)
        lastProgress_ = trial_.spent();
    }
    if (old == nullptr || std::tuple(compared, old->cost) > std::tuple(old->compared, cost))
      spot->entry = entries_.size() - 1;
  }
  const llvm::ArrayRef<Draw> draws = trial_.world().draws();
  entry.sample.draws = draws.take_front(mostKeptDraws / 2).vec();
  if (draws.size() > mostKeptDraws / 2)
    llvm::append_range(entry.sample.draws,
                       draws.drop_front(mostKeptDraws / 2).take_back(mostKeptDraws / 2));
  entry.sample.compared = llvm::ArrayRef(trial_.coverage().compared).take_back(256).vec();
  mutator_.learnFrom(entry.sample);
}

bool Search::attempt(const Input& input, std::uint64_t fuel) {
  const std::uint64_t start = trial_.spent();
  const Verdict verdict = trial_.judge(entry_, input, fuel, !suspicion_);
  ++tried_;
  starved_ = verdict.starved;
  wasRead_ |= trial_.world().wasRead();
  readsMore_ |= trial_.world().bufferCount() != 0 || !trial_.original().events.empty();
  if (verdict.relation == Relation::ProvesNothing)
    ++obstacles_[verdict.obstacle];
  else if (verdict.relation != Relation::Suspect &&
           (trial_.original().ran(focus_) || trial_.result().ran(focus_)))
    ++compared_;
  if (verdict.relation == Relation::Suspect && !suspicion_)
    suspicion_ = {input, fuel, verdict};
  if (verdict.relation == Relation::Differs)
    fault_ = {input, fuel, verdict};
  else
    consider(input, verdict.relation != Relation::ProvesNothing, trial_.spent() - start);
  return fault_.has_value();
}

bool Search::attemptGiven(llvm::StringRef hint, std::uint64_t hintFuel,
                          llvm::ArrayRef<std::string> inputs, std::uint64_t fuel,
                          Completion complete) {
  const auto shows = [&](ParsedInput parsed, std::uint64_t most) {
    const Input input = complete ? complete(std::move(parsed), most) : std::move(parsed.input);
    return attempt(input, most);
  };
  return (!hint.empty() && shows(parseHint(hint, entry_, trial_), hintFuel)) ||
         llvm::any_of(inputs, [&](const std::string& text) {
           auto parsed = llvm::expectedToOptional(parseInput(text, entry_, trial_));
           return parsed && shows(std::move(*parsed), fuel);
         });
}

void Search::chooseTargets() {
  const auto isUntaken = [&](const llvm::BasicBlock* block) {
    const Spot& spot = *spotOf(block);
    return spot.leadsToChange && !spot.entry;
  };
  targets_.clear();
  for (auto& [block, spot] : spots_)
    if (spot.entry && (spot.changed || llvm::any_of(llvm::successors(block), isUntaken)))
      targets_.push_back(&spot);
}

const Search::Entry& Search::pickParent() {
  if (compared_ == 0 && mutator_.random() % 2 == 0)
    return entries_.back();
  if (std::exchange(targetsAreStale_, false))
    chooseTargets();
  if (!targets_.empty() && mutator_.random() % 3 != 0) {
    Spot* rarest = nullptr;
    for (unsigned draw = 0; draw < 4; ++draw)
      if (Spot* spot = targets_[mutator_.random() % targets_.size()];
          rarest == nullptr || spot->attention < rarest->attention)
        rarest = spot;
    ++rarest->attention;
    return entries_[*rarest->entry];
  }
  const auto any = [&]() -> const Entry& {
    const std::size_t count = entries_.size();
    const std::size_t recent = mutator_.random() % 2 == 0 ? std::min<std::size_t>(count, 8) : count;
    return entries_[count - 1 - mutator_.random() % recent];
  };
  const Entry& first = any();
  const Entry& second = any();
  const auto rank = [&](const Entry& entry, bool byReach) {
    return std::tuple(byReach ? entry.reach : 0, entry.compared, ~entry.cost);
  };
  const bool byReach = mutator_.random() % 2 == 0;
  return rank(first, byReach) >= rank(second, byReach) ? first : second;
}

Input Search::next() {
  const unsigned way = mutator_.random() % 8;
  Input input = way == 0 || tried_ < 16 ? mutator_.fresh() : mutator_.mutate(pickParent().sample);
  if (way >= 6)
    mutator_.sweep(input);
  return input;
}

void Search::run(std::vector<Input>& corpus, std::uint64_t budget) {
  const std::uint64_t start = trial_.spent();
  const auto spent = [&] { return trial_.spent() - start; };
  const std::uint64_t longFuel = std::max<std::uint64_t>(budget / 3, 40 * shortFuel);
  std::uint64_t spentOnLong = 0;
  const auto attemptPatiently = [&](const Input& input) {
    if (attempt(input, shortFuel) || !starved_ || spentOnLong > spent() / 3)
      return;
    // Most runs that need more are only a little longer, and many of the others have no end.
    const std::uint64_t before = spent();
    --tried_;
    attempt(input,
            mutator_.random() % 4 == 0 || !trial_.world().wasRead() ? longFuel : 8 * shortFuel);
    spentOnLong += spent() - before;
  };
  const auto limit = [&] {
    if (compared_ == 0 && !suspicion_)
      return std::min(2 * (budget + longFuel), longestSearch * budget);
    if (neglected_ == 0)
      return budget;
    return std::min(std::max(lastProgress_, start) - start + 2 * budget, longestSearch * budget);
  };
  if (corpus.empty())
    attemptPatiently({});
  std::size_t replayed = 0;
  for (; replayed < corpus.size() && !fault_ && spent() < limit(); ++replayed)
    attempt(corpus[replayed], longFuel);
  // What earlier steps reached is no sign that more is within reach.
  lastProgress_ = start + spent() / 2;
  while (!fault_ && spent() < limit() && (wasRead_ || tried_ < (readsMore_ ? 16 : 2)) &&
         (readsMore_ || !mutator_.sweptAll() || tried_ < 2000))
    attemptPatiently(next());

  std::vector<Input> kept = cover(2 * budget);
  for (; replayed < corpus.size() && kept.size() < mostKeptInputs; ++replayed)
    kept.push_back(std::move(corpus[replayed]));
  corpus = std::move(kept);
}

/// Few inputs that between them take the edges that any took, those of the focus first.
std::vector<Input> Search::cover(std::uint64_t mostCost) const {
  std::vector<Input> inputs;
  llvm::DenseSet<const Probe*> covered;
  std::uint64_t cost = 0;
  for (const auto& [compared, own] : {std::pair(true, true), {false, true}, {true, false}}) {
    const auto isNews = [&](const Probe* probe) {
      return !covered.contains(probe) && (!own || spots_.contains(probe->block));
    };
    for (const Entry& entry : llvm::reverse(entries_)) {
      const std::uint64_t room = own ? mostCost : mostCost / 6;
      if (entry.compared != compared || entry.sample.ending == Ending::OutOfFuel ||
          inputs.size() == mostKeptInputs ||
          (!inputs.empty() && (cost + entry.cost > room || llvm::none_of(entry.probes, isNews))))
        continue;
      cost += entry.cost;
      covered.insert_range(entry.probes);
      inputs.push_back(entry.sample.input);
    }
  }
  return inputs;
}

const char* Search::obstacle() const {
  const auto most = std::ranges::max_element(obstacles_, {}, [](const auto& counted) {
    // Any other cause says more than that some inputs were unfit.
    return counted.first.starts_with("undefined") ? 0 : counted.second;
  });
  return most != obstacles_.end() ? most->first.data() : "no input reached the function";
}

const Input* Search::best() const {
  const auto found = std::ranges::max_element(entries_, {}, [](const Entry& entry) {
    return std::tuple(entry.compared, entry.reach, ~entry.sample.input.all().size());
  });
  return found != entries_.end() ? &found->sample.input : nullptr;
}

} // namespace irstep::check
