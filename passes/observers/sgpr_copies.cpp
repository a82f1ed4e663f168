// Shows which values LLVM's `si-fix-sgpr-copies` moved from SGPRs to VGPRs. It compares the two
// sides of the step and knows nothing of the pass's reasons, so it gives none.

#include "core/uniformity/machine_uniformity.h"
#include "passes/table.h"

#include <fmt/format.h>

namespace irstep::passes {
namespace {

using namespace llvm;
using decision::Rule;
using uniformity::operationOf;

constexpr Rule moved{
    "sgpr-copies.moved",
    "Observed, with no reason known: a value was in an SGPR before the step, and is in a VGPR "
    "after it.",
    Rule::Switch::Fixed};
constexpr Rule readBack{
    "sgpr-copies.first-lane",
    "Observed, with no reason known: a value stays in an SGPR, and its copy from a VGPR became a "
    "read of the first lane.",
    Rule::Switch::Fixed};
constexpr Rule removed{
    "sgpr-copies.removed",
    "Observed, with no reason known: a scalar instruction is gone, and no instruction that was "
    "kept shows where its value went.",
    Rule::Switch::Fixed};

constexpr std::array copyRules{&moved, &readBack, &removed};

class CopyReporter {
public:
  explicit CopyReporter(const decision::Aftermath& run)
      : run_(run), target_(*run.before.getSubtarget().getRegisterInfo()),
        before_(run.before.getRegInfo()), after_(run.after.getRegInfo()) {}

  void visit(const MachineBasicBlock& block) const {
    const MachineInstr* gap = nullptr;
    for (const MachineInstr& instruction : block) {
      for (const MachineOperand& result : instruction.all_defs())
        visit(result, gap);
      if (const MachineInstr* kept = run_.counterparts.lookup(&instruction))
        gap = kept->getNextNode();
    }
  }

private:
  enum Kind : std::uint8_t { Scalar, Vector };

  /// The first few of the new instructions that follow one another from `gap` on.
  [[nodiscard]] decision::Facts newInstructionsAt(const MachineInstr* gap) const {
    constexpr std::size_t most = 12;
    decision::Facts facts;
    for (; gap && !run_.counterparts.contains(gap) && facts.size() < most; gap = gap->getNextNode())
      facts.push_back({"New", operationOf(*gap), "Between the same neighbours after the step"});
    return facts;
  }

  /// `gap` follows the last instruction before this one that was kept, after the step.
  void visit(const MachineOperand& result, const MachineInstr* gap) const {
    const Register was = result.getReg();
    if (!was.isVirtual() || !isIn(Scalar, was, before_))
      return;
    const MachineInstr& old = *result.getParent();
    const decision::Subject subject(&old, int(result.getOperandNo()));
    const Register is = successorOf(result);
    const MachineInstr* definition = is.isVirtual() ? after_.getUniqueVRegDef(is) : nullptr;
    if (!definition) {
      if (!run_.counterparts.contains(&old) && !before_.use_nodbg_empty(was))
        run_.log.note(removed, subject,
                      fmt::format("Observed: the {} that put {} in an SGPR is gone, and no "
                                  "instruction that was kept shows where the value went.",
                                  operationOf(old), nameOf(was, before_)),
                      newInstructionsAt(gap));
      return;
    }
    if (isIn(Vector, is, after_))
      run_.log.accept(
          moved, subject,
          fmt::format("Observed: {} was in an SGPR, from {}, and is now {} in a VGPR, "
                      "from {}.",
                      nameOf(was, before_), operationOf(old), nameOf(is, after_),
                      operationOf(*definition)),
          {{"Class before", classOf(was, before_)}, {"Class after", classOf(is, after_)}});
    else if (old.isCopy() && operationOf(*definition) == "V_READFIRSTLANE_B32")
      run_.log.accept(readBack, subject,
                      fmt::format("Observed: {} stays in an SGPR, and is now read from the first "
                                  "lane of {}.",
                                  nameOf(was, before_),
                                  nameOf(definition->getOperand(1).getReg(), after_)));
  }

  static std::string nameOf(Register reg, const MachineRegisterInfo& registers) {
    return uniformity::nameOf(reg, registers);
  }

  [[nodiscard]] std::string classOf(Register reg, const MachineRegisterInfo& registers) const {
    return StringRef(target_.getRegClassName(registers.getRegClass(reg))).lower();
  }

  /// VReg_1 stands for a lane mask, which ends up in SGPRs, so it is neither.
  [[nodiscard]] bool isIn(Kind kind, Register reg, const MachineRegisterInfo& registers) const {
    const TargetRegisterClass* found = registers.getRegClassOrNull(reg);
    return found && target_.getRegSizeInBits(*found) != 1 &&
           target_.isDivergentRegClass(found) == (kind == Vector);
  }

  /// The same operand after the step; null unless its instruction was kept, with the same shape.
  [[nodiscard]] const MachineOperand* counterpartOf(const MachineOperand& operand) const {
    const MachineInstr& old = *operand.getParent();
    const MachineInstr* kept = run_.counterparts.lookup(&old);
    if (!kept || (operand.isUse() && kept->getOpcode() != old.getOpcode()) ||
        operand.getOperandNo() >= kept->getNumOperands())
      return nullptr;
    const MachineOperand& same = kept->getOperand(operand.getOperandNo());
    return same.isReg() && same.isDef() == operand.isDef() ? &same : nullptr;
  }

  /// Whether the instruction's other registers stand where they stood, and so it was not commuted.
  [[nodiscard]] bool keptItsOrder(const MachineOperand& use) const {
    return !use.getParent()->isCommutable() ||
           all_of(use.getParent()->explicit_uses(), [&](const MachineOperand& other) {
             const MachineOperand* same = other.isReg() ? counterpartOf(other) : nullptr;
             return !other.isReg() || other.getReg() == use.getReg() ||
                    (same && same->getReg() == other.getReg());
           });
  }

  /// The register that holds the value after the step; none if nothing shows it.
  [[nodiscard]] Register successorOf(const MachineOperand& result) const {
    if (const MachineOperand* same = counterpartOf(result))
      return same->getReg();
    if (!after_.def_empty(result.getReg()))
      return result.getReg();
    for (const MachineOperand& use : before_.use_nodbg_operands(result.getReg()))
      if (const MachineOperand* same = counterpartOf(use); same && keptItsOrder(use))
        return same->getReg();
    return {};
  }

  const decision::Aftermath& run_;
  const TargetRegisterInfo& target_;
  const MachineRegisterInfo& before_;
  const MachineRegisterInfo& after_;
};

void reportCopies(const decision::Aftermath& run) {
  const CopyReporter reporter(run);
  for (const MachineBasicBlock& block : run.before)
    reporter.visit(block);
}

constexpr std::array<std::string_view, 1> copyPasses{"si-fix-sgpr-copies"};

} // namespace

const decision::Observer sgprCopies{
    .name = "sgpr-copies",
    .description = "Observe which values LLVM's si-fix-sgpr-copies moves to VGPRs",
    .passes = copyPasses,
    .report = reportCopies,
    .rules = copyRules};

} // namespace irstep::passes
