#include "core/check/model/input.h"

namespace irstep::check {
namespace {

using llvm::APFloat;
using llvm::APInt;

APInt randomBits(unsigned width, std::uint64_t random) {
  llvm::SmallVector<std::uint64_t, 2> words;
  for (unsigned i = 0; i < APInt::getNumWords(width); ++i)
    words.push_back(mix(random, i));
  return {width, words};
}

APInt boundaryInteger(unsigned width, std::uint64_t random) {
  const std::uint64_t more = random >> 8;
  APInt nudge = wrapped(width, static_cast<std::int64_t>(more % 3) - 1);
  switch (random % 10) {
  case 0:
  case 1:
    return nudge;
  case 2:
    return APInt::getSignedMinValue(width) + nudge;
  case 3:
    return APInt::getSignedMaxValue(width) - wrapped(width, more % 2 == 0 ? 0 : (more >> 8) % 9);
  case 4:
    return APInt::getOneBitSet(width, (more >> 8) % width);
  case 5:
    return APInt::getOneBitSet(width, (more >> 8) % width) + nudge;
  case 6:
    return -APInt::getOneBitSet(width, (more >> 8) % width) + nudge;
  case 7:
    // The ends of a narrower type.
    return APInt::getOneBitSet(width, ((8U << (more >> 8) % 3) - (more >> 16) % 2) % width) + nudge;
  case 8:
    return wrapped(width, -static_cast<std::int64_t>(more % 17));
  default:
    return wrapped(width, more % (std::min(width, 64U) + 3));
  }
}

APInt boundaryFloat(const llvm::Type& type, std::uint64_t random) {
  const llvm::fltSemantics& format = type.getFltSemantics();
  const bool negative = (random >> 8) % 2 != 0;
  const double sign = negative ? -1 : 1;
  const std::uint64_t more = random >> 16;
  switch (random % 12) {
  case 0:
  case 1:
    return APFloat::getZero(format, negative).bitcastToAPInt();
  case 2:
    return APFloat::getInf(format, negative).bitcastToAPInt();
  case 3:
    return APFloat::getQNaN(format, negative).bitcastToAPInt();
  case 4:
    return APFloat::getLargest(format, negative).bitcastToAPInt();
  case 5:
    return APFloat::getSmallest(format, negative).bitcastToAPInt();
  case 6:
    return APFloat::getSmallestNormalized(format, negative).bitcastToAPInt();
  case 7:
    return floatBits(type, sign);
  case 8:
    return floatBits(type, sign * (static_cast<double>(more % 4) + 0.5));
  case 9:
    return floatBits(type, std::ldexp(sign, static_cast<int>(more % 66)));
  case 10:
    return floatBits(type, std::ldexp(sign, static_cast<int>(more % 66))) - 1;
  default:
    return floatBits(type, sign * static_cast<double>(more % 1000) / 10);
  }
}

} // namespace

const Given* Input::find(Place place) const {
  const auto found = std::ranges::lower_bound(givens_, place, {}, &Given::place);
  return found != givens_.end() && found->place == place ? &*found : nullptr;
}

llvm::ArrayRef<Given> Input::ownedBy(std::uint64_t owner) const {
  const auto found = std::ranges::equal_range(givens_, owner, {},
                                              [](const Given& given) { return given.place.owner; });
  return all().slice(found.begin() - givens_.begin(), found.size());
}

void Input::set(Given given) {
  const auto found = std::ranges::lower_bound(givens_, given.place, {}, &Given::place);
  if (found != givens_.end() && found->place == given.place)
    *found = std::move(given);
  else
    givens_.insert(found, std::move(given));
}

void Input::erase(Place place) {
  std::erase_if(givens_, [&](const Given& given) { return given.place == place; });
}

APInt wrapped(unsigned width, std::int64_t number) {
  return APInt(64, number, true).sextOrTrunc(width);
}

APInt floatBits(const llvm::Type& type, APFloat number) {
  bool inexact = false;
  number.convert(type.getFltSemantics(), APFloat::rmNearestTiesToEven, &inexact);
  return number.bitcastToAPInt();
}

APInt floatBits(const llvm::Type& type, double number) {
  return floatBits(type, APFloat(number));
}

APInt pickNumber(const llvm::Type& type, Spread spread, std::uint64_t random) {
  const unsigned width = type.getScalarSizeInBits();
  const bool isFloat = type.isFloatingPointTy();
  if (spread == Spread::Boundary)
    return isFloat ? boundaryFloat(type, random) : boundaryInteger(width, random);
  if (spread == Spread::Wide) {
    // Random bits of the wider formats are often no number at all.
    if (isFloat && (random % 2 == 0 || width > 64))
      return floatBits(type, static_cast<double>(static_cast<std::int32_t>(random >> 32)) / 3e7);
    const APInt bits = randomBits(width, random);
    return isFloat || width <= 16 || random % 2 == 0 ? bits : bits.lshr((random >> 8) % width);
  }
  const std::int64_t number = spread == Spread::Tiny ? random % 3 : 1 + random % 20;
  return isFloat ? floatBits(type, static_cast<double>(number)) : wrapped(width, number);
}

} // namespace irstep::check
