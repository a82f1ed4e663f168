#pragma once

#include "core/hunt/inspection.h"

namespace irstep::hunt {

/// How to share the search of a trace among at most `jobs` replays. There are fewer if there is
/// not enough work or memory for them.
Share planShares(const trace::Trace& trace, const replay::Job& job, const replay::Extent& extent,
                 std::uint32_t expectedSteps, unsigned jobs);

struct SharedInspection {
  /// Its trace is that of the replay with the first finding, where that is known.
  Inspection leader;
  /// Of the other replays that ran to their end.
  std::vector<trace::Trace> others;
  /// As in `Inspection`.
  std::optional<trace::StepNumber> checkerCrash;
};

/// As `inspect`, with a replay for each of the request's shares. `onEvent` hears of a step when
/// all are done with it, and hears the same however many there are. It is called from other
/// threads, one at a time.
SharedInspection inspectInShares(const replay::Job& job, const replay::Extent& extent,
                                 const Request& request,
                                 const std::function<void(const Event&)>& onEvent);

} // namespace irstep::hunt
