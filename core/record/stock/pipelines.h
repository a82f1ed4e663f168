#pragma once

#include <string>
#include <vector>

namespace irstep::record {

/// The code generator's pipelines for the triple's back end, or for all if it has none: one for
/// each level, selector and kind of system. Each lists the passes that `-print-after-all` shows, by
/// the names that `-print-after` takes. Call `initializeLlvm` first.
std::vector<std::vector<std::string>> stockPipelines(const std::string& triple, bool codeHasLoops);

} // namespace irstep::record
