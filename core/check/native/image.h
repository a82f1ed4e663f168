#pragma once

#include "core/check/native/cage.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <map>

namespace llvm {
class Module;
} // namespace llvm

namespace irstep::check::native {

/// An object file, linked for the cage.
struct Linked {
  struct Segment {
    layout::Protection pages{};
    std::vector<std::uint8_t> bytes;
  };

  /// As they were linked, up to the end of their segment. None for an address outside.
  llvm::ArrayRef<std::uint8_t> bytesAt(std::uint64_t address) const;

  std::vector<Segment> segments;
  /// Of `.eh_frame`.
  std::uint64_t framesAddress = 0;
  std::uint64_t framesSize = 0;
  /// By their names in the IR. What the object only declares has room of its own.
  llvm::StringMap<std::uint64_t> addresses;
  /// The functions that it calls and does not define, by their addresses.
  std::map<std::uint64_t, std::string> imports;
};

/// `module` is the object's IR. The object must have kept its private labels.
llvm::Expected<Linked> link(llvm::MemoryBufferRef object, const llvm::Module& module);

} // namespace irstep::check::native
