#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/CodeGenTypes/LowLevelType.h>
#include <llvm/Support/Error.h>

#include <deque>
#include <span>

namespace llvm {
class MachineInstr;
} // namespace llvm

namespace irstep::passes::regbank_legalize {

struct Lowering;

struct TypePattern {
  enum class Kind : std::uint8_t { Any, Wide, Exact, OfSize, PointerTo };

  [[nodiscard]] bool matches(llvm::LLT type) const;

  Kind kind = Kind::Any;
  llvm::LLT exact{};
  /// The size in bits, or the address space.
  unsigned number = 0;
};

struct RegisterPattern {
  /// Empty if either will do.
  std::optional<bool> uniform;
  llvm::SmallVector<TypePattern, 2> types;
  std::string typesText;
};

/// Something that a row can ask about an instruction.
struct Property {
  std::string_view name;
  bool (*holds)(const llvm::MachineInstr&);
  std::string_view whenTrue;
  std::string_view whenFalse;
};

std::span<const Property> properties();

struct Condition {
  /// Null for a feature of the subtarget.
  const Property* property = nullptr;
  std::string_view feature;
  unsigned featureBit = 0;
  bool wanted = true;
};

/// Where a row wants a register.
struct Place {
  enum class Bank : std::uint8_t { Any, Sgpr, Vgpr, Agpr, Vcc };
  enum class Via : std::uint8_t { Plain, Trunc, AnyExt, ZExt, SExt, Bool, FirstLane, Waterfall };

  std::string_view name;
  Bank bank = Bank::Any;
  Via via = Via::Plain;
};

struct Places {
  [[nodiscard]] bool canCover(std::size_t count) const {
    return repeated ? count + 1 >= list.size() : count == list.size();
  }
  /// For one of `count` registers, which it must be able to cover.
  [[nodiscard]] const Place& at(std::size_t index, std::size_t count) const;

  llvm::SmallVector<Place, 4> list;
  /// The one that stands for any number of registers.
  std::optional<std::size_t> repeated;
};

struct Row {
  /// `file:line`
  std::string location;
  std::string text;
  llvm::SmallVector<RegisterPattern, 2> registers;
  llvm::SmallVector<Condition, 2> conditions;
  Places results;
  Places operands;
  const Lowering* lowering = nullptr;
};

/// An opcode, or an intrinsic with `intrinsicBit` set.
using Operation = unsigned;
inline constexpr Operation intrinsicBit = 1U << 30;

/// The rows of some rule files, in the order in which they were read.
class RowTable {
public:
  RowTable() = default;
  RowTable(const RowTable&) = delete;
  RowTable& operator=(const RowTable&) = delete;

  /// Those of resources/bank-rules.
  static const RowTable& builtIn();

  /// An error starts with `fileName:line:`.
  llvm::Error read(llvm::StringRef fileName, llvm::StringRef text);

  [[nodiscard]] llvm::ArrayRef<const Row*> rowsFor(Operation operation) const;

private:
  std::deque<Row> rows_;
  llvm::DenseMap<Operation, llvm::SmallVector<const Row*>> byOperation_;
};

} // namespace irstep::passes::regbank_legalize
