#include "core/record/capture/machine_text.h"
#include "core/record/pipeline/edit_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/MIRParser/MIParser.h>
#include <llvm/CodeGen/MachineConstantPool.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/Support/SourceMgr.h>

/// Printed MIR lacks much of a function's state. So only instructions can be edited: a line that
/// reads as before is the old instruction, and only the others are parsed, into the live function.
namespace irstep::record {
namespace {

using namespace llvm;

/// The number of the block that new instructions are parsed into.
constexpr unsigned scratchBlock = 1U << 30;

bool isIgnored(StringRef line) {
  return line.empty() || line.starts_with(';');
}

class MachineEditor {
public:
  MachineEditor(const trace::Edit& edit, Numbering& numbering, MachineFunction& function)
      : edit_(edit), numbering_(numbering), function_(function), registers_(function.getRegInfo()),
        target_(function.getSubtarget()), state_(function, sources_, slots_, target_),
        lines_(to_vector(split(edit.text, '\n'))) {}

  Error apply() {
    shareSlots();
    shareRegisters();
    nameRegisterMasks();
    if (Error error = expect(headerText(function_)))
      return error;
    for (MachineBasicBlock& block : function_) {
      if (Error error = expect(labelText(block, numbering_) + '\n' + successorsText(block) + '\n' +
                               liveInsText(block)))
        return error;
      if (Error error = mergeInstructions(block))
        return error;
    }
    if (Error error = expect(footerText(function_)))
      return error;
    if (Error error = defineNewRegisters())
      return error;
    return verify();
  }

private:
  /// Empty at the end of the text.
  StringRef peek() {
    while (next_ < lines_.size() && isIgnored(lines_[next_].trim()))
      ++next_;
    return next_ < lines_.size() ? lines_[next_].trim() : StringRef();
  }
  [[nodiscard]] TextPlace place(unsigned column = 0) const {
    if (next_ >= lines_.size())
      return {unsigned(lines_.size()), 1};
    return {unsigned(next_) + 1,
            unsigned(lines_[next_].size() - lines_[next_].ltrim().size()) + column + 1};
  }

  Error expect(const std::string& text) {
    for (const StringRef line : split(text, '\n')) {
      if (isIgnored(line.trim()))
        continue;
      if (peek() != line.trim())
        return editError(edit_,
                         "in machine code only instructions can be edited. Expected '" +
                             line.trim() + "'",
                         place());
      ++next_;
    }
    return Error::success();
  }

  void shareSlots() {
    sources_.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(""), {});
    for (const auto& [number, node] : numberedNodes(numbering_))
      if (StringRef(edit_.text).contains("!" + std::to_string(number)))
        slots_.MetadataNodes[number].reset(node);
    for (const auto& [number, global] :
         enumerate(unnamedGlobalsOf(*function_.getFunction().getParent())))
      slots_.GlobalValues.add(number, global);
    for (MachineBasicBlock& block : function_)
      state_.MBBSlots[block.getNumber()] = &block;
    const MachineFrameInfo& frame = function_.getFrameInfo();
    for (int index = frame.getObjectIndexBegin(); index < frame.getObjectIndexEnd(); ++index)
      (index < 0 ? state_.FixedStackObjectSlots[index - frame.getObjectIndexBegin()]
                 : state_.StackObjectSlots[index]) = index;
    for (unsigned index = 0; index < function_.getConstantPool()->getConstants().size(); ++index)
      state_.ConstantPoolSlots[index] = index;
    const MachineJumpTableInfo* tables = function_.getJumpTableInfo();
    for (unsigned index = 0; tables && index < tables->getJumpTables().size(); ++index)
      state_.JumpTableSlots[index] = index;
  }

  void shareRegisters() {
    for (unsigned index = 0; index < registers_.getNumVirtRegs(); ++index) {
      const Register known = Register::index2VirtReg(index);
      // The number of a register that is gone is free for a new one.
      if (registers_.reg_empty(known))
        continue;
      auto* info = new (state_.Allocator) VRegInfo{.Explicit = true, .VReg = known};
      if (const TargetRegisterClass* registerClass = registers_.getRegClassOrNull(known)) {
        info->Kind = VRegInfo::NORMAL;
        info->D.RC = registerClass;
      } else {
        info->D.RegBank = registers_.getRegBankOrNull(known);
        info->Kind = info->D.RegBank ? VRegInfo::REGBANK : VRegInfo::GENERIC;
      }
      const StringRef name = registers_.getVRegName(known);
      (name.empty() ? state_.VRegInfos[index] : state_.VRegInfosNamed[name]) = info;
    }
  }

  Error defineNewRegisters() {
    SmallVector<const VRegInfo*> all(make_second_range(state_.VRegInfos));
    for (const auto& named : state_.VRegInfosNamed)
      all.push_back(named.getValue());
    for (const VRegInfo* info : all) {
      if (info->Kind == VRegInfo::UNKNOWN)
        return editError(edit_, "a new register needs a class or a bank, as in %9:class",
                         places_.lookup(registers_.reg_begin(info->VReg)->getParent()));
      if (info->Kind == VRegInfo::NORMAL)
        registers_.setRegClass(info->VReg, info->D.RC);
      else if (info->Kind == VRegInfo::REGBANK)
        registers_.setRegBank(info->VReg, *info->D.RegBank);
    }
    return Error::success();
  }

