#pragma once

#include "core/check/model/value.h"

#include <llvm/ADT/ArrayRef.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace irstep::check {

/// One byte of memory. With no marks it is just `data`.
struct Byte {
  enum Mark : std::uint8_t {
    /// Part of a pointer, whose provenance is in `tag`.
    Pointer = 1,
    PointerStart = 2,
    /// The bits in `free` are not settled, and with `Undef` they are undef.
    Free = 4,
    Undef = 8,
    Poison = 16,
    MaybePoison = 32,
    /// A byte of the input that nothing has looked at yet. `tag` says which.
    Lazy = 64,
    /// `reason` says why.
    Doubted = 128,
  };
  static constexpr Byte undef() { return {.marks = Free | Undef, .free = 0xff}; }

  bool has(unsigned mark) const { return (marks & mark) != 0; }
  std::uint8_t freeBits() const { return has(Free) ? free : 0; }
  Doubt doubt() const { return has(Doubted) ? reason : Doubt::None; }
  void addDoubt(Doubt added) {
    reason = doubt() | added;
    if (reason != Doubt::None)
      marks |= Doubted;
  }

  std::uint8_t data = 0;
  std::uint8_t marks = 0;
  std::uint8_t free = 0;
  Doubt reason = Doubt::None;
  std::uint32_t tag = 0;
};

/// A stretch of an object. Each field of its bytes has an array, so that a scalar is read and
/// found unmarked with two loads.
struct Page {
  static constexpr unsigned size = 128;

  Byte get(unsigned at) const { return {data[at], marks[at], free[at], reasons[at], tags[at]}; }
  void set(unsigned at, Byte byte) {
    data[at] = byte.data;
    marks[at] = byte.marks;
    free[at] = byte.free;
    reasons[at] = byte.reason;
    tags[at] = byte.tag;
  }
  /// These leave the tags.
  void fill(unsigned at, unsigned count, Byte byte) {
    std::fill_n(data.begin() + at, count, byte.data);
    std::fill_n(marks.begin() + at, count, byte.marks);
    std::fill_n(free.begin() + at, count, byte.free);
    std::fill_n(reasons.begin() + at, count, byte.reason);
  }
  void fill(Byte byte) { fill(0, size, byte); }

  std::array<std::uint8_t, size> data{};
  std::array<std::uint8_t, size> marks{};
  std::array<std::uint8_t, size> free{};
  std::array<Doubt, size> reasons{};
  std::array<std::uint32_t, size> tags{};
  /// When it was last written; 0 if it holds what the run started with.
  std::uint32_t epoch = 0;
  /// What it held in earlier epochs.
  Page* older = nullptr;
};

/// A part of a value that starts on a byte: a scalar, or a whole vector of lanes that do not.
struct Field {
  unsigned bytes() const { return (width * lanes + 7) / 8; }

  std::uint64_t offset = 0;
  llvm::Type* scalar = nullptr;
  unsigned width = 0;
  unsigned lanes = 1;
};

Field fieldOf(llvm::Type& scalar, const llvm::DataLayout& layout);

/// How a type lies in memory.
struct Shape {
  Shape() = default;
  /// The type must be modelled.
  Shape(llvm::Type& type, const llvm::DataLayout& layout);

  llvm::SmallVector<Field, 1> fields;
  std::uint64_t size = 0;
  bool padded = false;
};

/// The store size and the stride of a sized type, at the assumed vscale.
std::uint64_t storeSize(llvm::Type& type, const llvm::DataLayout& layout);
std::uint64_t allocSize(llvm::Type& type, const llvm::DataLayout& layout);

/// Converts between lanes and bytes, for a covering run or for a concrete one.
struct Codec {
  void encode(const Field& field, llvm::ArrayRef<Lane> lanes,
              llvm::MutableArrayRef<Byte> bytes) const;
  /// Appends to `value`. No byte may be lazy.
  void decode(const Field& field, llvm::ArrayRef<Byte> bytes, Value& value) const;

  bool bigEndian = false;
  bool covers = false;
};

} // namespace irstep::check
