#include "core/check/native/runtime.h"

#include "core/check/model/served.h"
#include "core/check/model/world.h"

#include <llvm/ADT/APSInt.h>
#include <llvm/Support/DynamicLibrary.h>

#include <cmath>

namespace irstep::check::native {
namespace {

using llvm::APFloat;
using llvm::APInt;
using llvm::StringRef;

/// The registers of a call of plain numbers.
struct Call {
  std::uint64_t word(unsigned index) const {
    static constexpr unsigned x86[] = {5, 4, 1, 2, 8, 9};
    if (cage.architecture() == Architecture::I386)
      return cage.wordAt(cage.stackPointer() + 4ULL * index);
    return cage.general(cage.architecture() == Architecture::X86 ? x86[index] : index);
  }
  APInt integer(unsigned index, unsigned width) const {
    return APInt(128, {word(index), word(index + 1)}).trunc(width);
  }
  APInt vector(unsigned index, unsigned width) const {
    std::array<std::uint64_t, 2> words{};
    cage.getVector(index, {reinterpret_cast<std::uint8_t*>(words.data()), 16});
    return APInt(128, words).trunc(width);
  }
  APFloat real(unsigned index, const llvm::fltSemantics& format) const {
    return {format, vector(index, APFloat::getSizeInBits(format))};
  }
  void give(const APInt& number) const {
    for (unsigned i = 0; i < number.getNumWords(); ++i)
      cage.general(i) = number.getRawData()[i];
  }
  void give(std::uint64_t number) const { cage.general(0) = number; }
  void give(const APFloat& number) const {
    const APInt bits = number.bitcastToAPInt().zext(128);
    cage.setVector(0, {reinterpret_cast<const std::uint8_t*>(bits.getRawData()), 16});
  }
  void store(std::uint64_t address, const APInt& bits) const {
    std::memcpy(cage.reach(address, bits.getBitWidth() / 8, true).data(), bits.getRawData(),
                bits.getBitWidth() / 8);
  }
  std::uint8_t byte(std::uint64_t address) const { return cage.reach(address, 1, false).front(); }

