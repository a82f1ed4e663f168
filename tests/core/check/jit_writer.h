#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <random>

namespace irstep::check::programs {

using std::string;

struct Type {
  bool real = false;
  unsigned width = 32;
  /// 0 for a scalar.
  unsigned lanes = 0;

  bool operator==(const Type&) const = default;
  Type scalar() const { return {real, width}; }
  Type integer(unsigned bits) const { return {false, bits, lanes}; }
  string text() const {
    const char* realName = width == 32 ? "float" : "double";
    const string name = real ? realName : fmt::format("i{}", width);
    return lanes == 0 ? name : fmt::format("<{} x {}>", lanes, name);
  }
};

struct Named {
  Type type;
  string name;
  string typed() const { return type.text() + " " + name; }
};

/// Writes the instructions of one function, and draws their operands and flags.
class Writer {
protected:
  Writer(std::uint64_t seed, bool loose) : random(seed), loose(loose) {}

  unsigned below(unsigned limit) { return random() % limit; }
  bool chance(unsigned oneIn) { return below(oneIn) == 0; }
  template <typename T>
  T oneOf(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }

  template <typename... Parts>
  void line(fmt::format_string<Parts...> format, Parts&&... parts) {
    body += "  " + fmt::format(format, std::forward<Parts>(parts)...) + "\n";
  }
  void label(const string& name) {
    body += name + ":\n";
    block = name;
  }
  template <typename... Parts>
  Named emit(Type type, fmt::format_string<Parts...> format, Parts&&... parts) {
    Named value{type, fmt::format("%v{}", next++)};
    line("{} = {}", value.name, fmt::format(format, std::forward<Parts>(parts)...));
    return value;
  }
  Named call(Type type, const string& name, std::initializer_list<Named> arguments) {
    string list;
    for (const Named& argument : arguments)
      list += (list.empty() ? "" : ", ") + argument.typed();
    return emit(type, "call {}{} @llvm.{}({})", type.real ? fastMath() : "", type.text(), name,
                list);
  }

  string flags(std::initializer_list<const char*> allowed, unsigned oneIn = 3) {
    string text;
    for (const char* flag : allowed)
      if (loose && chance(oneIn))
        text += string(flag) + " ";
    return text;
  }
  string fastMath() {
    const string values = flags({"nnan", "ninf", "nsz"}, 4);
    return values + flags({"reassoc", "arcp", "contract", "afn"}, 8);
  }

  string constant(Type type) {
    if (loose && chance(25))
      return oneOf({"undef", "poison"});
    if (type.lanes != 0) {
      const Type scalar = type.scalar();
      if (chance(2))
        return fmt::format("splat ({} {})", scalar.text(), constant(scalar));
      string text;
      for (unsigned lane = 0; lane < type.lanes; ++lane)
        text += fmt::format("{}{} {}", lane == 0 ? "<" : ", ", scalar.text(), constant(scalar));
      return text + ">";
    }
    if (type.real) {
      const double number = oneOf<double>({0, 0, 1, 1, 2, 0.5, 3, 0.1, 255, 1e30, 1e-40, INFINITY,
                                           below(9999) / 7.0, loose ? NAN : 2.5});
      const double rounded = type.width == 32 ? static_cast<float>(number) : number;
      return fmt::format("0x{:016X}", std::bit_cast<std::uint64_t>(chance(3) ? -rounded : rounded));
    }
    const llvm::APInt power =
        llvm::APInt::getOneBitSet(128, chance(3) ? type.width - 1 : below(type.width));
    const llvm::APInt number = oneOf<llvm::APInt>(
        {{128, below(3)}, {128, below(type.width)}, power, power - 1, {128, {random(), random()}}});
    return llvm::toString((chance(4) ? -number : number).trunc(type.width), 10, true);
  }

  /// Mostly a recent value, so that the instructions form chains for passes to work on.
  Named operand(Type type, unsigned constantOneIn = 12) {
    if (!chance(constantOneIn))
      for (const Named& value : llvm::reverse(pool))
        if (value.type == type && !chance(3))
          return value;
    for (const Named& value : pool)
      if (value.type == type && !chance(2) && constantOneIn > 2)
        return value;
    return {type, constant(type)};
  }
  static Named number(Type type, long long value) {
    const string text = std::to_string(value);
    return {type, type.lanes == 0 ? text : fmt::format("splat (i{} {})", type.width, text)};
  }
  Named binary(const string& opcode, const Named& left, const Named& right) {
    return emit(left.type, "{} {}, {}", opcode, left.typed(), right.name);
  }
  Named select(const Named& condition, const Named& ifTrue, const Named& ifFalse) {
    return emit(ifTrue.type, "select {}{}, {}, {}", ifTrue.type.real ? fastMath() : "",
                condition.typed(), ifTrue.typed(), ifFalse.typed());
  }

  std::mt19937_64 random;
  /// Flags, undef and poison are allowed.
  bool loose;
  /// The values that dominate the current position.
  std::vector<Named> pool;
  string body;
  string block;
  unsigned next = 0;
};

} // namespace irstep::check::programs
