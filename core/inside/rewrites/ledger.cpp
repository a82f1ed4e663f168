#include "core/inside/rewrites/ledger.h"

#include "core/inside/rewrites/soundness.h"

namespace irstep::inside {
namespace {

using namespace llvm;
using trace::ItemKind;
using trace::ItemVersion;

/// A longer circle is not recognized.
constexpr std::size_t longestCircle = 64;
constexpr std::size_t mostIdleDrafts = 10'000;

std::uint32_t numberOf(trace::ItemId id) {
  return static_cast<std::uint32_t>(id);
}

/// A line that tells about code and is no hook's subject: a label, or in machine code the header
/// and a block's successors and live registers.
bool isNote(const trace::ItemContent& content, trace::Language language) {
  return content.kind == ItemKind::Block || content.kind == ItemKind::BlockInfo ||
         (content.kind == ItemKind::Header && language != trace::Language::Ir);
}

/// The rewritten machine instructions that share a register with one that a draft has touched.
DenseSet<std::uint32_t> neighboursOf(const Draft& draft, const record::MachineTracker& tracker) {
  DenseSet<unsigned> registers = draft.registers;
  const auto isTouched = [&](const MachineOperand& each) {
    return each.isReg() && registers.contains(each.getReg().id());
  };
  for (const MachineInstr* instruction : tracker.rewritten())
    if (draft.made.contains(instruction) || draft.concerned.contains(instruction))
      for (const MachineOperand& operand : instruction->explicit_operands())
        if (operand.isReg())
          registers.insert(operand.getReg().id());
  DenseSet<std::uint32_t> found;
  for (const MachineInstr* instruction : tracker.rewritten())
    if (any_of(instruction->operands(), isTouched))
      found.insert(numberOf(tracker.identityOf(instruction)));
  return found;
}

} // namespace

std::uint32_t Ledger::countOf(trace::UnitId unit) const {
  const auto found = accounts_.find(unit);
  return found == accounts_.end() ? 0 : found->second.count;
}

/// A line that changed in place is the draft's if a hook saw that, if it uses what the draft made,
/// if it used what the draft erased, or if what the draft made has taken its name. A note is the
/// draft's if that has added or removed code. Gives the state in which the others are as they were,
/// or nothing if there are none.
Ledger::Items Ledger::withoutStrays(const Account& account, ArrayRef<ItemVersion> items,
                                    Function& function, const Draft& draft) {
  ArrayRef<ItemVersion> before = account.items;
  const std::size_t start = std::ranges::mismatch(before, items).in1 - before.begin();
  before = before.drop_front(start);
  ArrayRef<ItemVersion> after = items.drop_front(start);
  while (!before.empty() && !after.empty() && before.back() == after.back()) {
    before = before.drop_back();
    after = after.drop_back();
  }
  DenseMap<std::uint32_t, ItemVersion> old(before.size());
  for (const ItemVersion version : before)
    old[numberOf(encoder_.contentOf(version).id)] = version;
  DenseSet<std::uint32_t> added;
  DenseSet<trace::StringId> addedNames;
  SmallVector<std::pair<std::size_t, ItemVersion>> changed;
  bool reshapes = false;
  bool notesDiffer = false;
  const auto noteComingOrGoing = [&](const trace::ItemContent& content) {
    (content.kind == ItemKind::BlockInfo ? notesDiffer : reshapes) = true;
  };
  for (const auto& [index, version] : enumerate(after)) {
    const trace::ItemContent content = encoder_.contentOf(version);
    const auto found = old.find(numberOf(content.id));
    if (found == old.end()) {
      added.insert(numberOf(content.id));
      addedNames.insert(content.name);
      noteComingOrGoing(content);
      continue;
    }
    const bool shows =
        content.kind == ItemKind::Instruction ||
        (content.kind == ItemKind::Header && account.language == trace::Language::Ir);
    if (found->second != version && shows && !draft.reached.contains(found->first))
      changed.emplace_back(start + index, found->second);
    notesDiffer |= found->second != version && isNote(content, account.language) &&
                   (account.language != trace::Language::Ir ||
                    content.name != encoder_.contentOf(found->second).name);
    old.erase(found);
  }
  for (const auto& [id, version] : old)
    noteComingOrGoing(encoder_.contentOf(version));
  const record::MachineTracker* tracker = recorder_.machineTrackerOf(function);
  const DenseSet<std::uint32_t> neighbours =
      tracker && !changed.empty() ? neighboursOf(draft, *tracker) : DenseSet<std::uint32_t>();
  addedNames.erase(trace::StringId::Empty);
  Items mended;
  for (const auto& [position, former] : changed) {
    const trace::ItemContent content = encoder_.contentOf(items[position]);
    if (neighbours.contains(numberOf(content.id)) ||
        addedNames.contains(encoder_.contentOf(former).name) ||
        any_of(content.operands, [&](std::uint32_t id) { return added.contains(id); }) ||
        any_of(encoder_.contentOf(former).operands,
               [&](std::uint32_t id) { return old.contains(id); }))
      continue;
    if (mended.empty())
      mended = items.vec();
    mended[position] = former;
  }
  if (notesDiffer && !reshapes)
    return withFormerNotes(account, mended.empty() ? items : ArrayRef(mended));
  return mended;
}

/// For a state with the same blocks as the account's.
Ledger::Items Ledger::withFormerNotes(const Account& account, ArrayRef<ItemVersion> items) const {
  DenseMap<std::uint32_t, SmallVector<ItemVersion, 3>> notes;
  std::uint32_t owner = 0;
  for (const ItemVersion version : account.items) {
    const trace::ItemContent content = encoder_.contentOf(version);
    if (!isNote(content, account.language))
      continue;
    if (content.kind != ItemKind::BlockInfo)
      owner = numberOf(content.id);
    notes[owner].push_back(version);
  }
  Items mended;
  for (const ItemVersion version : items) {
    const trace::ItemContent content = encoder_.contentOf(version);
    if (!isNote(content, account.language))
      mended.push_back(version);
    else if (content.kind != ItemKind::BlockInfo)
      append_range(mended, notes[numberOf(content.id)]);
  }
  return mended;
}

void Ledger::write(trace::UnitId unit, Account& account, ArrayRef<ItemVersion> items,
                   const Origin& origin, trace::RewriteContent content) {
  content.unit = unit;
  if (const Path decider = deciderOf(origin.path); !decider.empty())
    content.by = encoder_.intern(decider.back().routine->name);
  if (origin.example != nullptr) {
    trace::StringId& spelled = spelled_[origin.example];
    if (spelled == trace::StringId::Empty)
      spelled = encoder_.intern(spell(*origin.example));
    content.stack = spelled;
  }
  if (watchesCircles_) {
    if (account.recent.size() == longestCircle)
      account.recent.erase(account.recent.begin());
    account.recent.push_back(account.items);
    for (const auto& [back, earlier] : enumerate(reverse(account.recent)))
      if (!content.restores && encoder_.readTheSame(earlier, items, false))
        content.restores = account.count - back;
    cameRound_ |= content.restores.has_value();
  }
  encoder_.addRewrite(
      content, account.count == 0 ? ArrayRef<ItemVersion>() : ArrayRef(account.items), items);
  account.items.assign(items.begin(), items.end());
  ++account.count;
}

void Ledger::enter(Function& function, ArrayRef<ItemVersion> now, const Draft& draft) {
  const trace::UnitId unit = *recorder_.unitOf(function);
  const auto [entry, isNew] = accounts_.try_emplace(unit);
  Account& account = entry->second;
  if (isNew) {
    llvm::append_range(account.items, encoder_.stateOf(unit));
    account.language = recorder_.languageOf(function);
  }
  const auto isNews = [&](ArrayRef<ItemVersion> state) {
    return !equal(state, account.items) && !encoder_.readTheSame(account.items, state, true);
  };
  trace::RewriteContent content{.language = account.language};
  if (!isNews(now)) {
    // The shortest circle is a rewrite that changes nothing, and is tried again for ever.
    if (watchesCircles_ && !draft.isEmpty() && ++account.idleDrafts == mostIdleDrafts)
      write(unit, account, now, draft.origin(), content);
    return;
  }
  account.idleDrafts = 0;
  if (verifies_) {
    const MachineFunction* code =
        account.language == trace::Language::Ir ? nullptr : recorder_.machineCodeOf(function);
    content.halfDone = code != nullptr ? isHalfDone(*code) : isHalfDone(function);
  }
  trace::RewriteContent named = content;
  named.decision = draft.decision;
  if (draft.tick) {
    named.counter = encoder_.intern(draft.tick->counter);
    named.count = draft.tick->count;
  }
  const Items accounted =
      draft.accountsForAll ? Items() : withoutStrays(account, now, function, draft);
  if (accounted.empty()) {
    write(unit, account, now, draft.origin(), named);
    return;
  }
  // LLVM never had this state, so no verifier has seen it.
  named.halfDone.reset();
  if (isNews(accounted))
    write(unit, account, accounted, draft.origin(), named);
  write(unit, account, now, {}, content);
}

/// First what the hooks saw, and then with no name the rest.
void Ledger::closeGlobals(Account& account, const Unseen& unseen) {
  constexpr trace::UnitId unit = trace::UnitId::Globals;
  const auto idOf = [&](ItemVersion version) { return numberOf(encoder_.contentOf(version).id); };
  DenseSet<std::uint32_t> seen = unseen.globals;
  for (const Value* function : unseen.declared)
    seen.insert(numberOf(recorder_.ir().identityOfGlobal(function)));
  DenseMap<std::uint32_t, ItemVersion> former;
  for (const ItemVersion version : unseen.formerGlobals)
    former[idOf(version)] = version;
  const std::span<const ItemVersion> now = encoder_.stateOf(unit);
  Items accounted;
  for (const ItemVersion version : now) {
    const auto found = former.find(idOf(version));
    if (seen.contains(idOf(version)))
      accounted.push_back(version);
    else if (found != former.end())
      accounted.push_back(found->second);
    if (found != former.end())
      former.erase(found);
  }
  const bool sawAllThatWent = all_of(former.keys(), [&](auto id) { return seen.contains(id); });
  if (unseen.formerGlobals.empty() || !sawAllThatWent ||
      encoder_.readTheSame(unseen.formerGlobals, accounted, true))
    return write(unit, account, {}, {}, {});
  if (encoder_.readTheSame(accounted, now, true))
    return write(unit, account, {}, unseen.origin, {});
  write(unit, account, accounted, unseen.origin, {});
  write(unit, account, {}, {}, {});
}

void Ledger::closeStep(const Unseen& unseen, std::optional<trace::UnitId> only) {
  const std::span<const trace::UnitId> changed = encoder_.changedUnits();
  for (const trace::UnitId unit : SetVector<trace::UnitId>(changed.begin(), changed.end())) {
    const std::span<const ItemVersion> items = encoder_.stateOf(unit);
    Account& account = accounts_[unit];
    if (only.value_or(unit) != unit ||
        (account.count != 0 && encoder_.readTheSame(account.items, items, true)))
      continue;
    const bool wasHidden = items.empty() || encoder_.isNewInLanguage(unit) || unseen.selects;
    if (unit == trace::UnitId::Globals && !encoder_.isNewInLanguage(unit))
      closeGlobals(account, unseen);
    else
      write(unit, account, {}, wasHidden ? unseen.origin : Origin(), {});
  }
  accounts_.clear();
}

} // namespace irstep::inside
