#include "core/record/recorder.h"

#include "core/record/capture/shortcuts.h"
#include "core/text/pass_traits.h"

namespace irstep::record {

using namespace llvm;
using Clock = std::chrono::steady_clock;

namespace {

const Function* functionAround(const Value* value) {
  if (const auto* instruction = dyn_cast_or_null<Instruction>(value))
    return instruction->getFunction();
  if (const auto* argument = dyn_cast_or_null<Argument>(value))
    return argument->getParent();
  if (const auto* block = dyn_cast_or_null<BasicBlock>(value))
    return block->getParent();
  return dyn_cast_or_null<Function>(value);
}

} // namespace

void Recorder::recordInput(const trace::Input& input) {
  trace::writeInput(channel_, input);
  if (input.path == "-")
    channel_.keepStandardInput(input.bytes);
}

void Recorder::start(Module& module, MachineFunctions machineFunctions) {
  module_ = &module;
  machineFunctions_ = std::move(machineFunctions);
  ir_.emplace(module, encoder_, numbering_.emplace(module, encoder_));
  machineText_.emplace(*numbering_);
  ir_->findFunctions();
  for (Function& function : module)
    updateMachineCode(function, true);
  ir_->updateAll();
  const auto units = to_vector(encoder_.changedUnits());
  encoder_.writeStep(
      {.pass = intern("input"), .parameters = intern(module.getTargetTriple().str())});
  channel_.activity().setSteps(++steps_);
  for (Listener* listener : listeners_)
    listener->afterStep({}, units);
}

void Recorder::finish() {
  lowered_.clear();
  remembered_.clear();
  compiled_ = 0;
  machineText_.reset();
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
  if (units_.size() != 1 || run.functions.size() != 1)
    activity.setFunction(std::nullopt, {});
  else if (activity.unit() != units_.front())
    activity.setFunction(units_.front(), run.functions.front()->getName());
  activity.enter(run.pass, inserting_);
  for (Listener* listener : listeners_)
    listener->beforePass(run);
  began_ = Clock::now();
}

void Recorder::resume(StringRef pass) {
  if (answers_)
    return begin({.pass = pass});
  units_.clear();
  channel_.activity().setFunction(std::nullopt, {});
  channel_.activity().enter(pass, inserting_);
}

/// Functions share the encoder's items of machine code, so those go only when none is under way.
void Recorder::forgetWhatIsCompiled() {
  if (answers_ || !takesShortcuts())
    return;
  for (; compiled_ < remembered_.size(); ++compiled_) {
    Body& body = *remembered_[compiled_];
    if (body.function && machineCodeOf(*body.function))
      return;
    ir_->release(body);
    if (Lowered& tracker = lowered_[&body])
      tracker = std::make_unique<MachineTracker>(body.unit, encoder_, *machineText_);
  }
  encoder_.forgetMachineCode(
      to_vector(map_range(remembered_, [](const Body* body) { return body->unit; })));
  remembered_.clear();
  compiled_ = 0;
}

void Recorder::updateMachineCode(Function& function, bool evenIfEmpty) {
  MachineFunction* code = machineCodeOf(function);
  Body* body = code ? ir_->bodyOf(function) : nullptr;
  // An analysis that instruction selection needs makes the machine function, still empty.
  if (!body || (!body->lowered && code->empty() && !evenIfEmpty))
    return;
  if (!std::exchange(body->lowered, true)) {
    forgetWhatIsCompiled();
    remembered_.push_back(body);
    lowered_[body] = std::make_unique<MachineTracker>(body->unit, encoder_, *machineText_);
  }
  if (const Lowered& tracker = lowered_[body])
    tracker->update(*code);
}

void Recorder::update(const PassRun& run) {
  if (!run.reachesModule) {
    if (run.scope == trace::Scope::MachineFunction)
      for (Function* function : run.functions)
        updateMachineCode(*function, false);
    ir_->update(run.functions, traits::leaveShells.has(run.pass));
    return;
  }
  ir_->findFunctions();
  for (Function& function : *module_)
    updateMachineCode(function, false);
  ir_->updateAll();
}

bool Recorder::end(const PassRun& run) {
  const auto began = std::exchange(began_, Clock::now());
  const auto took = std::chrono::duration_cast<std::chrono::microseconds>(began_ - began);
  for (Listener* listener : listeners_)
    listener->passEnded(run);
  update(run);
  for (Listener* listener : listeners_)
    listener->afterPass(run);
  const bool isStep = !run.onlyIfChanged || encoder_.hasChanges();
  const auto changed = to_vector(encoder_.changedUnits());
  if (isStep) {
    encoder_.writeStep({intern(run.pass), intern(run.parameters), run.detail, run.scope, inserting_,
                        std::uint32_t(took.count()), units_, run.skipped});
    channel_.activity().setSteps(++steps_);
  } else {
    encoder_.dropDecisions(); // They would be put down to the next pass.
  }
  channel_.activity().leave();
  if (isStep)
    for (Listener* listener : listeners_)
      listener->afterStep(run, changed);
  if (raise_) {
    channel_.activity().enter(run.pass, inserting_);
    raise_();
  }
  return isStep;
}

std::optional<std::span<const trace::ItemVersion>> Recorder::peek(Function& function) {
  const MachineFunction* code = machineCodeOf(function);
  const auto found = lowered_.find(ir_->bodyOf(function));
  if (found == lowered_.end())
    return code && !code->empty() ? std::span<const trace::ItemVersion>() : ir_->peek(function);
  return code && found->second ? found->second->peek(*machineCodeOf(function))
                               : std::span<const trace::ItemVersion>();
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

const MachineTracker* Recorder::machineTrackerOf(const Function& function) const {
  const auto found = lowered_.find(ir_->bodyOf(function));
  return found == lowered_.end() ? nullptr : found->second.get();
}

trace::ItemId Recorder::identityOf(const decision::Subject& subject, const Function* function) {
  if (subject.machineInstruction)
    return machineTrackerOf(*function)->identityOf(subject.machineInstruction);
  return ir_->functions().identityOf(subject.value);
}

void Recorder::addDecision(const decision::Report& report, const Function* function,
                           function_ref<trace::ItemId(const decision::Subject&)> identify) {
  const auto itemOf = [&](const decision::Subject& subject) {
    return identify ? identify(subject) : identityOf(subject, function);
  };
  for (Listener* listener : listeners_)
    listener->decided(report);
  const decision::Subject& subject = report.subject;
  function = function ? function : functionAround(subject.value);
  const trace::ItemId item = itemOf(subject);
  std::string instruction;
  if (item == trace::ItemId::None && subject.machineInstruction)
    instruction = instructionText(*subject.machineInstruction, *numbering_);
  else if (item == trace::ItemId::None && isa_and_nonnull<Instruction>(subject.value))
    raw_string_ostream(instruction) << *subject.value;
  SmallVector<trace::Fact, 16> facts;
  for (const decision::Fact& fact : report.facts)
    facts.push_back({fact.group, fact.name, fact.value, itemOf(fact.about), fact.verdict});
  const auto unit = function ? unitOf(*function) : std::nullopt;
  encoder_.addDecision({.unit = unit.value_or(trace::UnitId::Globals),
                        .rule = report.rule,
                        .outcome = report.outcome,
                        .ordinal = report.ordinal,
                        .item = item,
                        .operand = subject.operand,
                        .instruction = StringRef(instruction).trim(),
                        .reason = report.reason},
                       facts);
}

void Recorder::refuse(StringRef pass, const Function* function, const std::string& reason) {
  channel_.activity().leave();
  trace::writeFailure(
      channel_,
      {.pass = pass, .unit = function ? unitOf(*function) : std::nullopt, .inserted = inserting_},
      {.kind = trace::FailureKind::Refused, .summary = reason});
}

} // namespace irstep::record
