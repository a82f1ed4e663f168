#pragma once

#include "core/record/inspector.h"

#include <span>

namespace irstep::decision {
struct Observer;
struct PassDefinition;
} // namespace irstep::decision

namespace irstep::record {

/// Does what `llc` does with these arguments, and carries out our flags among them.
int runLlc(std::span<char* const> words, std::span<const decision::PassDefinition* const> passes,
           std::span<const decision::Observer* const> observers,
           MakeInspector makeInspector = nullptr);

} // namespace irstep::record
