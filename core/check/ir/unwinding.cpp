// An exception is a pointer, and the input says of each type whether the exception has it. Someone
// outside catches whatever gets there, so every cleanup on the way runs.

#include "core/check/ir/unwinding.h"

namespace irstep::check {
namespace {

/// None if no clause takes the exception.
std::optional<std::int32_t> selectorFor(const Run& run, const Step& pad) {
  const auto matches = [&](const Lane& type) {
    return type.bits.isZero() || run.world.isOfType(wordOf(*run.thrown), wordOf(type));
  };
  for (const auto& [index, types] : llvm::enumerate(pad.detail->operands)) {
    const bool filters = llvm::cast<llvm::LandingPadInst>(pad.instruction)->isFilter(index);
    if (llvm::any_of(*types, matches) != filters)
      return filters ? -1 : selectorOf(run, *pad.instruction, types->front());
  }
  return std::nullopt;
}

} // namespace

std::uint32_t selectorOf(const Run& run, const llvm::Instruction& user, const Lane& type) {
  if (!run.native)
    return wordOf(type) / 16 % (1U << 30) + 1;
  const std::vector<std::uint64_t>& types = run.program.ownerOf(*user.getFunction())->caughtTypes;
  const auto found = llvm::find(types, wordOf(type));
  if (found == types.end())
    throw Stop{Ending::Unsupported, "a type of exception that the machine code has no number for"};
  return found - types.begin() + 1;
}

Edge* land(Run& run, Code& code, Step& call) {
  const auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call.instruction);
  if (invoke == nullptr)
    return nullptr;
  const llvm::LandingPadInst* landing = invoke->getLandingPadInst();
  if (landing == nullptr)
    throw Stop{Ending::Unsupported, "an exception that reaches a funclet"};
  Step& pad = *code.stepOf(*landing);
  if (pad.op == Op::Undecoded)
    code.decode(pad);
  if (pad.op == Op::Unsupported)
    throw Stop{Ending::Unsupported, pad.detail->obstacle};
  const std::optional<std::int32_t> selector = selectorFor(run, pad);
  if (!selector && !landing->isCleanup()) {
    // LLVM takes such a pad to be entered when it inlines, and to be passed by when it lowers.
    if (run.covers)
      throw Stop{Ending::Undecided, "an exception that no clause of a pad takes"};
    return nullptr;
  }
  if (!pad.result.empty()) {
    for (const auto& [lane, type] : llvm::zip(pad.result, laneTypes(*landing->getType()))) {
      if (type->isPointerTy())
        lane = Lane(run.thrown->bits.zextOrTrunc(lane.width()), run.thrown->provenance);
      else
        lane = Lane(wrapped(lane.width(), selector.value_or(0)));
    }
  }
  run.resumable = landing->isCleanup() ? run.thrown : std::nullopt;
  run.thrown.reset();
  return &call.detail->edges[1];
}

void resume(Run& run, const Value& caught) {
  // LLVM takes a pad with no cleanup to handle all that its clauses catch.
  if (run.covers && !run.resumable)
    throw Stop{Ending::Undecided, "a resume that no cleanup leads to"};
  const bool named = !caught.empty() && caught.front().isExact() && caught.front().provenance != 0;
  run.thrown = named ? caught.front() : run.resumable;
  if (!run.thrown)
    throw Stop{Ending::Undecided, "a resume of no exception"};
}

} // namespace irstep::check
