#pragma once

#include "core/trace/trace.h"

namespace irstep::trace {

/// The end of a sentence such as "This needs a replay, but …". Empty if the trace can be replayed.
constexpr std::string_view whyNoReplay(Origin origin) {
  switch (origin) {
  case Origin::Log:
    return "the trace was imported from a log, which does not hold the input and the command";
  case Origin::Plugin:
    return "the trace was recorded inside another compiler, which irstep cannot run again";
  default:
    return {};
  }
}

/// Goes with what `#3` or `!7` stands for, in a trace of a log.
constexpr std::string_view doubtOfDefinitions =
    "\n; Inferred, and may be wrong, unless the log shows the whole module at this step.";

/// With that doubt, where it applies.
inline std::string definitionToShow(const Trace& trace, std::string_view key) {
  std::string text(trace.definition(key));
  if (!text.empty() && trace.command().origin == Origin::Log)
    text += doubtOfDefinitions;
  return text;
}

} // namespace irstep::trace
