#include "core/check/step_checker.h"
#include "core/hunt/judges/judge.h"
#include "core/trace/edits.h"

namespace irstep::hunt {
namespace {

using namespace llvm;
using trace::Language;
using trace::UnitId;
using Findings = Expected<std::vector<report::Finding>>;

/// Runs the IR from before and after a step on the same inputs.
class IrInterpreter : public Judge {
public:
  using Judge::Judge;

  void begin() override;
  void prepare(const record::PassRun& run) override {
    if (run.scope < trace::Scope::Function || run.legacyPass != nullptr)
      catchUp({});
  }
  void judge(const Changes& changes) override;

private:
  bool mayPutOff(const Changes& changes) const;
  /// `changed` are about to be copied anyway.
  void catchUp(ArrayRef<Function*> changed);
  Findings show(const check::Change& change, StringRef function);

  std::optional<check::StepChecker> checker_;
  /// A checker judges each change once, so this one runs a step that the other also searches.
  std::optional<check::StepChecker> spareChecker_;
  /// The checker's copy of these is out of date.
  SetVector<Function*> behind_;
};

/// Most steps are on the function of the step before. Of one that this replay never judges, only
/// the last form is needed, for its callers.
bool IrInterpreter::mayPutOff(const Changes& changes) const {
  if (request.task != Task::Search || changes.ir.size() != 1 || !changes.others.empty() ||
      changes.run.scope < trace::Scope::Function || changes.run.legacyPass != nullptr)
    return false;
  const std::optional<UnitId> unit = recorder.unitOf(*changes.ir.front());
  return !hearing.isWanted(unit) ||
         none_of(seq(check::strandsFor(request.expectedSteps)),
                 [&](unsigned strand) { return hearing.owns(unit, strand); });
}

void IrInterpreter::catchUp(ArrayRef<Function*> changed) {
  for (Function* function : changed)
    behind_.remove(function);
  if (!behind_.empty())
    checker_->accept({.functions = behind_.takeVector()});
}

void IrInterpreter::begin() {
  if (request.task == Task::Verify)
    return;
  const check::Settings settings{
      .inputs = request.inputs, .expectedSteps = request.expectedSteps, .effort = request.effort};
  checker_.emplace(recorder.module(), settings,
                   check::Hint{request.hint, request.hintFunction, request.hintFuel});
  if (request.task == Task::Show && request.inputs.size() != 1)
    spareChecker_.emplace(recorder.module(), settings);
}

Findings IrInterpreter::show(const check::Change& change, StringRef function) {
  std::uint32_t compared = 0;
  if (spareChecker_) {
    Findings findings = checker_->check(change, function);
    if (!findings || any_of(*findings, [](const auto& each) { return each.witness.has_value(); }))
      return findings;
    for (const report::Finding& finding : *findings)
      compared += finding.inputsCompared;
  }
  Expected<report::Finding> finding =
      (spareChecker_ ? spareChecker_ : checker_)
          ->run(change, function, request.inputs.empty() ? "" : request.inputs[0]);
  if (!finding)
    return finding.takeError();
  finding->inputsCompared = std::max(finding->inputsCompared, compared);
  return std::vector{*finding};
}

void IrInterpreter::judge(const Changes& changes) {
  const record::PassRun& run = changes.run;
  const Function* only = hearing.reply.functionOf(onlyUnit);
  const bool shows =
      request.task == Task::Show && only && recorder.languageOf(*only) == Language::Ir;
  if (!checker_ || (changes.ir.empty() && changes.others.empty() && !shows))
    return;
  if (mayPutOff(changes)) {
    behind_.insert(changes.ir.front());
    return;
  }
  catchUp(changes.ir);
  const check::Change change{.functions = changes.ir,
                             .globals = !changes.others.empty(),
                             .interprocedural = run.scope == trace::Scope::Module ||
                                                run.scope == trace::Scope::CallGraphScc,
                             .pass = run.pass,
                             .inBackEnd = run.legacyPass != nullptr};
  const bool isOtherPass = !request.onlyPass.empty() && run.pass != request.onlyPass;
  const bool isEdit = run.pass == StringRef(trace::editName);
  if (!shows && (isOtherPass || isEdit || (onlyUnit && !is_contained(changes.ir, only)))) {
    checker_->accept(change);
    if (spareChecker_)
      spareChecker_->accept(change);
    if (isEdit)
      for (const Function* function : changes.ir)
        hearing.addRow(*recorder.unitOf(*function), Status::Verified,
                       "an edit may change the meaning");
    return;
  }
  const StringRef name = only ? only->getName() : "";
  const auto isOwn = [&](const Function& function, unsigned strand) {
    return hearing.owns(recorder.unitOf(function), strand);
  };
  if (!shows && spareChecker_)
    spareChecker_->accept(change);
  Findings findings = shows ? show(change, name) : checker_->check(change, name, isOwn);
  if (!findings)
    hearing.reply.conclude(toString(findings.takeError()));
  for (report::Finding& finding : *findings) {
    const Function* function = only ? only : recorder.module().getFunction(finding.function);
    if (!function && changes.ir.size() == 1)
      function = changes.ir.front();
    const std::optional<UnitId> unit = function ? recorder.unitOf(*function) : std::nullopt;
    hearing.take(hearing.event.step, unit, std::move(finding), shows,
                 find(changes.ir, function) - changes.ir.begin());
  }
}

} // namespace

std::unique_ptr<Judge> makeInterpreter(Hearing& hearing) {
  return std::make_unique<IrInterpreter>(hearing);
}

} // namespace irstep::hunt
