// Checks that after bank legalization no divergent value reaches an SGPR, except through a
// waterfall loop or an operand that is declared scalar. It reads no rule and trusts no bank.
//
// The model:
// - LLVM's uniformity analysis, on the code before the step with all banks taken off, says which
//   of the old registers are divergent. The masks of structured control flow are not: each is one
//   value for the wave. A register keeps its meaning through the step.
// - After the step, divergence spreads from those along operands, and stops at intrinsics whose
//   result is always uniform. What is made in a waterfall loop is divergent outside it.
// - A divergent value may not be defined in the SGPR bank, or be read from any lane.
// - It may be read from the first lane if the input already did so; or in a loop that ends in
//   SI_WATERFALL_LOOP, if the value read is compared there; or if all its uses are in the list of
//   scalar_operands.cpp.
//
// The limits: it judges banks, not values, so a wrong lowering with the right banks passes. It
// knows a waterfall loop by its shape, and does not prove its handling of EXEC. Copies to physical
// registers and to register classes are the input's own demand, and are not judged. Nor is a
// function on which instruction selection has given up.

#include "core/uniformity/machine_uniformity.h"
#include "passes/bank_checker/scalar_operands.h"
#include "passes/table.h"

#include <llvm/CodeGen/GlobalISel/GenericMachineInstrs.h>
#include <llvm/CodeGen/RegisterBank.h>

#include <fmt/format.h>

namespace irstep::passes {
namespace {

using namespace llvm;
using decision::Rule;
using uniformity::operationOf;

constexpr Rule sound{"bank-check.passed",
                     "No divergent value reaches an SGPR, except through a waterfall loop or an "
                     "operand that the hardware takes only as a scalar.",
                     Rule::Switch::Fixed};
constexpr Rule inSgpr{"bank-check.divergent-in-sgpr",
                      "An SGPR has one value for the wave, so it cannot hold a result that differs "
                      "between lanes.",
                      Rule::Switch::Fixed};
constexpr Rule oneLane{"bank-check.one-lane-for-all",
                       "Reading one lane of a divergent value loses the other lanes. That is right "
                       "only in a waterfall loop, or for an operand that must be scalar.",
                       Rule::Switch::Fixed};

constexpr std::array rules{&sound, &inSgpr, &oneLane};

bool isOneOf(const MachineInstr& instruction, std::initializer_list<StringRef> operations) {
  return is_contained(operations, operationOf(instruction));
}

bool readsFirstLane(const MachineInstr& instruction) {
  return isOneOf(instruction, {"llvm.amdgcn.readfirstlane", "V_READFIRSTLANE_B32"});
}

/// It only moves, splits or joins bits.
bool repacks(const MachineInstr& instruction) {
  using namespace TargetOpcode;
  return is_contained<unsigned>({COPY, G_MERGE_VALUES, G_UNMERGE_VALUES, G_BUILD_VECTOR,
                                 G_CONCAT_VECTORS, G_BITCAST, G_TRUNC, G_ANYEXT, G_INTTOPTR,
                                 G_PTRTOINT},
                                instruction.getOpcode());
}

bool isDeclaredScalar(const MachineOperand& use) {
  const MachineInstr& user = *use.getParent();
  const std::string operation = operationOf(user);
  StringRef name = operation;
  const unsigned first = user.getNumExplicitDefs() + (name.consume_front("llvm.amdgcn.") ? 1 : 0);
  return any_of(scalarOperands(), [&](const ScalarOperands& entry) {
    return name == StringRef(entry.operation) &&
           is_contained(entry.arguments, use.getOperandNo() - first);
  });
}

/// The registers that a value gets into by way of the instructions that `passesOn` accepts.
template <typename PassesOn>
SmallSetVector<Register, 8> carriersOf(Register start, const MachineRegisterInfo& registers,
                                       PassesOn passesOn) {
  SmallSetVector<Register, 8> carriers;
  carriers.insert(start);
  for (std::size_t index = 0; index < carriers.size(); ++index)
    for (const MachineInstr& user : registers.use_nodbg_instructions(carriers[index]))
      if (passesOn(user))
        for (const MachineOperand& result : user.defs())
          if (result.getReg().isVirtual())
            carriers.insert(result.getReg());
  return carriers;
}

class Checker {
public:
  explicit Checker(const decision::Aftermath& run)
      : run_(run), registers_(run.after.getRegInfo()),
        target_(*run.after.getSubtarget().getInstrInfo()) {
    readInput(run.before);
    // The analysis only reads, but takes nothing const.
    cycles_.compute(const_cast<MachineFunction&>(run.after)); // NOLINT(*-const-cast)
    spread();
  }

