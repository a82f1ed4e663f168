#pragma once

/// The text of an IR item is stored with holes where numbers and local names go. So an
/// instruction is stored again only when it changes, not when those above it come or go.
/// LLVM escapes control characters in IR, so these bytes are free.
namespace irstep::trace::hole {

/// The next operand is the identity of a local value or block: `%5`, `%sum`.
constexpr char value = '\x01';
/// The item's own name: `%5`. An unnamed instruction takes a number only if it has this hole.
constexpr char self = '\x02';
/// The next operand is the number of a metadata node: `!7`.
constexpr char metadata = '\x03';
/// The block's own name without its `%`.
constexpr char label = '\x04';
/// Spaces up to the column at which LLVM puts comments.
constexpr char padding = '\x05';

} // namespace irstep::trace::hole
