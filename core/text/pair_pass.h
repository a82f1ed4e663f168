#pragma once

#include <string_view>

namespace irstep {

/// The pass that makes a step of a rewrite that is written as @src and @tgt.
constexpr std::string_view pairPass = "irstep-src-to-tgt";

} // namespace irstep
