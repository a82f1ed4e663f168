// The kernels of instructions and intrinsics on integers and pointers.

#include "core/check/ir/operations/decoded.h"

#include <llvm/IR/Instructions.h>

namespace irstep::check {

using llvm::APInt;
using llvm::Instruction;
namespace Intrinsic = llvm::Intrinsic;

namespace {

using Checked = APInt (APInt::*)(const APInt&, bool&) const;
using Plain = APInt (APInt::*)(const APInt&) const;

template <Checked Signed, Checked Unsigned>
Lane wrapping(const Inputs& in) {
  bool signedWrap = false;
  bool unsignedWrap = false;
  const APInt result = (in[0].*Unsigned)(in[1], unsignedWrap);
  if (in.operation.noSignedWrap)
    (void)(in[0].*Signed)(in[1], signedWrap);
  return signedWrap || (unsignedWrap && in.operation.noUnsignedWrap) ? in.poison() : Lane(result);
}

template <Checked Compute>
Lane wrappedResult(const Inputs& in) {
  bool overflow = false;
  return Lane((in[0].*Compute)(in[1], overflow));
}

template <Checked Compute>
Lane overflows(const Inputs& in) {
  bool overflow = false;
  (void)(in[0].*Compute)(in[1], overflow);
  return truth(overflow);
}

template <Checked Compute>
Rule withOverflow(unsigned part) {
  return {part == 0 ? wrappedResult<Compute> : overflows<Compute>};
}

template <Plain Compute>
Lane plain(const Inputs& in) {
  return Lane((in[0].*Compute)(in[1]));
}

template <Kernel Shift>
Lane shift(const Inputs& in) {
  return in[1].uge(in.operation.width) ? in.poison() : Shift(in);
}

template <Plain Shift>
Lane shiftRight(const Inputs& in) {
  const bool losesBits = in[1].ugt(in[0].countr_zero());
  return in.operation.promise && losesBits ? in.poison() : plain<Shift>(in);
}

/// `runDivision` reports the undefined behaviour; here it only must not trap.
template <Plain Compute, Plain Remainder>
Lane divide(const Inputs& in) {
  if (in[1].isZero() || (in.operation.promise && !(in[0].*Remainder)(in[1]).isZero()))
    return in.poison();
  return plain<Compute>(in);
}

Lane bitwiseOr(const Inputs& in) {
  return in.operation.promise && in[0].intersects(in[1]) ? in.poison() : Lane(in[0] | in[1]);
}

Lane truncate(const Inputs& in) {
  const unsigned width = in.operation.width;
  if ((in.operation.noUnsignedWrap && !in[0].isIntN(width)) ||
      (in.operation.noSignedWrap && !in[0].isSignedIntN(width)))
    return in.poison();
  return Lane(in[0].trunc(width));
}

Lane resize(const Inputs& in) {
  if (in.operation.promise && in[0].isNegative())
    return in.poison();
  return Lane(in[0].zextOrTrunc(in.operation.width));
}

Lane compare(const Inputs& in) {
  if (in.operation.promise && in[0].isNegative() != in[1].isNegative())
    return in.poison();
  return truth(llvm::ICmpInst::compare(in[0], in[1], in.operation.predicate));
}

template <bool Signed>
Lane threeWay(const Inputs& in) {
  const bool less = Signed ? in[0].slt(in[1]) : in[0].ult(in[1]);
  return Lane(less ? APInt::getAllOnes(in.operation.width)
                   : APInt(in.operation.width, in[0] == in[1] ? 0 : 1));
}

template <llvm::CmpInst::Predicate KeepsFirst>
Lane extreme(const Inputs& in) {
  return Lane(in[llvm::ICmpInst::compare(in[0], in[1], KeepsFirst) ? 0 : 1]);
}

Lane absolute(const Inputs& in) {
  // The C library's abs has no flag, and is undefined for the least number.
  const bool leastIsPoison = in.bits.size() == 1 || in[1].isOne();
  return leastIsPoison && in[0].isMinSignedValue() ? in.poison() : Lane(in[0].abs());
}

template <unsigned (APInt::*Count)() const>
Lane count(const Inputs& in) {
  if (in.bits.size() > 1 && in[1].isOne() && in[0].isZero())
    return in.poison();
  return Lane(APInt(in.operation.width, (in[0].*Count)()));
}

template <bool Left>
Lane funnelShift(const Inputs& in) {
  const unsigned width = in.operation.width;
  const unsigned amount = in[2].urem(width);
  return Lane(in[0].concat(in[1]).extractBits(width, Left ? width - amount : amount));
}

Lane carrylessProduct(const Inputs& in) {
  APInt product = APInt::getZero(in.operation.width);
  for (unsigned bit = 0; bit < in.operation.width; ++bit)
    if (in[1][bit])
      product ^= in[0].shl(bit);
  return Lane(product);
}

Lane maskPointer(const Inputs& in) {
  return Lane(in[0] & ~(~in[1]).zext(in.operation.width));
}

/// Overflow and division by zero are undefined, yet LLVM moves these calls as if they were not.
/// So they give an unknown value, which is held against neither side.
template <bool Signed, bool Divides, bool Saturates>
Lane fixedPoint(const Inputs& in) {
  const unsigned width = in.operation.width;
  const unsigned wide = (2 * width) + 2;
  const auto extend = [&](const APInt& number) {
    return Signed ? number.sext(wide) : number.zext(wide);
  };
  const APInt one = APInt::getOneBitSet(wide, in[2].getZExtValue());
  const APInt numerator = extend(in[0]) * (Divides ? one : extend(in[1]));
  const APInt denominator = Divides ? extend(in[1]) : one;
  Lane unknown = Lane::anyOf(width);
  unknown.poison = Certainty::Maybe;
  if (denominator.isZero())
    return unknown;
  const APInt least = extend(Signed ? APInt::getSignedMinValue(width) : APInt::getZero(width));
  const APInt most = extend(Signed ? APInt::getSignedMaxValue(width) : APInt::getAllOnes(width));
  const auto rounded = [&](APInt::Rounding direction) {
    const APInt exact = llvm::APIntOps::RoundingSDiv(numerator, denominator, direction);
    const APInt clamped = llvm::APIntOps::smin(llvm::APIntOps::smax(exact, least), most);
    return Saturates || clamped == exact ? Lane(clamped.trunc(width)) : unknown;
  };
  const Lane down = rounded(APInt::Rounding::DOWN);
  return in.chooser.covers() ? join(down, rounded(APInt::Rounding::UP)) : down;
}

Rule instructionRule(const Decoded& operation) {
  const bool flagged = operation.noSignedWrap || operation.noUnsignedWrap || operation.promise;
  const unsigned ifFlagged = flagged ? PoisonAtEnds : 0;
  const unsigned ifExact = flagged ? PoisonAnywhere : 0;
  switch (operation.opcode) {
  case Instruction::Add:
    return {wrapping<&APInt::sadd_ov, &APInt::uadd_ov>, ifFlagged};
  case Instruction::Sub:
    return {wrapping<&APInt::ssub_ov, &APInt::usub_ov>, ifFlagged};
  case Instruction::Mul:
    return {wrapping<&APInt::smul_ov, &APInt::umul_ov>, ifFlagged};
  case Instruction::Shl:
    return {shift<wrapping<&APInt::sshl_ov, &APInt::ushl_ov>>, PoisonAtEnds};
  case Instruction::LShr:
    return {shift<shiftRight<&APInt::lshr>>, PoisonAtEnds};
  case Instruction::AShr:
    return {shift<shiftRight<&APInt::ashr>>, PoisonAtEnds};
  case Instruction::UDiv:
    return {divide<&APInt::udiv, &APInt::urem>, ifExact};
  case Instruction::SDiv:
    return {divide<&APInt::sdiv, &APInt::srem>, ifExact};
  case Instruction::URem:
    return {divide<&APInt::urem, &APInt::urem>};
  case Instruction::SRem:
    return {divide<&APInt::srem, &APInt::srem>};
  case Instruction::And:
    return {[](const Inputs& in) { return Lane(in[0] & in[1]); }};
  case Instruction::Or:
    return {bitwiseOr, ifFlagged};
  case Instruction::Xor:
    return {[](const Inputs& in) { return Lane(in[0] ^ in[1]); }};
  case Instruction::Trunc:
    return {truncate, ifFlagged};
  case Instruction::ZExt:
  case Instruction::PtrToInt:
  case Instruction::PtrToAddr:
  case Instruction::IntToPtr:
    return {resize, ifFlagged};
  case Instruction::SExt:
    return {[](const Inputs& in) { return Lane(in[0].sext(in.operation.width)); }};
  case Instruction::ICmp:
    return {compare, ifFlagged};
  default:
    return {};
  }
}

Rule intrinsicRule(Intrinsic::ID intrinsic, unsigned part) {
  using llvm::CmpInst;
  const std::pair<Intrinsic::ID, Rule> rules[] = {
      {Intrinsic::abs, {absolute, PoisonAtEnds}},
      {Intrinsic::smin, {extreme<CmpInst::ICMP_SLT>}},
      {Intrinsic::smax, {extreme<CmpInst::ICMP_SGT>}},
      {Intrinsic::umin, {extreme<CmpInst::ICMP_ULT>}},
      {Intrinsic::umax, {extreme<CmpInst::ICMP_UGT>}},
      {Intrinsic::scmp, {threeWay<true>}},
      {Intrinsic::ucmp, {threeWay<false>}},
      {Intrinsic::ctlz, {count<&APInt::countl_zero>, PoisonAtEnds}},
      {Intrinsic::cttz, {count<&APInt::countr_zero>, PoisonAtEnds}},
      {Intrinsic::ctpop, {count<&APInt::popcount>}},
      {Intrinsic::bswap, {[](const Inputs& in) { return Lane(in[0].byteSwap()); }}},
      {Intrinsic::bitreverse, {[](const Inputs& in) { return Lane(in[0].reverseBits()); }}},
      {Intrinsic::fshl, {funnelShift<true>}},
      {Intrinsic::fshr, {funnelShift<false>}},
      {Intrinsic::clmul, {carrylessProduct}},
      {Intrinsic::ptrmask, {maskPointer}},
      {Intrinsic::sadd_with_overflow, withOverflow<&APInt::sadd_ov>(part)},
      {Intrinsic::uadd_with_overflow, withOverflow<&APInt::uadd_ov>(part)},
      {Intrinsic::ssub_with_overflow, withOverflow<&APInt::ssub_ov>(part)},
      {Intrinsic::usub_with_overflow, withOverflow<&APInt::usub_ov>(part)},
      {Intrinsic::smul_with_overflow, withOverflow<&APInt::smul_ov>(part)},
      {Intrinsic::umul_with_overflow, withOverflow<&APInt::umul_ov>(part)},
      {Intrinsic::sadd_sat, {plain<&APInt::sadd_sat>}},
      {Intrinsic::uadd_sat, {plain<&APInt::uadd_sat>}},
      {Intrinsic::ssub_sat, {plain<&APInt::ssub_sat>}},
      {Intrinsic::usub_sat, {plain<&APInt::usub_sat>}},
      {Intrinsic::sshl_sat, {shift<plain<&APInt::sshl_sat>>, PoisonAtEnds}},
      {Intrinsic::ushl_sat, {shift<plain<&APInt::ushl_sat>>, PoisonAtEnds}},
      {Intrinsic::smul_fix, {fixedPoint<true, false, false>, PoisonAnywhere}},
      {Intrinsic::umul_fix, {fixedPoint<false, false, false>, PoisonAnywhere}},
      {Intrinsic::smul_fix_sat, {fixedPoint<true, false, true>}},
      {Intrinsic::umul_fix_sat, {fixedPoint<false, false, true>}},
      {Intrinsic::sdiv_fix, {fixedPoint<true, true, false>, PoisonAnywhere}},
      {Intrinsic::udiv_fix, {fixedPoint<false, true, false>, PoisonAnywhere}},
      {Intrinsic::sdiv_fix_sat, {fixedPoint<true, true, true>, PoisonAtEnds}},
      {Intrinsic::udiv_fix_sat, {fixedPoint<false, true, true>, PoisonAtEnds}},
  };
  for (const auto& [known, rule] : rules)
    if (known == intrinsic)
      return rule;
  return {};
}

} // namespace

Rule integerRule(const Decoded& operation, unsigned part) {
  Rule rule =
      operation.intrinsic ? intrinsicRule(operation.intrinsic, part) : instructionRule(operation);
  rule.widen = widenInteger;
  return rule;
}

} // namespace irstep::check
