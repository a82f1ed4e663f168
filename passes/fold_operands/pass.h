#pragma once

#include "core/decision/pass.h"

namespace irstep::passes {

extern const decision::PassDefinition foldOperands;

} // namespace irstep::passes
