#pragma once

#include "core/check/model/value.h"

#include <llvm/ADT/APFloat.h>

namespace irstep::check {

using Format = llvm::fltSemantics;

/// The classes that members of the set may have. All, for an encoding that x87 never produces.
llvm::FPClassTest classesOf(const Lane& lane, const Format& format);

inline bool mayBe(const Lane& lane, const Format& format, llvm::FPClassTest classes) {
  return (classesOf(lane, format) & classes) != llvm::fcNone;
}

inline bool mustBe(const Lane& lane, const Format& format, llvm::FPClassTest classes) {
  return !mayBe(lane, format, ~classes);
}

/// Every quiet NaN, and with `signalling` every NaN.
Lane anyNan(const Format& format, bool signalling);
/// A set that holds the bit patterns from `low` to `high`.
Lane between(const llvm::APInt& low, const llvm::APInt& high);
/// A set that holds the numbers of the same sign within `steps` units in the last place.
Lane around(const llvm::APFloat& number, std::uint64_t steps);
/// The members have one sign and are finite, so they lie between `least` and `greatest`.
bool isInterval(const Lane& lane, const Format& format);

/// Makes poison of what is in one of the `classes`.
void excludeClasses(Lane& lane, const Format& format, llvm::FPClassTest classes);

} // namespace irstep::check
