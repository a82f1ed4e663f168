#pragma once

#include "core/diff/diff.h"

namespace irstep::diff {

struct Occurrence {
  /// An index into `Snapshot::lines`.
  std::uint32_t line = 0;
  /// Hiding debug information does not shift this: it comes after the operands.
  Span span;
  bool isDefinition = false;
};

/// An IR value, label or global, a machine register or block, a label or register in assembly, or
/// an `#N` or `!N`.
struct Value {
  /// As an operand spells it: `%5`, `%bb.2`, `$vgpr0`, `@table`, `#3`.
  std::string name;
  /// In order. A register can have many definitions; a value from outside the snapshot has none.
  std::vector<Occurrence> occurrences;
};

/// The value whose name holds the byte at `column`, or ends just before it.
std::optional<Value> valueAt(const trace::Snapshot& snapshot, std::uint32_t line,
                             std::uint32_t column);

std::optional<Value> findValue(const trace::Snapshot& snapshot, std::string_view name);

/// What the value that `side` calls `name` is on the other side, whose snapshot is `other`.
std::optional<Value> counterpart(const Diff& diff, Side side, std::string_view name,
                                 const trace::Snapshot& other);

/// Where "go to definition" leads from `line`: the last definition above it, or else the first.
std::optional<Occurrence> definitionFor(const Value& value, std::uint32_t line);

} // namespace irstep::diff
