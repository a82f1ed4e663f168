#pragma once

#include "core/record/pipeline/plan.h"

namespace irstep::record {

/// What a driver is given when its run is recorded.
struct Session {
  const Options& options;
  Recorder& recorder;
};

/// The part of a tool that runs LLVM, with `main`'s arguments less our flags. The session is null
/// if there were none.
using Driver = std::function<int(int argc, char** argv, const Session* session)>;

/// Runs `opt` or `llc`: bare if `words` has none of our flags, and else under a supervisor.
int runTool(std::string_view tool, std::span<char* const> words, const Driver& driver);

} // namespace irstep::record
