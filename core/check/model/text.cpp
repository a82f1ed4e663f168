#include "core/check/model/text.h"

#include "core/check/model/float_sets.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DerivedTypes.h>
#include <llvm/Support/ScopedPrinter.h>

#include <fmt/format.h>

namespace irstep::check {

using llvm::APFloat;
using llvm::APInt;
using llvm::StringRef;

namespace {

std::string hexadecimal(const APInt& bits) {
  return "0x" + llvm::toString(bits, 16, false);
}

/// The fewest digits that read back as the same number.
std::string printReal(const Format& format, const APInt& bits) {
  const APFloat number(format, bits);
  const std::string sign = number.isNegative() ? "-" : "";
  if (number.isInfinity() && number.bitcastToAPInt() == bits)
    return sign + "inf";
  if (number.isNaN() || number.bitcastToAPInt() != bits)
    return APFloat::getQNaN(format, number.isNegative()).bitcastToAPInt() == bits
               ? sign + "nan"
               : fmt::format("nan({})", hexadecimal(bits));
  std::string text;
  if (&format == &APFloat::IEEEdouble()) {
    text = fmt::format("{}", number.convertToDouble());
  } else if (bits.getBitWidth() <= 32) {
    text = fmt::format("{}", number.convertToFloat());
  } else {
    llvm::SmallString<48> digits;
    number.toString(digits);
    text = digits.str().lower();
  }
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string printBits(const APInt& bits, const llvm::Type& scalar) {
  if (scalar.isFloatingPointTy())
    return printReal(scalar.getFltSemantics(), bits);
  if (scalar.isPointerTy())
    return bits.isZero() ? "null" : hexadecimal(bits);
  if (bits.getBitWidth() == 1)
    return bits.isOne() ? "true" : "false";
  return llvm::toString(bits, 10, true);
}

std::string printSet(const Lane& lane, const llvm::Type& scalar) {
  const bool real = scalar.isFloatingPointTy();
  if (real && mustBe(lane, scalar.getFltSemantics(), llvm::fcNan)) {
    if (lane.free.isSignBitSet())
      return "any nan";
    return lane.bits.isSignBitSet() ? "any negative nan" : "any positive nan";
  }
  if (lane.free.isAllOnes())
    return lane.undef ? "undef" : "any value";
  const std::string least = printBits(lane.least(), scalar);
  const std::string greatest = printBits(lane.greatest(), scalar);
  if (lane.free.isPowerOf2())
    return fmt::format("{} or {}", least, greatest);
  if (real && isInterval(lane, scalar.getFltSemantics()))
    return fmt::format("between {} and {}", least, greatest);
  if (!real && lane.free.isMask())
    return fmt::format("any of {}..{}", least, greatest);
  return fmt::format("{} with any bits in {}", hexadecimal(lane.least()), hexadecimal(lane.free));
}

std::optional<APInt> parseInteger(StringRef word, unsigned width) {
  if (width == 1 && (word == "true" || word == "false"))
    return APInt(1, word == "true" ? 1 : 0);
  const bool negative = word.consume_front("-");
  if (!negative)
    word.consume_front("+");
  const unsigned radix = word.consume_front_insensitive("0x") ? 16 : 10;
  APInt magnitude;
  if (word.getAsInteger(radix, magnitude) || magnitude.getActiveBits() > width)
    return std::nullopt;
  magnitude = magnitude.zextOrTrunc(width);
  if (negative && magnitude.ugt(APInt::getSignMask(width)))
    return std::nullopt;
  return negative ? -magnitude : magnitude;
}

std::optional<APInt> parseReal(StringRef word, const llvm::Type& type) {
  if (word.starts_with("nan(") && word.ends_with(")"))
    word = word.drop_front(4).drop_back();
  if (word.starts_with_insensitive("0x") && !word.contains_insensitive('p'))
    return parseInteger(word, type.getScalarSizeInBits());
  word.consume_front("+");
  APFloat number(type.getFltSemantics());
  const auto status = llvm::expectedToOptional(
      number.convertFromString(word.lower(), APFloat::rmNearestTiesToEven));
  if (!status || (*status & APFloat::opOverflow))
    return std::nullopt;
  return number.bitcastToAPInt();
}

} // namespace

std::string printLane(const Lane& lane, const llvm::Type& scalar, PointerPrinter pointer) {
  if (lane.isPoison())
    return "poison";
  std::string text;
  if (!lane.free.isZero())
    text = printSet(lane, scalar);
  else
    text = scalar.isPointerTy() && pointer ? pointer(lane) : printBits(lane.bits, scalar);
  return lane.poison == Certainty::Maybe ? text + " or poison" : text;
}

std::string printScalars(llvm::Type& type, llvm::function_ref<std::string(llvm::Type&)> scalar) {
  if (!type.isAggregateType() && !type.isVectorTy())
    return type.isVoidTy() ? "" : scalar(type);
  std::vector<std::string> parts(elementCount(type));
  for (unsigned index = 0; index < parts.size(); ++index)
    parts[index] = printScalars(*type.getContainedType(type.isStructTy() ? index : 0), scalar);
  const char* brackets = type.isArrayTy() ? "[]" : "<>";
  if (type.isStructTy())
    brackets = "{}";
  return brackets[0] + llvm::join(parts, ", ") + brackets[1];
}

std::string printValue(const Value& value, llvm::Type& type, PointerPrinter pointer) {
  const Lane* lane = value.begin();
  return printScalars(type, [&](llvm::Type& each) { return printLane(*lane++, each, pointer); });
}

llvm::Expected<APInt> parseNumber(StringRef text, const llvm::Type& scalar) {
  const StringRef rest = text.substr(text.find_first_of(",>]}"));
  const StringRef word = text.drop_back(rest.size()).trim();
  const StringRef number = word == "zeroinitializer" ? "0" : word;
  const std::optional<APInt> bits = scalar.isFloatingPointTy()
                                        ? parseReal(number, scalar)
                                        : parseInteger(number, scalar.getScalarSizeInBits());
  if (bits && rest.empty())
    return *bits;
  return llvm::createStringError("'" + (bits ? rest.trim() : word) + "' is " +
                                 (bits ? "left over after" : "not") + " a value of type " +
                                 llvm::to_string(scalar));
}

} // namespace irstep::check
