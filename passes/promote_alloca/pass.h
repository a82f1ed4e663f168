#pragma once

#include "core/decision/pass.h"

namespace irstep::passes {

/// Turns AMDGPU private allocas into vector values.
extern const decision::PassDefinition promoteAlloca;

} // namespace irstep::passes
