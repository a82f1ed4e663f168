#pragma once

#include "passes/fold_operands/candidate.h"

namespace irstep::passes::fold {

/// Whether the operand needs the word after the instruction. A frame index or an address does.
[[nodiscard]] bool isLiteral(const Context& context, const Shape& shape, unsigned index);

/// The scalar values that a vector instruction would read.
class ConstantBus {
public:
  ConstantBus(const Context& context, const Shape& shape);

  [[nodiscard]] bool carriesValue() const { return carriesValue_; }
  [[nodiscard]] bool isOverfull() const { return readers_.size() > slots_; }
  /// How full it is, or who holds it if the value does not fit.
  [[nodiscard]] std::string summary() const;
  /// A fact for each slot, and one for each read that finds none.
  void describe(Facts& facts) const;

private:
  [[nodiscard]] bool isRead(unsigned index) const;
  [[nodiscard]] std::string nameOf(const llvm::MachineOperand& reader) const;

  const Context& context_;
  const Shape& shape_;
  /// Distinct values, with the folded one last if it is new.
  llvm::SmallVector<const llvm::MachineOperand*, 4> readers_;
  unsigned slots_;
  bool carriesValue_;
};

} // namespace irstep::passes::fold