  Cage& cage;
};

bool serveMemory(StringRef name, const Call& call) {
  const std::uint64_t first = call.word(0);
  const std::uint64_t second = call.word(1);
  const std::uint64_t size = name.ends_with("bzero") ? second : call.word(2);
  if (name == "memcpy" || name == "memmove" || name == "mempcpy") {
    const llvm::ArrayRef<std::uint8_t> from = call.cage.reach(second, size, false);
    if (size != 0)
      std::memmove(call.cage.reach(first, size, true).data(), from.data(), size);
    call.give(first + (name == "mempcpy" ? size : 0));
  } else if (name == "memset" || name == "bzero" || name == "__bzero") {
    llvm::fill(call.cage.reach(first, size, true), name == "memset" ? second & 0xff : 0);
    call.give(first);
  } else if (name == "memcmp" || name == "bcmp") {
    std::uint64_t at = 0;
    while (at < size && call.byte(first + at) == call.byte(second + at))
      ++at;
    call.give(at == size ? 0 : call.byte(first + at) < call.byte(second + at) ? -1 : 1);
  } else if (name == "strlen") {
    std::uint64_t length = 0;
    while (call.byte(first + length) != 0)
      ++length;
    call.give(length);
  } else {
    return false;
  }
  return true;
}

/// By the names of GCC's machine modes, which it takes off the front of `name`.
const llvm::fltSemantics* takeFormat(StringRef& name) {
  return name.consume_front("hf")   ? &APFloat::IEEEhalf()
         : name.consume_front("bf") ? &APFloat::BFloat()
         : name.consume_front("sf") ? &APFloat::IEEEsingle()
         : name.consume_front("df") ? &APFloat::IEEEdouble()
         : name.consume_front("tf") ? &APFloat::IEEEquad()
                                    : nullptr;
}

unsigned takeWidth(StringRef& name) {
  return name.consume_front("si")   ? 32
         : name.consume_front("di") ? 64
         : name.consume_front("ti") ? 128
                                    : 0;
}

bool serveConversion(StringRef name, const Call& call) {
  constexpr auto nearest = APFloat::rmNearestTiesToEven;
  bool flag = false;
  if (name.consume_front("extend") || name.consume_front("trunc")) {
    const llvm::fltSemantics* from = takeFormat(name);
    const llvm::fltSemantics* to = takeFormat(name);
    if (from == nullptr || to == nullptr)
      return false;
    APFloat number = call.real(0, *from);
    number.convert(*to, nearest, &flag);
    call.give(number);
  } else if (name.consume_front("fix")) {
    const bool isUnsigned = name.consume_front("uns");
    const llvm::fltSemantics* from = takeFormat(name);
    llvm::APSInt number(takeWidth(name), isUnsigned);
    if (from == nullptr || number.getBitWidth() == 0)
      return false;
    call.real(0, *from).convertToInteger(number, APFloat::rmTowardZero, &flag);
    call.give(number);
  } else if (name.consume_front("float")) {
    const bool isSigned = !name.consume_front("un");
    const unsigned width = takeWidth(name);
    const llvm::fltSemantics* to = takeFormat(name);
    if (to == nullptr || width == 0)
      return false;
    APFloat number(*to);
    number.convertFromAPInt(call.integer(0, width), isSigned, nearest);
    call.give(number);
  } else {
    return false;
  }
  return true;
}

bool serveArithmetic(StringRef name, const Call& call) {
  if (name.consume_back("ti3")) {
    const APInt left = call.integer(0, 128);
    const APInt right = call.integer(2, 128);
    if (!llvm::is_contained({"div", "udiv", "mod", "umod"}, name))
      return false;
    if (right.isZero())
      throw Stop{Ending::Undefined, "a division by zero"};
    call.give(name == "div"    ? left.sdiv(right)
              : name == "udiv" ? left.udiv(right)
              : name == "mod"  ? left.srem(right)
                               : left.urem(right));
    return true;
  }
  if (!name.consume_back("tf3") && !name.consume_back("tf2"))
    return false;
  const APFloat left = call.real(0, APFloat::IEEEquad());
  const APFloat right = call.real(1, APFloat::IEEEquad());
  const APFloat::cmpResult order = left.compare(right);
  if (llvm::is_contained({"add", "sub", "mul", "div"}, name))
    call.give(name == "add"   ? left + right
              : name == "sub" ? left - right
              : name == "mul" ? left * right
                              : left / right);
  else if (name == "unord")
    call.give(order == APFloat::cmpUnordered ? 1 : 0);
  else if (!llvm::is_contained({"eq", "ne", "lt", "le", "gt", "ge"}, name))
    return false;
  else if (order == APFloat::cmpUnordered)
    call.give(name.starts_with("g") ? -1 : 1);
  else
    call.give(order == APFloat::cmpEqual ? 0 : order == APFloat::cmpLessThan ? -1 : 1);
  return true;
}

/// By the host's own library.
template <typename Real>
void serveMaths(StringRef name, const MathsForm& form, const Call& call) {
  const llvm::fltSemantics& format =
      sizeof(Real) == 4 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
  const auto real = [&](unsigned index) {
    return static_cast<Real>(call.real(index, format).convertToDouble());
  };
  llvm::sys::DynamicLibrary::LoadLibraryPermanently(nullptr);
  void* function = llvm::sys::DynamicLibrary::SearchForAddressOfSymbol(name.str());
  if (function == nullptr)
    throw Stop{Ending::Unsupported, "a function that this machine's library lacks"};
  const auto as = [&]<typename Result>(auto... arguments) {
    return reinterpret_cast<Result (*)(decltype(arguments)...)>(function)(arguments...);
  };
  const auto giveReal = [&](auto... arguments) {
    call.give(APFloat(as.template operator()<Real>(arguments...)));
  };
  int exponent = 0;
  Real first = 0;
  Real second = 0;
  switch (form) {
  case MathsForm::Unary:
    return giveReal(real(0));
  case MathsForm::Binary:
    return giveReal(real(0), real(1));
  case MathsForm::Ternary:
    return giveReal(real(0), real(1), real(2));
  case MathsForm::Scales:
    return giveReal(real(0), static_cast<int>(call.word(0)));
  case MathsForm::Rounds:
    return call.give(static_cast<std::uint64_t>(as.template operator()<long>(real(0))));
  case MathsForm::GivesExponent:
    giveReal(real(0), &exponent);
    return call.store(call.word(0), APInt(32, exponent, true));
  case MathsForm::GivesPart:
    giveReal(real(0), &first);
    return call.store(call.word(0), APFloat(first).bitcastToAPInt());
  case MathsForm::GivesBoth:
    as.template operator()<void>(real(0), &first, &second);
    call.store(call.word(0), APFloat(first).bitcastToAPInt());
    return call.store(call.word(1), APFloat(second).bitcastToAPInt());
  }
}

/// What stands for AArch64's atomic instructions where a processor may lack them, as
/// `ldadd4_acq`. No other thread runs.
bool serveAtomic(StringRef name, const Call& call) {
  const StringRef operation = name.take_until(llvm::isDigit);
  unsigned size = 0;
  if (name = name.substr(operation.size());
      name.consumeInteger(10, size) || size > 8 ||
      !llvm::is_contained({"cas", "swp", "ldadd", "ldclr", "ldeor", "ldset"}, operation))
    return false;
  const llvm::MutableArrayRef<std::uint8_t> place =
      call.cage.reach(call.word(operation == "cas" ? 2 : 1), size, true);
  std::uint64_t old = 0;
  std::memcpy(&old, place.data(), size);
  const std::uint64_t given = call.word(0) & llvm::maxUIntN(size * 8ULL);
  const std::uint64_t stored = operation == "cas"     ? (old == given ? call.word(1) : old)
                               : operation == "ldadd" ? old + given
                               : operation == "ldclr" ? old & ~given
                               : operation == "ldeor" ? old ^ given
                               : operation == "ldset" ? old | given
                                                      : given;
  std::memcpy(place.data(), &stored, size);
  call.give(old);
  return true;
}

/// The linker's descriptors end in the variable's address. `thread_locals.h` has the rest.
bool serveThreadLocals(StringRef name, const Call& call) {
  if (name == "__tls_get_addr")
    call.give(call.word(0) < layout::begin ? layout::thread : call.cage.wordAt(call.word(0) + 8));
  else if (name == "__tlsdesc_resolver")
    call.give(call.cage.wordAt(call.cage.wordAt(call.word(0) + 8) + 8) - layout::thread);
  else
    return false;
  return true;
}

} // namespace

StringRef runtimeNameOf(StringRef symbol, char prefix) {
  // Apple's runtime takes halves in other registers than ours, so those keep a name of their own.
  const bool takesHalves = symbol.contains("hf") || symbol.contains("bf");
  return symbol.drop_front(symbol.starts_with(prefix) && !takesHalves ? 1 : 0);
}

bool serve(StringRef name, Cage& cage) {
  const Call call{cage};
  if (cage.architecture() == Architecture::I386)
    return serveMemory(name, call);
  if (serveThreadLocals(name, call))
    return true;
  if (name.consume_front("__aarch64_"))
    return serveAtomic(name, call);
  if (const std::optional<MathsForm> form = mathsFormOf(name))
    serveMaths<double>(name, *form, call);
  else if (const auto single = name.ends_with("f") ? mathsFormOf(name.drop_back()) : std::nullopt)
    serveMaths<float>(name, *single, call);
  else
    return serveMemory(name, call) || (name.consume_front("__") && (serveConversion(name, call) ||
                                                                    serveArithmetic(name, call)));
  return true;
}

} // namespace irstep::check::native
