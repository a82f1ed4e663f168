#include "core/uniformity/causes.h"

#include <llvm/ADT/GenericUniformityImpl.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/GlobalISel/GenericMachineInstrs.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

#include <fmt/format.h>

#include <deque>

namespace irstep::uniformity {
namespace {

using namespace llvm;

constexpr const char* atomicClause =
    "it is the result of an atomic operation, which the lanes carry out one after another";
constexpr const char* callClause = "it is the result of a call, which may give each lane its own";

std::string intrinsicClause(StringRef name) {
  if (name.contains("workitem.id") || name.contains("sreg.tid") || name.contains("read.tidig"))
    return fmt::format("it is a work-item id, from {}", name.str());
  if (name.contains("atomic"))
    return atomicClause;
  return fmt::format("it is the result of {}, which can give each lane its own", name.str());
}

std::string loadClause(unsigned addressSpace) {
  return fmt::format("it is loaded from address space {}, where one address can mean different "
                     "memory in each lane",
                     addressSpace);
}

/// What the search needs to know of IR.
struct IrCode {
  using Context = SSAContext;
  using Causes = IrCauses;

  static const Instruction* definitionOf(const Value* value) {
    return dyn_cast<Instruction>(value);
  }
  static std::array<const Value*, 1> resultsOf(const Instruction& instruction) {
    return {&instruction};
  }
  static auto usersOf(const Value* value) {
    return map_range(value->users(),
                     [](const User* user) -> auto& { return *cast<Instruction>(user); });
  }
  [[nodiscard]] std::string nameOf(const Value* value) const { return name(*value); }
  static std::string operationOf(const Instruction& instruction) {
    return instruction.getOpcodeName();
  }

  [[nodiscard]] bool isSource(const Value& value) const {
    return target.getInstructionUniformity(&value) == InstructionUniformity::NeverUniform;
  }
  static bool isCallOf(const Value& value, std::initializer_list<Intrinsic::ID> intrinsics) {
    const auto* call = dyn_cast<IntrinsicInst>(&value);
    return call && is_contained(intrinsics, call->getIntrinsicID());
  }
  static bool steersLanes(const Instruction& source) {
    return isCallOf(source, {Intrinsic::amdgcn_if, Intrinsic::amdgcn_else, Intrinsic::amdgcn_loop});
  }
  static bool mayOnlyPassOn(const Instruction& /*source*/) { return false; }
  /// The condition under which a lane leaves the loop that this closes.
  static std::optional<const Value*> exitConditionOf(const Instruction& source) {
    if (!isCallOf(source, {Intrinsic::amdgcn_loop}) ||
        !isCallOf(*source.getOperand(0), {Intrinsic::amdgcn_if_break}))
      return std::nullopt;
    return cast<Instruction>(source.getOperand(0))->getOperand(0);
  }
  static std::string sourceClause(const Instruction& source) {
    if (const auto* call = dyn_cast<IntrinsicInst>(&source))
      return intrinsicClause(Intrinsic::getBaseName(call->getIntrinsicID()));
    if (const auto* call = dyn_cast<CallBase>(&source))
      return call->isInlineAsm() ? "it comes from inline assembly, which may give each lane its own"
                                 : callClause;
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(source))
      return atomicClause;
    if (const auto* load = dyn_cast<LoadInst>(&source); load && !load->isAtomic())
      return loadClause(load->getPointerAddressSpace());
    return fmt::format("the target takes this {} to differ between lanes", operationOf(source));
  }

  const TargetTransformInfo& target;
  function_ref<std::string(const Value&)> name;
};

struct MachineCode {
  using Context = MachineSSAContext;
  using Causes = MachineCauses;

