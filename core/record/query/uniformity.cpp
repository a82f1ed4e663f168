#include "core/record/query/uniformity.h"

#include "core/uniformity/causes.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>

namespace irstep::record {
namespace {

using namespace llvm;

constexpr decision::Rule row{"query.uniformity"};

/// The facts of a row, by position. The last two are there only if it has a link.
enum Column : std::uint8_t { Name, Type, Verdict, Bank, Kind, Next };

template <typename Causes, typename Key, typename Spell>
void report(decision::Log& log, decision::Subject subject, std::string type, std::string bank,
            bool isUniformToLlvm, const Causes& causes, Key key, Spell spell) {
  const std::string verdict(nameOf(uniformity::verdictOn(key, causes, isUniformToLlvm)));
  decision::Facts facts{{"value", spell(key)},
                        {"type", std::move(type)},
                        {"verdict", verdict},
                        {"bank", std::move(bank)}};
  const auto found = causes.find(key);
  if (found == causes.end())
    return log.note(row, subject, "", facts);
  const auto& cause = found->second;
  facts.push_back({"kind", std::string(nameOf(cause.kind))});
  facts.push_back(
      {.name = "next", .value = cause.next ? spell(*cause.next) : "", .about = cause.instruction});
  log.note(row, subject, spell(key) + " is " + verdict + ": " + cause.clause + ".", facts);
}

Error requireLanes(const TargetMachine* machine, const Function& function) {
  if (!machine)
    return createStringError("uniformity depends on the target, and the module names none that "
                             "LLVM has; record it with a GPU's -mtriple");
  if (!machine->getTargetTransformInfo(function).hasBranchDivergence())
    return createStringError("LLVM has no notion of uniformity for " +
                             machine->getTargetTriple().str() +
                             ": it needs a GPU target whose lanes can diverge");
  return Error::success();
}

/// The line of each item. An argument stands in the last line of the header.
DenseMap<trace::ItemId, std::uint32_t> linesOf(const trace::Snapshot& state) {
  DenseMap<trace::ItemId, std::uint32_t> lines;
  for (const trace::Item& item : state.items)
    if (item.id != trace::ItemId::None)
      lines[item.id] = item.kind == trace::ItemKind::Argument ? state.items.front().lineCount - 1
                                                              : item.firstLine;
  return lines;
}

} // namespace

Error reportUniformity(Function& function, const decision::FunctionContext& context) {
  if (Error error = requireLanes(context.machine, function))
    return error;
  const auto spell = [&](const Value* value) { return context.log.nameOf(*value); };
  const uniformity::IrCauses causes = uniformity::findCauses(
      function, context.analyses, [&](const Value& value) { return spell(&value); });
  const UniformityInfo& info = context.analyses.getResult<UniformityInfoAnalysis>(function);
  const auto add = [&](const Value& value) {
    if (value.getType()->isVoidTy())
      return;
    std::string type;
    raw_string_ostream stream(type);
    value.getType()->print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
    report(context.log, &value, type, "", info.isUniform(&value), causes, &value, spell);
  };
  for_each(function.args(), add);
  for_each(instructions(function), add);
  return Error::success();
}

Error reportUniformity(MachineFunction& function, decision::Log& log) {
  if (Error error = requireLanes(&function.getTarget(), function.getFunction()))
    return error;
  // The other back ends name no sources of divergence in MIR, so all would seem uniform.
  if (!function.getTarget().getTargetTriple().isAMDGCN())
    return createStringError("LLVM analyses the uniformity of MIR only for amdgcn; ask at a step "
                             "before instruction selection");
  const MachineRegisterInfo& registers = function.getRegInfo();
  if (!registers.isSSA())
    return createStringError("uniformity needs SSA form, which the function has left by this "
                             "step; ask at a step before phi-node-elimination");
  if (function.empty() || function.getProperties().hasFailedISel())
    return createStringError("instruction selection has given up on the function, so its MIR is "
                             "incomplete; ask at another step");
  uniformity::MachineUniformity analysis(function);
  const uniformity::MachineCauses causes = uniformity::findCauses(function, analysis);
  const auto spell = [&](Register reg) { return uniformity::nameOf(reg, registers); };
  DenseSet<Register> seen;
  for (const MachineBasicBlock& block : function)
    for (const MachineInstr& instruction : block.instrs())
      for (const MachineOperand& operand : instruction.operands()) {
        const Register reg = operand.isReg() && !operand.isDebug() ? operand.getReg() : Register();
        if (!reg.isVirtual() || (operand.isUse() && !registers.def_empty(reg)) ||
            !seen.insert(reg).second)
          continue;
        std::string bank;
        if (!registers.getRegClassOrRegBank(reg).isNull())
          raw_string_ostream(bank)
              << printRegClassOrBank(reg, registers, registers.getTargetRegisterInfo());
        report(log, operand.isDef() ? &instruction : decision::Subject(),
               uniformity::typeOf(reg, registers), bank, analysis.isUniform(reg), causes, reg,
               spell);
      }
  return Error::success();
}

std::vector<Uniformity> readUniformity(const Answer& answer) {
  const auto lines = linesOf(answer.state);
  const auto lineOf = [&](trace::ItemId item) {
    const auto found = lines.find(item);
    return found == lines.end() ? std::nullopt : std::optional(found->second);
  };
  const std::uint32_t argumentLine = answer.state.items.front().lineCount - 1;
  std::vector<Uniformity> values;
  for (const trace::Decision& note : answer.rows()) {
    const std::vector<trace::Fact> facts = answer.replay.factsOf(note);
    const auto text = [&](Column column) { return std::string(facts.at(column).value); };
    Uniformity& value = values.emplace_back(
        Uniformity{text(Name), lineOf(note.item), text(Type), text(Verdict), text(Bank)});
    if (facts.size() <= Next)
      continue;
    value.because = {text(Kind), text(Next), lineOf(facts[Next].item), std::string(note.reason)};
    if (!value.because->line)
      value.because->line = value.because->value.empty() ? value.line : argumentLine;
  }
  return values;
}

} // namespace irstep::record
