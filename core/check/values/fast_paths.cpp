// Runners for the scalar instructions that make up most of a run. Each handles only exact operands
// with a plain result, in machine words, and leaves all else to the operation's general runner.

#include "core/check/values/decoded.h"

#include <bit>
#include <cmath>

namespace irstep::check {

using llvm::CmpInst;
using llvm::Instruction;
using Operands = Operation::Operands;

namespace {

using Word = std::uint64_t;
using Outcome = std::optional<Word>;
/// `width` is that of the operands, which are zero-extended. The result may have stray high bits.
using Compute = Outcome (*)(const Decoded&, Word left, Word right, unsigned width);

bool isExactWord(const Lane& lane) {
  return lane.poison == Certainty::No && *lane.free.getRawData() == 0;
}

template <Compute Function>
Certainty runWords(const Decoded& operation, Operands operands, Value& result, Chooser& chooser) {
  const Lane& left = operands.front()->front();
  const Lane& right = operands.back()->front();
  if (!isExactWord(left) || !isExactWord(right))
    return operation.runner(operation, operands, result, chooser);
  const Outcome word =
      Function(operation, *left.bits.getRawData(), *right.bits.getRawData(), left.width());
  if (!word)
    return operation.runner(operation, operands, result, chooser);
  if (result.size() != 1 || result.front().width() != operation.width) [[unlikely]]
    result.assign(1, Lane(llvm::APInt::getZero(operation.width)));
  Lane& lane = result.front();
  lane.bits = *word;
  lane.free.clearAllBits();
  lane.provenance = 0;
  lane.poison = Certainty::No;
  lane.undef = false;
  lane.nan = false;
  return Certainty::No;
}

std::int64_t signedOf(Word word, unsigned width) {
  return static_cast<std::int64_t>(word << (64 - width)) >> (64 - width);
}

bool breaksFlags(const Decoded& operation, __int128 asSigned, unsigned __int128 asUnsigned) {
  return (operation.noSignedWrap &&
          asSigned != signedOf(static_cast<Word>(asSigned), operation.width)) ||
         (operation.noUnsignedWrap && asUnsigned >> operation.width != 0);
}

template <typename Function>
Outcome wrappingWords(const Decoded& operation, Word left, Word right, unsigned width) {
  const Function function;
  if (breaksFlags(operation, function(__int128{signedOf(left, width)}, signedOf(right, width)),
                  function(static_cast<unsigned __int128>(left), right)))
    return std::nullopt;
  return function(left, right);
}

template <typename Function>
Outcome bitwise(const Decoded& operation, Word left, Word right, unsigned) {
  return operation.promise && (left & right) != 0 ? Outcome() : Function()(left, right);
}

Outcome shiftLeft(const Decoded& operation, Word left, Word right, unsigned width) {
  if (right >= width || breaksFlags(operation, __int128{signedOf(left, width)} << right,
                                    static_cast<unsigned __int128>(left) << right))
    return std::nullopt;
  return left << right;
}

template <bool Signed>
Outcome shiftWordRight(const Decoded& operation, Word left, Word right, unsigned width) {
  if (right >= width || (operation.promise && left >> right << right != left))
    return std::nullopt;
  return Signed ? static_cast<Word>(signedOf(left, width) >> right) : left >> right;
}

template <bool Signed, typename Function>
Outcome divideWords(const Decoded& operation, Word left, Word right, unsigned width) {
  if (right == 0 || operation.promise || (Signed && signedOf(right, width) == -1))
    return std::nullopt;
  if constexpr (Signed)
    return Function()(signedOf(left, width), signedOf(right, width));
  return Function()(left, right);
}

Outcome resizeWord(const Decoded& operation, Word word, Word, unsigned width) {
  if (breaksFlags(operation, signedOf(word, width), word) ||
      (operation.promise && signedOf(word, width) < 0))
    return std::nullopt;
  return word;
}

Outcome signExtend(const Decoded&, Word word, Word, unsigned width) {
  return signedOf(word, width);
}

template <bool Signed, typename Function>
Outcome compareWords(const Decoded& operation, Word left, Word right, unsigned width) {
  if (operation.promise && signedOf(left ^ right, width) < 0)
    return std::nullopt;
  if constexpr (Signed)
    return Function()(signedOf(left, width), signedOf(right, width));
  return Function()(left, right);
}

template <typename Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, Word>;

template <typename Real>
Real realOf(Word word) {
  return std::bit_cast<Real>(static_cast<BitsOf<Real>>(word));
}

template <typename Real, typename Function>
Outcome arithmeticWords(const Decoded&, Word left, Word right, unsigned) {
  const Real result = Function()(realOf<Real>(left), realOf<Real>(right));
  return std::isnan(result) ? Outcome() : std::bit_cast<BitsOf<Real>>(result);
}

template <typename Real>
Outcome compareReals(const Decoded& operation, Word left, Word right, unsigned) {
  const Real first = realOf<Real>(left);
  const Real second = realOf<Real>(right);
  unsigned relation = first == second ? CmpInst::FCMP_OEQ : CmpInst::FCMP_UNO;
  if (std::islessgreater(first, second))
    relation = first < second ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT;
  return (operation.predicate & relation) != 0;
}

Certainty runWordSelect(const Decoded& operation, Operands operands, Value& result,
                        Chooser& chooser) {
  const Lane& condition = operands[0]->front();
  if (!isExactWord(condition) || result.size() != 1)
    return operation.runner(operation, operands, result, chooser);
  result.front() = operands[condition.bits.isOne() ? 1 : 2]->front();
  return Certainty::No;
}

template <typename Real>
Operation::Runner realRunner(const Decoded& operation) {
  switch (operation.opcode) {
  case Instruction::FAdd:
    return runWords<arithmeticWords<Real, std::plus<>>>;
  case Instruction::FSub:
    return runWords<arithmeticWords<Real, std::minus<>>>;
  case Instruction::FMul:
    return runWords<arithmeticWords<Real, std::multiplies<>>>;
  case Instruction::FDiv:
    return runWords<arithmeticWords<Real, std::divides<>>>;
  case Instruction::FCmp:
    return runWords<compareReals<Real>>;
  default:
    return operation.runner;
  }
}

template <bool Signed>
Operation::Runner comparisonRunner(CmpInst::Predicate predicate) {
  switch (predicate) {
  case CmpInst::ICMP_EQ:
    return runWords<compareWords<false, std::equal_to<>>>;
  case CmpInst::ICMP_NE:
    return runWords<compareWords<false, std::not_equal_to<>>>;
  case CmpInst::ICMP_ULT:
  case CmpInst::ICMP_SLT:
    return runWords<compareWords<Signed, std::less<>>>;
  case CmpInst::ICMP_ULE:
  case CmpInst::ICMP_SLE:
    return runWords<compareWords<Signed, std::less_equal<>>>;
  case CmpInst::ICMP_UGT:
  case CmpInst::ICMP_SGT:
    return runWords<compareWords<Signed, std::greater<>>>;
  default:
    return runWords<compareWords<Signed, std::greater_equal<>>>;
  }
}

Operation::Runner integerRunner(const Decoded& operation) {
  switch (operation.opcode) {
  case Instruction::Add:
    return runWords<wrappingWords<std::plus<>>>;
  case Instruction::Sub:
    return runWords<wrappingWords<std::minus<>>>;
  case Instruction::Mul:
    return runWords<wrappingWords<std::multiplies<>>>;
  case Instruction::And:
    return runWords<bitwise<std::bit_and<>>>;
  case Instruction::Or:
    return runWords<bitwise<std::bit_or<>>>;
  case Instruction::Xor:
    return runWords<bitwise<std::bit_xor<>>>;
  case Instruction::Shl:
    return runWords<shiftLeft>;
  case Instruction::LShr:
    return runWords<shiftWordRight<false>>;
  case Instruction::AShr:
    return runWords<shiftWordRight<true>>;
  case Instruction::UDiv:
    return runWords<divideWords<false, std::divides<>>>;
  case Instruction::SDiv:
    return runWords<divideWords<true, std::divides<>>>;
  case Instruction::URem:
    return runWords<divideWords<false, std::modulus<>>>;
  case Instruction::SRem:
    return runWords<divideWords<true, std::modulus<>>>;
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
    return runWords<resizeWord>;
  case Instruction::SExt:
    return runWords<signExtend>;
  case Instruction::ICmp:
    return CmpInst::isSigned(operation.predicate) ? comparisonRunner<true>(operation.predicate)
                                                  : comparisonRunner<false>(operation.predicate);
  case Instruction::Select:
    return runWordSelect;
  default:
    return operation.runner;
  }
}

} // namespace

Operation::Runner fastRunner(const Decoded& operation, const Instruction& instruction,
                             const llvm::DataLayout& layout) {
  const llvm::Type& type = *instruction.getType();
  if (llvm::isa<llvm::CallBase>(instruction) || type.isVectorTy() || type.isAggregateType() ||
      operation.width > 64 || operation.coveredFastMath.any() || operation.flushes ||
      operation.imprecise)
    return operation.runner;
  const llvm::Type& input = *instruction.getOperand(0)->getType();
  if (input.isFloatTy())
    return realRunner<float>(operation);
  if (input.isDoubleTy())
    return realRunner<double>(operation);
  if (input.isIntOrPtrTy() && laneWidth(input, layout) <= 64)
    return integerRunner(operation);
  return operation.runner;
}

} // namespace irstep::check
