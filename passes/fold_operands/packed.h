#pragma once

#include "passes/fold_operands/candidate.h"

namespace irstep::passes::fold {

/// If the shape's value is a literal of two 16-bit halves: a shape that computes the same from an
/// inline constant, where there is one.
[[nodiscard]] std::optional<Shape> withInlineHalves(const Context& context, Shape shape);

} // namespace irstep::passes::fold
