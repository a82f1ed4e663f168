#pragma once

#include "core/check/model/value.h"
#include "core/check/native/cage.h"

namespace llvm {
class Function;
class TargetLowering;
} // namespace llvm

namespace irstep::check::native {

/// Where the arguments and the result of a function are passed, by System V's rules for x86 or
/// by AAPCS64. No compiled stub moves them, since that could share a fault. Only the registers'
/// types for IR that neither knows, such as `<3 x i7>`, are asked of LLVM.
class Signature {
public:
  /// Stands for the result among the numbers of arguments.
  static constexpr unsigned result = ~0U;

  Signature(const llvm::Function& function, const llvm::TargetLowering& target,
            Architecture architecture);

  /// What the ABI leaves undefined is filled from `junk`. `stack` is where the arguments there
  /// start.
  void put(Cage& cage, std::uint64_t stack, unsigned index, const Value& value,
           std::uint64_t junk) const;
  /// To code that counts on the extension which an attribute promises, any other upper bits are as
  /// good as poison, so they give that.
  Value take(Cage& cage, std::uint64_t stack, unsigned index) const;

  /// If set, the function cannot be called.
  const char* obstacle = nullptr;
  std::uint32_t stackSize = 0;
  /// Of those, what the callee takes off.
  std::uint32_t poppedBytes = 0;
  /// It takes or gives scalable vectors, and so keeps other registers.
  bool isScalable = false;

private:
  /// What one register, or one slot of the stack, holds.
  struct Piece {
    enum class File : std::uint8_t { General, Vector, Predicate, Stack };
    enum class Upper : std::uint8_t { Junk, Zeros, Sign };

    unsigned index = 0;
    /// Of the value: so many lanes, `stride` bits apart, or the bits of one from `bit` on.
    unsigned lane = 0;
    unsigned lanes = 1;
    unsigned stride = 0;
    unsigned bit = 0;
    unsigned bytes = 8;
    Upper upper = Upper::Junk;
    /// How far the extension goes, in bits.
    unsigned extent = 32;
    File file = File::General;
    /// The register's number, or the offset in the stack.
    unsigned place = 0;
  };
  struct Places;

  void split(unsigned index, llvm::Type& type, const llvm::Function& function,
             const llvm::TargetLowering& target, Places& places);

  Architecture architecture_;
  std::vector<Piece> pieces_;
  /// Of the lanes of each argument, and last of the result.
  std::vector<llvm::SmallVector<unsigned, 4>> widths_;
};

} // namespace irstep::check::native
