#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

#include <optional>

namespace irstep::passes::dxil {

/// A load, store or GEP, which is an instruction or a constant.
struct Access {
  unsigned pointerOperand;
  /// What it takes the pointer to point to.
  llvm::Type* type;
};

std::optional<Access> accessOf(const llvm::Value& value);

/// A definition or a use that says what a pointer points to.
struct Witness {
  const llvm::Value* value;
  llvm::Type* type;
};

struct Pointee {
  enum class Basis : std::uint8_t {
    /// Nothing says what it is, which makes it `i8`.
    Unknown,
    Agreed,
    /// Two witnesses disagree, which makes it `i8`.
    Conflict,
    /// A pointer that is typed in its turn, so that no opaque `ptr` equals it.
    Pointer,
    Function,
    /// The pointer comes from a load that was put behind a bitcast.
    Recast,
  };

  Basis basis = Basis::Unknown;
  /// Null if no access can agree with it.
  llvm::Type* type = nullptr;
  /// Those that settled it.
  llvm::SmallVector<Witness, 2> witnesses;
};

using Pointees = llvm::DenseMap<const llvm::Value*, Pointee>;

/// For each pointer that an instruction accesses. Only a pointer's own definition and direct uses
/// count: nothing flows through phis, selects or calls.
Pointees inferPointees(const llvm::Module& module);

} // namespace irstep::passes::dxil
