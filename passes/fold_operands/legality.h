#pragma once

#include "passes/fold_operands/candidate.h"

namespace irstep::passes::fold {

struct Judgement {
  /// Null if the fold is legal.
  const Rule* refusedBy = nullptr;
  /// The position of that rule among the checks.
  unsigned progress = 0;
  /// The checks that bear on this fold, up to the one that refused, whose value says why.
  Facts checks;
};

/// The one legality check: whether the candidate's use may become `shape`.
[[nodiscard]] Judgement judge(const Context& context, const Candidate& candidate,
                              const Shape& shape);

/// Whether the operand would read the candidate's splat element by element.
[[nodiscard]] bool readsAsSplat(const Context& context, const Candidate& candidate);

/// The class that a register of class `current` must narrow to, to be the shape's value; null if
/// there is none.
[[nodiscard]] const llvm::TargetRegisterClass*
narrowedClass(const Context& context, const Shape& shape, const llvm::TargetRegisterClass* current);

/// Why the instruction cannot have a register of that file as the shape's value, although its
/// operand's class allows it; null if it can.
[[nodiscard]] const char* objectionToFile(const Context& context, const Shape& shape, File file);

/// If the shape's value is a literal of two 16-bit halves: a shape that computes the same from an
/// inline constant, where there is one.
[[nodiscard]] std::optional<Shape> withInlineHalves(const Context& context, Shape shape);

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
