#pragma once

#include "core/decision/log.h"

namespace irstep::decision {

constexpr std::string_view stockFaultName = "LLVM 22.1";

/// For a decision on which our pass parts from LLVM's on purpose. The clause follows "LLVM 22.1",
/// and says what that does and why it is wrong. A step whose twin differs repeats it in its note.
inline Fact stockFault(std::string clause) {
  return {std::string(stockFaultName), std::move(clause)};
}

} // namespace irstep::decision
