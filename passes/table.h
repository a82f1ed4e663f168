#pragma once

#include "core/decision/observer.h"
#include "core/decision/pass.h"

namespace irstep::passes {

/// Every pass of ours. It drives registration, `irstep-cli rules`, the docs and their tests.
decision::PassTable table();

/// What reports on steps that have no twin, or checks them.
decision::ObserverTable observers();

extern const decision::PassDefinition widenConstantLoads, dxilPrepare, promoteAlloca, regbankSelect,
    regbankLegalize, foldOperands, srcToTgt;
/// Of `regbankselect` on any target, of `si-fix-sgpr-copies`, and of bank legalization, ours or
/// LLVM's, under `--check-banks`.
extern const decision::Observer classicBanks, sgprCopies, bankChecker;

} // namespace irstep::passes