  void check() {
    for (const MachineBasicBlock& block : run_.after)
      for (const MachineInstr& instruction : block)
        check(instruction);
    if (!failed_)
      run_.log.accept(
          sound, {}, "Checked: no divergent value reaches an SGPR by a wrong way.",
          {{"Reads of the first lane in a waterfall loop", std::to_string(inWaterfall_)},
           {"Reads of the first lane for a scalar operand", std::to_string(declared_)}});
  }

private:
  void readInput(MachineFunction& input) {
    MachineRegisterInfo& registers = input.getRegInfo();
    const auto all = map_range(seq(registers.getNumVirtRegs()), Register::index2VirtReg);
    for (const Register reg : all)
      if (registers.getRegBankOrNull(reg))
        registers.setRegClassOrRegBank(reg, nullptr);
    const uniformity::MachineUniformity analysis(input);
    for (const Register reg : all) {
      const MachineInstr* definition = registers.getUniqueVRegDef(reg);
      if (!definition)
        continue;
      if (readsFirstLane(*definition))
        askedForFirstLane_.insert(reg);
      if (isOneOf(*definition, {"llvm.amdgcn.if.break", "SI_IF", "SI_ELSE"}))
        waveMasks_.insert_range(carriersOf(reg, registers, [](const MachineInstr& user) {
          return user.isPHI() || user.isCopy();
        }));
      // A copy that reads EXEC keeps a value for each lane as it leaves a loop.
      if (analysis.isDivergent(reg) ||
          (definition->isCopy() && definition->getNumImplicitOperands() != 0))
        divergent_.insert(reg);
    }
    divergent_.remove_if([&](Register reg) { return waveMasks_.contains(reg); });
  }

  [[nodiscard]] const MachineCycle* waterfallAround(const MachineInstr& instruction) const {
    const MachineCycle* cycle = cycles_.getCycle(instruction.getParent());
    const auto repeats = [&](const MachineBasicBlock* block) {
      return block->isSuccessor(cycle->getHeader()) &&
             any_of(block->terminators(),
                    [](const MachineInstr& last) { return isOneOf(last, {"SI_WATERFALL_LOOP"}); });
    };
    return cycle && any_of(cycle->getHeader()->predecessors(), repeats) ? cycle : nullptr;
  }

  [[nodiscard]] bool isDivergent(const MachineOperand& use) const {
    if (!use.getReg().isVirtual())
      return false;
    if (divergent_.contains(use.getReg()))
      return true;
    const MachineInstr* definition = registers_.getUniqueVRegDef(use.getReg());
    const MachineCycle* loop = definition ? waterfallAround(*definition) : nullptr;
    return loop && !loop->contains(use.getParent()->getParent());
  }

  /// None if there is no such operand.
  [[nodiscard]] Register divergentOperandOf(const MachineInstr& instruction) const {
    for (const MachineOperand& use : instruction.all_uses())
      if (isDivergent(use))
        return use.getReg();
    return {};
  }

  [[nodiscard]] bool givesDivergentResult(const MachineInstr& instruction) const {
    if (readsFirstLane(instruction) || isOneOf(instruction, {"G_AMDGPU_READANYLANE"}))
      return false;
    // A reduction gives one value for the wave, though LLVM's analysis does not know it.
    if (operationOf(instruction).starts_with("llvm.amdgcn.wave.reduce."))
      return false;
    // For a selected instruction, the target's answer rests on banks.
    if (instruction.isPreISelOpcode() || instruction.isCopy()) {
      const InstructionUniformity known = target_.getInstructionUniformity(instruction);
      if (known == InstructionUniformity::NeverUniform)
        return true;
      if (known == InstructionUniformity::AlwaysUniform && isa<GIntrinsic>(instruction))
        return false;
    }
    return divergentOperandOf(instruction).isValid();
  }

  [[nodiscard]] bool isWaveWide(Register reg) const {
    const TargetRegisterClass* inClass = registers_.getRegClassOrNull(reg);
    return waveMasks_.contains(reg) ||
           (inClass && !registers_.getTargetRegisterInfo()->isDivergentRegClass(inClass) &&
            registers_.getType(reg) != LLT::scalar(1));
  }