  [[nodiscard]] const MachineInstr* definitionOf(Register reg) const {
    return registers.getVRegDef(reg);
  }
  static SmallVector<Register, 2> resultsOf(const MachineInstr& instruction) {
    SmallVector<Register, 2> results;
    for (const MachineOperand& result : instruction.all_defs())
      if (result.getReg().isVirtual())
        results.push_back(result.getReg());
    return results;
  }
  [[nodiscard]] auto usersOf(Register reg) const { return registers.use_instructions(reg); }
  [[nodiscard]] std::string nameOf(Register reg) const {
    return uniformity::nameOf(reg, registers);
  }
  static std::string nameOf(const MachineBasicBlock* block) {
    return fmt::format("%bb.{}", block->getNumber());
  }
  static std::string operationOf(const MachineInstr& instruction) {
    return uniformity::operationOf(instruction);
  }

  [[nodiscard]] bool isSource(const MachineInstr& instruction) const {
    return target.getInstructionUniformity(instruction) == InstructionUniformity::NeverUniform;
  }
  static bool steersLanes(const MachineInstr& source) { return source.isTerminator(); }
  /// The target calls a selected instruction a source for merely reading a vector register.
  static bool mayOnlyPassOn(const MachineInstr& source) {
    return !source.isPreISelOpcode() && !source.mayLoad() &&
           any_of(source.all_uses(),
                  [](const MachineOperand& use) { return use.getReg().isVirtual(); });
  }
  [[nodiscard]] std::optional<Register> exitConditionOf(const MachineInstr& source) const {
    const auto feeder = [&](const MachineOperand& use) {
      return use.getReg().isVirtual() ? definitionOf(use.getReg()) : nullptr;
    };
    const MachineInstr* mask =
        operationOf(source) == "SI_LOOP" ? feeder(source.getOperand(0)) : nullptr;
    while (mask && mask->isCopy())
      mask = feeder(mask->getOperand(1));
    const auto* call = dyn_cast_or_null<GIntrinsic>(mask);
    if (!call || !call->is(Intrinsic::amdgcn_if_break))
      return std::nullopt;
    return call->getOperand(2).getReg();
  }
  [[nodiscard]] std::string copyClause(const MachineInstr& copy) const {
    const Register from = copy.getOperand(1).getReg();
    const MachineBasicBlock& block = *copy.getParent();
    const bool arrives =
        block.isEntryBlock() &&
        none_of(make_range(block.instr_begin(), copy.getIterator()),
                [&](const MachineInstr& earlier) {
                  return earlier.modifiesRegister(from, registers.getTargetRegisterInfo());
                });
    if (!arrives)
      return fmt::format("it is read from {}, which has a value for each lane", nameOf(from));
    if (copy.getMF()->getFunction().getCallingConv() == CallingConv::AMDGPU_KERNEL)
      return fmt::format("it is a work-item id, which a kernel gets in {}", nameOf(from));
    return fmt::format("it is an argument in {}, which has a value for each lane", nameOf(from));
  }
  [[nodiscard]] std::string sourceClause(const MachineInstr& source) const {
    const std::string operation = operationOf(source);
    if (source.isCopy() && source.getOperand(1).getReg().isPhysical())
      return copyClause(source);
    if (operation.starts_with("llvm."))
      return intrinsicClause(operation);
    if (StringRef(operation).contains("ATOMIC"))
      return atomicClause;
    if (source.mayLoad() && source.memoperands_empty())
      return "it is loaded from unknown memory, which may be different memory in each lane";
    if (source.isPreISelOpcode() && source.mayLoad() && source.hasOneMemOperand())
      return loadClause(source.memoperands().front()->getAddrSpace());
    for (const MachineOperand& use : source.all_uses()) {
      const Register reg = use.getReg();
      const TargetRegisterClass* inClass =
          reg.isVirtual() ? registers.getRegClassOrNull(reg) : nullptr;
      if (inClass && registers.getTargetRegisterInfo()->isDivergentRegClass(inClass))
        return fmt::format(
            "the target takes this {}, which reads the vector register {}, to differ between lanes",
            operation, nameOf(reg));
    }
    return fmt::format("the target takes this {} to differ between lanes", operation);
  }

