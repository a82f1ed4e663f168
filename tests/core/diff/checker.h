#pragma once

#include "core/diff/diff.h"
#include "core/trace/trace.h"

/// Checks that share no code with the diff. Each gives the first fault that it finds, or nothing.
namespace irstep::test {

/// The rows must give back each side, line for line. What they call unchanged must read the same
/// but for names, and one renaming must explain all of it. Debug information must not be hidden.
std::string faultIn(const diff::Diff& diff, const trace::Snapshot& before,
                    const trace::Snapshot& after);

/// Of two successive revisions. No identity is on two instructions at once, and none passes to an
/// unrelated one. An IR instruction cannot change its opcode. A machine instruction can, so it must
/// keep either that or one of its registers: this misses a swap between two that share one.
std::string identityFault(const trace::Snapshot& before, const trace::Snapshot& after);

/// What the diff of two states, taken either way round, says against the trace's replacements. An
/// instruction that was replaced pairs with its heir or with nothing, an heir only with what it
/// replaced, and a new heir with the same opcode is not left alone.
std::string replacementFault(const trace::Trace& trace, const trace::Snapshot& earlier,
                             const trace::Snapshot& later);

} // namespace irstep::test
