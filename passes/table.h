#pragma once

#include "core/decision/pass.h"

namespace irstep::passes {

/// Every pass of ours. It drives registration, `irstep-cli rules`, the docs and their tests.
decision::PassTable table();

} // namespace irstep::passes
