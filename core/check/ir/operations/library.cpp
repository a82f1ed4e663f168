// The pure functions of the C library, and the intrinsics that promise no more than they do.
// errno is not modelled.

#include "core/check/ir/operations/decoded.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>

#include <cmath>

namespace irstep::check {

using llvm::APFloat;
using llvm::APInt;
using llvm::StringRef;
namespace Intrinsic = llvm::Intrinsic;

namespace {

struct Approximation {
  StringRef name;
  unsigned operands;
  double (*compute)(double, double);
};

template <double (*Function)(double)>
double unary(double operand, double) {
  return Function(operand);
}

const Approximation approximations[] = {
    {"sin", 1, unary<std::sin>},
    {"cos", 1, unary<std::cos>},
    {"tan", 1, unary<std::tan>},
    {"asin", 1, unary<std::asin>},
    {"acos", 1, unary<std::acos>},
    {"atan", 1, unary<std::atan>},
    {"sinh", 1, unary<std::sinh>},
    {"cosh", 1, unary<std::cosh>},
    {"tanh", 1, unary<std::tanh>},
    {"asinh", 1, unary<std::asinh>},
    {"acosh", 1, unary<std::acosh>},
    {"atanh", 1, unary<std::atanh>},
    {"exp", 1, unary<std::exp>},
    {"exp2", 1, unary<std::exp2>},
    {"exp10", 1, [](double operand, double) { return std::pow(10.0, operand); }},
    {"expm1", 1, unary<std::expm1>},
    {"log", 1, unary<std::log>},
    {"log2", 1, unary<std::log2>},
    {"log10", 1, unary<std::log10>},
    {"log1p", 1, unary<std::log1p>},
    {"logb", 1, unary<std::logb>},
    {"cbrt", 1, unary<std::cbrt>},
    {"erf", 1, unary<std::erf>},
    {"erfc", 1, unary<std::erfc>},
    {"tgamma", 1, unary<std::tgamma>},
    {"pow", 2, std::pow},
    {"atan2", 2, std::atan2},
    {"hypot", 2, std::hypot},
    {"fdim", 2, std::fdim},
    {"remainder", 2, std::remainder},
    {"amdgcn.rcp", 1, [](double operand, double) { return 1 / operand; }},
    {"amdgcn.rsq", 1, [](double operand, double) { return 1 / std::sqrt(operand); }},
    {"amdgcn.sqrt", 1, unary<std::sqrt>},
    {"amdgcn.exp2", 1, unary<std::exp2>},
    {"amdgcn.log", 1, unary<std::log2>},
};

const Approximation* findApproximation(StringRef name) {
  const auto* found = llvm::find_if(approximations, [&](auto& row) { return row.name == name; });
  return found == std::end(approximations) ? nullptr : found;
}

bool isSpecial(double number) {
  return !std::isfinite(number) || number == 0 || std::abs(number) == 1;
}

/// A concrete run takes this machine's result. A covering run trusts the leading half of its
/// significand, and all of it where C fixes the result, as of `pow(x, 0)` or `log(1)`.
Lane approximate(const Inputs& in) {
  const Format& format = *in.operation.format;
  const unsigned width = in.operation.width;
  double operands[2] = {};
  bool specialOperand = false;
  bool lost = false;
  for (unsigned index = 0; index < in.bits.size(); ++index) {
    if (width > 64 || in.real(index).isSignaling())
      return Lane::anyOf(width);
    operands[index] = in.real(index).convertToDouble();
    specialOperand |= isSpecial(operands[index]);
  }
  const double computed = in.operation.approximate(operands[0], operands[1]);
  APFloat result(computed);
  result.convert(format, APFloat::rmNearestTiesToEven, &lost);
  if (!in.chooser.covers() || result.isNaN() || (specialOperand && isSpecial(computed)))
    return in.number(result);
  return around(result, std::uint64_t{1} << (APFloat::semanticsPrecision(format) / 2));
}

/// A function of one floating-point type. In a signature, the result comes first, `f` is that
/// type and `i` is an integer.
struct Equivalent {
  StringRef name;
  StringRef signature;
  Intrinsic::ID intrinsic;
};

const Equivalent equivalents[] = {
    {"fabs", "ff", Intrinsic::fabs},
    {"copysign", "fff", Intrinsic::copysign},
    {"sqrt", "ff", Intrinsic::sqrt},
    {"fma", "ffff", Intrinsic::fma},
    {"floor", "ff", Intrinsic::floor},
    {"ceil", "ff", Intrinsic::ceil},
    {"trunc", "ff", Intrinsic::trunc},
    {"round", "ff", Intrinsic::round},
    {"roundeven", "ff", Intrinsic::roundeven},
    {"rint", "ff", Intrinsic::rint},
    {"nearbyint", "ff", Intrinsic::nearbyint},
    {"lround", "if", Intrinsic::lround},
    {"llround", "if", Intrinsic::llround},
    {"lrint", "if", Intrinsic::lrint},
    {"llrint", "if", Intrinsic::llrint},
    {"fmin", "fff", Intrinsic::minnum},
    {"fmax", "fff", Intrinsic::maxnum},
    {"fminimum_num", "fff", Intrinsic::minimumnum},
    {"fmaximum_num", "fff", Intrinsic::maximumnum},
    {"ldexp", "ffi", Intrinsic::ldexp},
    {"scalbn", "ffi", Intrinsic::ldexp},
};

std::string signatureOf(const llvm::FunctionType& type, const llvm::Type* real) {
  std::string signature;
  for (const llvm::Type* part : type.subtypes()) {
    const char other = part->isIntegerTy() ? 'i' : '?';
    signature += part == real ? 'f' : other;
  }
  return signature;
}

bool decodeMath(Decoded& operation, StringRef name, const llvm::FunctionType& type) {
  const llvm::Type* real = type.getParamType(0);
  if (!real->isDoubleTy() && !name.consume_back(real->isFloatTy() ? "f" : "l"))
    return false;
  const std::string signature = signatureOf(type, real);
  for (const Equivalent& row : equivalents)
    if (row.name == name && row.signature == signature) {
      operation.intrinsic = row.intrinsic;
      return true;
    }
  if (name == "fmod" && signature == "fff") {
    operation.opcode = llvm::Instruction::FRem;
    return true;
  }
  const Approximation* row = findApproximation(name);
  if (!row || signature != std::string(row->operands + 1, 'f'))
    return false;
  operation.rule = approximateRule(operation, name);
  return true;
}

Lane integer(const Inputs& in, std::uint64_t number) {
  return Lane(APInt(64, number).zextOrTrunc(in.operation.width));
}

Kernel integerFunction(StringRef name) {
  if (name == "ffs" || name == "ffsl" || name == "ffsll")
    return [](const Inputs& in) { return integer(in, in[0] == 0 ? 0 : in[0].countr_zero() + 1); };
  if (name == "isdigit")
    return [](const Inputs& in) { return integer(in, in[0].uge('0') && in[0].ule('9') ? 1 : 0); };
  if (name == "isascii")
    return [](const Inputs& in) { return integer(in, in[0].ult(128) ? 1 : 0); };
  if (name == "toascii")
    return [](const Inputs& in) { return integer(in, in[0].urem(128)); };
  return nullptr;
}

} // namespace

Rule approximateRule(Decoded& operation, StringRef name) {
  const Approximation* row = findApproximation(name);
  if (!row)
    return {};
  operation.approximate = row->compute;
  // The GPU's instructions flush denormals whatever the mode.
  operation.flushes |= name.starts_with("amdgcn.");
  return {approximate, Rounds};
}

bool decodeLibraryCall(Decoded& operation, const llvm::CallBase& call) {
  const llvm::Function& callee = *call.getCalledFunction();
  const llvm::FunctionType& type = *callee.getFunctionType();
  if (!callee.isDeclaration() || call.isNoBuiltin() || type.isVarArg() || type.getNumParams() == 0)
    return false;
  const StringRef name = callee.getName();
  if (type.getParamType(0)->isFloatingPointTy())
    return decodeMath(operation, name, type);
  if (signatureOf(type, nullptr) != "ii")
    return false;
  if ((name == "abs" || name == "labs" || name == "llabs") &&
      type.getReturnType() == type.getParamType(0)) {
    operation.intrinsic = Intrinsic::abs;
    return true;
  }
  operation.rule.kernel = integerFunction(name);
  return operation.rule.kernel != nullptr;
}

} // namespace irstep::check
