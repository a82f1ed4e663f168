#pragma once

#include "core/decision/pass.h"

namespace irstep::passes::promote_alloca {

/// Turns AMDGPU private allocas into vector values.
extern const decision::PassDefinition definition;

} // namespace irstep::passes::promote_alloca