  const MachineRegisterInfo& registers;
  const TargetInstrInfo& target;
};

/// Spreads from the sources, breadth first, along the ways by which LLVM's analysis spreads.
template <typename Code>
class Search {
  using Context = typename Code::Context;
  using Value = typename Context::ConstValueRefT;
  using Instruction = typename Context::InstructionT;
  using Block = typename Context::BlockT;
  using Cycle = GenericCycle<Context>;
  using Link = Cause<Value, Instruction>;

public:
  Search(const Code& code, GenericUniformityInfo<Context>& info,
         const typename Context::DominatorTreeT& dominators,
         const GenericCycleInfo<Context>& cycles)
      : code_(code), info_(info), dominators_(dominators), cycles_(cycles),
        joins_(cycles.getSSAContext(), dominators, cycles) {}

  template <typename MakeLink>
  void reach(Value value, MakeLink makeLink) {
    if (info_.isDivergent(value) && !causes_.contains(value)) {
      causes_[value] = makeLink();
      queue_.push_back(value);
    }
  }

  typename Code::Causes run(const typename Context::FunctionT& function) {
    // Some sources tell less than a link that leads further, so they wait until no link is left.
    SmallVector<const Instruction*> steering;
    SmallVector<const Instruction*> lastResorts;
    for (const Block& block : function)
      for (const Instruction& instruction : block) {
        if (!code_.isSource(instruction))
          continue;
        if (Code::steersLanes(instruction))
          steering.push_back(&instruction);
        else if (Code::mayOnlyPassOn(instruction))
          lastResorts.push_back(&instruction);
        else
          reachSource(instruction);
      }
    spread();
    for (const Instruction* instruction : concat<const Instruction*>(steering, lastResorts)) {
      std::optional<Value> condition = code_.exitConditionOf(*instruction);
      if (condition && !causes_.contains(*condition))
        condition.reset();
      if (condition)
        reachUser(*instruction, *condition);
      reachSource(*instruction);
      if (instruction->isTerminator())
        followBranch(*instruction, std::nullopt);
      spread();
    }
    return std::move(causes_);
  }

private:
  template <typename MakeLink>
  void reachResults(const Instruction& instruction, MakeLink makeLink) {
    for (const Value result : Code::resultsOf(instruction))
      reach(result, makeLink);
  }

  void reachSource(const Instruction& source) {
    reachResults(source, [&] { return Link{.clause = code_.sourceClause(source)}; });
  }

  void reachUser(const Instruction& user, Value value) {
    reachResults(user, [&] {
      return Link{CauseKind::Operand, value, code_.definitionOf(value),
                  fmt::format("it depends on {}, which is divergent", code_.nameOf(value))};
    });
    if (user.isTerminator())
      followBranch(user, value);
  }

  void spread() {
    for (; !queue_.empty(); queue_.pop_front())
      for (const Instruction& user : code_.usersOf(queue_.front()))
        reachUser(user, queue_.front());
  }

  void followBranch(const Instruction& branch, std::optional<Value> condition) {
    const Block* from = branch.getParent();
    if (!info_.hasDivergentTerminator(*from) || !dominators_.isReachableFromEntry(from) ||
        !followed_.insert(from).second)
      return;
    const std::string subject =
        condition ? fmt::format("the branch on the divergent {}", code_.nameOf(*condition))
                  : fmt::format("{}, a branch that LLVM always takes as divergent",
                                Code::operationOf(branch));
    const Link link{CauseKind::Branch, condition, &branch, subject};
    const auto& reached = joins_.getJoinBlocks(from);
    for (const Block* join : inOrder(reached.JoinDivBlocks))
      followJoin(*join, link);
    for (const Block* exit : inOrder(reached.CycleDivBlocks))
      followExit(*exit, link);
  }

