#include "core/check/machine_checker.h"
#include "core/hunt/judges/judge.h"
#include "core/trace/edits.h"

#include <llvm/IR/DiagnosticHandler.h>

namespace irstep::hunt {
namespace {

using namespace llvm;
using trace::UnitId;

/// Runs each state of a machine function, once it is printed or the run is at its end.
class MachineEmulator : public Judge {
public:
  using Judge::Judge;

  void follow(const Changes& changes) override { judge(changes); }
  void begin() override {}
  void judge(const Changes& changes) override;

private:
  void conclude(UnitId unit, const Function& function, bool isPrinted);

  std::optional<check::MachineChecker> checker_;
  MapVector<UnitId, const Function*> open_;
  /// Their machine code no longer stands for their IR.
  DenseSet<UnitId> edited_;
  std::uint32_t concluded_ = 0;
  bool hasError_ = false;
  /// After an error, LLVM goes on with code that means nothing. Our passes only diagnose theirs.
  bool isMeaningless_ = false;
};

void MachineEmulator::judge(const Changes& changes) {
  if (recorder.module().getContext().getDiagHandlerPtr()->HasErrors &&
      !std::exchange(hasError_, true))
    isMeaningless_ = !StringRef(changes.run.pass).starts_with("irstep-");
  for (Function* function : changes.machineCode) {
    const UnitId unit = *recorder.unitOf(*function);
    if (!hearing.emulates(*function) || (!hearing.isWanted(unit) && function->use_empty()))
      continue;
    if (!checker_)
      checker_.emplace(recorder.module(), check::Settings{.inputs = request.inputs,
                                                          .effort = hearing.effortOnMachineCode()});
    const bool isNew = open_.insert_or_assign(unit, function).second;
    if (hearing.owns(unit))
      checker_->add(*recorder.machineCodeOf(*function), hearing.event.step);
    else if (isNew)
      checker_->follow(*function);
    if (changes.run.pass == StringRef(trace::editName))
      edited_.insert(unit);
    hearing.event.defers = true;
  }
  open_.remove_if([&](const auto& each) {
    if ((hearing.event.fault && !request.goesOn) ||
        !(hearing.reply.isLastStep() || is_contained(changes.assembly, each.first)))
      return false;
    ++concluded_;
    if (hearing.owns(each.first))
      conclude(each.first, *each.second, is_contained(changes.assembly, each.first));
    return true;
  });
}

void MachineEmulator::conclude(UnitId unit, const Function& function, bool isPrinted) {
  Event& event = hearing.event;
  if (!hearing.isWanted(unit) || (event.step < request.first && !hearing.reply.isLastStep())) {
    checker_->close(function);
    return;
  }
  const bool shows = request.task == Task::Show;
  Expected<std::vector<check::StateFinding>> findings = checker_->conclude(
      function,
      {request.first, shows,
       function.getName() == request.hintFunction ? request.hint : StringRef(), hearing.isProbing(),
       request.last, isPrinted || request.takesLastForFinal, request.hintFuel});
  if (!findings)
    hearing.reply.conclude(toString(findings.takeError()));
  if (isMeaningless_)
    for (check::StateFinding& each : *findings)
      each.finding = {.obstacle = "an error that LLVM reported"};
  event.finalCodeRun +=
      event.step <= request.last && findings->back().finding.inputsCompared != 0 ? 1 : 0;
  for (auto& [step, finding] : *findings) {
    const bool isShown = shows && &finding == &findings->back().finding;
    if ((step < request.first || step > request.last) && !isShown)
      continue;
    if (edited_.contains(unit) && finding.witness && !isShown)
      finding = {.obstacle = "an edit may change the meaning"};
    hearing.take(std::max(step, request.first), unit, std::move(finding), isShown, concluded_);
  }
}

} // namespace

bool Hearing::emulates(llvm::Function& function) const {
  const MachineFunction* code = reply.recorder().machineCodeOf(function);
  return request.task != Task::Verify && code != nullptr && check::MachineChecker::canRun(*code);
}

std::unique_ptr<Judge> makeEmulator(Hearing& hearing) {
  return std::make_unique<MachineEmulator>(hearing);
}

} // namespace irstep::hunt
