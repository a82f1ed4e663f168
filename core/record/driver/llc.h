#pragma once

#include <span>

namespace irstep::record {

/// Does what `llc` does with these arguments, and carries out our flags among them.
int runLlc(std::span<char* const> words);

} // namespace irstep::record
