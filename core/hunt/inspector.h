#pragma once

#include "core/record/inspector.h"

namespace irstep::hunt {

/// The replay's side of a check. It judges each step as the `Request` in `file` says, sends an
/// `Event` for it, and ends the process after the last step or the first fault.
record::Inspector makeInspector(const std::string& file, record::Recorder& recorder);

} // namespace irstep::hunt
