#include "core/record/explain/remarks.h"

#include "core/text/pass_traits.h"

#include <llvm/CodeGen/MachineOptimizationRemarkEmitter.h>
#include <llvm/IR/DiagnosticInfo.h>

namespace irstep::record {
namespace {

using namespace llvm;

class RemarkHandler : public DiagnosticHandler {
public:
  RemarkHandler(std::unique_ptr<DiagnosticHandler> next, Recorder& recorder)
      : next_(std::move(next)), recorder_(recorder) {}

  [[nodiscard]] bool isAnyRemarkEnabled() const override { return true; }
  [[nodiscard]] bool isAnalysisRemarkEnabled(StringRef pass) const override {
    return !traits::remarkStatistics.has(pass) || next_->isAnalysisRemarkEnabled(pass);
  }
  [[nodiscard]] bool isMissedOptRemarkEnabled(StringRef /*pass*/) const override { return true; }
  [[nodiscard]] bool isPassedOptRemarkEnabled(StringRef /*pass*/) const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo& diagnostic) override {
    const auto* remark = dyn_cast<DiagnosticInfoOptimizationBase>(&diagnostic);
    if (!remark || remark->getSeverity() != DS_Remark)
      return next_->handleDiagnostics(diagnostic);
    const StringRef pass = remark->getPassName();
    if (!traits::remarkStatistics.has(pass) &&
        !traits::ours.has(pass)) // Ours are decisions already.
      record(*remark);
    // The vectorizer leaves out its name to have a remark printed whatever the flags say.
    const bool wanted = remark->isPassed()   ? next_->isPassedOptRemarkEnabled(pass)
                        : remark->isMissed() ? next_->isMissedOptRemarkEnabled(pass)
                                             : pass.empty() || next_->isAnalysisRemarkEnabled(pass);
    return !wanted || next_->handleDiagnostics(diagnostic);
  }

private:
  void record(const DiagnosticInfoOptimizationBase& remark) {
    const auto unit = recorder_.unitOf(remark.getFunction());
    if (!unit)
      return;
    const std::string rule = (remark.getPassName() + "." + remark.getRemarkName()).str();
    const std::string reason = remark.getMsg();
    const std::string place = remark.getLocationStr();
    SmallVector<trace::Fact, 1> facts;
    if (remark.isLocationAvailable())
      facts.push_back({.name = "Source", .value = place});
    const auto* onIr = dyn_cast<DiagnosticInfoIROptimization>(&remark);
    recorder_.encoder().addDecision(
        {.unit = *unit,
         .rule = StringRef(rule).ltrim('.'),
         .outcome = remark.isPassed()   ? trace::Outcome::Applied
                    : remark.isMissed() ? trace::Outcome::Refused
                                        : trace::Outcome::Noted,
         .remark = true,
         .item = recorder_.ir().functions().identityOf(onIr ? onIr->getCodeRegion() : nullptr),
         .reason = reason},
        facts);
  }

  std::unique_ptr<DiagnosticHandler> next_;
  Recorder& recorder_;
};

template <typename Remark>
void emit(const char* pass, const decision::Report& report, const DebugLoc& place,
          const BasicBlock& block) {
  Remark remark(pass, StringRef(report.rule).split('.').second, place, &block);
  remark << report.reason << DiagnosticInfoOptimizationBase::setExtraArgs();
  for (const decision::Fact& fact : report.facts)
    remark << DiagnosticInfoOptimizationBase::Argument("Fact", fact.name + ": " + fact.value);
  block.getContext().diagnose(remark);
}

} // namespace

void emitAsRemark(const decision::PassDefinition& pass, const decision::Report& report,
                  const Module& module, const Function* function) {
  LLVMContext& context = module.getContext();
  if (!context.getLLVMRemarkStreamer() &&
      !context.getDiagHandlerPtr()->isAnyRemarkEnabled(pass.name))
    return;
  const auto* instruction = dyn_cast_or_null<Instruction>(report.subject.value);
  if (!function)
    function =
        instruction ? instruction->getFunction() : dyn_cast_or_null<Function>(report.subject.value);
  // LLVM has no remarks on a module, so those go with its first function.
  if (!function || function->empty()) {
    const auto first = find_if_not(module, std::mem_fn(&Function::empty));
    if (first == module.end())
      return;
    function = &*first;
  }
  DebugLoc place = instruction ? instruction->getDebugLoc() : DebugLoc();
  if (report.subject.machineInstruction)
    place = report.subject.machineInstruction->getDebugLoc();
  const BasicBlock& block = instruction ? *instruction->getParent() : function->front();
  const std::string name(pass.name);
  if (report.outcome == trace::Outcome::Applied)
    emit<OptimizationRemark>(name.c_str(), report, place, block);
  else if (report.outcome == trace::Outcome::Refused)
    emit<OptimizationRemarkMissed>(name.c_str(), report, place, block);
  else
    emit<OptimizationRemarkAnalysis>(name.c_str(), report, place, block);
}

void recordRemarks(LLVMContext& context, Recorder& recorder) {
  context.setDiagnosticHandler(
      std::make_unique<RemarkHandler>(context.getDiagnosticHandler(), recorder));
}

} // namespace irstep::record
