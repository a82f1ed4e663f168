#include "core/check/model/value.h"

#include "core/check/model/float_sets.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DerivedTypes.h>

namespace irstep::check {

using llvm::APInt;

namespace {

constexpr std::uint64_t mostLanes = 65536;

/// More than `mostLanes` for a type that is not modelled.
std::uint64_t countLanes(const llvm::Type& type) {
  if (type.isIntegerTy() || type.isFloatingPointTy() || type.isPointerTy())
    return 1;
  if (type.isVoidTy())
    return 0;
  if (const auto* vector = llvm::dyn_cast<llvm::VectorType>(&type)) {
    const llvm::ElementCount count = vector->getElementCount();
    return llvm::SaturatingMultiply<std::uint64_t>(countLanes(*vector->getElementType()),
                                                   std::uint64_t{count.getKnownMinValue()} *
                                                       (count.isScalable() ? assumedVscale : 1));
  }
  if (type.isArrayTy())
    return llvm::SaturatingMultiply<std::uint64_t>(
        type.getArrayNumElements(),
        type.getArrayNumElements() > mostLanes ? 1 : countLanes(*type.getArrayElementType()));
  const auto* record = llvm::dyn_cast<llvm::StructType>(&type);
  if (!record || record->isOpaque())
    return mostLanes + 1;
  std::uint64_t count = 0;
  for (const llvm::Type* field : record->elements())
    count = llvm::SaturatingAdd(count, countLanes(*field));
  return count;
}

void appendLaneTypes(llvm::Type& type, llvm::SmallVectorImpl<llvm::Type*>& types) {
  if (type.isArrayTy()) {
    for (std::uint64_t index = 0; index < type.getArrayNumElements(); ++index)
      appendLaneTypes(*type.getArrayElementType(), types);
  } else if (type.isStructTy()) {
    for (llvm::Type* field : type.subtypes())
      appendLaneTypes(*field, types);
  } else {
    types.append(laneCount(type), type.getScalarType());
  }
}

Value filled(llvm::Type& type, const llvm::DataLayout& layout, Lane (*make)(unsigned)) {
  Value value;
  for (const llvm::Type* scalar : laneTypes(type))
    value.push_back(make(laneWidth(*scalar, layout)));
  return value;
}

} // namespace

Lane Lane::poisonOf(unsigned width) {
  Lane lane(APInt::getZero(width));
  lane.poison = Certainty::Yes;
  return lane;
}

Lane Lane::anyOf(unsigned width) {
  Lane lane(APInt::getZero(width));
  lane.free.setAllBits();
  return lane;
}

Lane Lane::undefOf(unsigned width) {
  Lane lane = anyOf(width);
  lane.undef = true;
  return lane;
}

APInt Chooser::pick(unsigned width) {
  ++picks_;
  if (policy_ != Policy::Seeded)
    return policy_ == Policy::Ones ? APInt::getAllOnes(width) : APInt::getZero(width);
  llvm::SmallVector<std::uint64_t, 2> words(APInt::getNumWords(width));
  for (std::uint64_t& word : words) {
    // SplitMix64: one word of state, so that a chooser costs nothing to make for each run.
    word = state_ += 0x9e3779b97f4a7c15;
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    word ^= word >> 31;
  }
  return {width, words};
}

Chooser Chooser::forResult(Policy policy, std::uint64_t seed) const {
  Chooser chooser(policy, seed);
  chooser.metSignlessZero_ = metSignlessZero_;
  return chooser;
}

Lane Chooser::use(Lane lane) {
  if (covers() || !lane.undef)
    return lane;
  lane.bits = lane.least() | (pick(lane.width()) & lane.free);
  lane.free.clearAllBits();
  lane.undef = false;
  return lane;
}

bool isModelled(const llvm::Type& type) {
  return countLanes(type) <= mostLanes;
}

unsigned laneCount(const llvm::Type& type) {
  return countLanes(type);
}

std::uint64_t elementCount(const llvm::Type& type) {
  if (type.isVectorTy())
    return laneCount(type);
  return type.isArrayTy() ? type.getArrayNumElements() : type.getStructNumElements();
}

llvm::SmallVector<llvm::Type*, 4> laneTypes(llvm::Type& type) {
  llvm::SmallVector<llvm::Type*, 4> types;
  appendLaneTypes(type, types);
  return types;
}

unsigned laneWidth(const llvm::Type& scalar, const llvm::DataLayout& layout) {
  return scalar.isPointerTy() ? layout.getPointerSizeInBits(scalar.getPointerAddressSpace())
                              : scalar.getScalarSizeInBits();
}

Value zeroValue(llvm::Type& type, const llvm::DataLayout& layout) {
  return filled(type, layout, [](unsigned width) { return Lane(APInt::getZero(width)); });
}

Value poisonValue(llvm::Type& type, const llvm::DataLayout& layout) {
  return filled(type, layout, Lane::poisonOf);
}

Value undefValue(llvm::Type& type, const llvm::DataLayout& layout) {
  return filled(type, layout, Lane::undefOf);
}

Value unknownValue(llvm::Type& type, const llvm::DataLayout& layout) {
  return filled(type, layout, [](unsigned width) {
    Lane lane = Lane::anyOf(width);
    lane.poison = Certainty::Maybe;
    return lane;
  });
}

Lane join(const Lane& first, const Lane& second) {
  Lane lane = first.isPoison() ? second : first;
  lane.poison = first.poison == second.poison ? first.poison : Certainty::Maybe;
  if (first.isPoison() || second.isPoison())
    return lane;
  lane.free |= second.free | (first.bits ^ second.bits);
  lane.undef |= second.undef;
  lane.nan &= second.nan;
  if (first.provenance != second.provenance)
    lane.provenance = Lane::mixedProvenance;
  return lane;
}

bool allows(const Lane& original, const Lane& result, const llvm::Type& scalar) {
  if (original.poison != Certainty::No || result.poison == Certainty::Maybe)
    return true;
  if (result.isPoison())
    return false;
  if (result.undef && !(original.undef && result.free.isSubsetOf(original.free)))
    return false;
  if (!(original.bits ^ result.bits).isSubsetOf(original.free | result.free))
    return false;
  return !original.nan || !scalar.isFloatingPointTy() ||
         (classesOf(result, scalar.getFltSemantics()) & llvm::fcNan) != llvm::fcNone;
}

bool allows(const Value& original, const Value& result, llvm::Type& type) {
  const auto types = laneTypes(type);
  for (unsigned index = 0; index < types.size(); ++index)
    if (!allows(original[index], result[index], *types[index]))
      return false;
  return true;
}

Certainty isUndefOrPoison(const Lane& lane, const Chooser& chooser) {
  if (lane.poison != Certainty::No || !lane.undef)
    return lane.poison;
  // A covering run also marks as undef what only some choices leave so.
  return chooser.covers() ? Certainty::Maybe : Certainty::Yes;
}

Certainty isUndefOrPoison(const Value& value, const Chooser& chooser) {
  Certainty worst = Certainty::No;
  for (const Lane& lane : value)
    worst = std::max(worst, isUndefOrPoison(lane, chooser));
  return worst;
}

} // namespace irstep::check
