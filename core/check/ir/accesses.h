#pragma once

#include "core/check/ir/run.h"

namespace irstep::check {

/// For an access that a pass may make in another way: a copy or an atomic. If it is volatile, the
/// result must still make some such access, or a volatile one.
void noteLooseAccess(Run& run, const Object& object, bool isVolatile);

/// Reads and writes memory, by the rules of bounds, lifetime and alignment.
class Accesses {
public:
  explicit Accesses(Run& run) : run_(run), memory_(run.memory) {}

  /// Ends the run unless the access is allowed.
  Location locate(const Lane& pointer, std::uint64_t size, std::uint64_t align, bool write);
  /// For an access by address alone. If it is far, the object is of the kind `Nowhere`.
  Location reach(std::uint64_t address, std::uint64_t size, bool write);
  /// Appends to `value`.
  void read(Location location, llvm::ArrayRef<Field> fields, const Promises* promises,
            Value& value);
  void write(Location location, llvm::ArrayRef<Field> fields, const Value& value);
  void copy(Location to, Location from, std::uint64_t size);
  void fill(Location to, Byte byte, std::uint64_t size);

  void load(Step& step);
  void store(Step& step);
  void atomic(Step& step);
  /// These give what was there, and the second also whether that was `expected`.
  Value update(Location location, llvm::Type& type, llvm::AtomicRMWInst::BinOp operation,
               const Value& operand);
  Value exchange(Location location, llvm::Type& type, const Lane& expected, const Value& wanted,
                 bool weak);

private:
  /// Whether the races of an access count.
  bool isShared(const Object& object) const;
  /// Move `bytes_`.
  void fetch(Location from);
  void deposit(Location to);
  void noteRead(Location from);
  bool loadInput(Step& step, Location location);
  Location locateByDescriptor(const Lane& pointer, std::uint64_t size, std::uint64_t align,
                              bool write);
  bool mayWiden(const Object& object, std::int64_t offset, std::uint64_t size, std::uint64_t align,
                bool write) const;

  Run& run_;
  Memory& memory_;
  llvm::SmallVector<Byte, 64> bytes_;
  Value loaded_;
  /// The access is part of an update that commutes.
  bool commuting_ = false;
};

} // namespace irstep::check
