#pragma once

#include "core/diff/matching.h"

namespace irstep::diff {

/// Pairs the instructions that are gone with the new ones that the trace says took over their uses,
/// and keeps all that have a part in a replacement from being paired otherwise.
///
/// A pair is made if it fits into the order of the items that are paired already, or if both have
/// one opcode, so that it can be called a move. Of several that one instruction replaced, the most
/// alike gets it. Either side can be the earlier one.
void pairReplaced(Matching& matching);

} // namespace irstep::diff
