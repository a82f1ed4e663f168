#pragma once

#include "core/trace/snapshot.h"

namespace irstep::ui {

/// For each item of `ours`, the item of `theirs` that is the same in a run for another GPU.
///
/// Likeness is not enough. Two instructions correspond only if they have one opcode, one place in
/// the source and the same constants, and if neither reads a value whose counterpart the other
/// does not read, not even through instructions that only its own GPU has. Where that leaves a
/// choice, the order of the code decides.
std::vector<std::optional<std::uint32_t>> counterpartsOf(const trace::Snapshot& ours,
                                                         const trace::Snapshot& theirs);

} // namespace irstep::ui
