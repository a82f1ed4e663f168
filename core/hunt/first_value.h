#pragma once

#include "core/hunt/judges/protocol.h"

namespace irstep::hunt {

/// Compiles to an object in which each instruction of one function shows what it has written.
extern const replay::Topic marksTopic;

/// For a function whose object code is wrong, and the step that is shown for that: makes the values
/// of `witness` those of the step's two sides. Gives a sentence on the first value that differs, if
/// lineage leads to one.
std::string placeFirstValue(const trace::Trace& trace, const replay::Job& job, trace::UnitId unit,
                            trace::StepNumber step, Witness& witness);

} // namespace irstep::hunt
