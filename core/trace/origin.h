#pragma once

#include "core/trace/model.h"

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

} // namespace irstep::trace
