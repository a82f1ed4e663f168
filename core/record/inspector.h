#pragma once

#include "core/trace/model.h"

#include <functional>
#include <span>

namespace irstep::record {

class Recorder;
struct PassRun;

/// Called when a step is written, step 0 too. No pass is running then, so none is timed or blamed.
/// A unit can be listed twice.
using Inspector = std::function<void(const PassRun& run, std::span<const trace::UnitId> changed)>;

/// Makes what carries out `--inspection-file`.
using MakeInspector = Inspector (*)(const std::string& file, Recorder& recorder);

} // namespace irstep::record
