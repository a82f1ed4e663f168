// Which bits of an integer result are settled although bits of the operands are free. This does
// not use LLVM's KnownBits, since a fault in that is among those to be found.

#include "core/check/ir/operations/decoded.h"

#include <llvm/IR/Instructions.h>

namespace irstep::check {

using llvm::APInt;
using llvm::ArrayRef;
using llvm::Instruction;
namespace Intrinsic = llvm::Intrinsic;

namespace {

Lane setOf(APInt bits, APInt free) {
  Lane lane(std::move(bits));
  lane.free = std::move(free);
  return lane;
}

Lane upTo(const APInt& most) {
  return between(APInt::getZero(most.getBitWidth()), most);
}

/// A carry is settled where the least and the greatest sum agree on it.
Lane sum(const APInt& least, const APInt& greatest, const Lane& left, const Lane& right) {
  return setOf(least, (least ^ greatest) | left.free | right.free);
}

Lane product(const Lane& left, const Lane& right) {
  const unsigned width = left.width();
  const unsigned settled =
      std::min({width, left.free.countr_zero() + right.greatest().countr_zero(),
                right.free.countr_zero() + left.greatest().countr_zero()});
  APInt free = APInt::getBitsSetFrom(width, settled);
  bool overflow = false;
  const APInt most = left.greatest().umul_ov(right.greatest(), overflow);
  if (!overflow)
    free &= upTo(most).free;
  return setOf(left.least() * right.least(), free);
}

Lane comparison(llvm::CmpInst::Predicate predicate, Lane left, Lane right) {
  if (llvm::ICmpInst::isEquality(predicate)) {
    const bool differ = !(left.bits ^ right.bits).isSubsetOf(left.free | right.free);
    return differ ? truth(predicate == llvm::CmpInst::ICMP_NE) : Lane::anyOf(1);
  }
  if (llvm::CmpInst::isSigned(predicate)) {
    left.bits.flipBit(left.width() - 1);
    right.bits.flipBit(right.width() - 1);
    predicate = llvm::ICmpInst::getUnsignedPredicate(predicate);
  }
  return join(truth(llvm::ICmpInst::compare(left.least(), right.greatest(), predicate)),
              truth(llvm::ICmpInst::compare(left.greatest(), right.least(), predicate)));
}

/// For an operation that only moves, copies and drops the bits of its first `moved` operands, the
/// kernel does the same to the free masks.
Lane movedBits(const Decoded& operation, ArrayRef<Lane> operands, unsigned moved) {
  Decoded unflagged;
  unflagged.width = operation.width;
  llvm::SmallVector<APInt, 3> bits;
  llvm::SmallVector<APInt, 3> masks;
  for (const Lane& operand : operands) {
    const bool steers = bits.size() >= moved;
    if (steers && !operand.free.isZero())
      return Lane::anyOf(operation.width);
    bits.push_back(operand.bits);
    masks.push_back(steers ? operand.bits : operand.free);
  }
  Chooser covering;
  return setOf(operation.rule.kernel({unflagged, bits, covering}).bits,
               operation.rule.kernel({unflagged, masks, covering}).bits);
}

Lane widenIntrinsic(const Decoded& operation, ArrayRef<Lane> operands) {
  const Lane& first = operands.front();
  switch (operation.intrinsic) {
  case Intrinsic::bswap:
  case Intrinsic::bitreverse:
  case Intrinsic::ptrmask:
    return movedBits(operation, operands, 1);
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return movedBits(operation, operands, 2);
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
  case Intrinsic::ctpop:
    return upTo(APInt(operation.width, operation.width));
  case Intrinsic::umin:
    return upTo(llvm::APIntOps::umin(first.greatest(), operands[1].greatest()));
  case Intrinsic::umax:
  case Intrinsic::smin:
  case Intrinsic::smax:
    return setOf(first.bits, join(first, operands[1]).free);
  default:
    return Lane::anyOf(operation.width);
  }
}

} // namespace

Lane widenInteger(const Decoded& operation, ArrayRef<Lane> operands) {
  if (operation.intrinsic)
    return widenIntrinsic(operation, operands);
  const Lane& left = operands.front();
  const Lane& right = operands.back();
  switch (operation.opcode) {
  case Instruction::And:
    return setOf(left.bits & right.bits,
                 (left.greatest() & right.greatest()) ^ (left.least() & right.least()));
  case Instruction::Or:
    return setOf(left.bits | right.bits,
                 (left.greatest() | right.greatest()) ^ (left.least() | right.least()));
  case Instruction::Xor:
    return setOf(left.bits ^ right.bits, left.free | right.free);
  case Instruction::Add:
    return sum(left.least() + right.least(), left.greatest() + right.greatest(), left, right);
  case Instruction::Sub:
    return sum(left.least() - right.greatest(), left.greatest() - right.least(), left, right);
  case Instruction::Mul:
    return product(left, right);
  case Instruction::UDiv:
    return upTo(right.least().isZero() ? left.greatest() : left.greatest().udiv(right.least()));
  case Instruction::URem:
    return upTo(llvm::APIntOps::umin(left.greatest(), right.greatest() - 1));
  case Instruction::SDiv:
  case Instruction::SRem:
    return Lane::anyOf(operation.width);
  case Instruction::ICmp:
    return comparison(operation.predicate, left, right);
  default: // Shifts and casts.
    return movedBits(operation, operands, 1);
  }
}

} // namespace irstep::check