  /// A call shows the first registers of its mask, and the parser wants the mask's name.
  void nameRegisterMasks() {
    const TargetRegisterInfo& target = *registers_.getTargetRegisterInfo();
    for (const auto& [mask, name] : zip(target.getRegMasks(), target.getRegMaskNames())) {
      const auto usesIt = [&, wanted = mask](const MachineInstr& instruction) {
        return any_of(instruction.operands(), [&](const MachineOperand& operand) {
          return operand.isRegMask() && operand.getRegMask() == wanted;
        });
      };
      if (none_of(function_, [&](const MachineBasicBlock& block) { return any_of(block, usesIt); }))
        continue;
      std::string text;
      raw_string_ostream stream(text);
      MachineOperand::CreateRegMask(mask).print(stream, &target);
      // Two masks that print alike cannot be told apart, and stay an error.
      const auto [entry, added] = maskNames_.try_emplace(text, StringRef(name).lower());
      if (!added)
        entry->second = text;
    }
  }

  Error parseInto(MachineBasicBlock& block, std::string line) {
    for (const auto& [text, name] : maskNames_)
      if (const std::size_t at = line.find(text);
          at != std::string::npos && name.size() <= text.size())
        line.replace(at, text.size(), name + std::string(text.size() - name.size(), ' '));
    MachineBasicBlock* scratch = function_.CreateMachineBasicBlock();
    state_.MBBSlots[scratchBlock] = scratch;
    // With a list of successors, the parser guesses none.
    const std::string source = "bb." + std::to_string(scratchBlock) + ":\nsuccessors:\n" + line;
    SMDiagnostic problem;
    if (parseMachineInstructions(state_, source, problem))
      return editError(
          edit_, problem.getMessage(),
          place(std::max(problem.getColumnNo() - int(source.size() - line.size()), 0)));
    block.splice(block.end(), scratch, scratch->begin(), scratch->end());
    function_.deleteMachineBasicBlock(scratch);
    return Error::success();
  }

  Error mergeInstructions(MachineBasicBlock& block) {
    std::multimap<std::string, MachineInstr*> unclaimed;
    for (MachineInstr& instruction : block)
      unclaimed.emplace(StringRef(instructionText(instruction, numbering_)).trim(), &instruction);
    for (StringRef line;
         !(line = peek()).empty() && !line.starts_with("bb.") && !line.starts_with('#'); ++next_) {
      if (line.starts_with("successors:") || line.starts_with("liveins:"))
        return editError(edit_, "in machine code only instructions can be edited", place());
      if (const auto old = unclaimed.lower_bound(line.str());
          old != unclaimed.end() && old->first == line) {
        block.splice(block.end(), &block, old->second);
        unclaimed.erase(old);
      } else if (Error error = parseInto(block, line.str())) {
        return error;
      }
      if (!block.empty())
        places_[&block.back()] = place();
    }
    for (const auto& [text, instruction] : unclaimed) {
      if (instruction->shouldUpdateAdditionalCallInfo())
        function_.eraseAdditionalCallInfo(instruction);
      instruction->eraseFromParent();
    }
    return Error::success();
  }

  Error verify() {
    std::string complaints;
    raw_string_ostream stream(complaints);
    if (function_.verify(static_cast<Pass*>(nullptr), nullptr, &stream, /*AbortOnError=*/false))
      return Error::success();
    const auto [fault, rest] =
        StringRef(complaints).split("*** Bad machine code: ").second.split(" ***");
    const StringRef culprit =
        rest.split("***").first.split("- instruction: ").second.split('\n').first;
    TextPlace where;
    for (const MachineBasicBlock& block : function_)
      for (const MachineInstr& instruction : block) {
        std::string text;
        raw_string_ostream(text) << instruction;
        if (where.line == 0 && StringRef(text).trim() == culprit.trim())
          where = places_.lookup(&instruction);
      }
    return editError(edit_, "the edited code is not valid: " + fault, where);
  }

  const trace::Edit& edit_;
  Numbering& numbering_;
  MachineFunction& function_;
  MachineRegisterInfo& registers_;
  SourceMgr sources_;
  SlotMapping slots_;
  PerTargetMIParsingState target_;
  PerFunctionMIParsingState state_;
  SmallVector<StringRef> lines_;
  std::map<std::string, std::string> maskNames_;
  std::size_t next_ = 0;
  DenseMap<const MachineInstr*, TextPlace> places_;
};

} // namespace

Expected<Edited> editMachineCode(const trace::Edit& edit, Recorder& recorder) {
  const StringRef name = StringRef(edit.text)
                             .ltrim()
                             .drop_front(machineCodeHeading.size())
                             .split('\n')
                             .first.rsplit(':')
                             .first;
  if (StringRef(edit.text).count(machineCodeHeading) > 1)
    return editError(edit, "an edit of machine code holds one function");
  Function* function = recorder.module().getFunction(name);
  if (!function || recorder.languageOf(*function) != trace::Language::Mir)
    return editError(edit, "there is no machine code for a function '" + name + "' at this step");
  MachineFunction& code = *recorder.machineCodeOf(*function);
  for (const MachineBasicBlock& block : code)
    if (any_of(block.instrs(), [](const MachineInstr& each) { return each.isBundled(); }))
      return editError(edit, "machine code with bundles cannot be edited. Edit at an earlier step");
  if (Error error = MachineEditor(edit, recorder.numbering(), code).apply())
    return error;
  return Edited{.functions = {function}};
}

} // namespace irstep::record
