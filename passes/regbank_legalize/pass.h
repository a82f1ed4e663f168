#pragma once

#include "core/decision/pass.h"

namespace irstep::passes {

extern const decision::PassDefinition regbankLegalize;

} // namespace irstep::passes
