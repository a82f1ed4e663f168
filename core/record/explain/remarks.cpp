#include "core/record/explain/remarks.h"

#include "core/record/explain/remark_places.h"
#include "core/record/explain/remark_text.h"
#include "core/text/pass_traits.h"
#include "core/trace/remark_facts.h"

#include <llvm/CodeGen/MachineOptimizationRemarkEmitter.h>

#include <set>

namespace irstep::record {
namespace {

using namespace llvm;

/// A remark that is yet to be written, since the next may belong to it.
struct Held {
  trace::UnitId unit{};
  std::string pass;
  std::string rule;
  trace::Outcome outcome = trace::Outcome::Noted;
  std::string text;
  Place place;
  std::vector<Mention> mentions;
  std::string callee;
  /// It is a refusal that has been given a reason, or such a reason.
  bool isJoined = false;
};

/// What a remark says ahead of its details, such as "loop not vectorized".
StringRef headlineOf(StringRef text) {
  return text.take_until([](char each) { return each == ':' || each == '('; }).trim();
}

/// LLVM gives the reason for some refusals as a remark of its own, before or after.
void giveReason(Held& refusal, Held& reason) {
  const StringRef headline = headlineOf(reason.text);
  if (refusal.outcome != trace::Outcome::Refused || reason.outcome != trace::Outcome::Noted ||
      refusal.unit != reason.unit || headline != headlineOf(refusal.text) ||
      refusal.place.loop != reason.place.loop)
    return;
  reason.isJoined = true;
  const StringRef details = StringRef(reason.text).drop_front(headline.size()).ltrim(": ");
  if (const StringRef hints = StringRef(refusal.text).drop_front(headline.size());
      !std::exchange(refusal.isJoined, true))
    refusal.text = (headline + (hints.starts_with(" (") ? hints : "") + ": " + details).str();
  else if (!StringRef(refusal.text).contains(details))
    refusal.text += ("; " + details).str();
  if (reason.place.isInstruction && reason.place.item != refusal.place.item)
    refusal.mentions.push_back({"Because of", reason.place.source, reason.place.item});
}

class RemarkHandler : public DiagnosticHandler, public Listener {
public:
  RemarkHandler(std::unique_ptr<DiagnosticHandler> next, Recorder& recorder)
      : next_(std::move(next)), recorder_(recorder), places_(recorder) {
    recorder.listen(*this);
  }
  ~RemarkHandler() override { recorder_.forget(*this); }
  RemarkHandler(const RemarkHandler&) = delete;
  RemarkHandler& operator=(const RemarkHandler&) = delete;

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
      hear(*remark);
    // The vectorizer leaves out its name to have a remark printed whatever the flags say.
    const bool wanted = remark->isPassed()   ? next_->isPassedOptRemarkEnabled(pass)
                        : remark->isMissed() ? next_->isMissedOptRemarkEnabled(pass)
                                             : pass.empty() || next_->isAnalysisRemarkEnabled(pass);
    return !wanted || next_->handleDiagnostics(diagnostic);
  }

private:
  void beforePass(const PassRun& run) override {
    places_.clear();
    written_.clear();
    const bool spansFunctions =
        run.scope == trace::Scope::Module || run.scope == trace::Scope::CallGraphScc;
    if (spansFunctions && traits::inliners.has(run.pass))
      places_.survey(run);
  }

  void passEnded(const PassRun& /*run*/) override { flush(); }

  void hear(const DiagnosticInfoOptimizationBase& remark) {
    const auto unit = recorder_.unitOf(remark.getFunction());
    if (!unit)
      return;
    const StringRef pass = remark.getPassName();
    Held heard{*unit,
               pass.str(),
               (pass + (pass.empty() ? "" : ".") + remark.getRemarkName()).str(),
               remark.isPassed()   ? trace::Outcome::Applied
               : remark.isMissed() ? trace::Outcome::Refused
                                   : trace::Outcome::Noted,
               wholeText(remark),
               places_.placeOf(remark),
               places_.mentionsOf(remark),
               calleeOf(remark).str()};
    if (traits::remarkInParts.has(pass) && !held_.empty() && held_.back().pass == pass &&
        held_.back().unit == heard.unit) {
      held_.back().text += ", " + heard.text;
      return;
    }
    if (heard.outcome == trace::Outcome::Noted) {
      if (!held_.empty())
        giveReason(held_.front(), heard);
    } else {
      for (Held& earlier : held_)
        giveReason(heard, earlier);
      flush();
    }
    held_.push_back(std::move(heard));
  }

  void flush() {
    for (Held& remark : std::exchange(held_, {})) {
      // The vectorizer often gives only the reason.
      if (remark.outcome == trace::Outcome::Noted && !remark.isJoined &&
          remark.text.starts_with("loop not "))
        remark.outcome = trace::Outcome::Refused;
      if (written_.emplace(remark.unit, remark.place.item, remark.place.source, remark.text).second)
        write(remark);
    }
  }

  void write(const Held& remark) {
    namespace names = trace::remark;
    SmallVector<trace::Fact> facts;
    if (!remark.place.source.empty())
      facts.push_back({.name = names::source, .value = remark.place.source});
    if (!remark.callee.empty())
      facts.push_back({.name = names::callee, .value = remark.callee});
    if (remark.place.loop != nullptr)
      facts.push_back({.name = names::inLoop, .value = "yes"});
    if (remark.place.isVague)
      facts.push_back({.name = names::vague, .value = "LLVM names only the block"});
    for (const Mention& mention : remark.mentions)
      facts.push_back({names::related, mention.role, mention.source, mention.item});
    recorder_.encoder().addDecision({.unit = remark.unit,
                                     .rule = remark.rule,
                                     .outcome = remark.outcome,
                                     .remark = true,
                                     .item = remark.place.item,
                                     .reason = remark.text},
                                    facts);
  }

  std::unique_ptr<DiagnosticHandler> next_;
  Recorder& recorder_;
  RemarkPlaces places_;
  /// At most one that is applied or refused, and then those that are noted.
  std::vector<Held> held_;
  /// In this step. A pass that goes round until nothing changes says the same in each round.
  std::set<std::tuple<trace::UnitId, trace::ItemId, std::string, std::string>> written_;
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
