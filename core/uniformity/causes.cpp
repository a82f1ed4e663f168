#include "core/uniformity/causes.h"

#include "core/uniformity/origins.h"

#include <llvm/ADT/GenericUniformityImpl.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/CodeGen/GlobalISel/GenericMachineInstrs.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

#include <fmt/format.h>

#include <deque>
#include <map>

namespace irstep::uniformity {
namespace {

using namespace llvm;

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

  [[nodiscard]] std::optional<Origin> originOf(const Instruction& instruction) const {
    return uniformity::originOf(instruction, target);
  }
  static bool isCallOf(const Value& value, std::initializer_list<Intrinsic::ID> intrinsics) {
    const auto* call = dyn_cast<IntrinsicInst>(&value);
    return call && is_contained(intrinsics, call->getIntrinsicID());
  }
  static bool steersLanes(const Instruction& source) {
    return isCallOf(source, {Intrinsic::amdgcn_if, Intrinsic::amdgcn_else, Intrinsic::amdgcn_loop});
  }
  /// The condition under which a lane leaves the loop that this closes.
  static std::optional<const Value*> exitConditionOf(const Instruction& source) {
    if (!isCallOf(source, {Intrinsic::amdgcn_loop}) ||
        !isCallOf(*source.getOperand(0), {Intrinsic::amdgcn_if_break}))
      return std::nullopt;
    return cast<Instruction>(source.getOperand(0))->getOperand(0);
  }
  static const Instruction* branchSteeredBy(const Instruction& user) {
    return user.isTerminator() ? &user : nullptr;
  }

