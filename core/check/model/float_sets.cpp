#include "core/check/model/float_sets.h"

namespace irstep::check {

using llvm::APFloat;
using llvm::APInt;

namespace {

/// x87 stores the leading one of the significand, between fraction and exponent.
bool storesLeadingBit(const Format& format) {
  return &format == &APFloat::x87DoubleExtended();
}

unsigned fractionWidth(const Format& format) {
  return APFloat::semanticsPrecision(format) - 1;
}

} // namespace

llvm::FPClassTest classesOf(const Lane& lane, const Format& format) {
  if (&format == &APFloat::PPCDoubleDouble())
    return lane.free.isZero() ? APFloat(format, lane.bits).classify() : llvm::fcAllFlags;
  const unsigned width = lane.width();
  const unsigned quietBit = fractionWidth(format) - 1;
  const APInt least = lane.least();
  const APInt greatest = lane.greatest();
  const APInt fraction = APInt::getLowBitsSet(width, quietBit + 1);
  const APInt exponent =
      APInt::getBitsSet(width, quietBit + (storesLeadingBit(format) ? 2 : 1), width - 1);
  if (storesLeadingBit(format) && (lane.free.intersects(exponent) || lane.free[quietBit + 1] ||
                                   least[quietBit + 1] != least.intersects(exponent)))
    return llvm::fcAllFlags;

  llvm::FPClassTest classes = llvm::fcNone;
  const auto add = [&](bool possible, llvm::FPClassTest kind) {
    if (possible)
      classes |= kind;
  };
  const bool lowest = !least.intersects(exponent);
  const bool highest = exponent.isSubsetOf(greatest);
  add(lowest && !least.intersects(fraction), llvm::fcZero);
  add(lowest && greatest.intersects(fraction), llvm::fcSubnormal);
  add(lane.free.intersects(exponent) || (!lowest && !highest), llvm::fcNormal);
  add(highest && !least.intersects(fraction), llvm::fcInf);
  add(highest && greatest[quietBit], llvm::fcQNan);
  add(highest && !least[quietBit] && greatest.countr_zero() < quietBit, llvm::fcSNan);
  if (!lane.free.isSignBitSet())
    classes &= llvm::fcNan | (least.isSignBitSet() ? llvm::fcNegative : llvm::fcPositive);
  return lane.nan ? classes & llvm::fcNan : classes;
}

Lane anyNan(const Format& format, bool signalling) {
  Lane lane(APFloat::getQNaN(format).bitcastToAPInt());
  lane.free.setLowBits(fractionWidth(format) - (signalling ? 0 : 1));
  lane.free.setSignBit();
  lane.nan = true;
  return lane;
}

Lane between(const APInt& low, const APInt& high) {
  Lane lane(low);
  lane.free.setLowBits((low ^ high).getActiveBits());
  return lane;
}

Lane around(const APFloat& number, std::uint64_t steps) {
  const Format& format = number.getSemantics();
  const APInt magnitude = abs(number).bitcastToAPInt();
  const APInt distance(magnitude.getBitWidth(), steps);
  const APInt high = magnitude.uadd_sat(distance);
  Lane lane = storesLeadingBit(format) || high.uge(APFloat::getInf(format).bitcastToAPInt())
                  ? Lane::anyOf(magnitude.getBitWidth())
                  : between(magnitude.usub_sat(distance), high);
  lane.bits = number.bitcastToAPInt();
  return lane;
}

bool isInterval(const Lane& lane, const Format& format) {
  return !lane.free.isSignBitSet() && mustBe(lane, format, llvm::fcFinite);
}

void excludeClasses(Lane& lane, const Format& format, llvm::FPClassTest classes) {
  if (classes == llvm::fcNone || lane.isPoison() || !mayBe(lane, format, classes))
    return;
  if (mustBe(lane, format, classes))
    lane = Lane::poisonOf(lane.width());
  else
    lane.poison = Certainty::Maybe;
}

} // namespace irstep::check
