#pragma once

#include "core/check/model/value.h"

#include <llvm/ADT/StringRef.h>

namespace irstep::check {

/// Something that one work-item shows the outside. Work-items take turns in no set order, so only
/// deeds of the same item, kind and key are in sequence, and they are compared when the runs end.
struct Deed {
  enum class Kind : std::uint8_t {
    /// By any item but the first, whose value is the run's. The key is 0.
    Return,
    /// One argument of a function with no body. The key is `mix` of its symbol's key and the
    /// argument's number. A call with none is one deed with no value.
    Call,
    /// The first bytes of the local variable that such an argument points to, with its key.
    Pointee,
    /// One input of inline assembly that is only a comment, as `i32` words, or a single narrower
    /// integer. The key is `mix` of the text's `xxh3_64bits` and the input's number among inputs.
    Assembly,
    /// One byte of a volatile store to memory that both runs have. The key is its address.
    Store,
    /// One byte of a volatile store through a constant that is no address, such as `poison`, as
    /// tests keep values alive with. The key is its position in the value.
    Sink,
    /// One word of a register that machine code with no IR leaves, or exports.
    Register,
  };

  Kind kind = Kind::Return;
  unsigned item = 0;
  std::uint64_t key = 0;
  /// Of the callee or the register.
  llvm::StringRef name;
  Value value;
  llvm::Type* type = nullptr;
};

} // namespace irstep::check
