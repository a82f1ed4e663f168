#include "core/inside/lineage/flow.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <map>

namespace irstep::inside {
namespace {

using namespace llvm;

/// Of the many that may define one register or fill one slot.
constexpr std::size_t mostDefiners = 4;

std::uint32_t indexOf(const Flow& flow, trace::ItemId id) {
  return flow.indexes.lookup_or(std::uint32_t(id), Flow::none);
}

void connect(Flow& flow, const Function& function, const record::FunctionTracker& tracker) {
  for (const Instruction& instruction : instructions(function)) {
    const std::uint32_t index = indexOf(flow, tracker.identityOf(&instruction));
    if (index == Flow::none)
      continue;
    Flow::Node& node = flow.nodes[index];
    node.object = &instruction;
    node.parent = instruction.getParent();
    node.role = roleOf(instruction);
    node.stores = isa<StoreInst>(instruction);
    for (const Value* operand : instruction.operand_values())
      node.inputs.push_back(isa_and_nonnull<Instruction, Argument>(operand)
                                ? indexOf(flow, tracker.identityOf(operand))
                                : Flow::none);
  }
}

/// The spill slot that the instruction fills or reads.
std::optional<int> slotOf(const MachineInstr& instruction) {
  if (none_of(instruction.operands(), std::mem_fn(&MachineOperand::isFI)))
    return std::nullopt;
  const MachineFunction& code = *instruction.getMF();
  const TargetInstrInfo& target = *code.getSubtarget().getInstrInfo();
  int slot = 0;
  const bool isPlain =
      target.isStoreToStackSlot(instruction, slot) || target.isLoadFromStackSlot(instruction, slot);
  return isPlain && code.getFrameInfo().isSpillSlotObjectIndex(slot) ? std::optional(slot)
                                                                     : std::nullopt;
}

/// The spill slots that it writes, or those that it reads, whatever else it does.
SmallVector<int, 1> slotsOf(const MachineInstr& instruction, bool written) {
  if (const std::optional<int> slot = slotOf(instruction))
    return SmallVector<int, 1>(written == (roleOf(instruction) == Role::Spills) ? 1 : 0, *slot);
  SmallVector<int, 1> slots;
  if (none_of(instruction.operands(), std::mem_fn(&MachineOperand::isFI)))
    return slots;
  for (const MachineMemOperand* access : instruction.memoperands())
    if (const auto* slot = dyn_cast_or_null<FixedStackPseudoSourceValue>(access->getPseudoValue());
        slot != nullptr && (written ? access->isStore() : access->isLoad()) &&
        instruction.getMF()->getFrameInfo().isSpillSlotObjectIndex(slot->getFrameIndex()))
      slots.push_back(slot->getFrameIndex());
  return slots;
}

/// The node has its inputs, and the nodes ahead of it are done.
bool makesConstant(const Flow& flow, const Flow::Node& node, const MachineInstr& instruction) {
  const bool isSimple = instruction.isMoveImmediate() || instruction.isAsCheapAsAMove() ||
                        (node.role == Role::Passes && !instruction.isPHI()) ||
                        is_contained({TargetOpcode::G_CONSTANT, TargetOpcode::G_FCONSTANT,
                                      TargetOpcode::G_IMPLICIT_DEF, TargetOpcode::G_BUILD_VECTOR},
                                     instruction.getOpcode());
  const MachineRegisterInfo& registers = instruction.getMF()->getRegInfo();
  const auto isFixed = [&](const MachineOperand& operand) {
    if (!operand.isReg())
      return operand.isImm() || operand.isCImm() || operand.isFPImm();
    if (operand.getReg().isPhysical())
      return registers.getTargetRegisterInfo()->isConstantPhysReg(operand.getReg());
    return flow.isSsa;
  };
  return isSimple && !instruction.mayLoad() && all_of(instruction.explicit_uses(), isFixed) &&
         all_of(node.inputs, [&](std::uint32_t input) {
           return input == Flow::none || flow.nodes[input].isConstant;
         });
}

/// Finds what defines the registers of machine code, block by block.
class Definers {
public:
  explicit Definers(const MachineFunction& code)
      : target_(*code.getSubtarget().getRegisterInfo()) {}

