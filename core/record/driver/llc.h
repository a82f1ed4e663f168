#pragma once

#include <span>

namespace irstep::decision {
struct Observer;
struct PassDefinition;
} // namespace irstep::decision

namespace irstep::record {

struct Session;

/// Does what `llc` does with these arguments, and carries out our flags among them.
int runLlc(std::span<char* const> words, std::span<const decision::PassDefinition* const> passes,
           std::span<const decision::Observer* const> observers,
           void (*listen)(const Session&) = nullptr);

} // namespace irstep::record
