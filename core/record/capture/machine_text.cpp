#include "core/record/capture/machine_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/Support/Format.h>

namespace irstep::record {
namespace {

using namespace llvm;

void numberNodes(const MachineInstr& instruction, Numbering& numbering) {
  SmallVector<const MDNode*, 16> nodes{instruction.getDebugLoc().getAsMDNode(),
                                       instruction.getHeapAllocMarker(),
                                       instruction.getPCSections(), instruction.getMMRAMetadata()};
  for (const MachineOperand& operand : instruction.operands())
    if (operand.isMetadata())
      nodes.push_back(operand.getMetadata());
  for (const MachineMemOperand* access : instruction.memoperands()) {
    const AAMDNodes aliasing = access->getAAInfo();
    nodes.append({access->getRanges(), aliasing.TBAA, aliasing.Scope, aliasing.NoAlias,
                  aliasing.NoAliasAddrSpace});
  }
  for (const MDNode* node : nodes)
    if (node)
      numbering.numberOf(*node);
}

} // namespace

std::string headerText(const MachineFunction& function) {
  std::string text;
  raw_string_ostream out(text);
  out << "# Machine code for function " << function.getName() << ": ";
  function.getProperties().print(out);
  out << '\n';
  function.getFrameInfo().print(function, out);
  if (const MachineJumpTableInfo* tables = function.getJumpTableInfo())
    tables->print(out);
  function.getConstantPool()->print(out);
  const TargetRegisterInfo* target = function.getSubtarget().getRegisterInfo();
  StringRef lead = "Function Live Ins: ";
  for (const auto& [physical, copy] : function.getRegInfo().liveins()) {
    out << std::exchange(lead, ", ") << printReg(physical, target);
    if (copy)
      out << " in " << printReg(copy, target);
  }
  return StringRef(text).rtrim().str();
}

std::string footerText(const MachineFunction& function) {
  return "\n# End machine code for function " + function.getName().str() + ".";
}

std::string labelText(const MachineBasicBlock& block, Numbering& numbering) {
  std::string text = "\n";
  raw_string_ostream out(text);
  numbering.slots().incorporateFunction(block.getParent()->getFunction());
  block.printName(out, MachineBasicBlock::PrintNameIr | MachineBasicBlock::PrintNameAttributes,
                  &numbering.slots());
  out << ':';
  StringRef lead = "\n; predecessors: ";
  for (const MachineBasicBlock* predecessor : block.predecessors())
    out << std::exchange(lead, ", ") << printMBBReference(*predecessor);
  return text;
}

std::string successorsText(const MachineBasicBlock& block) {
  std::string text;
  raw_string_ostream out(text);
  StringRef lead = "  successors: ";
  for (auto successor = block.succ_begin(); successor != block.succ_end(); ++successor) {
    out << std::exchange(lead, ", ") << printMBBReference(**successor);
    if (block.hasSuccessorProbabilities())
      out << '(' << format_hex(block.getSuccProbability(successor).getNumerator(), 10) << ')';
  }
  return text;
}

std::string liveInsText(const MachineBasicBlock& block) {
  const MachineFunction& function = *block.getParent();
  if (!function.getRegInfo().tracksLiveness())
    return {};
  std::string text;
  raw_string_ostream out(text);
  StringRef lead = "  liveins: ";
  for (const auto& liveIn : block.liveins_dbg()) {
    out << std::exchange(lead, ", ")
        << printReg(liveIn.PhysReg, function.getSubtarget().getRegisterInfo());
    if (!liveIn.LaneMask.all())
      out << ":0x" << PrintLaneMask(liveIn.LaneMask);
  }
  return text;
}

std::string instructionText(const MachineInstr& instruction, Numbering& numbering) {
  const MachineFunction& function = *instruction.getMF();
  numberNodes(instruction, numbering);
  numbering.slots().incorporateFunction(function.getFunction());
  SmallString<256> text(instruction.isInsideBundle() ? "    " : "  ");
  raw_svector_ostream out(text);
  instruction.print(out, numbering.slots(), /*IsStandalone=*/false, /*SkipOpers=*/false,
                    /*SkipDebugLoc=*/false, /*AddNewLine=*/false,
                    function.getSubtarget().getInstrInfo());
  if (instruction.isBundledWithSucc() && !instruction.isBundledWithPred())
    out << " {";
  if (instruction.isBundledWithPred() && !instruction.isBundledWithSucc())
    out << "\n  }";
  return std::string(text);
}

} // namespace irstep::record
