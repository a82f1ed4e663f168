#pragma once

#include "core/check/ir/bodiless_calls.h"

/// What a run does in place of events, as `Deed` describes it.
namespace irstep::check {

/// Runs a load or a store of lowered code, if its pointer is a constant that is no address, or a
/// plain offset into local or private memory or a segment of x86.
bool accessSink(Run& run, Step& step);
/// Does nothing if the run has events, or if the other run may not have the object.
void noteVolatileStore(Run& run, Location to, const Value& value, const Shape& shape);
/// Runs inline assembly, or a call of a function that is no intrinsic. `key` is as in `Event`.
void callAsDeed(const BodilessCall& call, std::uint64_t key);
/// Runs `llvm.amdgcn.exp` or one of its forms.
void exportWords(const BodilessCall& call);

} // namespace irstep::check
