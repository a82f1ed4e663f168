#include "core/record/recorder.h"

namespace irstep::record {

using namespace llvm;
using Clock = std::chrono::steady_clock;

void Recorder::start(Module& module, MachineFunctions machineFunctions) {
  module_ = &module;
  machineFunctions_ = std::move(machineFunctions);
  ir_.emplace(module, encoder_, numbering_.emplace(module, encoder_));
  ir_->findFunctions();
  for (Function& function : module)
    updateMachineCode(function, true);
  ir_->updateAll();
  encoder_.writeStep(
      {.pass = intern("input"), .parameters = intern(module.getTargetTriple().str())});
  channel_.activity().setSteps(++steps_);
}

void Recorder::finish() {
  lowered_.clear();
  ir_.reset();
  numbering_.reset();
}

std::optional<trace::UnitId> Recorder::unitOf(const Function& function) const {
  const Body* body = ir_->bodyOf(function);
  return body ? std::optional(body->unit) : std::nullopt;
}

trace::Language Recorder::languageOf(const Function& function) const {
  const auto found = lowered_.find(ir_->bodyOf(function));
  if (found == lowered_.end())
    return trace::Language::Ir;
  return found->second ? trace::Language::Mir : trace::Language::Assembly;
}

void Recorder::begin(const PassRun& run) {
  units_.clear();
  for (const Function* function : run.functions)
    if (const auto unit = unitOf(*function))
      units_.push_back(*unit);
  Activity& activity = channel_.activity();
  if (units_.size() == 1 && run.functions.size() == 1)
    activity.setFunction(units_.front(), run.functions.front()->getName());
  else
    activity.setFunction(std::nullopt, {});
  activity.enter(run.pass, inserting_);
  began_ = Clock::now();
}

void Recorder::updateMachineCode(Function& function, bool evenIfEmpty) {
  MachineFunction* code = machineFunctions_ ? machineFunctions_(function) : nullptr;
  Body* body = code ? ir_->bodyOf(function) : nullptr;
  // An analysis that instruction selection needs makes the machine function, still empty.
  if (!body || (!body->lowered && code->empty() && !evenIfEmpty))
    return;
  if (!std::exchange(body->lowered, true))
    lowered_[body] = std::make_unique<MachineTracker>(body->unit, encoder_, *numbering_);
  if (const Lowered& tracker = lowered_[body])
    tracker->update(*code);
}

void Recorder::update(const PassRun& run) {
  if (!run.reachesModule) {
    if (run.scope == trace::Scope::MachineFunction)
      for (Function* function : run.functions)
        updateMachineCode(*function, false);
    ir_->update(run.functions);
    return;
  }
  ir_->findFunctions();
  for (Function& function : *module_)
    updateMachineCode(function, false);
  ir_->updateAll();
}

bool Recorder::end(const PassRun& run) {
  const auto took = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - began_);
  update(run);
  const bool isStep = !run.onlyIfChanged || encoder_.hasChanges();
  if (isStep) {
    encoder_.writeStep({intern(run.pass), intern(run.parameters), run.detail, run.scope, inserting_,
                        std::uint32_t(took.count()), units_});
    channel_.activity().setSteps(++steps_);
  }
  channel_.activity().leave();
  return isStep;
}

void Recorder::addAssembly(const Function* function, StringRef text, StringRef commentMark) {
  Body* body = function ? ir_->bodyOf(*function) : nullptr;
  if (text.empty() || (function && !body))
    return;
  if (body) {
    body->lowered = true;
    lowered_[body].reset();
  } else {
    ir_->releaseGlobals();
  }
  storeAssembly(encoder_, body ? body->unit : trace::UnitId::Globals, text, commentMark);
}

void Recorder::refuse(StringRef pass, const Function* function, const std::string& reason) {
  channel_.activity().leave();
  trace::writeFailure(
      channel_,
      {.pass = pass, .unit = function ? unitOf(*function) : std::nullopt, .inserted = true},
      {.kind = trace::FailureKind::Refused, .summary = reason});
}

} // namespace irstep::record
