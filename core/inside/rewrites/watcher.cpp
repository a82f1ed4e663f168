// A rewrite's state is stored just before the first deed of the next, since nothing tells when a
// function of LLVM returns. Storing a state costs as much as the function is long.

#include "core/inside/rewrites/watcher.h"

#include "core/inside/hooks/ear.h"
#include "core/record/capture/code_hash.h"
#include "core/trace/edits.h"

#include <llvm/Analysis/MemorySSA.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/Support/DebugCounter.h>
#include <llvm/Support/SaveAndRestore.h>

namespace irstep::inside {
namespace {

using namespace llvm;

/// Once a step has stored so many lines, a rewrite has at least one deed for so many of them. So a
/// huge function gets larger rewrites, at a cost that grows with its deeds alone.
constexpr std::size_t mostWork = 30'000'000;
constexpr std::size_t linesPerDeed = 16;
/// Of a step that does not end and shows no circle.
constexpr std::size_t mostEndlessRewrites = 5000;
/// Its questions come one for each instruction that the pass looks at.
constexpr StringRef visitCounter = "instcombine-visit";

Function* ownerOf(const Value& value) {
  const Value* inner = &value;
  if (const auto* instruction = dyn_cast<Instruction>(inner))
    inner = instruction->getParent();
  if (const auto* block = dyn_cast_or_null<BasicBlock>(inner))
    inner = block->getParent();
  if (const auto* argument = dyn_cast_or_null<Argument>(inner))
    inner = argument->getParent();
  return const_cast<Function*>(dyn_cast_or_null<Function>(inner));
}

} // namespace

Watcher::Watcher(record::Recorder& recorder, Settings settings)
    : recorder_(recorder), settings_(std::move(settings)), ledger_(recorder, settings_.verifies) {
  listenToHooks([this](const HookCall& call) {
    unseen_.selects |= call.hook == Hook::startSelector;
    if (listening_ && call.deed != Deed::Tell)
      hear(call.deed, call.subject, call.caller);
  });
  // They count from the start of the run, and only while they are on.
  DebugCounter::instance().activateAllCounters();
  recorder.listen(*this);
}

void Watcher::beforePass(const record::PassRun& run) {
  const trace::StepNumber step = recorder_.lastStep() + 1;
  listening_ = false;
  run_.reset();
  if (!std::ranges::binary_search(settings_.steps, step))
    return;
  // An analysis that changes the code is a step too, but that is known only afterwards.
  run_ = run;
  // An edit is the user's doing, whichever function carries it out.
  listening_ = run.pass != StringRef(trace::editName);
  hasLooked_ = false;
  draft_ = {};
  unseen_ = {};
  tick_.reset();
  work_ = size_ = rewrites_ = 0;
  if (settings_.endless && step == settings_.steps.back())
    ledger_.watchForCircles();
}

void Watcher::decided(const decision::Report& report) {
  if (!listening_ || report.ordinal == 0)
    return;
  const SaveAndRestore deaf(listening_, false);
  // A pass that decides several things before it acts does not tell which change is whose.
  const bool follows = draft_.isEmpty() && draft_.accountsForAll;
  close();
  draft_.decision = follows || !draft_.isEmpty() ? 0 : report.ordinal;
  draft_.accountsForAll = true;
}

void Watcher::passEnded(const record::PassRun& /*run*/) {
  if (!std::exchange(listening_, false))
    return;
  close(true);
  if (!unseen_.globals.empty() || !unseen_.declared.empty())
    append_range(unseen_.formerGlobals, recorder_.encoder().stateOf(trace::UnitId::Globals));
}

void Watcher::afterPass(const record::PassRun& /*run*/) {
  if (std::exchange(run_, std::nullopt))
    ledger_.closeStep(unseen_, settings_.unit);
}

bool Watcher::isInEndlessStep() const {
  return settings_.endless && recorder_.lastStep() + 1 == settings_.steps.back();
}

void Watcher::close(bool atEnd) {
  const bool isFirstLook = !std::exchange(hasLooked_, true) && !atEnd;
  if (draft_.isEmpty() && !draft_.accountsForAll && !isFirstLook) {
    draft_.isVisit = false;
    draft_.tick.reset();
    return;
  }
  if (!atEnd && work_ > mostWork && draft_.deeds * linesPerDeed < size_) {
    draft_.isMixed = true;
    return;
  }
  if (run_->functions.size() == 1 && run_->scope != trace::Scope::CallGraphScc)
    draft_.functions.insert(run_->functions.front());
  else if (run_->scope != trace::Scope::MachineFunction)
    for (const auto& [made, making] : draft_.made)
      if (Function* owner = making.isIr ? ownerOf(*static_cast<const Instruction*>(made)) : nullptr)
        draft_.functions.insert(owner);
  // A function that is gone has no unit, and is not looked at.
  SmallVector<std::pair<trace::UnitId, Function*>, 1> wanted;
  for (Function* function : draft_.functions) {
    const std::optional<trace::UnitId> unit = recorder_.unitOf(*function);
    draft_.reachesFurther |= !unit;
    if (unit && settings_.unit.value_or(*unit) == unit)
      wanted.emplace_back(*unit, function);
  }
  std::ranges::sort(wanted);
  bool isStored = true;
  for (const auto& [unit, function] : wanted) {
    const std::uint32_t before = ledger_.countOf(unit);
    const std::optional<std::span<const trace::ItemVersion>> items =
        unseen_.selects ? std::span<const trace::ItemVersion>() : recorder_.peek(*function);
    isStored &= items.has_value();
    draft_.reachesFurther |= items && items->empty();
    size_ = recorder_.encoder().stateOf(unit).size();
    work_ += size_;
    if (!items || items->empty())
      continue;
    ledger_.enter(*function, {items->data(), items->size()}, draft_);
    rewrites_ += ledger_.countOf(unit) - before;
    if (settings_.afterRewrites && ledger_.countOf(unit) != before)
      settings_.afterRewrites(*function, ledger_.countOf(unit));
  }
  if (!isStored) {
    draft_.isMixed = !draft_.isEmpty();
    return;
  }
  if (draft_.reachesFurther)
    unseen_.origin.add(draft_.all);
  draft_ = {};
  if (!atEnd && isInEndlessStep() && (ledger_.hasComeRound() || rewrites_ >= mostEndlessRewrites))
    recorder_.end(record::PassRun(*run_));
}

void Watcher::hearCounter(void* counter, const void* caller) {
  auto& info = *static_cast<DebugCounter::CounterInfo*>(counter);
  const Tick tick{DebugCounter::instance().getCounterDesc(&info).first,
                  DebugCounter::getCounterState(info).Count,
                  &stacks_.routineAt(reinterpret_cast<std::uintptr_t>(caller))};
  hasLooked_ |= tick.counter != visitCounter;
  // Instruction selection asks while it has yet to make the code that we could store.
  if (draft_.madeIr || draft_.made.empty() ||
      (!unseen_.selects && recorder_.languageOf(*run_->functions.front()) != trace::Language::Ir))
    close();
  tick_ = tick;
  if (tick.counter != visitCounter)
    return;
  draft_.isVisit = true;
  draft_.tick = draft_.isEmpty() ? tick_ : std::nullopt;
  visited_ = probed_;
  if (visited_ != nullptr)
    hashBeforeVisit_ = record::hashOf(*cast<Instruction>(visited_));
}

/// InstCombine asks before each visit, and again after one that changed the instruction in place.
void Watcher::hearProbe(Value& instruction, const void* caller) {
  probed_ = &instruction;
  if (!draft_.isVisit ||
      &stacks_.routineAt(reinterpret_cast<std::uintptr_t>(caller)) != tick_->asker)
    return;
  const bool isOver = probed_ != visited_;
  // A visit may also change its instruction and not say so, as when it sorts a phi.
  if (!isOver || (draft_.isEmpty() && visited_ != nullptr &&
                  record::hashOf(*cast<Instruction>(visited_)) != hashBeforeVisit_)) {
    draft_.accountsForAll = true;
    draft_.add(Deed::Count, nullptr, stacks_.capture(caller));
  }
  if (isOver) {
    close();
    tick_.reset();
    draft_.isVisit = false;
  }
}

MachineInstr* Watcher::definitionOf(Register reg) const {
  const MachineFunction* code = run_->scope == trace::Scope::MachineFunction
                                    ? recorder_.machineCodeOf(*run_->functions.front())
                                    : nullptr;
  if (code == nullptr || !reg.isVirtual() ||
      reg.virtRegIndex() >= code->getRegInfo().getNumVirtRegs())
    return nullptr;
  const MachineOperand* definition = code->getRegInfo().getOneDef(reg);
  return definition != nullptr ? const_cast<MachineInstr*>(definition->getParent()) : nullptr;
}

bool Watcher::isNews(Deed& deed, void*& subject) {
  if (deed == Deed::AlterOperand) {
    deed = Deed::AlterMachine;
    subject = static_cast<MachineOperand*>(subject)->getParent();
  } else if (deed == Deed::AlterRegister) {
    deed = Deed::AlterMachine;
    subject = definitionOf(static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(subject)));
  }
  switch (deed) {
  case Deed::Declare:
    unseen_.declared.push_back(static_cast<const Value*>(subject));
    deed = Deed::Other;
    return true;
  case Deed::Drain: {
    // To merge an old block starts this way. A new one is only being put in place.
    const auto& block = *static_cast<const BasicBlock*>(subject);
    return !block.empty() && !draft_.made.contains(&block.front());
  }
  case Deed::Destroy:
  case Deed::EraseMachine:
    if (draft_.lastMade == subject)
      draft_.lastMade = nullptr;
    return !draft_.made.erase(subject) && deed != Deed::Destroy;
  case Deed::AlterMachine:
    return subject != nullptr && static_cast<MachineInstr*>(subject)->getParent() != nullptr &&
           !draft_.made.contains(subject);
  case Deed::InsertMachine:
    // It was taken out to be put here.
    if (draft_.concerned.contains(subject) &&
        record::MachineTracker::hasSeen(*static_cast<MachineInstr*>(subject)))
      deed = Deed::AlterMachine;
    return true;
  case Deed::Replace:
  case Deed::Erase:
  case Deed::Alter:
    // MemorySSA's nodes are values too, but no part of the code.
    if (isa<MemoryAccess>(static_cast<const Value*>(subject)))
      return false;
    if (!draft_.made.contains(subject))
      return true;
    // Old code may use it already.
    if (deed == Deed::Replace)
      noteReach(deed, subject);
    return false;
  default:
    return true;
  }
}

