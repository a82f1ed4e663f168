#include "passes/fold_operands/candidate.h"

namespace irstep::passes::fold {
namespace {

using namespace llvm;

void assign(MachineOperand& operand, const MachineOperand& value) {
  if (value.isImm()) {
    operand.ChangeToImmediate(value.getImm());
  } else if (value.isFI()) {
    operand.ChangeToFrameIndex(value.getIndex());
  } else if (value.isGlobal()) {
    operand.ChangeToGA(value.getGlobal(), value.getOffset(), value.getTargetFlags());
  } else {
    operand.setReg(value.getReg());
    operand.setSubReg(value.getSubReg());
    operand.setIsUndef(value.isUndef());
    operand.setIsKill(false);
  }
}

/// Null if the slot holds no single float.
const fltSemantics* floatFormatOf(Slot slot) {
  switch (slot.type) {
  case Slot::Type::Half:
    return &APFloat::IEEEhalf();
  case Slot::Type::BFloat:
    return &APFloat::BFloat();
  case Slot::Type::Double:
    return &APFloat::IEEEdouble();
  default:
    return slot.isFloatWord ? &APFloat::IEEEsingle() : nullptr;
  }
}

} // namespace

Shape Shape::of(const MachineInstr& use, unsigned index, const MachineOperand& value) {
  Shape shape{&use.getDesc(), {use.operands_begin(), use.operands_end()}, index};
  shape.operands[index] = value;
  return shape;
}

Shape Shape::ofMove(const Context& context, const MachineInstr& use, unsigned opcode,
                    const MachineOperand& value) {
  const MCInstrDesc& description = context.instructions.get(opcode);
  Shape shape{&description, {use.getOperand(0)}, context.families.moves.lookup(opcode), true};
  shape.operands.resize(description.getNumOperands(), MachineOperand::CreateImm(0));
  shape.operands[shape.index] = value;
  return shape;
}

const MachineOperand* Shape::find(Operand name) const {
  const int found = amdgpu::indexOf(opcode(), name);
  return found < 0 ? nullptr : &operands[found];
}

int Shape::modifiersIndex() const {
  using enum Operand;
  for (const auto& [source, modifiers] :
       {std::pair(Src0, Src0Modifiers), {Src1, Src1Modifiers}, {Src2, Src2Modifiers}})
    if (isAt(source))
      return amdgpu::indexOf(opcode(), modifiers);
  return -1;
}

std::string Shape::text(const Context& context, const MachineOperand& operand, unsigned at) const {
  const fltSemantics* format = floatFormatOf(amdgpu::slotOf(*description, at));
  const std::int64_t number = operand.isImm() ? operand.getImm() : 0;
  const unsigned bits = format ? APFloat::getSizeInBits(*format) : 0;
  // The inline integers would read as denormals and NaNs.
  if (!format || (number >= -16 && number <= 64) ||
      !(isIntN(bits, number) || isUIntN(bits, number)))
    return context.text(operand);
  const APFloat real(*format, APInt(64, number).trunc(bits));
  const std::string digits = bits == 64 ? fmt::format("{}", real.convertToDouble())
                                        : fmt::format("{}", real.convertToFloat());
  const bool looksWhole = digits.find_first_of(".en") == std::string::npos;
  return fmt::format("{}{} ({})", digits, looksWhole ? ".0" : "", number);
}

std::string Shape::place(const Context& context) const {
  using enum Operand;
  const std::string_view instruction = context.opcodeName(opcode());
  if (opcode() == TargetOpcode::COPY && index == 1)
    return "the source of COPY";
  for (const auto& [operand, name] : {std::pair(Src0, "src0"),
                                      {Src1, "src1"},
                                      {Src2, "src2"},
                                      {VectorData, "vdata"},
                                      {VectorAddress, "vaddr"},
                                      {ScalarAddress, "saddr"},
                                      {ScalarOffset, "soffset"}})
    if (isAt(operand))
      return fmt::format("{} of {}", name, instruction);
  return fmt::format("operand {} of {}", index, instruction);
}

void Shape::writeTo(MachineInstr& instruction) const {
  const unsigned oldCount = instruction.getNumExplicitOperands();
  const bool changesOpcode = opcode() != instruction.getOpcode();
  const unsigned newCount = changesOpcode ? description->getNumOperands() : oldCount;
  const unsigned common = std::min(oldCount, newCount);
  if (index < oldCount && (!value().isReg() || (changesOpcode && description->getOperandConstraint(
                                                                     index, MCOI::TIED_TO) < 0)))
    instruction.untieRegOperand(index);
  while (resetsImplicit && instruction.getNumOperands() > common)
    instruction.removeOperand(instruction.getNumOperands() - 1);

  instruction.setDesc(*description);
  for (unsigned each = 0; each < common; ++each)
    if (!instruction.getOperand(each).isIdenticalTo(operands[each]))
      assign(instruction.getOperand(each), operands[each]);
  for (unsigned each = common; each < newCount; ++each)
    instruction.addOperand(operands[each]);
  if (resetsImplicit)
    instruction.addImplicitDefUseOperands(*instruction.getMF());
  if (changesOpcode && description->getOperandConstraint(0, MCOI::EARLY_CLOBBER) >= 0)
    instruction.getOperand(0).setIsEarlyClobber();
}

} // namespace irstep::passes::fold