  /// The order of a set of pointers changes from run to run.
  static SmallVector<const Block*> inOrder(const SmallPtrSetImpl<const Block*>& set) {
    SmallVector<const Block*> blocks(set.begin(), set.end());
    sort(blocks, [](auto* left, auto* right) { return left->getNumber() < right->getNumber(); });
    return blocks;
  }

  /// In these two, the link's clause only names the branch.
  void followJoin(const Block& join, Link link) {
    const Cycle* tangle =
        getOutermostDivergentCycle(cycles_.getCycle(&join), link.instruction->getParent(), &join,
                                   dominators_, cycles_.getSSAContext());
    if (tangle) {
      link.clause = "it is computed in an irreducible loop, which lanes enter by different blocks "
                    "after " +
                    link.clause;
      for (const Block* block : tangle->blocks())
        for (const Instruction& instruction : *block)
          reachResults(instruction, [&] { return link; });
      return;
    }
    link.clause = fmt::format("it is a phi in {}, where lanes meet again that took different ways "
                              "at {}",
                              code_.nameOf(&join), link.clause);
    for (const Instruction& phi : join.phis())
      if (!Context::isConstantOrUndefValuePhi(phi))
        reachResults(phi, [&] { return link; });
  }

  void followExit(const Block& exit, const Link& link) {
    const Cycle* left = cycles_.getCycle(link.instruction->getParent());
    while (left->getParentCycle() && left->getDepth() > cycles_.getCycleDepth(&exit) + 1)
      left = left->getParentCycle();
    if (!left_.insert(left).second)
      return;
    for (const Block* block : left->blocks())
      for (const Instruction& inside : *block)
        for (const Value value : Code::resultsOf(inside))
          for (const Instruction& user : code_.usersOf(value))
            if (!left->contains(user.getParent()))
              reachResults(user, [&] {
                return Link{CauseKind::LoopExit, link.next, link.instruction,
                            fmt::format("it uses {} after the loop at {}, which lanes leave in "
                                        "different iterations through {}",
                                        code_.nameOf(value), code_.nameOf(left->getHeader()),
                                        link.clause)};
              });
  }

  const Code& code_;
  GenericUniformityInfo<Context>& info_;
  const typename Context::DominatorTreeT& dominators_;
  const GenericCycleInfo<Context>& cycles_;
  GenericSyncDependenceAnalysis<Context> joins_;
  typename Code::Causes causes_;
  std::deque<Value> queue_;
  SmallPtrSet<const Block*, 8> followed_;
  SmallPtrSet<const Cycle*, 4> left_;
};

} // namespace

std::string_view nameOf(CauseKind kind) {
  constexpr std::array names{"source", "operand", "branch", "loop-exit"};
  return names[std::size_t(kind)];
}

IrCauses findCauses(Function& function, FunctionAnalysisManager& analyses,
                    function_ref<std::string(const Value&)> name) {
  const IrCode code{analyses.getResult<TargetIRAnalysis>(function), name};
  Search search(code, analyses.getResult<UniformityInfoAnalysis>(function),
                analyses.getResult<DominatorTreeAnalysis>(function),
                analyses.getResult<CycleAnalysis>(function));
  const bool hasVgprs = function.getParent()->getTargetTriple().isAMDGCN();
  for (const Argument& argument : function.args())
    search.reach(&argument, [&] {
      return IrCauses::mapped_type{
          .clause = hasVgprs ? "it is an argument in a VGPR, which has a value for each lane"
                             : "it is an argument, for which each lane may pass its own value"};
    });
  return search.run(function);
}

MachineCauses findCauses(const MachineFunction& function, MachineUniformity& uniformity) {
  const MachineCode code{function.getRegInfo(), *function.getSubtarget().getInstrInfo()};
  return Search(code, uniformity.info(), uniformity.dominators(), uniformity.cycles())
      .run(function);
}

} // namespace irstep::uniformity