  // LLVM overlooks nothing in IR, where a boolean is a value like any other.
  static bool canVary(const Value* /*value*/, CauseKind /*way*/) { return false; }
  static std::array<const Instruction*, 0> newReadersOfMask(const Instruction& /*maker*/,
                                                            CauseKind /*way*/) {
    return {};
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

  static std::optional<Origin> originOf(const MachineInstr& instruction) {
    return uniformity::originOf(instruction);
  }
  static bool steersLanes(const MachineInstr& source) { return source.isTerminator(); }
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
  /// A waterfall loop goes round once for each value of what its header reads a first lane of.
  static const MachineInstr* branchSteeredBy(const MachineInstr& user) {
    if (user.isTerminator())
      return &user;
    if (StringRef(operationOf(user)).contains_insensitive("readfirstlane"))
      for (const MachineBasicBlock* block : user.getParent()->predecessors())
        for (const MachineInstr& last : block->terminators())
          if (operationOf(last) == "SI_WATERFALL_LOOP" &&
              last.getOperand(0).getMBB() == user.getParent())
            return &last;
    return nullptr;
  }

  [[nodiscard]] bool isAlwaysUniform(const MachineInstr& instruction) const {
    return target.getInstrInfo()->getInstructionUniformity(instruction) ==
           InstructionUniformity::AlwaysUniform;
  }
  [[nodiscard]] bool isScalar(Register reg) const {
    return target.getRegisterInfo()->isUniformReg(registers, *target.getRegBankInfo(), reg);
  }
  /// Whether a link counts though LLVM takes the register as uniform. Until `si-fix-sgpr-copies`,
  /// one of a scalar class can stand for a vector operand.
  [[nodiscard]] bool canVary(Register reg, CauseKind way) const {
    const MachineInstr* definition = definitionOf(reg);
    if (!definition || isAlwaysUniform(*definition))
      return false;
    return !isScalar(reg) ||
           (way == CauseKind::Operand && !registers.getType(reg).isValid() &&
            !makesLaneMask(*definition) && followsOperandsToVectorUnit(*definition));
  }
  /// A lane mask is one value for the wave, but what reads a bit of it for each lane is not. Gives
  /// such readers of the masks that the instruction makes, and of those combined from them, once.
  /// Where ways meet or a loop is left, a mask holds the bits of lanes that went differently.
  SmallVector<const MachineInstr*> newReadersOfMask(const MachineInstr& maker, CauseKind way) {
    SmallVector<const MachineInstr*> readers;
    const bool joinsLanes = way == CauseKind::Branch || way == CauseKind::LoopExit;
    if (isAlwaysUniform(maker) || !(makesLaneMask(maker) || (joinsLanes && combinesMasks(maker))))
      return readers;
    for (SmallVector<Register> pending = resultsOf(maker); !pending.empty();) {
      const Register mask = pending.pop_back_val();
      if (!isScalar(mask) || !seenMasks.insert(mask).second)
        continue;
      for (const MachineInstr& user : usersOf(mask))
        if (laneMaskReadBy(user) == mask)
          readers.push_back(&user);
        else if (combinesMasks(user))
          pending.append(resultsOf(user));
    }
    return readers;
  }

  const MachineRegisterInfo& registers;
  const TargetSubtargetInfo& target;
  DenseSet<Register> seenMasks;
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
  Search(Code code, GenericUniformityInfo<Context>& info,
         const typename Context::DominatorTreeT& dominators,
         const GenericCycleInfo<Context>& cycles)
      : code_(std::move(code)), info_(info), dominators_(dominators), cycles_(cycles),
        joins_(cycles.getSSAContext(), dominators, cycles) {}

  template <typename MakeLink>
  void reach(Value value, CauseKind way, MakeLink makeLink) {
    if (causes_.contains(value) ||
        !(info_.isDivergent(value) || (ground_ != Ground::Caution && code_.canVary(value, way))))
      return;
    Link link = makeLink();
    link.kind = way;
    link.verdict = ground_ == Ground::Source ? Verdict::Divergent : Verdict::NotKnown;
    causes_[value] = std::move(link);
    queue_.push_back(value);
  }

  typename Code::Causes run(const typename Context::FunctionT& function) {
    // A branch tells less than a link that leads further, so it waits until no link is left. Weaker
    // grounds wait for firmer ones, and so explain only what those do not reach.
    std::map<Ground, std::vector<std::pair<const Instruction*, Origin>>> waiting;
    for (const Block& block : function)
      for (const Instruction& instruction : block)
        if (std::optional<Origin> origin = code_.originOf(instruction)) {
          if (origin->ground == Ground::Source && !Code::steersLanes(instruction))
            reachOrigin(instruction, *origin);
          else
            waiting[origin->ground].emplace_back(&instruction, *origin);
        }
    spread();
    for (const auto& origins : make_second_range(waiting))
      for (const auto& [instruction, origin] : origins) {
        ground_ = origin.ground;
        if (const std::optional<Value> condition = code_.exitConditionOf(*instruction);
            condition && causes_.contains(*condition))
          reachUser(*instruction, *condition);
        reachOrigin(*instruction, origin);
        if (instruction->isTerminator())
          followBranch(*instruction, std::nullopt);
        spread();
      }
    return std::move(causes_);
  }

private:
  template <typename MakeLink>
  void reachResults(const Instruction& instruction, CauseKind way, MakeLink makeLink) {
    for (const Value result : Code::resultsOf(instruction))
      reach(result, way, makeLink);
    // On weaker grounds, each reader of a mask is an origin itself.
    if (ground_ != Ground::Source)
      return;
    for (const Instruction* reader : code_.newReadersOfMask(instruction, way))
      reachReader(*reader, way, makeLink());
  }

  /// The link is that of the mask, and its clause begins with "it".
  void reachReader(const Instruction& reader, CauseKind way, Link link) {
    link.clause.replace(0, 2, "it reads its lane's bit of a mask that");
    for (const Value result : Code::resultsOf(reader))
      reach(result, way, [&] { return link; });
  }

  void reachOrigin(const Instruction& instruction, const Origin& origin) {
    reachResults(instruction, ground_ == Ground::Source ? CauseKind::Source : CauseKind::Caution,
                 [&] { return Link{.clause = origin.clause}; });
  }

  void reachUser(const Instruction& user, Value value) {
    reachResults(user, CauseKind::Operand, [&] {
      return Link{.next = value,
                  .instruction = code_.definitionOf(value),
                  .clause = fmt::format("it depends on {}, which is {}", code_.nameOf(value),
                                        nameOf(causes_.at(value).verdict))};
    });
    if (const Instruction* branch = Code::branchSteeredBy(user))
      followBranch(*branch, value);
  }

  [[nodiscard]] std::string describeBranch(const Instruction& branch,
                                           std::optional<Value> condition) const {
    if (ground_ != Ground::Source)
      return fmt::format("{}, which is not known to be uniform",
                         condition ? "the branch on " + code_.nameOf(*condition)
                                   : Code::operationOf(branch));
    return condition ? fmt::format("the branch on the divergent {}", code_.nameOf(*condition))
                     : fmt::format("{}, a branch that LLVM always takes as divergent",
                                   Code::operationOf(branch));
  }

  void spread() {
    for (; !queue_.empty(); queue_.pop_front())
      for (const Instruction& user : code_.usersOf(queue_.front()))
        reachUser(user, queue_.front());
  }

  void followBranch(const Instruction& branch, std::optional<Value> condition) {
    const Block* from = branch.getParent();
    if (!dominators_.isReachableFromEntry(from) || !followed_.insert(from).second)
      return;
    const Link link{
        .next = condition, .instruction = &branch, .clause = describeBranch(branch, condition)};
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
          reachResults(instruction, CauseKind::Branch, [&] { return link; });
      return;
    }
    link.clause = fmt::format("it is a phi in {}, where lanes meet again that took different ways "
                              "at {}",
                              code_.nameOf(&join), link.clause);
    for (const Instruction& phi : join.phis())
      if (!Context::isConstantOrUndefValuePhi(phi))
        reachResults(phi, CauseKind::Branch, [&] { return link; });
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
              reachResults(user, CauseKind::LoopExit, [&] {
                return Link{.next = link.next,
                            .instruction = link.instruction,
                            .clause = fmt::format(
                                "it uses {} after the loop at {}, which lanes leave in "
                                "different iterations through {}",
                                code_.nameOf(value), code_.nameOf(left->getHeader()), link.clause)};
              });
  }

