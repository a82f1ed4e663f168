#pragma once

#include "app/cli/json.h"
#include "core/diff/diff.h"

namespace irstep::cli {

/// The counts, and the rows that are changes.
void addToJson(Json& object, const diff::Diff& result);

/// The changes with `context` lines around each, 3 if none is given, and then the counts.
void printDiff(const diff::Diff& result, std::optional<std::uint32_t> context);

} // namespace irstep::cli
