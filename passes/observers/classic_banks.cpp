// Shows what RegisterBankInfo offers for each instruction, and which offer the result of LLVM's
// classic `regbankselect` has.
//
// The offers depend on the banks that are already assigned, and the pass keeps no record of them.
// So they are asked for again on a copy, in the pass's order, with the banks that the result gives
// to the earlier instructions. The copy lacks what the pass inserted, so an offer is only ever said
// to match the result; the banks of the result and the repair copies are read from the result.

#include "core/uniformity/machine_uniformity.h"
#include "passes/table.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/CodeGen/RegisterBankInfo.h>

#include <fmt/format.h>

namespace irstep::passes {
namespace {

using namespace llvm;
using decision::Rule;
using Mapping = RegisterBankInfo::InstructionMapping;

constexpr Rule mapped{
    "classic-banks.mapping",
    "The target offers mappings for each instruction: a bank for each operand, and a cost. The "
    "result has the banks of one of them.",
    Rule::Switch::Fixed};
constexpr Rule rewritten{
    "classic-banks.rewritten",
    "A target may replace or alter an instruction while it applies a mapping. The result then does "
    "not show which mapping was taken.",
    Rule::Switch::Fixed};
constexpr Rule repaired{
    "classic-banks.repair",
    "Where a value is in one bank and an instruction has it in another, a copy moves it across.",
    Rule::Switch::Fixed};

constexpr std::array rules{&mapped, &rewritten, &repaired};

std::string nameOf(const RegisterBank* bank) {
  return bank ? StringRef(bank->getName()).lower() : "none";
}

bool isVirtual(const MachineOperand& operand) {
  return operand.isReg() && operand.getReg().isVirtual();
}

/// Empty if the mapping says nothing of that operand; several if it splits the value.
ArrayRef<RegisterBankInfo::PartialMapping> partsOf(const Mapping& mapping,
                                                   const MachineOperand& operand) {
  if (!isVirtual(operand) || operand.getOperandNo() >= mapping.getNumOperands())
    return {};
  const RegisterBankInfo::ValueMapping& value = mapping.getOperandMapping(operand.getOperandNo());
  return {value.begin(), value.end()};
}

/// `vgpr ← sgpr, vgpr`, from the text for each operand; one that is empty is left out.
template <typename Spell>
std::string spellOperands(const MachineInstr& instruction, Spell spell) {
  std::string results;
  std::string sources;
  for (const MachineOperand& operand : instruction.operands())
    if (const std::string text = spell(operand); !text.empty()) {
      std::string& list = operand.isDef() ? results : sources;
      list += list.empty() ? text : ", " + text;
    }
  return results + (results.empty() || sources.empty() ? "" : " ← ") + sources;
}

std::string spell(const Mapping& mapping, const MachineInstr& instruction) {
  return spellOperands(instruction, [&](const MachineOperand& operand) {
    std::string text;
    for (const RegisterBankInfo::PartialMapping& part : partsOf(mapping, operand))
      text += (text.empty() ? "" : "+") + nameOf(part.RegBank);
    return text;
  });
}

class Reporter {
public:
  explicit Reporter(const decision::Aftermath& run)
      : run_(run), banks_(*run.before.getSubtarget().getRegBankInfo()),
        target_(*run.before.getSubtarget().getRegisterInfo()), before_(run.before.getRegInfo()),
        after_(run.after.getRegInfo()) {}

  void visit(const MachineInstr& instruction) {
    const unsigned opcode = instruction.getOpcode();
    if ((isTargetSpecificOpcode(opcode) && !instruction.isPreISelOpcode()) ||
        instruction.isInlineAsm() || instruction.isDebugInstr() || instruction.isImplicitDef() ||
        none_of(instruction.operands(), isVirtual))
      return;
    // A hint such as G_ASSERT_ZEXT takes its source's bank, and the target is not asked.
    const Mapping* preferred =
        isPreISelGenericOptimizationHint(opcode) ? nullptr : &banks_.getInstrMapping(instruction);
    if (preferred && !preferred->isValid())
      preferred = nullptr;
    const MachineInstr* result = run_.counterparts.lookup(&instruction);
    if (result &&
        (result->getOpcode() != opcode || result->getNumOperands() != instruction.getNumOperands()))
      result = nullptr;
    if (preferred)
      reportMapping(instruction, *preferred, result);
    if (result)
      for (const auto& [was, is] : zip(instruction.operands(), result->operands()))
        reportRepair(was, is);
    adoptBanks(instruction, preferred);
  }

private:
  [[nodiscard]] const RegisterBank* bankAfter(const MachineOperand& operand) const {
    return isVirtual(operand) ? banks_.getRegBank(operand.getReg(), after_, target_) : nullptr;
  }

  [[nodiscard]] bool matches(const Mapping& mapping, const MachineInstr& result) const {
    return all_of(result.operands(), [&](const MachineOperand& operand) {
      const auto parts = partsOf(mapping, operand);
      return parts.empty() || (parts.size() == 1 && parts.front().RegBank == bankAfter(operand));
    });
  }

