#include "core/check/values/text.h"

#include "core/check/values/float_sets.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DerivedTypes.h>
#include <llvm/Support/raw_ostream.h>

#include <fmt/format.h>

namespace irstep::check {

using llvm::APFloat;
using llvm::APInt;
using llvm::StringRef;

namespace {

/// How the elements of a vector or an aggregate are written.
struct Shape {
  char open;
  char close;
  std::uint64_t count;
};

std::optional<Shape> shapeOf(const llvm::Type& type) {
  if (type.isVectorTy())
    return Shape{'<', '>', laneCount(type)};
  if (type.isArrayTy())
    return Shape{'[', ']', type.getArrayNumElements()};
  if (type.isStructTy())
    return Shape{'{', '}', type.getStructNumElements()};
  return std::nullopt;
}

llvm::Type& elementOf(const llvm::Type& type, std::uint64_t index) {
  return *type.getContainedType(type.isStructTy() ? index : 0);
}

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

void printInto(std::string& text, llvm::ArrayRef<Lane>& lanes, const llvm::Type& type,
               PointerPrinter pointer) {
  const std::optional<Shape> shape = shapeOf(type);
  if (!shape) {
    text += printLane(lanes.consume_front(), type, pointer);
    return;
  }
  text += shape->open;
  for (std::uint64_t index = 0; index < shape->count; ++index) {
    text += index == 0 ? "" : ", ";
    printInto(text, lanes, elementOf(type, index), pointer);
  }
  text += shape->close;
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

class Parser {
public:
  Parser(StringRef text, const llvm::DataLayout& layout, PointerParser pointer)
      : rest_(text), layout_(layout), pointer_(pointer) {}

  llvm::Expected<Value> parseAll(llvm::Type& type) {
    if (llvm::Error error = parse(type))
      return error;
    if (!rest_.trim().empty())
      return failure(fmt::format("'{}' is left over after a value of type", rest_.trim().str()),
                     type);
    return std::move(lanes_);
  }

private:
  static llvm::Error failure(std::string message, const llvm::Type& type) {
    llvm::raw_string_ostream stream(message);
    stream << ' ';
    type.print(stream, false, true);
    return llvm::createStringError(message);
  }

  bool consume(char symbol) {
    rest_ = rest_.ltrim();
    return rest_.consume_front(StringRef(&symbol, 1));
  }

  llvm::Error parse(llvm::Type& type) {
    const std::optional<Shape> shape = shapeOf(type);
    if (!shape || !consume(shape->open))
      return parseWord(type);
    const auto miscounted = [&] {
      return failure(fmt::format("expected {} values between '{}' and '{}' for", shape->count,
                                 shape->open, shape->close),
                     type);
    };
    for (std::uint64_t index = 0; index < shape->count; ++index) {
      if (index > 0 && !consume(','))
        return miscounted();
      if (llvm::Error error = parse(elementOf(type, index)))
        return error;
    }
    return consume(shape->close) ? llvm::Error::success() : miscounted();
  }

  llvm::Error parseWord(llvm::Type& type) {
    const StringRef word = rest_.take_front(rest_.find_first_of(",>]}")).trim();
    rest_ = rest_.substr(rest_.find_first_of(",>]}"));
    const llvm::Type& scalar = *type.getScalarType();
    if (word == "poison") {
      lanes_.append(poisonValue(type, layout_));
    } else if (word == "undef") {
      lanes_.append(undefValue(type, layout_));
    } else if (word == "zeroinitializer" || (word == "null" && scalar.isPointerTy())) {
      lanes_.append(zeroValue(type, layout_));
    } else if (scalar.isPointerTy() && pointer_) {
      llvm::Expected<Lane> lane = pointer_(word, *type.getScalarType());
      if (!lane)
        return lane.takeError();
      lanes_.append(laneCount(type), *lane);
    } else {
      std::optional<APInt> bits;
      if (scalar.isFloatingPointTy())
        bits = parseReal(word, scalar);
      else if (scalar.isIntOrPtrTy())
        bits = parseInteger(word, laneWidth(scalar, layout_));
      if (!bits)
        return failure(fmt::format("'{}' is not a value of type", word.str()), type);
      lanes_.append(laneCount(type), Lane(*bits));
    }
    return llvm::Error::success();
  }

  StringRef rest_;
  const llvm::DataLayout& layout_;
  PointerParser pointer_;
  Value lanes_;
};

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

std::string printValue(const Value& value, llvm::Type& type, PointerPrinter pointer) {
  std::string text;
  llvm::ArrayRef<Lane> lanes = value;
  if (!type.isVoidTy())
    printInto(text, lanes, type, pointer);
  return text;
}

llvm::Expected<Value> parseValue(StringRef text, llvm::Type& type, const llvm::DataLayout& layout,
                                 PointerParser pointer) {
  return Parser(text, layout, pointer).parseAll(type);
}

} // namespace irstep::check
