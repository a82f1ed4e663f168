#pragma once

#include "core/decision/log.h"

namespace irstep::passes::regbank_legalize {

class Emitter;

/// Each instruction was made legal by itself. This removes the conversions between neighbours that
/// undo each other.
void cleanUp(Emitter& emit, decision::Log& log);

} // namespace irstep::passes::regbank_legalize
