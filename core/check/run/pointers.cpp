// Making pointers, and holding values to their attributes.

#include "core/check/run/machine.h"

namespace irstep::check {
namespace {

using llvm::SignExtend64;

void weaken(Lane& lane, Certainty poison) {
  lane.poison = std::max(lane.poison, poison);
}

const Lane& laneOf(const Value& value, unsigned lane) {
  return value[value.size() == 1 ? 0 : lane];
}

/// Adds up the offsets of a getelementptr, and notes whether its wrap flags hold.
struct Walk {
  void advance(std::int64_t index, std::uint64_t stride) {
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - width);
    const __int128 distance = __int128{index} * stride;
    const std::int64_t step = SignExtend64(static_cast<std::uint64_t>(distance), width);
    const __int128 reached = __int128{address} + step;
    total += step;
    signedWrap |= step != distance || reached < 0 || reached > mask ||
                  total != SignExtend64(static_cast<std::uint64_t>(total), width);
    unsignedWrap |= static_cast<unsigned __int128>(index & mask) * stride + address > mask;
    address = static_cast<std::uint64_t>(reached) & mask;
  }

  unsigned width;
  std::uint64_t address;
  __int128 total = 0;
  bool signedWrap = false;
  bool unsignedWrap = false;
};

} // namespace

inline bool Machine::staysInBounds(Object* object, std::uint64_t address) {
  const auto offset = static_cast<std::int64_t>(address - object->address);
  if (!object->holds(offset, 0) && covers())
    memory_.stretch(*object, offset, 0);
  return object->holds(offset, 0);
}

inline void Machine::offsetLane(const Step& step, unsigned lane, Lane& result) {
  const Lane& base = laneOf(*step.first, lane);
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - step.width);
  const std::uint64_t start = wordOf(base) & mask;
  const bool inBounds = step.has(Step::Strict);
  Certainty poison = base.poison;
  bool open = !base.free.isZero() || base.provenance == Lane::mixedProvenance;
  Object* object = inBounds && !open ? memory_.known(base.provenance) : nullptr;
  if (object == nullptr && inBounds && !open)
    object = memory_.objectOf(base);
  Walk walk{step.width, start};
  bool moved = false;
  bool outside = false;
  for (const OffsetTerm& term : step.detail->terms) {
    std::int64_t index = 1;
    if (term.index != nullptr) {
      const Lane& given = laneOf(*term.index, lane);
      poison = std::max(poison, given.poison);
      open |= !given.free.isZero();
      index = SignExtend64(wordOf(given), std::min<unsigned>(given.width(), step.width));
      if (given.width() > step.width) {
        walk.signedWrap |= !given.bits.isSignedIntN(step.width);
        walk.unsignedWrap |= !given.bits.isIntN(step.width);
      }
    }
    if (index == 0 || term.stride == 0)
      continue;
    moved = true;
    walk.advance(index, term.stride);
    outside |= object != nullptr && !open && !staysInBounds(object, walk.address);
  }
  // Of an address in no object that we know, only the original is assumed to be out of bounds.
  if (moved && inBounds)
    outside |= object != nullptr
                   ? !staysInBounds(object, start)
                   : covers() ||
                         (start == 0 && !llvm::NullPointerIsDefined(
                                            step.instruction->getFunction(),
                                            step.instruction->getType()->getPointerAddressSpace()));
  const bool flagged = step.has(Step::NoSignedWrap | Step::NoUnsignedWrap);
  if (open ? flagged
           : outside || (walk.signedWrap && step.has(Step::NoSignedWrap)) ||
                 (walk.unsignedWrap && step.has(Step::NoUnsignedWrap)))
    poison = std::max(poison, open ? Certainty::Maybe : Certainty::Yes);
  std::uint32_t provenance = base.provenance;
  if (provenance == 0 && start == 0 && moved && covers())
    provenance = memory_.nowhere();
  if (step.has(Step::Simple) && !open) {
    setWord(result, walk.address, provenance);
  } else {
    result = Lane(base.bits, provenance);
    result.bits.insertBits(walk.address, 0, step.width);
    if (open) {
      result.free.setAllBits();
      result.undef = covers();
    }
  }
  result.poison = poison;
}

void Machine::offset(Step& step) {
  for (unsigned lane = 0; lane < step.result.size(); ++lane)
    offsetLane(step, lane, step.result[lane]);
}

