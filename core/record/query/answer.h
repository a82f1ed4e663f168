#pragma once

#include "core/record/explain/own_passes.h"
#include "core/record/recorder.h"

namespace irstep::record {

/// The replay's side of a query. Adds a step named after the topic, with the answer as its
/// decisions or the reason why there is none as its failure, and ends the process.
[[noreturn]] void answer(const Query& query, Recorder& recorder, OwnPasses& passes);

} // namespace irstep::record
