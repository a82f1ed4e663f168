#pragma once

#include <llvm/ADT/FloatingPointMode.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/ConstantRange.h>

namespace llvm {
class Instruction;
} // namespace llvm

namespace irstep::check {

/// What attributes or metadata say of one value.
struct Promises {
  Promises() = default;
  Promises(llvm::AttributeSet attributes, llvm::Type& valueType, const llvm::DataLayout& layout);
  /// Adds what the metadata of a load or a call says.
  void addMetadata(const llvm::Instruction& instruction);

  llvm::Type* type = nullptr;
  /// There is more to check than `noundef`.
  bool restricts = false;
  bool noundef = false;
  bool nonnull = false;
  std::uint64_t align = 1;
  std::uint64_t dereferenceable = 0;
  std::uint64_t dereferenceableOrNull = 0;
  llvm::FPClassTest excluded = llvm::fcNone;
  /// The value is in the range of the attribute, and in one of those of the metadata.
  llvm::SmallVector<llvm::ConstantRange, 0> range;
  llvm::SmallVector<llvm::ConstantRange, 0> listedRanges;

private:
  void summarize();
};

/// The promises of a function, or of one call.
struct Contract {
  Contract() = default;
  Contract(llvm::AttributeList attributes, llvm::Type& resultType,
           llvm::ArrayRef<llvm::Type*> parameterTypes, const llvm::DataLayout& layout);

  Promises result;
  llvm::SmallVector<Promises, 0> parameters;
};

} // namespace irstep::check
