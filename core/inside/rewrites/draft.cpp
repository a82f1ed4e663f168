#include "core/inside/rewrites/draft.h"

#include <llvm/IR/Instruction.h>
#include <llvm/IR/Type.h>

namespace irstep::inside {
namespace {

bool builds(Deed deed) {
  return deed == Deed::Create || deed == Deed::CreateBlock || deed == Deed::InsertMachine;
}

/// Whether `inner` is in the call of the function that `outer` ends with.
bool isWithin(Path inner, Path outer) {
  return commonPath(outer, inner).size() == outer.size();
}

} // namespace

bool Draft::concerns(Deed deed, const void* subject) const {
  // To merge a block is a rewrite of its own, though the last one may have made way for it.
  return !builds(deed) && deed != Deed::Drain && concerned.contains(subject);
}

bool Draft::continuesWith(Deed deed, const void* subject, const Stack& stack) const {
  if (last_ == nullptr || isVisit || deed == Deed::Other || concerns(deed, subject))
    return true;
  const Path now = deciderOf(stack);
  const Path then = deciderOf(*last_);
  if (acted_.example == nullptr) {
    // What nothing uses yet is still being built.
    if (lastMade != nullptr && !lastMade->getType()->isVoidTy() && lastMade->use_empty())
      return true;
    return isWithin(now, then) || isWithin(then, now);
  }
  const auto isSame = [&](Path other) {
    return now.size() == other.size() && isWithin(now, other);
  };
  if (!isSame(then) && !isSame(deciderOf(acted_.path)))
    return false;
  // The same call again is the next round of a loop, unless it may be a utility's loop.
  const bool startsOver =
      (builds(deed) || deed == Deed::Replace || deed == Deed::Drain) && seen_.contains(&stack) &&
      llvm::none_of(Path(stack).drop_front(now.size()),
                    [](const Call& call) { return call.routine->kind == Routine::Kind::Utility; });
  return !startsOver;
}

void Draft::add(Deed deed, const void* subject, const Stack& stack) {
  all.add(stack);
  if (deed == Deed::Other || deed == Deed::Count)
    return;
  last_ = &stack;
  seen_.insert(&stack);
  if (builds(deed)) {
    // It may have the address of something that is gone.
    if (deed != Deed::InsertMachine)
      concerned.erase(subject);
    // No hook tells when a block is gone, so none is kept.
    if (deed == Deed::CreateBlock)
      return;
    made[subject] = {&stack, deed == Deed::Create};
    lastMade = deed == Deed::Create ? static_cast<const llvm::Instruction*>(subject) : nullptr;
    return;
  }
  if (acted_.example == nullptr)
    acted_.add(stack);
  concerned.insert(subject);
}

Origin Draft::origin() const {
  if (isMixed)
    return all;
  std::vector<const Stack*> makers;
  for (const Making& making : made.values())
    makers.push_back(making.stack);
  // The order of a table of addresses differs from run to run, and that of the calls does not.
  std::ranges::sort(makers, [](const Stack* one, const Stack* other) {
    const auto placeOf = [](const Call& call) { return call.routine->name; };
    return std::ranges::lexicographical_compare(*one, *other, {}, placeOf, placeOf);
  });
  Origin built;
  for (const Stack* stack : makers)
    built.add(*stack);
  if (built.example != nullptr)
    return built;
  return acted_.example != nullptr ? acted_ : all;
}

} // namespace irstep::inside