void Watcher::reach(const Value& value) {
  Function* owner = ownerOf(value);
  if (const Value* global = isa<Argument>(value) ? owner : &value;
      isa_and_present<GlobalValue>(global))
    if (owner == nullptr || owner->isDeclaration())
      unseen_.globals.insert(static_cast<std::uint32_t>(recorder_.ir().identityOfGlobal(global)));
  if (owner == nullptr || owner->isDeclaration()) {
    draft_.reachesFurther |= !isa<Instruction, BasicBlock>(value);
    return;
  }
  draft_.functions.insert(owner);
  const record::Body* body =
      isa<Function, Argument>(value) ? recorder_.ir().bodyOf(*owner) : nullptr;
  draft_.reached.insert(static_cast<std::uint32_t>(
      body != nullptr ? body->headerId : recorder_.ir().functions().identityOf(&value)));
}

void Watcher::noteReach(Deed deed, void* subject) {
  if (deed == Deed::Create) {
    draft_.madeIr = true;
  } else if (deed == Deed::Other) {
    draft_.reachesFurther = true;
  } else if (deed == Deed::EraseMachine || deed == Deed::AlterMachine) {
    const auto& instruction = *static_cast<const MachineInstr*>(subject);
    for (const MachineOperand& operand : instruction.explicit_operands())
      if (operand.isReg())
        draft_.registers.insert(operand.getReg().id());
    const MachineFunction* code =
        instruction.getParent() ? instruction.getParent()->getParent() : nullptr;
    if (const record::MachineTracker* tracker =
            code ? recorder_.machineTrackerOf(code->getFunction()) : nullptr) {
      draft_.functions.insert(const_cast<Function*>(&code->getFunction()));
      draft_.reached.insert(static_cast<std::uint32_t>(tracker->identityOf(&instruction)));
    }
  } else if (deed != Deed::InsertMachine && deed != Deed::CreateBlock) {
    const auto& value = *static_cast<const Value*>(subject);
    reach(value);
    draft_.reachesFurther |= deed == Deed::Erase && isa<GlobalValue>(value);
    if ((deed == Deed::Replace || deed == Deed::Drain) && value.hasUseList())
      for (const User* user : value.users())
        reach(*user);
    if (const auto* instruction = deed == Deed::Erase ? dyn_cast<Instruction>(&value) : nullptr)
      draft_.concerned.insert_range(instruction->operand_values());
    if (const auto* block = dyn_cast<BasicBlock>(&value))
      for (const PHINode& phi : block->empty() ? decltype(block->phis())({}, {}) : block->phis())
        reach(phi);
  }
}

