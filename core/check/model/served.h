#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

/// The library functions that a CPU's back end may call by itself, or turn into instructions. Where
/// machine code is held against IR, they run on both sides, and all others are unknown.
namespace irstep::check {

/// Where x86-64 has the guard of the stack, from the thread pointer.
constexpr std::uint64_t stackGuardOffset = 40;

enum class MathsForm : std::uint8_t {
  Unary,
  Binary,
  Ternary,
  Scales,
  Rounds,
  GivesExponent,
  GivesPart,
  GivesBoth
};

/// By the name of the version for `double`.
inline std::optional<MathsForm> mathsFormOf(llvm::StringRef name) {
  static constexpr std::pair<MathsForm, llvm::StringRef> forms[] = {
      {MathsForm::Unary,
       "sqrt cbrt sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 "
       "log10 fabs floor ceil trunc round roundeven rint nearbyint"},
      {MathsForm::Binary, "pow fmod atan2 fmin fmax copysign"},
      {MathsForm::Ternary, "fma"},
      {MathsForm::Scales, "ldexp"},
      {MathsForm::Rounds, "lround llround lrint llrint"},
      {MathsForm::GivesExponent, "frexp"},
      {MathsForm::GivesPart, "modf"},
      {MathsForm::GivesBoth, "sincos"}};
  for (const auto& [form, names] : forms)
    if (llvm::is_contained(llvm::split(names, ' '), name))
      return form;
  return std::nullopt;
}

inline bool isServed(llvm::StringRef name) {
  return llvm::is_contained(
             {"memcpy", "mempcpy", "memmove", "memset", "bzero", "memcmp", "bcmp", "strlen"},
             name) ||
         mathsFormOf(name) || (name.ends_with("f") && mathsFormOf(name.drop_back()));
}

} // namespace irstep::check
