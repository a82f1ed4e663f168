#pragma once

#include "core/decision/log.h"
#include "passes/dxil_prepare/pointer_types.h"

#include <llvm/IR/InstrTypes.h>

namespace irstep::passes::dxil {

/// Each tells whether it removed anything.
bool stripNewerAttributes(llvm::Function& function, decision::Log& log);
bool stripNewerAttributes(llvm::CallBase& call, decision::Log& log);
bool stripStringAttributes(llvm::Function& function, decision::Log& log);

/// Puts a no-op bitcast before a load, store or GEP that disagrees with its pointer's element
/// type. Tells whether it did.
bool castPointerOf(llvm::Instruction& instruction, Pointees& pointees, decision::Log& log);

} // namespace irstep::passes::dxil