  void reportMapping(const MachineInstr& instruction, const Mapping& preferred,
                     const MachineInstr* result) const {
    RegisterBankInfo::InstructionMappings offers = banks_.getInstrAlternativeMappings(instruction);
    offers.insert(offers.begin(), &preferred);
    const Mapping* shown = nullptr;
    decision::Facts facts;
    for (const auto& [index, offer] : enumerate(offers)) {
      const bool isShown = result && !shown && matches(*offer, *result);
      shown = isShown ? offer : shown;
      facts.push_back(
          {.name = index == 0 ? "Default" : fmt::format("Alternative {}", index),
           .value = fmt::format("{}, cost {}", spell(*offer, instruction), offer->getCost()),
           .group = "Mappings, asked of RegisterBankInfo again after the pass",
           .verdict = isShown ? decision::Verdict::Passed : decision::Verdict::None});
    }
    const std::string operation = uniformity::operationOf(instruction);
    if (shown)
      return run_.log.accept(mapped, &instruction,
                             fmt::format("{} now has {}, which matches {}, at cost {}.", operation,
                                         spell(*shown, instruction),
                                         shown == &preferred ? "the target's default mapping"
                                                             : "an alternative mapping",
                                         shown->getCost()),
                             facts);
    const auto actual = [&](const MachineOperand& operand) {
      return isVirtual(operand) ? nameOf(bankAfter(operand)) : "";
    };
    run_.log.note(rewritten, &instruction,
                  result ? fmt::format("{} now has {}, which matches none of the mappings listed.",
                                       operation, spellOperands(*result, actual))
                         : fmt::format("{} was replaced, so the result does not show which mapping "
                                       "was taken.",
                                       operation),
                  facts);
  }

  /// The new copy between the register that an operand had and the one that it has, if any.
  [[nodiscard]] const MachineInstr* repairOf(const MachineOperand& was,
                                             const MachineOperand& is) const {
    if (!isVirtual(was) || !isVirtual(is) || was.getReg() == is.getReg())
      return nullptr;
    const auto [to, from] = was.isDef() ? std::pair(&was, &is) : std::pair(&is, &was);
    const MachineInstr* copy = after_.getUniqueVRegDef(to->getReg());
    return copy && copy->isCopy() && !run_.counterparts.contains(copy) &&
                   copy->getOperand(1).getReg() == from->getReg()
               ? copy
               : nullptr;
  }

  void reportRepair(const MachineOperand& was, const MachineOperand& is) const {
    const MachineInstr* copy = repairOf(was, is);
    const RegisterBank* to = copy ? bankAfter(copy->getOperand(0)) : nullptr;
    const RegisterBank* from = copy ? bankAfter(copy->getOperand(1)) : nullptr;
    if (!to || !from)
      return;
    const unsigned cost =
        banks_.copyCost(*to, *from, banks_.getSizeInBits(is.getReg(), after_, target_));
    run_.log.accept(
        repaired, {was.getParent(), int(was.getOperandNo())},
        fmt::format("{} is in {}, and {} {} it in {}, so a copy through {} was inserted.",
                    uniformity::nameOf(was.getReg(), before_), nameOf(bankAfter(was)),
                    uniformity::operationOf(*was.getParent()), was.isDef() ? "writes" : "reads",
                    nameOf(bankAfter(is)), uniformity::nameOf(is.getReg(), after_)),
        {{"Copy", fmt::format("{} ← {}", nameOf(to), nameOf(from))},
         {"Cost of such a copy", cost == std::numeric_limits<unsigned>::max()
                                     ? "the target gives none"
                                     : std::to_string(cost)}});
  }

  /// Leaves the copy as the pass left the function once it had mapped this instruction.
  void adoptBanks(const MachineInstr& instruction, const Mapping* preferred) {
    for (const MachineOperand& operand : instruction.operands()) {
      if (!isVirtual(operand) || !before_.getRegClassOrRegBank(operand.getReg()).isNull())
        continue;
      const auto parts =
          preferred ? partsOf(*preferred, operand) : ArrayRef<RegisterBankInfo::PartialMapping>();
      if (parts.empty() && !operand.isDef())
        continue;
      const RegisterBank* bank = bankAfter(operand);
      if (bank || !parts.empty())
        before_.setRegBank(operand.getReg(), bank ? *bank : *parts.front().RegBank);
    }
  }

  const decision::Aftermath& run_;
  const RegisterBankInfo& banks_;
  const TargetRegisterInfo& target_;
  MachineRegisterInfo& before_;
  const MachineRegisterInfo& after_;
};

void report(const decision::Aftermath& run) {
  if (run.before.empty())
    return;
  Reporter reporter(run);
  for (const MachineBasicBlock* block : ReversePostOrderTraversal<MachineFunction*>(&run.before))
    for (const MachineInstr& instruction : *block)
      reporter.visit(instruction);
}

constexpr std::array<std::string_view, 1> observed{"regbankselect"};

} // namespace

const decision::Observer classicBanks{
    .name = "classic-banks",
    .description = "Observe the mappings and repair copies of LLVM's classic regbankselect",
    .passes = observed,
    .report = report,
    .rules = rules};

} // namespace irstep::passes
