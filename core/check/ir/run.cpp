#include "core/check/ir/run.h"

namespace irstep::check {
namespace {

constexpr std::size_t mostForks = 3;

void keepPointer(Run& run, Lane& pointer, const Promises& promises) {
  const Certainty broken = pointer.free.isZero() ? Certainty::Yes : Certainty::Maybe;
  if ((promises.nonnull && pointer.least().isZero()) ||
      ((wordOf(pointer) | pointer.free.getRawData()[0]) & (promises.align - 1)) != 0)
    pointer.poison = std::max(pointer.poison, broken);
  if ((promises.dereferenceable == 0 && promises.dereferenceableOrNull == 0) ||
      (pointer.width() > 64 && run.onAmdgcn))
    return;
  const char* reason = "a pointer that is not dereferenceable";
  undefinedIf(isUndefOrPoison(pointer, run.chooser), reason);
  // A promise steers nothing, so passes may add and drop it without the paths parting.
  Lane plain = pointer;
  plain.doubt = Doubt::None;
  const Lane address = run.settle(plain, reason);
  const std::uint64_t size = std::max(promises.dereferenceable,
                                      address.bits.isZero() ? 0 : promises.dereferenceableOrNull);
  if (size == 0)
    return;
  Object* object = run.target(address);
  if (object != nullptr)
    run.stretch(*object, object->offsetOf(address), size);
  if (object == nullptr || !object->holds(object->offsetOf(address), size) ||
      (object->freedIn != 0 && run.covers))
    throw Stop{Ending::Undefined, reason};
  object->pinned = true;
}

} // namespace

Run::Run(Program& program, const Symbol& start, World& world, const Request& request,
         Observation& seen)
    : program(program), world(world), request(request), seen(seen),
      launch(world.launch(*start.before->function)) {
  program.link(world);
  if (program.doubtsFlags())
    doubtTheRest(Doubt::Annotation);
}

void Run::spend(std::uint64_t amount) {
  if (amount > static_cast<std::uint64_t>(std::max<std::int64_t>(fuel, 0)))
    throw Stop{Ending::OutOfFuel, "too long a run"};
  fuel -= amount;
}

Lane Run::settle(const Lane& lane, const char* reason) {
  undefinedIf(lane.poison, reason);
  Lane used = lane.undef ? chooser.use(lane) : lane;
  if (!used.isExact() || used.provenance == Lane::mixedProvenance)
    throw Stop{Ending::Undecided, "an address or a size that is not settled"};
  turnOn(used);
  return used;
}

std::uint64_t Run::number(const Value& value) {
  return settle(value.front(), "a size that is poison").bits.getLimitedValue();
}

void Run::enforce(Value& value, const Promises& promises) {
  if (promises.restricts) {
    const Doubt reason = doubtOf(value);
    if (!promises.range.empty())
      applyRanges(value, promises.range, chooser);
    if (!promises.listedRanges.empty())
      applyRanges(value, promises.listedRanges, chooser);
    if (promises.excluded != llvm::fcNone)
      applyNoFpClass(value, *promises.type, promises.excluded, chooser);
    addDoubt(value, reason);
    if (promises.type->isPtrOrPtrVectorTy())
      for (Lane& pointer : value)
        keepPointer(*this, pointer, promises);
  }
  if (promises.noundef && (value.size() != 1 || !value.front().isExact()))
    undefinedIf(isUndefOrPoison(value, chooser), "undef or poison that is marked noundef");
}

void Run::doubt(Value& value, Doubt reason) {
  doubts |= reason != Doubt::None;
  addDoubt(value, reason);
}

void Run::doubtTargets(const Value& pointers, Doubt reason) {
  for (const Lane& pointer : pointers)
    if (Object* object = memory.objectOf(pointer); object != nullptr && !object->constant)
      object->doubt |= reason;
}

Object* Run::target(const Lane& address) {
  Object* object = memory.objectOf(address);
  if (object != nullptr && object->kind != Object::Kind::Nowhere)
    return object;
  const llvm::Function* function = current != nullptr ? current->instruction->getFunction() : entry;
  return address.bits.ult(4096) && function->nullPointerIsDefined()
             ? memory.objectOf(world.scratch(Buffer::nullOwner))
             : nullptr;
}

Lane Run::drawObject(std::uint64_t owner, std::int64_t position) {
  Promises promises;
  promises.nonnull = true;
  return world.draw({owner, position}, *llvm::PointerType::get(program.context(), 0), &promises,
                    false);
}

unsigned Run::fork(unsigned ways) {
  const std::size_t index = seen.forks.size();
  if (!covers || index == mostForks)
    throw Stop{Ending::Undecided, "a branch on a free choice"};
  seen.forks.push_back(ways);
  return index < request.ways.size() ? request.ways[index] : 0;
}

void Run::record(Event event, bool halts) {
  if (hasDeeds)
    throw Stop{Ending::Unsupported, "a call that several work-items make in no set order"};
  repeats = 0;
  event.path = seen.path;
  event.epoch = memory.epoch();
  event.printed = seen.output.size();
  seen.events.push_back(std::move(event));
  if (covers)
    seen.script.replies.push_back({.key = seen.events.back().key, .halts = halts});
  if (historian)
    historian->noteEvent();
  if (request.onEvent)
    request.onEvent();
  if (!audit || !request.look || request.look->first + 1 != seen.events.size())
    return;
  const Lane address(llvm::APInt(64, request.look->second));
  const Object* object = memory.objectOf(address);
  if (object == nullptr)
    return;
  std::uint32_t provenance = object->provenance;
  for (const Event::Argument& argument : seen.events.back().arguments)
    if (argument.reads && memory.objectOf(argument.value.front().provenance) == object)
      provenance = argument.value.front().provenance;
  audit->access(*object, provenance, object->offsetOf(address), 1, Audit::Access::Look,
                current->instruction);
}

} // namespace irstep::check
