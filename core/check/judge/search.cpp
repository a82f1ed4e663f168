#include "core/check/judge/search.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>

namespace irstep::check {
namespace {

constexpr std::uint64_t shortFuel = 5000;
constexpr std::size_t mostKeptDraws = 256;
constexpr std::size_t mostKeptInputs = 16;

/// Equal for blocks that do the same to operands of the same kinds. It only steers the search, and
/// is only compared within one process.
llvm::hash_code outlineOf(const llvm::BasicBlock& block) {
  llvm::hash_code hash = 0;
  for (const llvm::Instruction& instruction : block) {
    hash = llvm::hash_combine(hash, instruction.getOpcode(), instruction.getType(),
                              instruction.getRawSubclassOptionalData());
    if (const auto* compare = llvm::dyn_cast<llvm::CmpInst>(&instruction))
      hash = llvm::hash_combine(hash, compare->getPredicate());
    for (const llvm::Value* operand : instruction.operand_values())
      hash = llvm::hash_combine(hash, operand->getValueID(),
                                llvm::isa<llvm::Constant>(operand) ? operand : nullptr);
  }
  return hash;
}

} // namespace

Search::Search(Trial& trial, const Symbol& entry, llvm::ArrayRef<const Symbol*> focus,
               std::uint64_t seed, std::uint64_t number)
    : trial_(trial), entry_(entry), focus_(focus), number_(number),
      mutator_(*entry.before->function, mix(seed, entry.key)) {
  for (const Symbol* function : focus)
    findChanges(*function);
  if (!llvm::is_contained(focus, &entry))
    for (const llvm::BasicBlock& block : *entry.before->function)
      mutator_.learnFrom(block);
}

void Search::findChanges(const Symbol& function) {
  std::vector<std::pair<const llvm::BasicBlock*, std::size_t>> blocks;
  std::unordered_map<std::size_t, int> balance;
  for (const Side side : {Side::Before, Side::After}) {
    const Definition* definition = function.on(side);
    if (definition == nullptr || !definition->hasBody())
      continue;
    mutator_.learnFrom(definition->function->getAttributes());
    for (const llvm::BasicBlock& block : *definition->function) {
      blocks.emplace_back(&block, outlineOf(block));
      balance[blocks.back().second] += side == Side::Before ? 1 : -1;
    }
  }
  for (const auto& [block, outline] : blocks) {
    mutator_.learnFrom(*block);
    if (balance[outline] == 0)
      continue;
    mutator_.learnFrom(*block);
    if (!block->isEntryBlock())
      changed_.insert(block);
  }
}

void Search::consider(const Input& input, bool compared, std::uint64_t cost) {
  // A run that proves nothing may still lead somewhere, but must not hide one that does.
  const unsigned shift = compared ? 0 : 16;
  bool isNew = entries_.empty();
  for (Probe* probe : trial_.coverage().touched) {
    if (std::exchange(probe->search, number_) != number_)
      probe->seen = 0;
    const unsigned magnitude = probe->hits < 4 ? probe->hits - 1 : llvm::Log2_32(probe->hits) + 1;
    const std::uint32_t bit = 1U << (compared ? std::min(magnitude, 15U) : 0);
    isNew |= (probe->seen & (bit | bit << shift)) == 0;
    probe->seen |= bit << shift;
  }
  // Code with no branches gives nothing to go by, so now and then any input is kept.
  const bool filler = compared && entries_.size() < 48 && mutator_.random() % 64 == 0;
  if (!isNew && !filler)
    return;
  Entry entry{.sample = {.input = input}, .compared = compared, .cost = cost};
  for (const Probe* probe : trial_.coverage().touched) {
    if (!changed_.contains(probe->block))
      continue;
    ++entry.reach;
    if (compared)
      reached_.insert(probe->block);
  }
  const llvm::ArrayRef<Draw> draws = trial_.world().draws();
  entry.sample.draws = draws.take_front(mostKeptDraws / 2).vec();
  if (draws.size() > mostKeptDraws / 2)
    llvm::append_range(entry.sample.draws,
                       draws.drop_front(mostKeptDraws / 2).take_back(mostKeptDraws / 2));
  entry.sample.compared = llvm::ArrayRef(trial_.coverage().compared).take_back(256).vec();
  entries_.push_back(std::move(entry));
}

bool Search::attempt(const Input& input, std::uint64_t fuel) {
  const std::uint64_t start = trial_.spent();
  const Verdict verdict = trial_.judge(entry_, input, fuel, !suspicion_);
  ++tried_;
  starved_ = verdict.starved;
  readsMore_ |= trial_.world().bufferCount() != 0 || !trial_.original().events.empty();
  if (verdict.relation == Relation::ProvesNothing)
    ++obstacles_[verdict.obstacle];
  else if (verdict.relation != Relation::Suspect)
    for (const Symbol* function : focus_)
      if (trial_.original().ran(*function) || trial_.result().ran(*function))
        ++compared_[function];
  if (verdict.relation == Relation::Suspect && !suspicion_)
    suspicion_ = {input, fuel, verdict};
  if (verdict.relation == Relation::Differs)
    fault_ = {input, fuel, verdict};
  else
    consider(input, verdict.relation != Relation::ProvesNothing, trial_.spent() - start);
  return fault_.has_value();
}

const Search::Entry& Search::pickParent() {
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
  if (corpus.empty())
    corpus.emplace_back();
  for (const Input& input : corpus)
    if (!fault_ && spent() < budget)
      attemptPatiently(input);
  // The search goes on for longer while it has compared nothing, or has not seen the change run.
  const auto limit = [&] {
    return (compared_.empty() && !suspicion_) || (reached_.empty() && !changed_.empty())
               ? 2 * budget
               : budget;
  };
  while (!fault_ && spent() < limit() && (trial_.world().wasRead() || tried_ < 2) &&
         (readsMore_ || !mutator_.sweptAll() || tried_ < 2000))
    attemptPatiently(next());

  std::vector<const Entry*> ranked;
  for (const bool compared : {true, false})
    for (const Entry& entry : llvm::reverse(entries_))
      if (entry.compared == compared)
        ranked.push_back(&entry);
  corpus.clear();
  std::uint64_t cost = 0;
  for (const Entry* entry : ranked) {
    if (corpus.size() == mostKeptInputs || (!corpus.empty() && cost + entry->cost > budget / 3))
      continue;
    cost += entry->cost;
    corpus.push_back(entry->sample.input);
  }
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
