#pragma once

#include "core/decision/rule.h"

#include <array>

namespace irstep::passes::regbank_legalize::rules {

using decision::Rule;

inline constexpr Rule legal{"regbanklegalize.legal",
                            "The instruction's registers are in the banks that its row asks for.",
                            Rule::Switch::Fixed};
inline constexpr Rule noRule{
    "regbanklegalize.no-rule",
    "No row matches the instruction, so GlobalISel cannot compile the function.",
    Rule::Switch::Fixed};

// With one of the following off, the rows that would need it do not match.

inline constexpr Rule copy{"regbanklegalize.copy",
                           "A value is copied to the bank that the instruction works in, most "
                           "often from an SGPR to a VGPR."};
inline constexpr Rule readBack{"regbanklegalize.read-back",
                               "A uniform result that only the vector unit can compute is read "
                               "back into an SGPR, from any lane."};
inline constexpr Rule firstLane{"regbanklegalize.read-first-lane",
                                "An operand that is declared scalar, such as one for M0, is read "
                                "from the first active lane."};
inline constexpr Rule waterfall{"regbanklegalize.waterfall",
                                "An instruction that needs a divergent operand in an SGPR runs in "
                                "a loop, once for each value that the lanes hold."};
inline constexpr Rule widen{"regbanklegalize.widen",
                            "A 16-bit value is computed in 32 bits, where the unit has no 16-bit "
                            "form of the operation."};
inline constexpr Rule boolean{
    "regbanklegalize.boolean",
    "A uniform boolean is kept in 32 bits of an SGPR and a divergent one "
    "in a lane mask, and each is converted where another form is needed."};
inline constexpr Rule split{"regbanklegalize.split-64",
                            "A 64-bit operation is done on two 32-bit halves."};
inline constexpr Rule unpack{"regbanklegalize.unpack",
                             "The scalar unit has no packed operations, so each half of a "
                             "<2 x s16> is computed by itself."};
inline constexpr Rule bitField{"regbanklegalize.bit-field",
                               "A bit-field extraction is put in the form that its unit has."};
inline constexpr Rule splitLoad{"regbanklegalize.split-load",
                                "A load of a size that its unit lacks becomes several loads."};
inline constexpr Rule widenLoad{"regbanklegalize.widen-load",
                                "A scalar load of a size that the unit lacks reads more, where its "
                                "alignment shows that this is safe."};
inline constexpr Rule expand{"regbanklegalize.expand",
                             "An operation that its unit lacks is made of others."};

inline constexpr Rule skipReadBack{"regbanklegalize.skip-read-back",
                                   "A value that is read back from a VGPR, only to be copied to a "
                                   "VGPR again, is used where it was computed."};
inline constexpr Rule foldBoolean{"regbanklegalize.fold-boolean",
                                  "A uniform boolean that is cut to 1 bit and widened again is "
                                  "used at its full width, so that no 1-bit SGPR remains.",
                                  Rule::Switch::Unsound};

inline constexpr std::array all{
    &legal, &noRule, &copy,     &readBack,  &firstLane, &waterfall, &widen,        &boolean,
    &split, &unpack, &bitField, &splitLoad, &widenLoad, &expand,    &skipReadBack, &foldBoolean};

} // namespace irstep::passes::regbank_legalize::rules
