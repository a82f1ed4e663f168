#pragma once

#include "core/decision/log.h"

#include <llvm/IR/InstrTypes.h>

/// Each tells whether it removed anything.
namespace irstep::passes::dxil {

bool stripNewerAttributes(llvm::Function& function, decision::Log& log);
bool stripNewerAttributes(llvm::CallBase& call, decision::Log& log);
bool stripStringAttributes(llvm::Function& function, decision::Log& log);

} // namespace irstep::passes::dxil
