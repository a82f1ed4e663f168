#pragma once

#include "core/record/process/channel.h"
#include "core/record/process/options.h"

#include <functional>

namespace irstep::record {

using Compile = std::function<int(const Options&, Channel&)>;

/// Runs `compile` in a child process, and writes what it sends to the trace. Whether the child
/// crashes, hangs or runs out of memory, the trace ends with the pass that it was in.
/// Gives the child's exit code, or dies of the signal that the child died of.
/// If it was one of our twins that failed, the run is repeated with that in `twinFailures`.
int supervise(Options options, const Compile& compile);

} // namespace irstep::record
