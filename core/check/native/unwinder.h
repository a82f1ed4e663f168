#pragma once

#include "core/check/native/image.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class DWARFDebugFrame;
} // namespace llvm

namespace irstep::check::native {

/// Carries an exception through the frames in a cage, by the tables of the object's own code, as
/// the runtime of C++ would.
class Unwinder {
public:
  Unwinder(Cage& cage, const Linked& linked);
  ~Unwinder();

  /// From the return address that the cage is at, with its registers as that call would leave
  /// them. True if the cage is then at a landing pad, and false if it has left the object's code.
  /// `hasType` takes the address of a type, which is not null.
  bool unwind(std::uint64_t exception, llvm::function_ref<bool(std::uint64_t)> hasType);

private:
  Cage& cage_;
  const Linked& linked_;
  std::unique_ptr<llvm::DWARFDebugFrame> frames_;
};

} // namespace irstep::check::native
