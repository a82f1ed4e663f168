#include "core/record/capture/machine_text.h"

#include "core/record/capture/code_hash.h"
#include "core/record/capture/shortcuts.h"
#include "core/trace/holes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/Support/Format.h>

#include <charconv>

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

/// Beyond this many, all are forgotten.
constexpr std::size_t shapesKept = std::size_t(1) << 15;

auto virtualRegistersOf(const MachineInstr& instruction) {
  return make_filter_range(instruction.operands(), [](const MachineOperand& operand) {
    return operand.isReg() && operand.getReg().isVirtual();
  });
}

/// LLVM prints the operands in their order. None if it turns out otherwise.
std::optional<std::string> withHoles(StringRef text, const MachineInstr& instruction) {
  std::string shape;
  for (const MachineOperand& operand : virtualRegistersOf(instruction))
    for (bool found = false; !found;) {
      const std::size_t sigil = text.find('%');
      if (sigil == StringRef::npos)
        return {};
      shape += text.take_front(sigil + 1);
      text = text.drop_front(sigil + 1);
      unsigned number = 0;
      found = !text.consumeInteger(10, number);
      if (found && number != operand.getReg().virtRegIndex())
        return {};
      shape.append(found, trace::hole::value);
    }
  return shape += text;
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
  return numbering.textOf([&](raw_ostream& out, ModuleSlotTracker& slots) {
    slots.incorporateFunction(function.getFunction());
    out << (instruction.isInsideBundle() ? "    " : "  ");
    instruction.print(out, slots, /*IsStandalone=*/false, /*SkipOpers=*/false,
                      /*SkipDebugLoc=*/false, /*AddNewLine=*/false,
                      function.getSubtarget().getInstrInfo());
    if (instruction.isBundledWithSucc() && !instruction.isBundledWithPred())
      out << " {";
    if (instruction.isBundledWithPred() && !instruction.isBundledWithSucc())
      out << "\n  }";
  });
}

StringRef MachineTextWriter::write(const MachineInstr& instruction) {
  const std::optional<std::uint64_t> shape = takesShortcuts() ? shapeOf(instruction) : std::nullopt;
  if (StringRef rest = shape ? shapes_.lookup(*shape) : StringRef(); !rest.empty()) {
    buffer_.clear();
    for (const MachineOperand& operand : virtualRegistersOf(instruction)) {
      std::array<char, 10> digits{};
      char* end = std::to_chars(digits.begin(), digits.end(), operand.getReg().virtRegIndex()).ptr;
      const auto [before, after] = rest.split(trace::hole::value);
      buffer_.append(before.data(), before.size()).append(digits.data(), end - digits.data());
      rest = after;
    }
    return buffer_.empty() ? rest : StringRef(buffer_ += rest);
  }
  buffer_ = instructionText(instruction, numbering_);
  if (const auto text = shape ? withHoles(buffer_, instruction) : std::nullopt) {
    if (shapes_.size() == shapesKept) {
      shapes_.clear();
      texts_.Reset();
    }
    shapes_[*shape] = StringRef(*text).copy(texts_);
  }
  return buffer_;
}

} // namespace irstep::record
