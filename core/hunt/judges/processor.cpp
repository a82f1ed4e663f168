#include "core/check/native_checker.h"
#include "core/hunt/judges/judge.h"
#include "core/trace/edits.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/InstIterator.h>

namespace irstep::hunt {
namespace {

using namespace llvm;
using trace::UnitId;

constexpr const char* detachment = "machine code that does not stand for its IR";

/// Runs the object code of each function that was printed, once all are or the run is at its end.
class ObjectRunner : public Judge {
public:
  using Judge::Judge;

  void follow(const Changes& changes) override { judge(changes); }
  void begin() override {}
  void judge(const Changes& changes) override;

private:
  struct Printed {
    UnitId unit{};
    trace::StepNumber step = 0;
  };

  void enter(const MachineFunction& code);
  void run(const Function& function);
  void consultControl(const Function& function, report::Finding& finding);

  const bool hasControl_ =
      !request.object.empty() && std::filesystem::exists(request.object + controlSuffix);
  std::optional<check::NativeChecker> checker_;
  std::optional<check::NativeChecker> control_;
  DenseSet<UnitId> selected_;
  /// Their machine code was given or edited, and does not stand for their IR.
  DenseSet<UnitId> detached_;
  MapVector<const Function*, Printed> printed_;
  SmallPtrSet<const Function*, 16> done_;
  std::uint32_t turns_ = 0;
};

void ObjectRunner::enter(const MachineFunction& code) {
  const auto enter = [&](std::optional<check::NativeChecker>& checker, const char* suffix) {
    if (!checker)
      checker.emplace(
          recorder.module(), replay::readFile(request.object + suffix),
          std::filesystem::path(replay::ownProgram()).parent_path() / "../libexec/irstep",
          check::Settings{.inputs = request.inputs, .effort = hearing.effortOnMachineCode()});
    checker->enter(code);
  };
  enter(checker_, "");
  if (hasControl_)
    enter(control_, controlSuffix);
}

void ObjectRunner::judge(const Changes& changes) {
  if (request.object.empty())
    return;
  const trace::StepNumber step = hearing.event.step;
  SmallVector<UnitId> finished = changes.assembly;
  for (Function* function : changes.machineCode) {
    const UnitId unit = *recorder.unitOf(*function);
    // LLVM makes up a body of one instruction for MIR that has no IR, and so do people.
    if (changes.run.pass == StringRef(trace::editName) ||
        (step == 0 && (!hasControl_ || function->getInstructionCount() <= 1)))
      detached_.insert(unit);
    if (selected_.insert(unit).second)
      enter(*recorder.machineCodeOf(*function));
    else if (hasControl_ && !detached_.contains(unit))
      finished.push_back(unit);
  }
  for (const UnitId unit : finished) {
    const Function* function = hearing.reply.functionOf(unit);
    if (step < request.first || onlyUnit.value_or(unit) != unit || !selected_.contains(unit))
      continue;
    hearing.event.defers = true;
    if (detached_.contains(unit) || function == nullptr)
      hearing.addRow(unit, Status::Unchecked, detachment);
    else
      printed_[function] = {unit, step};
  }
  const auto awaitsPrinting = [&](Function& each) {
    return !each.isDeclarationForLinker() && recorder.languageOf(each) != trace::Language::Assembly;
  };
  const auto isLast = [&](const Function* function) {
    return std::none_of(std::next(function->getIterator()), function->getParent()->end(),
                        std::not_fn(&Function::isDeclarationForLinker));
  };
  if (hearing.reply.isLastStep() ||
      (hasControl_
           ? step != 0 && any_of(changes.run.functions, isLast)
           : !changes.assembly.empty() && none_of(reverse(recorder.module()), awaitsPrinting)))
    for (const Function* function : make_first_range(printed_))
      run(*function);
}

/// A difference from the IR is the pass's only if the code without the pass has none.
void ObjectRunner::consultControl(const Function& function, report::Finding& finding) {
  using report::Relation;
  if (!finding.witness ||
      !is_contained({Relation::Differs, Relation::Suspect}, finding.witness->relation))
    return;
  const report::Finding control = control_->check(function, finding.witness->input);
  if (!control.witness && control.inputsCompared != 0)
    finding.witness->summary += " Without the step, the final code agrees with the IR.";
  else
    finding = {.obstacle = detachment};
}

/// Callees go first, so that a fault shows in the function that has it.
void ObjectRunner::run(const Function& function) {
  if (!printed_.contains(&function) || !done_.insert(&function).second)
    return;
  for (const Instruction& instruction : instructions(function))
    if (const auto* call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
      run(*call->getCalledFunction());
  const Printed printed = printed_.lookup(&function);
  ++turns_;
  if (!hearing.isWanted(printed.unit) || !hearing.owns(printed.unit) ||
      (hearing.event.fault && !request.goesOn))
    return;
  const bool shows = request.task == Task::Show;
  Expected<report::Finding> finding =
      shows ? checker_->run(function, request.inputs.empty() ? "" : request.inputs.front(),
                            request.origins)
            : checker_->check(function, function.getName() == request.hintFunction ? request.hint
                                                                                   : StringRef());
  if (!finding)
    hearing.reply.conclude(toString(finding.takeError()));
  if (control_)
    consultControl(function, *finding);
  hearing.event.finalCodeRun += finding->inputsCompared != 0 ? 1 : 0;
  const bool hadFault = hearing.event.fault.has_value();
  hearing.take(printed.step, printed.unit, std::move(*finding), shows, turns_);
  if (hadFault || !hearing.event.fault)
    return;
  for (const StringRef name : checker_->functionsRun())
    if (Function* callee = recorder.module().getFunction(name); callee && callee != &function)
      hearing.event.fault->callees.push_back(*recorder.unitOf(*callee));
}

} // namespace

std::unique_ptr<Judge> makeObjectRunner(Hearing& hearing) {
  return std::make_unique<ObjectRunner>(hearing);
}

} // namespace irstep::hunt
