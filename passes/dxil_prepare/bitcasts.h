#pragma once

#include "core/decision/log.h"
#include "passes/dxil_prepare/pointer_types.h"

namespace irstep::passes::dxil {

/// Puts a no-op bitcast before a load, store or GEP that disagrees with its pointer's element
/// type. Tells whether it did.
bool castPointerOf(llvm::Instruction& instruction, Pointees& pointees, decision::Log& log);

} // namespace irstep::passes::dxil