void Watcher::hear(Deed deed, void* subject, const void* caller) {
  if (deed == Deed::Count)
    return hearCounter(subject, caller);
  if (deed == Deed::Probe)
    return hearProbe(*static_cast<Value*>(subject), caller);
  if (!isNews(deed, subject))
    return;
  hasLooked_ = true;
  // Two functions may undo each other within one visit, as when one sinks what the other hoists.
  if (draft_.isVisit && !draft_.isEmpty() && deed == Deed::Alter && subject == visited_ &&
      isInEndlessStep() &&
      !std::ranges::equal(deciderOf(stacks_.capture(caller)), deciderOf(draft_.origin().path), {},
                          &Call::routine, &Call::routine)) {
    close();
    draft_.isVisit = true;
  }
  // Taking the stack is most of the cost, and these would not change who is named.
  if (!draft_.concerns(deed, subject) &&
      (deed != Deed::Other || draft_.isEmpty() || !draft_.reachesFurther)) {
    const Stack& stack = stacks_.capture(caller);
    if (!draft_.continuesWith(deed, subject, stack))
      close();
    if (draft_.isEmpty() && !draft_.isVisit && tick_ &&
        is_contained(map_range(stack, std::mem_fn(&Call::routine)), tick_->asker))
      draft_.tick = std::exchange(tick_, std::nullopt);
    draft_.add(deed, subject, stack);
  }
  ++draft_.deeds;
  noteReach(deed, subject);
}

} // namespace irstep::inside
