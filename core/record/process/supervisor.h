#pragma once

#include "core/record/options.h"
#include "core/record/process/channel.h"

#include <functional>

namespace irstep::record {

/// Runs `compile` in a child process, and writes what it sends to the trace. Whether the child
/// crashes, hangs or runs out of memory, the trace ends with the pass that it was in.
/// Gives the child's exit code, or dies of the signal that the child died of.
int supervise(const Options& options, const std::function<int(Channel&)>& compile);

} // namespace irstep::record