  void spread() {
    const auto visit = [&](const MachineInstr& instruction) {
      if (givesDivergentResult(instruction))
        for (const MachineOperand& result : instruction.all_defs())
          if (result.getReg().isVirtual() && !isWaveWide(result.getReg()))
            divergent_.insert(result.getReg());
    };
    for (const MachineBasicBlock& block : run_.after)
      for_each(block, visit);
    for (std::size_t index = 0; index < divergent_.size(); ++index) // NOLINT(*-loop-convert)
      for_each(registers_.use_nodbg_instructions(divergent_[index]), visit);
  }

  [[nodiscard]] bool isInSgpr(Register reg) const {
    const RegisterBank* bank = reg.isVirtual() ? registers_.getRegBankOrNull(reg) : nullptr;
    return bank && StringRef(bank->getName()) == "SGPR";
  }

  [[nodiscard]] std::string nameOf(Register reg) const {
    return uniformity::nameOf(reg, registers_);
  }

  void check(const MachineInstr& instruction) {
    const Register source = divergentOperandOf(instruction);
    // Where the value came from an SGPR, the fault is already reported.
    if (isInSgpr(source) && divergent_.contains(source))
      return;
    if (source && readsFirstLane(instruction))
      return checkFirstLane(instruction, source);
    if (source && isOneOf(instruction, {"G_AMDGPU_READANYLANE"}))
      return fail(oneLane, instruction,
                  fmt::format("{} is divergent, but G_AMDGPU_READANYLANE takes one lane's value "
                              "for all.",
                              nameOf(source)));
    for (const MachineOperand& result : instruction.all_defs())
      if (isInSgpr(result.getReg()) && divergent_.contains(result.getReg()))
        return fail(inSgpr, instruction,
                    fmt::format("{} is divergent, but {} puts it in an SGPR.",
                                nameOf(result.getReg()), operationOf(instruction)));
  }

  void checkFirstLane(const MachineInstr& read, Register source) {
    const Register result = read.getOperand(0).getReg();
    if (askedForFirstLane_.contains(result))
      return;
    SmallVector<const MachineOperand*> uses;
    for (const Register carrier : carriersOf(result, registers_, repacks))
      for (const MachineOperand& use : registers_.use_nodbg_operands(carrier))
        if (!repacks(*use.getParent()) || use.getParent()->getOperand(0).getReg().isPhysical())
          uses.push_back(&use);
    const MachineCycle* loop = waterfallAround(read);
    const auto picksLanes = [&](const MachineOperand* use) {
      const MachineInstr& user = *use->getParent();
      return loop->contains(user.getParent()) && divergentOperandOf(user) &&
             isOneOf(user, {"G_ICMP", "V_CMP_EQ_U32_e64", "V_CMP_EQ_U64_e64"});
    };
    if (loop && any_of(uses, picksLanes)) {
      ++inWaterfall_;
      return;
    }
    const auto wrong = find_if_not(uses, [](auto* use) { return isDeclaredScalar(*use); });
    if (wrong == uses.end())
      ++declared_;
    else
      fail(oneLane, read,
           fmt::format("{} is divergent, but only its first lane reaches operand {} of {}, which "
                       "is neither declared scalar nor in a waterfall loop.",
                       nameOf(source), (*wrong)->getOperandNo(),
                       operationOf(*(*wrong)->getParent())));
  }

  void fail(const Rule& rule, const MachineInstr& instruction, const std::string& reason) {
    failed_ = true;
    run_.log.refuse(rule, &instruction, reason);
    run_.after.getFunction().getContext().emitError("wrong register bank in '" +
                                                    run_.after.getName() + "': " + reason);
  }

  const decision::Aftermath& run_;
  const MachineRegisterInfo& registers_;
  const TargetInstrInfo& target_;
  MachineCycleInfo cycles_;
  SetVector<Register> divergent_;
  DenseSet<Register> waveMasks_;
  DenseSet<Register> askedForFirstLane_;
  unsigned inWaterfall_ = 0;
  unsigned declared_ = 0;
  bool failed_ = false;
};

void report(const decision::Aftermath& run) {
  if (!run.before.empty())
    Checker(run).check();
}

constexpr std::array<std::string_view, 2> checked{"amdgpu-regbanklegalize",
                                                  "irstep-regbanklegalize"};

} // namespace

const decision::Observer bankChecker{
    .name = "bank-check",
    .description = "Check that no divergent value reaches an SGPR after bank legalization",
    .passes = checked,
    .report = report,
    .rules = rules,
    .runs = decision::Observer::Runs::WhenCheckingBanks};

} // namespace irstep::passes
