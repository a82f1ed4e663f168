#pragma once

#include "core/decision/observer.h"
#include "core/decision/pass.h"

namespace irstep::passes {

/// Every pass of ours. It drives registration, `irstep-cli rules`, the docs and their tests.
decision::PassTable table();

/// What reports on steps that have no twin, or checks them.
decision::ObserverTable observers();

} // namespace irstep::passes
