#pragma once

#include <string_view>

namespace irstep::fuzz {

/// Apart from the other targets, since Qt's `emit` breaks LLVM's headers.
bool readRules(std::string_view bytes);

} // namespace irstep::fuzz