  void noteAnywhere(Register reg, std::uint32_t node) {
    if (auto& all = anywhere_[reg.id()]; all.size() < mostDefiners)
      all.push_back(node);
  }
  void startBlock() { last_.clear(); }
  void noteHere(Register reg, std::uint32_t node) {
    if (reg.isVirtual())
      last_[reg.id()] = node;
    else
      for (const MCRegUnit unit : target_.regunits(reg))
        last_[unsigned(unit)] = node;
  }
  void addTo(SmallVectorImpl<std::uint32_t>& inputs, Register reg) const {
    const unsigned key = reg.isVirtual() ? reg.id() : unsigned(*target_.regunits(reg).begin());
    if (const auto here = last_.find(key); here != last_.end())
      inputs.push_back(here->second);
    else if (const auto all = anywhere_.find(key); all != anywhere_.end())
      append_range(inputs, all->second);
    else
      inputs.push_back(Flow::none);
  }

private:
  const TargetRegisterInfo& target_;
  DenseMap<unsigned, SmallVector<std::uint32_t, 1>> anywhere_;
  /// By virtual register, or by unit of a physical one.
  DenseMap<unsigned, std::uint32_t> last_;
};

void connect(Flow& flow, const MachineFunction& code, const record::MachineTracker& tracker) {
  flow.isSsa = code.getRegInfo().isSSA();
  Definers definers(code);
  std::map<int, SmallVector<std::uint32_t, 3>> spills;
  for (const MachineBasicBlock& block : code)
    for (const MachineInstr& instruction : block.instrs()) {
      const std::uint32_t index = indexOf(flow, tracker.identityOf(&instruction));
      if (index == Flow::none || instruction.isBundle())
        continue;
      Flow::Node& node = flow.nodes[index];
      node.object = &instruction;
      node.parent = &block;
      node.role = roleOf(instruction);
      for (const int slot : slotsOf(instruction, true))
        if (spills[slot].size() < mostDefiners)
          spills[slot].push_back(index);
      for (const MachineOperand& operand : instruction.all_defs())
        if (operand.getReg().isVirtual()) {
          node.registers.push_back(operand.getReg().id());
          definers.noteAnywhere(operand.getReg(), index);
        }
    }
  trace::ItemId block{};
  for (const auto& [index, node] : enumerate(flow.nodes)) {
    const auto* instruction = static_cast<const MachineInstr*>(node.object);
    if (instruction == nullptr)
      continue;
    if (std::exchange(block, node.block) != node.block)
      definers.startBlock();
    for (const int slot : slotsOf(*instruction, false))
      append_range(node.reloaded, spills[slot]);
    if (node.role == Role::Reloads)
      node.inputs = std::exchange(node.reloaded, {});
    else
      for (const MachineOperand& operand : instruction->explicit_operands())
        if (operand.isReg() && operand.getReg() && operand.isUse() && !operand.isUndef())
          definers.addTo(node.inputs, operand.getReg());
    node.isConstant = makesConstant(flow, node, *instruction);
    for (const MachineOperand& operand : instruction->all_defs())
      if (operand.getReg())
        definers.noteHere(operand.getReg(), index);
  }
}

} // namespace

Role roleOf(const Instruction& instruction) {
  if (instruction.isTerminator() && !isa<CallBase>(instruction))
    return instruction.getNumSuccessors() > 1 ? Role::Branches : Role::Jumps;
  if (isa<PHINode>(instruction))
    return Role::Passes;
  return isa<AllocaInst>(instruction) ? Role::Provides : Role::Computes;
}

Role roleOf(const MachineInstr& instruction) {
  if (instruction.getFlag(MachineInstr::FrameSetup) ||
      instruction.getFlag(MachineInstr::FrameDestroy) || instruction.isCFIInstruction())
    return Role::Frames;
  if (instruction.isConditionalBranch(MachineInstr::IgnoreBundle))
    return Role::Branches;
  if (instruction.isUnconditionalBranch(MachineInstr::IgnoreBundle))
    return Role::Jumps;
  if (slotOf(instruction))
    return instruction.getOperand(0).isReg() && instruction.getOperand(0).isDef() &&
                   instruction.mayLoad()
               ? Role::Reloads
               : Role::Spills;
  if (instruction.isCopyLike() || instruction.isPHI() || instruction.isRegSequence() ||
      instruction.isInsertSubreg() || instruction.isKill() ||
      is_contained({TargetOpcode::G_MERGE_VALUES, TargetOpcode::G_UNMERGE_VALUES},
                   instruction.getOpcode()))
    return Role::Passes;
  const bool hasInput = any_of(instruction.explicit_uses(), [](const MachineOperand& operand) {
    return operand.isReg() && operand.getReg() && !operand.isUndef();
  });
  return hasInput || instruction.mayLoad() || instruction.getNumExplicitDefs() == 0
             ? Role::Computes
             : Role::Provides;
}

Flow::Flow(record::Recorder& recorder, Function& function)
    : step(recorder.lastStep()), language(recorder.languageOf(function)) {
  append_range(items, recorder.encoder().stateOf(*recorder.unitOf(function)));
  if (language == trace::Language::Assembly)
    return;
  nodes.reserve(items.size());
  indexes.reserve(items.size());
  trace::ItemId block{};
  for (const auto& [item, version] : enumerate(items)) {
    const trace::ItemContent content = recorder.encoder().contentOf(version);
    if (content.kind == trace::ItemKind::Block)
      block = content.id;
    if (content.kind != trace::ItemKind::Instruction && content.kind != trace::ItemKind::Argument)
      continue;
    indexes[std::uint32_t(content.id)] = nodes.size();
    Node& node = nodes.emplace_back();
    node.id = content.id;
    node.block = block;
    node.item = item;
  }
  if (language == trace::Language::Ir)
    connect(*this, function, recorder.ir().functions());
  else if (const MachineFunction* code = recorder.machineCodeOf(function))
    connect(*this, *code, *recorder.machineTrackerOf(function));
  for (const auto& [index, node] : enumerate(nodes))
    for (const std::uint32_t input : node.inputs)
      if (input != none)
        nodes[input].users.push_back(index);
}

} // namespace irstep::inside
