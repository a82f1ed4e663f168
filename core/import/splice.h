#pragma once

#include "core/import/references.h"

namespace irstep::import {

/// The function with the blocks of a loop's dump in the place of its own, and the other blocks
/// renumbered to match. None unless the dump bears that out: its blocks must have the edges that
/// they had, its numbers must leave exactly the room that the other blocks need, and those must
/// use no value that is gone.
std::optional<Code> splice(const Code& function, const Code& loop, References& references);

} // namespace irstep::import
