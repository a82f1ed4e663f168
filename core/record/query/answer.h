#pragma once

#include "core/record/explain/own_passes.h"
#include "core/record/recorder.h"

namespace irstep::record {

/// The replay's side of a query. After the query's step it adds one named after the topic, with the
/// answer as its decisions or the reason why there is none as its failure, and ends the process.
void awaitAnswer(const Query& query, Recorder& recorder, OwnPasses& passes);

/// The same at once, from the code as it is now.
[[noreturn]] void answer(const Query& query, Recorder& recorder, OwnPasses& passes);

} // namespace irstep::record
