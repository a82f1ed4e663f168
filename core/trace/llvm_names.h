#pragma once

#include <span>
#include <string_view>

/// What the installed LLVM has registered. tools/llvm_names.cpp writes the definitions.
namespace irstep::trace::llvm_names {

struct Flag {
  std::string_view name;
  /// Its value is free text, and so may name a file. Otherwise it is a switch, a number or a
  /// choice.
  bool isText = false;
  /// Without `=`, it takes the next word.
  bool needsValue = false;
};

/// Those of `opt`, of our `llc` and of the library, sorted by name.
extern const std::span<const Flag> flags;
/// Those of both pass managers and all targets, without parameters, sorted.
extern const std::span<const std::string_view> passes;

} // namespace irstep::trace::llvm_names
