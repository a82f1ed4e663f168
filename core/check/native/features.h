#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace llvm {
class MCSubtargetInfo;
class Target;
} // namespace llvm

namespace irstep::check::native {

enum class Emulation : std::uint8_t { IfNeeded, Always, Never };

/// For x86 code. Some instructions do not fault where they are lacking, but pass for others.
Emulation emulationFor(const llvm::MCSubtargetInfo& subtarget);

/// The features of `subtarget` that may be why the instruction at the start of `code` did not run.
/// For AArch64, those that it needs. For x86, whose decoder does not tell, those that this machine
/// lacks.
std::vector<llvm::StringRef> lackedFeatures(const llvm::Target& target,
                                            const llvm::MCSubtargetInfo& subtarget,
                                            llvm::ArrayRef<std::uint8_t> code);

} // namespace irstep::check::native
