// The values of constants that hold addresses, and the bytes of initializers.

#include "core/check/program/program.h"
#include "core/check/values/constants.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Operator.h>

namespace irstep::check {

std::optional<Value> Program::evaluate(const llvm::Constant& constant) {
  if (!isModelled(*constant.getType()))
    return std::nullopt;
  return evaluateConstant(constant, layout(),
                          [this](const llvm::Constant& part) { return addressOf(part); });
}

std::optional<Value> Program::addressOf(const llvm::Constant& constant) {
  if (!constant.getType()->isPointerTy())
    return std::nullopt;
  const unsigned width = laneWidth(*constant.getType(), layout());
  if (width < 32)
    return std::nullopt;
  if (llvm::isa<llvm::GlobalValue>(constant)) {
    const Symbol* symbol = owners_.lookup(&constant);
    if (symbol == nullptr)
      return std::nullopt;
    const Definition* definition = symbol->before ? symbol->before.get() : symbol->after.get();
    if (definition == nullptr || !definition->alias)
      return Value{Lane(llvm::APInt(width, symbol->address), symbol->provenance)};
    if (!definition->variable->hasInitializer())
      return std::nullopt;
    return evaluate(*definition->variable->getInitializer());
  }
  if (!llvm::isa<llvm::ConstantExpr>(constant))
    return std::nullopt;
  std::optional<Value> value = evaluate(*llvm::cast<llvm::Constant>(constant.getOperand(0)));
  if (!value || !value->front().isExact())
    return std::nullopt;
  const Lane& base = value->front();
  if (llvm::isa<llvm::AddrSpaceCastOperator>(constant)) {
    if (base.provenance == 0)
      return Value{Lane::anyOf(width)};
    return Value{Lane(base.bits.zextOrTrunc(width), base.provenance)};
  }
  const auto* gep = llvm::dyn_cast<llvm::GEPOperator>(&constant);
  llvm::APInt offset(layout().getIndexTypeSizeInBits(constant.getType()), 0);
  if (gep == nullptr || !gep->accumulateConstantOffset(layout(), offset))
    return std::nullopt;
  Lane result(base.bits + offset.sextOrTrunc(width), base.provenance);
  // Both sides share this value, so it must not prove anything of either.
  if (gep->isInBounds() && !offset.isZero()) {
    const Symbol* symbol = withProvenance(base.provenance);
    const Definition* definition = symbol != nullptr ? symbol->after.get() : nullptr;
    if (definition == nullptr ||
        (definition->size != 0 && (result.bits - symbol->address).ugt(definition->size)))
      result.poison = Certainty::Maybe;
  }
  return Value{result};
}

const Image* Program::imageOf(Definition& definition) {
  if (!definition.image) {
    Image image;
    if (!paint(*definition.variable->getInitializer(), 0, image))
      return nullptr;
    definition.image = std::move(image);
  }
  return &*definition.image;
}

bool Program::paint(const llvm::Constant& constant, std::uint64_t offset, Image& image) {
  llvm::Type& type = *constant.getType();
  const auto put = [&](std::uint64_t at, Byte byte) {
    image[at / Page::size].set(at % Page::size, byte);
  };
  // LLVM reads the padding of a constant as zeros, and so may a pass read its undefined parts.
  if (constant.isNullValue())
    return true;
  if (llvm::isa<llvm::UndefValue>(constant)) {
    const std::uint64_t size = storeSize(type, layout());
    if (size > 1 << 20)
      return false;
    Byte byte = Byte::undef();
    if (llvm::isa<llvm::PoisonValue>(constant))
      byte.marks |= Byte::MaybePoison;
    for (std::uint64_t i = 0; i < size; ++i)
      put(offset + i, byte);
    return true;
  }
  if (auto* record = llvm::dyn_cast<llvm::StructType>(&type)) {
    const llvm::StructLayout* members = layout().getStructLayout(record);
    for (unsigned i = 0; i < record->getNumElements(); ++i)
      if (!paint(*constant.getAggregateElement(i), offset + members->getElementOffset(i), image))
        return false;
    return true;
  }
  if (type.isArrayTy()) {
    const std::uint64_t stride = allocSize(*type.getArrayElementType(), layout());
    for (unsigned i = 0; i < type.getArrayNumElements(); ++i)
      if (!paint(*constant.getAggregateElement(i), offset + i * stride, image))
        return false;
    return true;
  }
  const std::optional<Value> value = evaluate(constant);
  if (!value)
    return false;
  const Codec codec{.bigEndian = layout().isBigEndian()};
  llvm::ArrayRef<Lane> lanes = *value;
  for (const Field& field : Shape(type, layout()).fields) {
    llvm::SmallVector<Byte, 16> bytes(field.bytes());
    codec.encode(field, lanes.take_front(field.lanes), bytes);
    lanes = lanes.drop_front(field.lanes);
    for (unsigned i = 0; i < bytes.size(); ++i)
      put(offset + field.offset + i, bytes[i]);
  }
  return true;
}

} // namespace irstep::check
