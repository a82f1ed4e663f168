#pragma once

#include <span>

namespace irstep::decision {
struct PassDefinition;
}

namespace irstep::record {

/// Does what `llc` does with these arguments, and carries out our flags among them.
int runLlc(std::span<char* const> words, std::span<const decision::PassDefinition* const> passes);

} // namespace irstep::record