  Code code_;
  GenericUniformityInfo<Context>& info_;
  const typename Context::DominatorTreeT& dominators_;
  const GenericCycleInfo<Context>& cycles_;
  GenericSyncDependenceAnalysis<Context> joins_;
  /// Of the origin that is spreading.
  Ground ground_ = Ground::Source;
  typename Code::Causes causes_;
  std::deque<Value> queue_;
  SmallPtrSet<const Block*, 8> followed_;
  SmallPtrSet<const Cycle*, 4> left_;
};

} // namespace

std::string_view nameOf(CauseKind kind) {
  constexpr std::array names{"source", "operand", "branch", "loop-exit", "caution"};
  return names[std::size_t(kind)];
}

std::string_view nameOf(Verdict verdict) {
  constexpr std::array names{"uniform", "not known to be uniform", "divergent"};
  return names[std::size_t(verdict)];
}

IrCauses findCauses(Function& function, FunctionAnalysisManager& analyses,
                    function_ref<std::string(const Value&)> name) {
  const IrCode code{analyses.getResult<TargetIRAnalysis>(function), name};
  Search search(code, analyses.getResult<UniformityInfoAnalysis>(function),
                analyses.getResult<DominatorTreeAnalysis>(function),
                analyses.getResult<CycleAnalysis>(function));
  const bool hasVgprs = function.getParent()->getTargetTriple().isAMDGCN();
  for (const Argument& argument : function.args())
    search.reach(&argument, CauseKind::Source, [&] {
      return IrCauses::mapped_type{
          .clause = hasVgprs ? "it is an argument in a VGPR, which has a value for each lane"
                             : "it is an argument, for which each lane may pass its own value"};
    });
  return search.run(function);
}

MachineCauses findCauses(const MachineFunction& function, MachineUniformity& uniformity) {
  const MachineCode code{function.getRegInfo(), function.getSubtarget()};
  return Search(code, uniformity.info(), uniformity.dominators(), uniformity.cycles())
      .run(function);
}

} // namespace irstep::uniformity