void Machine::allocate(Step& step) {
  const auto& alloca = llvm::cast<llvm::AllocaInst>(*step.instruction);
  Detail& detail = *step.detail;
  if (!step.has(Step::Simple)) {
    step.flags |= Step::Simple;
    detail.shape.size = allocSize(*alloca.getAllocatedType(), program_.layout());
    for (const llvm::User* user : alloca.users())
      if (const auto* marker = llvm::dyn_cast<llvm::CallBase>(user))
        if (marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
          step.flags |= Step::Strict;
  }
  if (step.result.front().width() < 32)
    throw Stop{Ending::Unsupported, "pointers of fewer than 32 bits"};
  const std::uint64_t size = llvm::SaturatingMultiply(detail.shape.size, number(*step.first));
  Object& object = memory_.allocate(Object::Kind::Stack, size, alloca.getAlign().value(), &alloca);
  object.alive = !step.has(Step::Strict);
  stack_.push_back(&object);
  setWord(step.result.front(), object.address, object.provenance);
  fuel_ -= 3;
}

void Machine::castSpace(Step& step) {
  for (unsigned i = 0; i < step.result.size(); ++i) {
    const Lane& from = (*step.first)[i];
    Lane& to = step.result[i];
    const unsigned width = to.width();
    // What becomes of null, and of other addresses in no object, is the target's business.
    const bool known = from.free.isZero() && from.bits.getActiveBits() <= 32 && width >= 32 &&
                       from.provenance != memory_.nowhere() && memory_.objectOf(from) != nullptr;
    to = known ? Lane(from.bits.zextOrTrunc(width), from.provenance) : Lane::anyOf(width);
    to.undef = covers() && from.undef;
    to.poison = from.poison;
  }
}

bool Machine::mayCoincide(const Lane& left, const Lane& right) {
  if (left.provenance == right.provenance || left.provenance == 0 || right.provenance == 0)
    return false;
  const Object* first = memory_.objectOf(left.provenance);
  const Object* second = memory_.objectOf(right.provenance);
  if (first == nullptr || second == nullptr || first == second)
    return false;
  if (first->symbol != nullptr && second->symbol != nullptr)
    return first->renamable || second->renamable;
  // An object that is not alive may share its place with another.
  return first->isLocal() && second->isLocal() && !(first->alive && second->alive);
}

void Machine::keepPointer(Lane& pointer, const Promises& promises) {
  const Certainty broken = pointer.free.isZero() ? Certainty::Yes : Certainty::Maybe;
  if (promises.nonnull && pointer.least().isZero())
    weaken(pointer, broken);
  if (((wordOf(pointer) | pointer.free.getRawData()[0]) & (promises.align - 1)) != 0)
    weaken(pointer, broken);
  if (promises.dereferenceable == 0 && promises.dereferenceableOrNull == 0)
    return;
  const char* reason = "a pointer that is not dereferenceable";
  undefinedIf(isUndefOrPoison(pointer, options_.chooser), reason);
  const Lane address = settle(pointer, reason);
  const std::uint64_t size = std::max(promises.dereferenceable,
                                      address.bits.isZero() ? 0 : promises.dereferenceableOrNull);
  if (size == 0)
    return;
  Object* object = memory_.objectOf(address);
  if (object != nullptr && covers())
    memory_.stretch(*object, object->offsetOf(address), size);
  if (object == nullptr || !object->holds(object->offsetOf(address), size) ||
      (object->freedIn != 0 && covers()))
    throw Stop{Ending::Undefined, reason};
  object->pinned = true;
}

void Machine::keep(Value& value, const Promises& promises) {
  if (promises.restricts) {
    if (!promises.range.empty())
      applyRanges(value, promises.range, options_.chooser);
    if (!promises.listedRanges.empty())
      applyRanges(value, promises.listedRanges, options_.chooser);
    if (promises.excluded != llvm::fcNone)
      applyNoFpClass(value, *promises.type, promises.excluded, options_.chooser);
    if (promises.type->isPtrOrPtrVectorTy())
      for (Lane& pointer : value)
        keepPointer(pointer, promises);
  }
  if (promises.noundef && (value.size() != 1 || !value.front().isExact()))
    undefinedIf(isUndefOrPoison(value, options_.chooser), "undef or poison that is marked noundef");
}

} // namespace irstep::check
