// What a row's conditions can ask about an instruction.

#include "passes/regbank_legalize/row.h"

#include <llvm/CodeGen/MachineInstr.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace irstep::passes::regbank_legalize {
namespace {

using namespace llvm;

/// The back end's "amdgpu-noclobber": no store in the kernel can come before this load.
constexpr auto notClobbered = MachineMemOperand::MOTargetFlag1;

template <bool (*test)(const MachineMemOperand&)>
bool ofAccess(const MachineInstr& instruction) {
  return instruction.hasOneMemOperand() && instruction.memoperands()[0]->getSize().hasValue() &&
         test(*instruction.memoperands()[0]);
}

template <bool (*test)(CmpInst::Predicate)>
bool ofPredicate(const MachineInstr& instruction) {
  return any_of(instruction.operands(), [](const MachineOperand& operand) {
    return operand.isPredicate() && test(static_cast<CmpInst::Predicate>(operand.getPredicate()));
  });
}

template <unsigned bytes>
bool isAlignedTo(const MachineMemOperand& access) {
  return access.getAlign() >= bytes;
}

bool isAlignedToSize(const MachineMemOperand& access) {
  return access.getAlign().value() >= access.getSize().getValue().getKnownMinValue();
}

bool isSubword(const MachineMemOperand& access) {
  return access.getSize().getValue().getKnownMinValue() < 4;
}

bool arrivesInSgpr(const Argument& argument) {
  switch (argument.getParent()->getCallingConv()) {
  case CallingConv::AMDGPU_KERNEL:
  case CallingConv::SPIR_KERNEL:
    return true;
  case CallingConv::C:
  case CallingConv::Fast:
  case CallingConv::Cold:
    return argument.hasInRegAttr();
  default:
    return argument.hasInRegAttr() || argument.hasByValAttr();
  }
}

/// Whether the IR, too, knew the address to be uniform.
bool hasUniformSource(const MachineMemOperand& access) {
  const Value* pointer = access.getValue();
  if (!pointer) {
    const PseudoSourceValue* table = access.getPseudoValue();
    return table &&
           (table->isGOT() || table->isConstantPool() || table->isJumpTable() || table->isStack());
  }
  if (isa<Constant>(pointer) || access.getAddrSpace() == AMDGPUAS::CONSTANT_ADDRESS_32BIT)
    return true;
  if (const auto* argument = dyn_cast<Argument>(pointer))
    return arrivesInSgpr(*argument);
  const auto* instruction = dyn_cast<Instruction>(pointer);
  return instruction && instruction->hasMetadata("amdgpu.uniform");
}

bool isUnchanging(const MachineMemOperand& access) {
  const bool isConstant = access.getAddrSpace() == AMDGPUAS::CONSTANT_ADDRESS ||
                          access.getAddrSpace() == AMDGPUAS::CONSTANT_ADDRESS_32BIT;
  const bool isKnownUnwritten = access.isInvariant() || (access.getFlags() & notClobbered) != 0;
  return !access.isAtomic() && hasUniformSource(access) &&
         (isConstant || (isKnownUnwritten && !access.isVolatile()));
}

bool hasSampler(const MachineInstr& instruction) {
  return any_of(instruction.operands(), [](const MachineOperand& operand) {
    if (!operand.isIntrinsicID())
      return false;
    StringRef name = Intrinsic::getBaseName(operand.getIntrinsicID());
    return name.consume_front("llvm.amdgcn.image.") &&
           (name.starts_with("sample") || name.starts_with("gather") || name.starts_with("getlod"));
  });
}

constexpr Property allProperties[] = {
    {"signed", ofPredicate<CmpInst::isSigned>, "the comparison is signed",
     "the comparison is not signed"},
    {"equality", ofPredicate<CmpInst::isEquality>, "the comparison is for equality",
     "the comparison is not for equality"},
    {"align4", ofAccess<isAlignedTo<4>>, "the access is 4-byte aligned",
     "the access is not 4-byte aligned"},
    {"align16", ofAccess<isAlignedTo<16>>, "the access is 16-byte aligned",
     "the access is not 16-byte aligned"},
    {"aligned", ofAccess<isAlignedToSize>, "the access is aligned to its size",
     "the access is not aligned to its size"},
    {"subword", ofAccess<isSubword>, "the access is smaller than 32 bits",
     "the access is not smaller than 32 bits"},
    {"unchanging", ofAccess<isUnchanging>, "the memory is known not to change",
     "the access is not known to be a plain one, at a uniform address, of memory that does not "
     "change"},
    {"sampler", hasSampler, "the image operation has a sampler", "there is no sampler"},
};

} // namespace

std::span<const Property> properties() {
  return allProperties;
}

} // namespace irstep::passes::regbank_legalize
