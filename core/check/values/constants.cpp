#include "core/check/values/constants.h"

#include "core/check/values/operation.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instruction.h>

namespace irstep::check {

namespace {

std::optional<Value> evaluateExpression(const llvm::ConstantExpr& expression,
                                        const llvm::DataLayout& layout, AddressResolver resolve) {
  llvm::SmallVector<Value, 2> operands;
  for (const llvm::Value* operand : expression.operand_values()) {
    std::optional<Value> value =
        evaluateConstant(*llvm::cast<llvm::Constant>(operand), layout, resolve);
    if (!value)
      return std::nullopt;
    operands.push_back(std::move(*value));
  }
  const llvm::unique_value instruction(expression.getAsInstruction());
  const std::optional<Operation> operation =
      Operation::decode(llvm::cast<llvm::Instruction>(*instruction), layout);
  if (!operation)
    return std::nullopt;
  Value result;
  Chooser covering;
  operation->run(llvm::to_vector_of<const Value*, 2>(llvm::make_pointer_range(operands)), result,
                 covering);
  // Computed undef is a cover, which a concrete run must not take for the real thing.
  for (Lane& lane : result)
    if (lane.undef) {
      lane.undef = false;
      lane.poison = std::max(lane.poison, Certainty::Maybe);
    }
  return result;
}

} // namespace

std::optional<Value> evaluateConstant(const llvm::Constant& constant,
                                      const llvm::DataLayout& layout, AddressResolver resolve) {
  llvm::Type& type = *constant.getType();
  if (!isModelled(type))
    return std::nullopt;
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    return Value(laneCount(type), Lane(integer->getValue()));
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant))
    return Value(laneCount(type), Lane(real->getValue().bitcastToAPInt()));
  if (llvm::isa<llvm::PoisonValue>(constant))
    return poisonValue(type, layout);
  if (llvm::isa<llvm::UndefValue>(constant))
    return undefValue(type, layout);
  if (llvm::isa<llvm::ConstantAggregateZero, llvm::ConstantPointerNull>(constant))
    return zeroValue(type, layout);

  Value value;
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    for (std::uint64_t index = 0; index < data->getNumElements(); ++index)
      value.emplace_back(data->getElementType()->isIntegerTy()
                             ? data->getElementAsAPInt(index)
                             : data->getElementAsAPFloat(index).bitcastToAPInt());
    return value;
  }
  if (llvm::isa<llvm::ConstantAggregate>(constant)) {
    for (const llvm::Value* operand : constant.operand_values()) {
      const std::optional<Value> element =
          evaluateConstant(*llvm::cast<llvm::Constant>(operand), layout, resolve);
      if (!element)
        return std::nullopt;
      value.append(*element);
    }
    return value;
  }
  const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant);
  if (expression && expression->getOpcode() != llvm::Instruction::GetElementPtr &&
      expression->getOpcode() != llvm::Instruction::AddrSpaceCast)
    return evaluateExpression(*expression, layout, resolve);
  return resolve ? resolve(constant) : std::nullopt;
}

} // namespace irstep::check
